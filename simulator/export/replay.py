"""Replaying a saved run, from its checkpoints and its log."""

import time

from simulator.common.chunk_sizer import ChunkSizer
from simulator.engine.compiler import WORTH_COMPILING
from simulator.export.kinds import Report
from simulator.run.run import Run
from simulator.run.timeline import Timeline

STRETCH_SECONDS = 0.1  # between reports


class RunReplay:
    """Starts at step 0, on a copy of the run. Progress is reported as a share of step `last`."""

    def __init__(self, run: Run, last: int, report: Report) -> None:
        self.timeline = Timeline(run).copy()
        self.timeline.jump_toward(0)
        self.run, self._last, self._report = self.timeline.run, last, report
        self._chunk = ChunkSizer(STRETCH_SECONDS)
        if last > WORTH_COMPILING and (speed_up := self.run.speed_up()):
            speed_up()

    def go_near(self, step: int) -> int:
        """To a later step, or to the next stored one where it does not replay. Returns which."""
        self._check(step)
        if not self.timeline.reaches(step) and (around := self.timeline.stored.around(step)):
            step = around[1].step
        self.go_to(step)
        return self.run.steps

    def go_to(self, step: int) -> None:
        if step <= self.run.steps:
            return
        self._check(step)
        self.timeline.jump_toward(step)
        while self.run.steps < step:
            began, before = time.perf_counter(), self.run.steps
            self.timeline.replay_toward(step, self._chunk.steps)
            self._chunk.note(self.run.steps - before, time.perf_counter() - began)
            self._report(self.run.steps / self._last)

    def _check(self, step: int) -> None:
        """In pieces, so that it can be interrupted."""
        while step > self.run.steps and self.timeline.needs_check(step):
            began = time.perf_counter()
            if self.timeline.check(step, self._chunk.steps) < 1:
                self._chunk.note(self._chunk.steps, time.perf_counter() - began)
