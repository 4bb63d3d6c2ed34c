"""Made-up transitions, on which to see what a rule does."""

import math
from typing import NamedTuple

import numpy as np

from agents.rule import Array, Transition


class Call(NamedTuple):
    """A rule's arguments."""

    q: Array
    step: Transition
    alpha: float
    gamma: float
    epsilon: float


def random_calls(count: int, shape: tuple[int, ...] = (8, 4)) -> list[Call]:
    """The same every time. Every fourth ends its episode."""
    rng = np.random.default_rng(0)
    states, actions = shape
    q = rng.normal(0, 5, shape)
    calls = []
    for index in range(count):
        state, action, next_state, next_action = rng.integers([states, actions] * 2).tolist()
        step = Transition(state, action, rng.normal(0, 5), next_state, next_action, index % 4 == 3)
        calls.append(Call(q, step, *rng.uniform(0.05, 0.95, 3).tolist()))
    return calls


def close(one: float, other: float) -> bool:
    """Equal but for rounding: (1 − α)·old + α·target is as right as old + α·error."""
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-9)
