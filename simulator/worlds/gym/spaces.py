"""Gymnasium's actions, as the numbers that agents work with, and back."""

import itertools
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from simulator.common.errors import QscopeError
from simulator.common.words import brief

MOST_ACTIONS = 256
LEVELS = {1: 5, 2: 3}  # of each number of a continuous action, by how many numbers it has


def named(space: Space[Any]) -> str:
    if isinstance(space, spaces.Box):
        return f"a Box of shape {space.shape}"
    if isinstance(space, spaces.Tuple):
        return "a Tuple of other spaces"
    return f"a {type(space).__name__}"


class ActionValues:
    """All those of a Discrete space, or a few evenly spaced ones of a small Box."""

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        self._values: list[Any]
        if isinstance(space, spaces.Discrete):
            if space.n > MOST_ACTIONS:
                raise QscopeError(f"it has {space.n:,} actions, and Qscope takes {MOST_ACTIONS}")
            self._values = list(range(int(space.start), int(space.start) + int(space.n)))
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
            f"its action is {named(space)}, and Qscope takes a Discrete or a Box of real numbers"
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
