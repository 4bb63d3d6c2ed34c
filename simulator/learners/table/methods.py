"""Each tabular rule, with what the loop must do for it and how its target is explained."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.expected_sarsa import expected_sarsa
from agents.exploration import best_actions, best_value, mean_value
from agents.q_learning import q_learning
from agents.rule import Array, Rule
from agents.sarsa import sarsa
from simulator.common.words import brief


class Ahead(NamedTuple):
    """What a rule saw at s′."""

    values: Array
    epsilon: float
    action: int
    action_text: str


NextValueUse = tuple[tuple[int, ...], str]  # the actions that the target used, and a remark


class Method(NamedTuple):
    rule: Rule
    next_symbol: str
    read: Callable[[Ahead], NextValueUse]
    needs_next_action: bool = False
    off_policy: bool = False
    # The next value's symbol and remark in a demonstration, where every move is greedy.
    greedy_reading: tuple[str, str] = ("Q(s′,a′)", "Here a′ is greedy.")


def _best(ahead: Ahead) -> NextValueUse:
    return tuple(np.flatnonzero(best_actions(ahead.values)).tolist()), ""


def _taken(ahead: Ahead) -> NextValueUse:
    return (ahead.action,), f"a′ is {ahead.action_text}."


def _expected(ahead: Ahead) -> NextValueUse:
    values, epsilon = ahead.values, ahead.epsilon
    used = tuple(range(len(values))) if epsilon else _best(ahead)[0]
    best, mean = brief(best_value(values)), brief(mean_value(values))
    return used, f"Expected: {brief(1 - epsilon)}·best {best} + {brief(epsilon)}·mean {mean}."


Q_LEARNING = Method(
    q_learning, "max Q(s′,a′)", _best, off_policy=True, greedy_reading=("max Q(s′,a′)", "")
)
SARSA = Method(sarsa, "Q(s′,a′)", _taken, needs_next_action=True)
EXPECTED_SARSA = Method(
    expected_sarsa, "E Q(s′,a′)", _expected, greedy_reading=("E Q(s′,a′)", "Here ε is 0.")
)
