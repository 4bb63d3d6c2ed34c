"""A step size for each pair:  α = 1 / n(s,a)^ω.

With ½ < ω ≤ 1, Σα = ∞ and Σα² < ∞, which is what the convergence theorem asks for.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.rule import Array

# ω = 1 is common and `pow` is slow. Dividing would be quick too, but may differ in the last bit.
RECIPROCALS = np.array([math.pow(n, -1.0) for n in range(1, 2049)])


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
    n = tries(counts, state, action)
    if n <= len(RECIPROCALS) and counts.exponent == 1:
        return float(RECIPROCALS[n - 1])
    return math.pow(float(n), -counts.exponent)
