"""A run, with what the window keeps about it."""

import time
from typing import Any

from simulator.live.pace import RisingPace, natural_rate
from simulator.live.snapshot import Ghost, RunView
from simulator.run import Run
from simulator.settings import Effect, Values
from simulator.step import Step

SLICE_SECONDS = 0.004


class Lane:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.pace = RisingPace(natural_rate(run.world), run.setup.tuning.effort)
        self.chosen = dict(run.setup.chosen)  # what the user has set, to carry over a reset
        self.ghosts: tuple[Ghost, ...] = ()
        self.last_step: Step | None = None
        self._step_time = self._step_seconds = 0.0
        self._slice = 8
        self._twin = run.world.twin()

    def step(self, action: int | None = None, seconds: float = 0.3) -> Step:
        """One explained step, which the stage will take `seconds` to show."""
        self.last_step = self.run.step(action)
        self._step_time, self._step_seconds = time.monotonic(), seconds
        return self.last_step

    def advance(self, most: float) -> int:
        """Learn for a few milliseconds, and say how many steps that was."""
        steps = int(min(most, self._slice))
        self.last_step = None
        began = time.thread_time()
        self.run.advance(steps)
        took = time.thread_time() - began
        if took > 2 * SLICE_SECONDS:
            self._slice = max(1, steps // 2)
        elif took < SLICE_SECONDS and steps == self._slice:
            self._slice *= 2
        return steps

    def change(self, settings: Values, continuing: bool) -> None:
        self.run.change(settings, continuing)
        self.chosen |= settings
        self._slice = min(self._slice, 8)  # a step may now cost far more
        if settings.keys() & self.run.world.settings.keys():
            self._twin = self.run.world.twin()

    def place(self, state: Any) -> None:
        self.run.place(state)
        self.last_step = None

    def effect_of(self, settings: Values) -> Effect:
        return max(self.run.setup.declared[name].effect for name in settings)

    def ghost(self, name: str) -> Ghost:
        return Ghost(name, self.run.record, self.run.marks)

    def view(self) -> RunView:
        run = self.run
        return RunView(
            run.setup,
            self._twin,
            run.settings,
            run.steps,
            run.episodes,
            run.state,
            run.scene,
            self.last_step,
            self._step_time,
            self._step_seconds,
            run.learner.estimate(),
            run.record,
            run.marks,
            self.ghosts,
        )
