"""PPO's objective:  L = min(ρ·A, clip(ρ, 1−ε, 1+ε)·A),  where  ρ = π(a|s) / π_old(a|s).

Raising L makes a move with a positive advantage A likelier, and one with a negative A less likely.
Once the ratio ρ has left the band 1 ± ε in that direction L is flat, so the move pushes no more.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from agents.rule import Array


def clipped_objective(
    ratios: Any, advantages: Any, clip: float, minimum: Callable[[Any, Any], Any] = np.minimum
) -> Any:
    """L of each move. With `torch.minimum` it takes tensors, and can be differentiated."""
    return minimum(ratios * advantages, ratios.clip(1 - clip, 1 + clip) * advantages)


def is_clipped(ratios: Array, advantages: Array, clip: float) -> Array:
    """Which moves are on the flat part. One that has gone the wrong way is never clipped."""
    return np.asarray(clipped_objective(ratios, advantages, clip) < ratios * advantages)
