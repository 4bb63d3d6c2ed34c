"""How an agent with Q values acts while it learns: ε-greedy, softmax or UCB."""

from typing import NamedTuple

from numpy.random import Generator

from agents.exploration import Row, action_probabilities, best_value, epsilon_greedy, mean_value
from agents.rule import Array
from agents.softmax import softmax, softmax_chances, softmax_value
from agents.ucb import bonuses, ucb, ucb_value

EPSILON_GREEDY, SOFTMAX, UCB = range(3)


class Exploration(NamedTuple):
    """ε is not here, since it may fall from step to step."""

    method: int = EPSILON_GREEDY
    temperature: float = 1.0
    ucb_c: float = 2.0


def explore(
    exploration: Exploration, values: Row, tries: Row, epsilon: float, rng: Generator
) -> tuple[int, int]:
    """An action, and why it was chosen. Only UCB reads how often each has been tried."""
    if exploration.method == EPSILON_GREEDY:
        return epsilon_greedy(values, epsilon, rng)
    if exploration.method == SOFTMAX:
        return softmax(values, exploration.temperature, rng)
    return ucb(values, tries, exploration.ucb_c, rng)


def expected_value(exploration: Exploration, values: Row, tries: Row, epsilon: float) -> float:
    """Σₐ π(a|s) Q(s,a), where π is what `explore` does."""
    if exploration.method == EPSILON_GREEDY:
        return (1 - epsilon) * best_value(values) + epsilon * mean_value(values)
    if exploration.method == SOFTMAX:
        return softmax_value(values, exploration.temperature)
    return ucb_value(values, tries, exploration.ucb_c)


def matching_epsilon(exploration: Exploration, values: Row, tries: Row, epsilon: float) -> float:
    """The ε for which  (1 − ε) best + ε mean  is `expected_value`.

    A rule is handed this, so one written for ε-greedy expects rightly under any exploration.
    It is above 1 where UCB is about to try an action that is worse than the mean.
    """
    if exploration.method == EPSILON_GREEDY:
        return epsilon
    best = best_value(values)
    gap = best - mean_value(values)
    return (best - expected_value(exploration, values, tries, epsilon)) / gap if gap > 0 else 0.0


def chances(exploration: Exploration, values: Array, tries: Array | None, epsilon: float) -> Array:
    """π(a|s) of `explore`, for each row of values."""
    if exploration.method == EPSILON_GREEDY:
        return action_probabilities(values, epsilon)
    if exploration.method == SOFTMAX:
        return softmax_chances(values, exploration.temperature)
    assert tries is not None
    return action_probabilities(values + bonuses(values, tries, exploration.ucb_c), epsilon=0)
