"""Upper confidence bound:  a = argmaxₐ [ Q(s,a) + c √(ln t / n(s,a)) ].

This is visit number t to s, and a has been tried there n times. The bonus is large for an action
that has seldom been tried, and infinite for one that never has, so each is tried once first.
"""

import math

import numpy as np
from numpy.random import Generator

from agents.exploration import MISSING, OPTIMISTIC, Row
from agents.rule import Array


def bonus(tries: float, log_t: float, c: float) -> float:
    return c * math.sqrt(log_t / tries) if tries > 0 else math.inf


def ucb(values: Row, tries: Row, c: float, rng: Generator) -> tuple[int, int]:
    """An action with the highest Q + bonus. A tie is drawn uniformly."""
    log_t = _log_visit(tries)
    highest, chosen, ties = MISSING, 0, 0
    for action in range(len(values)):
        bound = _bound(values[action], tries[action], log_t, c)
        if bound > highest:
            highest, chosen, ties = bound, action, 1
        elif bound == highest and bound != MISSING:
            ties += 1
            if rng.random() * ties < 1:
                chosen = action
    return chosen, OPTIMISTIC


def ucb_value(values: Row, tries: Row, c: float) -> float:
    """The mean Q of the actions that `ucb` may choose."""
    log_t = _log_visit(tries)
    highest, total, ties = MISSING, 0.0, 0
    for action in range(len(values)):
        bound = _bound(values[action], tries[action], log_t, c)
        if bound > highest:
            highest, total, ties = bound, 0.0, 0
        if bound == highest:
            total, ties = total + values[action], ties + 1
    return total / ties


def _bound(value: float, tries: float, log_t: float, c: float) -> float:
    return MISSING if value == MISSING else value + bonus(tries, log_t, c)


def _log_visit(tries: Row) -> float:
    t = 1.0
    for action in range(len(tries)):
        t += tries[action]
    return math.log(t)


def bonuses(values: Array, tries: Array, c: float) -> Array:
    """`bonus` of every action, for each row. An action that the state lacks has none."""
    log_t = np.log(1.0 + tries.sum(axis=-1, keepdims=True))
    each = np.where(tries > 0, c * np.sqrt(log_t / np.where(tries > 0, tries, 1)), math.inf)
    return np.where(values == MISSING, 0.0, each)
