"""A step size for each pair:  α = 1 / n(s,a)^ω.

With ½ < ω ≤ 1, Σα = ∞ and Σα² < ∞, which is what the convergence theorem asks for.
"""

import math
from typing import NamedTuple

from agents.rule import Array


class Counts(NamedTuple):
    visits: Array  # how often each pair has been tried
    earlier: Array  # how many of those came before n was last restarted
    exponent: float = 0.0  # ω; zero leaves every pair with the run's one α


def tries(counts: Counts, state: int, action: int) -> int:
    """n(s,a)."""
    since = int(counts.visits[state, action] - counts.earlier[state, action])
    return since if since > 1 else 1


def step_size(counts: Counts, state: int, action: int, alpha: float) -> float:
    if counts.exponent == 0:
        return alpha
    return math.pow(float(tries(counts, state, action)), -counts.exponent)
