"""A number that falls as steps go by, such as ε or α."""

import math
from typing import NamedTuple

FINEST_SCALE = 1e8  # the screen shows eight decimals at most


class Schedule(NamedTuple):
    """From `start` at step `begin` to `end`, `steps` steps later. With no steps it is constant."""

    start: float
    end: float
    begin: int = 0
    steps: int = 0
    exponential: bool = False
    rounded: bool = False  # it waits at each round value until it has fallen to the next


def value_at(schedule: Schedule, step: int) -> float:
    elapsed = step - schedule.begin
    if elapsed >= schedule.steps:
        return schedule.end
    done = elapsed / schedule.steps
    if schedule.exponential:
        # An exponential never reaches zero, so it aims just above and the last step closes the gap.
        ratio = max(schedule.end / schedule.start, 1e-4)
        # The first form is quicker, which pays for the rounding. It differs in the last bit.
        share = math.exp(done * math.log(ratio)) if schedule.rounded else math.pow(ratio, done)
        value = schedule.start * share
    else:
        value = schedule.start + (schedule.end - schedule.start) * done
    if schedule.rounded:
        value = min(_rounded_up(value), schedule.start)
    return value


def _rounded_up(value: float) -> float:
    """To two significant figures, for a value of 1 or less."""
    scale = 100.0
    while value * scale < 10 and scale < FINEST_SCALE:
        scale *= 10
    return math.ceil(value * scale) / scale


def values_at(schedules: tuple[Schedule, ...], step: int) -> list[float]:
    return [value_at(schedule, step) for schedule in schedules]
