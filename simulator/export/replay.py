"""Living a saved run again, from its seed and its log."""

import time

from simulator.compiler import WORTH_COMPILING
from simulator.export.kinds import Report
from simulator.run import Run
from simulator.stride import Stride
from simulator.timeline import Timeline

STRETCH_SECONDS = 0.1  # between reports
DRIFTED = (
    "The replay did not arrive at the recorded {}, so it shows a similar run and not the saved "
    "one. A network's arithmetic differs a little between machines and library versions."
)


class Replay:
    """Starts at step 0, on a copy of the run. Its work is done at step `last`."""

    def __init__(self, run: Run, last: int, report: Report) -> None:
        self.timeline = Timeline(run).copy()
        self.timeline.set_out_for(0)
        self.run, self._last, self._report = self.timeline.run, last, report
        self._stride = Stride(STRETCH_SECONDS)
        if last > WORTH_COMPILING and (speed_up := self.run.speed_up()):
            speed_up()

    def go_to(self, step: int) -> None:
        while self.run.steps < step:
            began, before = time.perf_counter(), self.run.steps
            self.timeline.approach(step, self._stride.steps)
            self._stride.note(self.run.steps - before, time.perf_counter() - began)
            self._report(self.run.steps / self._last)
