"""Worlds whose state is a vector of numbers, moved by physics one frame at a time."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import plural
from simulator.worlds.base import LONGEST_TEST, Array, World, finite_numbers

HOLD = Setting(
    "hold", "Frames an action is held", 1,
    "One step repeats the chosen action for this many physics frames. Fewer, weightier decisions "
    "are much easier to learn.",
    low=1, high=16, effect=Effect.RESTART, fold="Episodes",
    meaning=lambda frames: f"1 step = {plural(frames, 'frame')}",
)  # fmt: skip

Push = tuple[float, float]  # right and up; 1 is a firm shove
HARDEST_PUSH = 3.0


def bounded(push: Push) -> Push:
    """A push that the physics can bear, however far the mouse was flung."""
    try:
        right, up = (min(max(float(part), -HARDEST_PUSH), HARDEST_PUSH) for part in push)
    except (TypeError, ValueError, OverflowError):
        right = up = math.nan
    if math.isnan(right + up):
        raise QscopeError(f"a push is two numbers (right, up), not {push!r}")
    return right, up


class Axis(NamedTuple):
    """One number of the state."""

    symbol: str
    name: str
    low: float  # the range worth drawing, and that a table's bins cover
    high: float
    bins: int
    scale: float  # brings it to about ±1 for a network
    whole: bool = False  # it takes only whole numbers, one at the middle of each bin
    one_hot: bool = False  # a network gets an input for each of its values
    centre: float = 0.0  # is taken away before it is scaled
    seen: tuple[float, float] | None = None  # the least and most in random play, if it is whole

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the most, as a map's edges are labelled."""
        return (self.low + 0.5, self.high - 0.5) if self.whole else (self.low, self.high)

    def title(self, joint: str) -> str:
        """Its symbol, and its name if that says more."""
        return (
            self.symbol
            if self.name.endswith(f" {self.symbol}")
            else self.symbol + joint + self.name
        )

    @property
    def is_flag(self) -> bool:
        """Whether it is only ever 0 or 1."""
        return (self.low, self.high) == (-0.5, 1.5)


def changing_first(axes: Sequence[Axis]) -> list[int]:
    """Their indices, with any that were never seen to change put last."""
    still = [bool(axis.seen and axis.seen[0] == axis.seen[1]) for axis in axes]
    return sorted(range(len(axes)), key=still.__getitem__)


class ContinuousWorld(World):
    axes: tuple[Axis, ...]
    slice_axes: tuple[int, int]  # the pair that says most about a policy
    frame_seconds: float
    frame_limit: int  # of the stock environment, and so of the world's test
    hold = 1
    real_time = True

    @abstractmethod
    def shoved(self, state: Any, push: Push) -> Any:
        """The state to go on from when the user strikes it. No time passes."""

    @property
    def state_size(self) -> int:  # type: ignore[override]
        return len(self.axes)

    @property
    def step_seconds(self) -> float:
        return self.hold * self.frame_seconds

    @property
    def step_limit(self) -> int:
        return min(math.ceil(self.frame_limit / self.hold), LONGEST_TEST)

    @property
    def idle_action(self) -> int:
        """The one that does least, taken while no key is held."""
        idle = [action.idle for action in self.actions]
        return idle.index(True) if any(idle) else len(idle) // 2

    @cached_property
    def _scales(self) -> Array:
        return np.array([axis.scale for axis in self.axes], np.float32)

    @cached_property
    def _centres(self) -> Array:
        return np.array([axis.centre for axis in self.axes], np.float32)

    def use_axes(self, axes: Sequence[Axis]) -> None:
        """Before a run: take these in place of its own."""
        self.axes = tuple(axes)
        for stale in ("_scales", "_centres"):
            vars(self).pop(stale, None)

    def implied(self, values: Values) -> Values:
        return {"max_steps": math.ceil(self.frame_limit / values["hold"])}

    def features(self, states: Array) -> Array:
        scaled: Array = (states - self._centres) * self._scales
        return scaled

    def observe(self, state: Any) -> Array:
        return np.array(state, self.observation_space.dtype)

    def state_of(self, observation: Any) -> Any:
        numbers = finite_numbers(observation, self.state_size)
        if numbers is None:
            names = ", ".join(axis.symbol for axis in self.axes)
            raise QscopeError(
                f"a state is {self.state_size} numbers ({names}), not {observation!r}"
            )
        return numbers
