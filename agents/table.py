"""A table of Q values that acts and learns by a rule."""

import math
from typing import NamedTuple

from numpy.random import Generator

from agents.experience import Experience
from agents.exploration import epsilon_greedy
from agents.rule import Array, Rule, Transition, Update


class Table(NamedTuple):
    q: Array
    visits: Array
    gamma: float


def choose(table: Table, state: int, epsilon: float, rng: Generator) -> tuple[int, int]:
    return epsilon_greedy(table.q[state], epsilon, rng)


def learn(
    rule: Rule, table: Table, seen: Experience, alpha: float, epsilon: float, rng: Generator
) -> Update:
    step = Transition(seen.state, seen.action, seen.reward, seen.next_state, 0, seen.terminated)
    update = rule(table.q, step, alpha, table.gamma, epsilon)
    if math.isfinite(update.new):
        table.q[step.state, step.action] = update.new
        table.visits[step.state, step.action] += 1
    return update
