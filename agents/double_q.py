"""Double Q-learning:  Q₁(s,a) ← Q₁(s,a) + α (r + γ Q₂(s′, argmaxₐ′ Q₁(s′,a′)) − Q₁(s,a)).

A coin decides at each step which table is Q₁ here. The largest of several noisy values is likely
to be a lucky one, so one table chooses a′ and the other, whose luck is its own, values it.
The agent acts by the mean of the two.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from agents.acting import Acting, act, count, note_try, share_if_exit
from agents.episode import value_of
from agents.experience import Experience
from agents.exploration import greedy
from agents.features import action_values, shift_value
from agents.rule import Array, Update
from agents.step_size import Counts, step_size
from agents.table import Rates


def double_q(
    agent: "DoubleQ", coin: int, step: Experience, action: int, alpha: float, rng: Generator
) -> tuple[Update, int]:
    """The update of table number `coin`, and the a′ that it chose."""
    own, other = agent.tables[coin], agent.tables[1 - coin]
    old, next_action, next_value = value_of(own, step.state, action), 0, 0.0
    if not step.terminated:
        next_action = greedy(action_values(own, step.next_state, agent.acting.values), rng)[0]
        next_value = value_of(other, step.next_state, next_action)
    target = step.reward + agent.gamma * next_value
    td_error = target - old
    return Update(old, next_value, target, td_error, old + alpha * td_error), next_action


class DoubleQ(NamedTuple):
    acting: Acting  # its Q is the mean of the tables
    tables: Array  # [table, row, action]
    counts: Counts  # of each table's updates, likewise
    gamma: float


Rule = Callable[[DoubleQ, int, Experience, int, float, Generator], tuple[Update, int]]


def choose(agent: DoubleQ, active: Array, rates: Rates, rng: Generator) -> tuple[int, int]:
    return act(agent.acting, active, rates[0], rng)


def learn(rule: Rule, agent: DoubleQ, step: Experience, rates: Rates, rng: Generator) -> bool:
    """False if the update was not a finite number, and is left out."""
    acting, tables, active = agent.acting, agent.tables, step.state
    action, coin = note_try(acting, step), int(rng.random() < 0.5)
    counts = Counts(agent.counts.visits[coin], agent.counts.earlier[coin], agent.counts.exponent)
    count(counts.visits, active, action)
    share_if_exit(acting, step, counts.visits)
    alpha = step_size(counts, active[0], action, rates[1])
    update = rule(agent, coin, step, action, alpha, rng)[0]
    if not math.isfinite(update.new):
        return False
    shift_value(tables[coin], active, action, alpha * update.td_error)
    for tiling in range(len(active)):
        row = active[tiling]
        acting.q[row, action] = tables[0, row, action] / 2 + tables[1, row, action] / 2
    share_if_exit(acting, step, tables[coin])
    share_if_exit(acting, step, acting.q)
    return True
