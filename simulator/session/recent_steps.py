"""What the stage shows of a finite world's training when it is too fast to follow."""

import math
from typing import NamedTuple

from simulator.explain.step import Step
from simulator.session.pace import changed_a_value

READING_SECONDS = 1.5  # for which a step stays in the equation
TRAIL_STEPS = 48
# Of fast training, a stretch of this many steps is explained this often.
STRETCH_STEPS, STRETCH_SECONDS = 16, 0.4


class RecentSteps(NamedTuple):
    """Times are by `time.monotonic`."""

    trail: tuple[tuple[float, Step], ...] = ()
    sample: Step | None = None  # the one in the equation
    sample_time: float = -math.inf
    unbroken: int = STRETCH_STEPS + 1  # steps explained since one was not

    @property
    def complete(self) -> bool:
        """Whether every step is being explained, so that the agent's moves join up."""
        return self.unbroken > STRETCH_STEPS

    def wants_step(self, now: float) -> bool:
        """Whether the next step should be explained, however fast training goes."""
        if 0 < self.unbroken < STRETCH_STEPS:
            return True
        return not self.trail or now > self.trail[-1][0] + STRETCH_SECONDS

    def showing(self, step: Step, now: float) -> "RecentSteps":
        return self._replace(sample=step, sample_time=now)

    def passing(self, step: Step, now: float, may_show: bool) -> "RecentSteps":
        """With a fast step. It goes in the equation in its turn, sooner if it changed a value."""
        trail = (*self.trail[1 - TRAIL_STEPS :], (now, step))
        recent = self._replace(trail=trail, unbroken=self.unbroken + 1)
        due = now > self.sample_time + READING_SECONDS * (1 if changed_a_value(step) else 2)
        return recent.showing(step, now) if self.sample is None or (due and may_show) else recent
