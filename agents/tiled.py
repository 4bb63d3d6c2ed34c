"""TD learning on tiles:  wᵢ ← wᵢ + (α / k) td_error  for each of the k tiles active in s.

Q(s,a) is the sum of those weights, so it moves by α · td_error, just as a table's would under the
same rule. A state that shares some of the tiles moves by that share of it.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from agents.behaviour import UCB, Exploration, explore, matching_epsilon
from agents.episode import Episode, add_move
from agents.experience import Experience
from agents.exploration import GREEDY, epsilon_greedy
from agents.features import action_values, shift_value
from agents.n_step import learn_n_steps
from agents.rule import Array, Rule, Transition
from agents.step_size import Counts, step_size
from agents.table import Rates

HERE, THERE = range(2)  # the rows of s and s′ in the small table that a rule is handed


class Tiled(NamedTuple):
    """Whatever learning changes is held in arrays."""

    weights: Array  # [tile, action]
    counts: Counts
    pending: Array  # the a′ that the last update used, why it was chosen, and whether it is due
    window: Episode  # the moves that wait for their n rewards
    q: Array  # scratch: Q(s,·) and Q(s′,·)
    tries: Array  # scratch, one for each action
    exploration: Exploration
    gamma: float
    n_step: int
    needs_next_action: bool


def learn(rule: Rule, agent: Tiled, real: Experience, rates: Rates, rng: Generator) -> bool:
    """False if an update was not a finite number. That update is left out."""
    epsilon, alpha = rates
    active, action = real.state, real.action
    _count_visit(agent.counts.visits, active, action)
    next_action = _look_ahead(agent, real, epsilon, rng)
    if agent.n_step > 1:
        add_move(agent.window, active, action, real.reward)
        next_value = 0.0 if real.terminated else agent.q[THERE, next_action]
        return learn_n_steps(
            agent.window, agent.weights, agent.counts, next_value, real.last, agent.n_step, alpha,
            agent.gamma,
        )  # fmt: skip

    epsilon = matching_epsilon(agent.exploration, agent.q[THERE], agent.tries, epsilon)
    return _update(rule, agent, real, next_action, alpha, epsilon)


def learn_simply(rule: Rule, agent: Tiled, real: Experience, rates: Rates, rng: Generator) -> bool:
    """`learn` for ε-greedy and n = 1 alone, which compiles sooner."""
    (epsilon, alpha), action, choice = rates, 0, GREEDY
    _count_visit(agent.counts.visits, real.state, real.action)
    action_values(agent.weights, real.next_state, agent.q[THERE])
    if agent.needs_next_action:
        if not real.terminated:
            action, choice = epsilon_greedy(agent.q[THERE], epsilon, rng)
        agent.pending[0], agent.pending[1], agent.pending[2] = action, choice, not real.last
    return _update(rule, agent, real, action, alpha, epsilon)


def _update(
    rule: Rule, agent: Tiled, real: Experience, next_action: int, alpha: float, epsilon: float
) -> bool:
    active, action = real.state, real.action
    action_values(agent.weights, active, agent.q[HERE])
    step = Transition(HERE, action, real.reward, THERE, next_action, real.terminated)
    alpha = step_size(agent.counts, active[0], action, alpha)
    update = rule(agent.q, step, alpha, agent.gamma, epsilon)
    finite = math.isfinite(update.new)
    if finite:
        shift_value(agent.weights, active, action, alpha * update.td_error)
    return finite


def choose(agent: Tiled, active: Array, rates: Rates, rng: Generator) -> tuple[int, int]:
    if agent.pending[2]:
        return int(agent.pending[0]), int(agent.pending[1])
    _read(agent, active, HERE)
    return explore(agent.exploration, agent.q[HERE], agent.tries, rates[0], rng)


def choose_simply(agent: Tiled, active: Array, rates: Rates, rng: Generator) -> tuple[int, int]:
    if agent.pending[2]:
        return int(agent.pending[0]), int(agent.pending[1])
    return epsilon_greedy(action_values(agent.weights, active, agent.q[HERE]), rates[0], rng)


def _look_ahead(agent: Tiled, real: Experience, epsilon: float, rng: Generator) -> int:
    """Reads Q(s′,·), and chooses a′ if the rule needs it."""
    _read(agent, real.next_state, THERE)
    if not agent.needs_next_action:
        return 0
    action, choice = 0, GREEDY
    if not real.terminated:
        action, choice = explore(agent.exploration, agent.q[THERE], agent.tries, epsilon, rng)
    agent.pending[0], agent.pending[1], agent.pending[2] = action, choice, not real.last
    return action


def _read(agent: Tiled, active: Array, row: int) -> None:
    action_values(agent.weights, active, agent.q[row])
    if agent.exploration.method == UCB:  # a state's tries are the mean of its tiles', rounded up
        action_values(agent.counts.visits, active, agent.tries)
        for action in range(len(agent.tries)):
            agent.tries[action] = -(-agent.tries[action] // len(active))


def _count_visit(visits: Array, active: Array, action: int) -> None:
    for tiling in range(len(active)):
        visits[active[tiling], action] += 1
