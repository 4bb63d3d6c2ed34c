"""A number that falls as steps go by, such as ε or α."""

import math
from typing import NamedTuple


class Schedule(NamedTuple):
    """From `start` at step `begin` to `end`, `steps` steps later. With no steps it is constant."""

    start: float
    end: float
    begin: int = 0
    steps: int = 0
    exponential: bool = False


def value_at(schedule: Schedule, step: int) -> float:
    elapsed = step - schedule.begin
    if elapsed >= schedule.steps:
        return schedule.end
    done = elapsed / schedule.steps
    if schedule.exponential:
        # An exponential never reaches zero, so it aims just above and the last step closes the gap.
        return schedule.start * math.pow(max(schedule.end / schedule.start, 1e-4), done)
    return schedule.start + (schedule.end - schedule.start) * done


def values_at(schedules: tuple[Schedule, ...], step: int) -> list[float]:
    return [value_at(schedule, step) for schedule in schedules]
