"""What a tabular rule is given, and what it gives back."""

from collections.abc import Callable
from typing import Any, NamedTuple

from numpy.typing import NDArray

Array = NDArray[Any]


class Transition(NamedTuple):
    """One move: (s, a, r, s′), and the a′ that on-policy rules look at."""

    state: int
    action: int
    reward: float
    next_state: int
    next_action: int  # chosen only for a rule that asks for it; otherwise 0
    terminated: bool


class Update(NamedTuple):
    """Every term of one update, so that the screen shows the numbers that were used."""

    old: float
    next_value: float
    target: float
    td_error: float
    new: float


# rule(q, step, alpha, gamma, epsilon). It reads the table and never writes it.
Rule = Callable[[Array, Transition, float, float, float], Update]
