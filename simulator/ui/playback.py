"""What the stage shows at this instant: the run's own step, or a greedy demonstration."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from simulator.estimate import Estimate
from simulator.live.demonstration import Demonstration
from simulator.live.pace import natural_rate
from simulator.live.player import LINGER_SECONDS
from simulator.live.snapshot import RunView
from simulator.step import Step
from simulator.worlds.continuous import ContinuousWorld

HOP_SECONDS = 0.3  # the longest that a move between cells takes
SETTLE_SECONDS = 1.2  # by then everything about a step has stopped moving


@dataclass(frozen=True)
class Shown:
    step: Step | None
    scenes: tuple[Any, Any]
    state: Any  # the one that the next action would be taken from
    estimate: Estimate
    age: float  # seconds since the step began
    seconds: float  # that its motion takes
    demonstration: bool = False

    @property
    def blend(self) -> float:
        """How far along its motion the step is."""
        return min(self.age / self.seconds, 1)

    @property
    def moving(self) -> bool:
        return self.age < self.seconds + SETTLE_SECONDS


class Playback:
    def __init__(self) -> None:
        self._demonstration: Demonstration | None = None
        self._steps: Iterator[Step]
        self._step: Step
        self._began = 0.0

    def shown(self, run: RunView, outrun: bool) -> Shown:
        now = time.monotonic()
        if outrun:
            return self._demonstrate(run, now)
        self._demonstration = None
        if run.step is None:
            return Shown(None, (run.scene, run.scene), run.state, run.estimate, 60, 1)
        seconds = self._motion_seconds(run, run.step_seconds)
        return Shown(
            run.step, run.step.scenes, run.state, run.estimate, now - run.step_time, seconds
        )

    def _demonstrate(self, run: RunView, now: float) -> Shown:
        seconds = 1 / natural_rate(run.world)
        if self._demonstration is None or self._demonstration.run.world is not run.world:
            self._demonstration = Demonstration(run)
            self._steps = self._demonstration.steps()
            self._step, self._began = next(self._steps), now
        self._demonstration.run = run
        due = self._began + seconds + (LINGER_SECONDS if self._step.ending else 0)
        if now >= due:
            self._step, self._began = next(self._steps), max(due, now - seconds / 2)
        step, seconds = self._step, self._motion_seconds(run, seconds)
        return Shown(
            step,
            step.scenes,
            step.next_state,
            self._demonstration.estimate,
            now - self._began,
            seconds,
            True,
        )

    @staticmethod
    def _motion_seconds(run: RunView, seconds: float) -> float:
        return seconds if isinstance(run.world, ContinuousWorld) else min(seconds, HOP_SECONDS)
