"""A table that learns by n-step SARSA. It acts, counts and plans as any table does."""

from typing import Any, NamedTuple

from numpy.random import Generator

from agents.episode import Episode, add_move
from agents.experience import Experience
from agents.n_step import learn_n_steps
from agents.rule import Array, Rule
from agents.table import Rates, Table, choose, plan, store, take_in


class NStepTable(NamedTuple):
    table: Table
    window: Episode  # the moves that wait for their returns
    n: int
    ahead: Array  # the latest a′ and Q(s′,a′), for the screen


def choose_n_step(agent: NStepTable, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
    return choose(agent.table, state, rates, rng)


def learn_n_step(
    rule: Rule, agent: NStepTable, real: Experience, rates: Rates, rng: Generator
) -> bool:
    """`rule` is one-step SARSA, which only imagined steps use."""
    table, window, (epsilon, alpha) = agent.table, agent.window, rates
    step = take_in(table, real, epsilon, rng)
    next_value = 0.0 if step.terminated else table.q[step.next_state, step.next_action]
    agent.ahead[0], agent.ahead[1] = step.next_action, next_value

    active: Any = (step.state,)
    add_move(window, active, step.action, step.reward)
    finite = learn_n_steps(
        window, table.q, table.counts, next_value, real.last, agent.n, alpha, table.gamma
    )
    store(table, step, table.q[step.state, step.action])  # an exit's goes under every action
    return finite and plan(rule, table, step, alpha, epsilon, rng)
