"""Each tabular rule, with what the loop must do for it and how its target is explained."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.expected_sarsa import expected_sarsa
from agents.exploration import MISSING, best_actions, best_value, mean_value
from agents.q_learning import q_learning
from agents.rule import Array, Rule
from agents.sarsa import sarsa
from simulator.common.words import brief

WRITTEN_OUT = 4  # so many actions of an expectation fit beside the equation


class Ahead(NamedTuple):
    """What a rule saw at s′."""

    values: Array
    epsilon: float
    action: int
    action_text: str
    chances: Array | None  # of each action, unless it is ε-greedy


NextValueUse = tuple[tuple[int, ...], str]  # the actions that the target used, and a remark


class Method(NamedTuple):
    rule: Rule
    next_symbol: str
    read: Callable[[Ahead], NextValueUse]
    needs_next_action: bool = False
    reads_epsilon: bool = False
    off_policy: bool = False
    # The next value's symbol and remark in a demonstration, where every move is greedy.
    greedy_reading: tuple[str, str] = ("Q(s′,a′)", "Here a′ is greedy.")


def _best(ahead: Ahead) -> NextValueUse:
    return tuple(np.flatnonzero(best_actions(ahead.values)).tolist()), ""


def _taken(ahead: Ahead) -> NextValueUse:
    return (ahead.action,), f"a′ is {ahead.action_text}."


def _expected(ahead: Ahead) -> NextValueUse:
    values, epsilon = ahead.values, ahead.epsilon
    if ahead.chances is not None:
        used = tuple(np.flatnonzero(ahead.chances).tolist())
        if len(used) > WRITTEN_OUT:
            return used, f"Expected: {len(used)} values, each times its chance."
        terms = (f"{brief(ahead.chances[each], 2)}·{brief(values[each])}" for each in used)
        return used, f"Expected: {' + '.join(terms)}."
    used = tuple(np.flatnonzero(values != MISSING).tolist()) if epsilon else _best(ahead)[0]
    best, mean = brief(best_value(values)), brief(mean_value(values))
    return used, f"Expected: {brief(1 - epsilon)}·best {best} + {brief(epsilon)}·mean {mean}."


Q_LEARNING = Method(
    q_learning, "max Q(s′,a′)", _best, off_policy=True, greedy_reading=("max Q(s′,a′)", "")
)
SARSA = Method(sarsa, "Q(s′,a′)", _taken, needs_next_action=True)
EXPECTED_SARSA = Method(
    expected_sarsa,
    "E Q(s′,a′)",
    _expected,
    reads_epsilon=True,
    greedy_reading=("E Q(s′,a′)", "Here a′ is greedy."),
)
