"""The numbers that say how PPO learns."""

from typing import NamedTuple


class Recipe(NamedTuple):
    gamma: float
    gae_lambda: float
    clip: float
    entropy: float  # β
    rollout: int
    epochs: int
    minibatch: int
    normalise: bool
    reward_scale: float  # the critic learns V times this; everything outside is in world units
