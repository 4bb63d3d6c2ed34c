"""What describes a world whose state is a vector of numbers."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, Setting
from simulator.common.words import plural

HOLD = Setting(
    "hold", "Frames an action is held", 1,
    "One step repeats the chosen action for this many frames (ticks of the physics). Fewer, bigger "
    "decisions are much easier to learn.",
    low=1, high=16, effect=Effect.RESTART, fold="Episodes",
    meaning=lambda frames: f"1 step = {plural(frames, 'frame')}",
)  # fmt: skip

Push = tuple[float, float]  # right and up; 1 is a firm shove
HARDEST_PUSH = 3.0


def bounded(push: Push) -> Push:
    """Clipped, so that a long drag of the mouse cannot break the physics."""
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

    @property
    def decimals(self) -> int:
        """Enough to see it change."""
        return 2 if self.high - self.low > 0.25 else 3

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


class Seen(NamedTuple):
    """One step of random play. The states are None where the environment failed."""

    state: tuple[float, ...] | None
    action: int = 0
    next_state: tuple[float, ...] | None = None
    reward: float = 0.0
    terminated: bool = False
