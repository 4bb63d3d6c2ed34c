"""Choosing an action: ε-greedy, with ties drawn uniformly."""

import math
from functools import reduce

import numpy as np
from numpy.random import Generator

from agents.rule import Array

Row = Array | list[float]  # one Q value for each action

# The value of an action that a state does not have. It is never best, and never drawn.
MISSING = -math.inf

# Why an action was taken. `SAMPLED` is drawn by chances such as softmax's; `OPTIMISTIC` is UCB's.
GREEDY, TIED, RANDOM, BY_USER, SAMPLED, OPTIMISTIC = range(6)


def best_value(values: Row) -> float:
    best: float = values[0]
    for action in range(1, len(values)):
        value = values[action]
        best = value if value > best else best  # Python's own `max` takes twice as long
    return best


def mean_value(values: Row) -> float:
    total, actions = 0.0, 0
    for action in range(len(values)):
        if values[action] != MISSING:
            total, actions = total + values[action], actions + 1
    return total / actions


def greedy(values: Row, rng: Generator) -> tuple[int, int]:
    """A best action, and whether it was the only one."""
    best = best_value(values)
    chosen = ties = 0
    for action in range(len(values)):
        if values[action] == best:
            chosen, ties = action, ties + 1
    if ties <= 1:
        return chosen, GREEDY
    passed_over = int(rng.random() * ties)
    for action in range(len(values)):
        if values[action] == best:
            if passed_over == 0:
                chosen = action
                break
            passed_over -= 1
    return chosen, TIED


def random_action(actions: int, rng: Generator) -> tuple[int, int]:
    return int(rng.random() * actions), RANDOM


def any_action(values: Row, rng: Generator) -> tuple[int, int]:
    """Drawn uniformly from those that the state has."""
    chosen = random_action(len(values), rng)[0]
    if values[chosen] == MISSING:
        # The k-th of them replaces the choice so far with chance 1/k, which leaves all alike.
        seen = 0
        for action in range(len(values)):
            if values[action] != MISSING:
                seen += 1
                if rng.random() * seen < 1:
                    chosen = action
    return chosen, RANDOM


def epsilon_greedy(values: Row, epsilon: float, rng: Generator) -> tuple[int, int]:
    """A random action with probability ε, else a best one; and which it was."""
    if rng.random() < epsilon:
        return any_action(values, rng)
    return greedy(values, rng)


def best_values(q: Array) -> Array:
    """The largest of each row. Column by column, which is ten times quicker on short rows."""
    return np.asarray(reduce(np.maximum, np.moveaxis(q, -1, 0)))


def best_actions(q: Array, tolerance: float = 0.0) -> Array:
    """For each row of Q values, which actions are best, or within this share of the best."""
    top = best_values(q)[..., None]
    best: Array = np.isclose(q, top, rtol=tolerance, atol=0) if tolerance else q == top
    return best


def action_probabilities(q: Array, epsilon: float) -> Array:
    """π(a|s) of the ε-greedy policy, for each row of Q values."""
    return _shared(epsilon, q != MISSING) + _shared(1 - epsilon, best_actions(q))


def _shared(chance: float, among: Array) -> Array:
    return np.asarray(chance * among / among.sum(axis=-1, keepdims=True))
