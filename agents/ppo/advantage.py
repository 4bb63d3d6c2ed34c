"""Generalised advantage estimation (GAE):  A = TD error + γλ·A′.

The TD error is r + γ V(s′) − V(s), and A′ is the next step's advantage. With λ = 0 a move is judged
by its own TD error, and with λ = 1 by all the rewards that followed it.
"""

import numpy as np

from agents.rule import Array


def td_errors(
    rewards: Array, values: Array, next_values: Array, terminated: Array, gamma: float
) -> Array:
    """Nothing follows a terminal state. After a time limit, V(s′) stands for what would have."""
    return np.asarray(rewards + gamma * next_values * ~terminated - values)


def advantages(errors: Array, last: Array, gamma: float, lam: float) -> Array:
    """From the newest step back. A′ is 0 after it, and after the `last` step of each episode."""
    found, advantage = [], 0.0
    for error, ends in zip(errors[::-1].tolist(), last[::-1].tolist(), strict=True):
        advantage = error if ends else error + gamma * lam * advantage
        found.append(advantage)
    return np.array(found[::-1])


def normalised(advantages: Array) -> Array:
    """With a mean of 0 and a standard deviation of 1, so the size of rewards does not matter."""
    return np.asarray((advantages - advantages.mean()) / (advantages.std() + 1e-8))
