"""Gymnasium's observations and actions, as the numbers that agents work with, and back."""

import itertools
import math
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from simulator.errors import QscopeError
from simulator.words import brief
from simulator.worlds.base import finite_numbers

MOST_NUMBERS = 256  # in an observation
MOST_ACTIONS = 256
LEVELS = {1: 5, 2: 3}  # of each number of a continuous action, by how many numbers it has


def _named(space: Space[Any]) -> str:
    if isinstance(space, spaces.Box):
        return f"a Box of shape {space.shape}"
    if isinstance(space, spaces.Tuple):
        return "a Tuple of other spaces"
    return f"a {type(space).__name__}"


class Observations:
    """Each is a few numbers. If they are whole, `ranges` says which values each can take."""

    def __init__(self, space: Space[Any]) -> None:
        self.space, self.ranges = space, _ranges(space)
        if self.ranges:
            self.size = len(self.ranges)
        elif isinstance(space, spaces.Box) and sum(side > 1 for side in space.shape) <= 1:
            self.size = math.prod(space.shape)
        else:
            raise QscopeError(
                f"its observation is {_named(space)}, and Qscope takes a Discrete, a Tuple of "
                "those, or a vector; gymnasium.wrappers.FlattenObservation makes a vector"
            )
        if not 0 < self.size <= MOST_NUMBERS:
            raise QscopeError(
                f"its observation has {self.size:,} numbers, and Qscope takes 1 to {MOST_NUMBERS}"
            )

    def numbers(self, observation: Any) -> tuple[float, ...] | None:
        """None if it is no such observation. A Box's bounds are often loose, so do not count."""
        numbers = finite_numbers(observation, self.size)
        if numbers is None:
            return None
        for number, values in zip(numbers, self.ranges, strict=False):
            if not number.is_integer() or int(number) not in values:
                return None
        return numbers

    def own(self, numbers: Any) -> Any:
        if isinstance(self.space, spaces.Discrete):
            return int(numbers[0])
        if isinstance(self.space, spaces.Tuple):
            return tuple(map(int, numbers[: self.size]))
        return np.array(numbers[: self.size], self.space.dtype).reshape(self.space.shape or ())


def _ranges(space: Space[Any]) -> list[range]:
    if isinstance(space, spaces.MultiDiscrete) and space.nvec.ndim == 1:
        pairs = zip(space.start.tolist(), space.nvec.tolist(), strict=True)
        return [range(start, start + count) for start, count in pairs]
    parts: Any = space.spaces if isinstance(space, spaces.Tuple) else [space]
    if all(isinstance(part, spaces.Discrete) for part in parts):
        return [range(int(part.start), int(part.start) + int(part.n)) for part in parts]
    return []


class Actions:
    """All those of a Discrete space, or a few evenly spaced ones of a small Box."""

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        self._values: list[Any]
        if isinstance(space, spaces.Discrete):
            if space.n > MOST_ACTIONS:
                raise QscopeError(f"it has {space.n:,} actions, and Qscope takes {MOST_ACTIONS}")
            self._values = list(_ranges(space)[0])
            self.names = [f"action {value}" for value in self._values]
        else:
            self._values = _levels(space)
            self.names = [
                ", ".join(brief(float(part), 6, signed=bool(part)) for part in value.flat)
                for value in self._values
            ]

    @property
    def discretised(self) -> bool:
        return isinstance(self.space, spaces.Box)

    def own(self, number: int) -> Any:
        value = self._values[number]
        return value if isinstance(value, int) else value.copy()  # some environments clip in place

    def number(self, action: Any) -> int | None:
        """A continuous action within the bounds counts as the nearest that is on offer."""
        space = self.space
        if not isinstance(space, spaces.Box):
            return self._values.index(action) if action in space else None
        try:
            wanted = np.asarray(action, space.dtype).reshape(space.shape)
        except (TypeError, ValueError, OverflowError):
            return None
        gaps = [np.abs(value - wanted).sum() for value in self._values]
        return int(np.argmin(gaps)) if wanted in space else None


def _levels(space: Space[Any]) -> list[Any]:
    if not isinstance(space, spaces.Box) or not np.issubdtype(space.low.dtype, np.floating):
        raise QscopeError(
            f"its action is {_named(space)}, and Qscope takes a Discrete or a Box of real numbers"
        )
    if space.low.size not in LEVELS:
        raise QscopeError(
            f"its action has {space.low.size} continuous numbers, too many to cut into a list "
            f"of choices; Qscope takes at most {max(LEVELS)}"
        )
    if not space.is_bounded():
        raise QscopeError("its continuous action has no bounds to cut into a list of choices")
    bounds = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
    along = [np.unique(np.linspace(low, high, LEVELS[space.low.size])) for low, high in bounds]
    return [np.array(each, space.dtype).reshape(space.shape) for each in itertools.product(*along)]
