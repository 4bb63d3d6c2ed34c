"""A table of Q values that acts and learns by a rule, with traces and planning if they are on."""

import math
from typing import NamedTuple

from numpy.random import Generator

from agents.behaviour import EPSILON_GREEDY, Exploration, explore, matching_epsilon
from agents.dyna import Memory, imagine, remember
from agents.experience import Experience
from agents.exploration import GREEDY, best_value, epsilon_greedy
from agents.rule import Array, Rule, Transition, Update
from agents.schedule import Schedule, value_at
from agents.step_size import Counts, step_size
from agents.traces import Traces, cut_traces, follow_traces

NO_ACTION = -1
EXIT_ACTION = 0  # stands for an exit where one number is needed, as in Dyna's model
Rates = tuple[float, float]  # ε and α


class Table(NamedTuple):
    """Whatever learning changes is held in arrays."""

    q: Array
    counts: Counts
    pending: Array  # the a′ that the last update used, and why it was chosen
    traces: Traces
    memory: Memory
    exploration: Exploration
    gamma: float
    planning_steps: int
    needs_next_action: bool  # the rule reads a′, so a′ is chosen before the update
    reads_epsilon: bool  # the rule may average over what its policy would do in s′
    off_policy: bool  # the rule learns the greedy policy's values, not its own
    has_exits: bool  # an episode's last move is an exit, the same whichever action is named


def rates_at(schedules: tuple[Schedule, ...], step: int) -> Rates:
    return value_at(schedules[0], step), value_at(schedules[1], step)


def is_simple(table: Table) -> bool:
    """Then `choose_simply` and `learn_simply` will do, which compile in half the time."""
    extras = table.traces.decay > 0 or table.planning_steps > 0
    return table.exploration.method == EPSILON_GREEDY and not extras


def choose_simply(table: Table, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
    if table.needs_next_action and table.pending[0] != NO_ACTION:
        return int(table.pending[0]), int(table.pending[1])
    return epsilon_greedy(table.q[state], rates[0], rng)


def learn_simply(rule: Rule, table: Table, real: Experience, rates: Rates, rng: Generator) -> bool:
    """False if the update was not a finite number, and is left out."""
    epsilon, alpha = rates
    action, next_action, choice = real.action, 0, GREEDY
    if table.needs_next_action | (table.counts.exponent > 0):
        action = EXIT_ACTION if real.terminated and table.has_exits else action
    if table.needs_next_action:
        if not real.terminated:
            next_action, choice = epsilon_greedy(table.q[real.next_state], epsilon, rng)
        table.pending[0], table.pending[1] = NO_ACTION if real.last else next_action, choice
    state = real.state
    table.counts.visits[state, action] += 1
    step = Transition(state, action, real.reward, real.next_state, next_action, real.terminated)
    update = rule(
        table.q, step, step_size(table.counts, state, action, alpha), table.gamma, epsilon
    )
    if not math.isfinite(update.new):
        table.counts.visits[state, action] -= 1
        return False
    store(table, step, update.new)
    return True


def store(table: Table, step: Transition, value: float) -> None:
    table.q[step.state, step.action] = value
    if step.terminated and table.has_exits:
        share_exit(table.q, step.state, step.action)
        share_exit(table.counts.visits, step.state, step.action)


def share_exit(table: Array, state: int, action: int) -> None:
    """An exit has one value and one count, which are kept under every action."""
    kept, other = table[state, action], _after(action, table.shape[1])
    # Once round the row. A `for` would be compiled for long rows, and be slower on short ones.
    while other != action:
        table[state, other] = kept
        other = _after(other, table.shape[1])


def _after(action: int, actions: int) -> int:
    return (action + 1) * (action + 1 < actions)


def choose(table: Table, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
    if table.needs_next_action and table.pending[0] != NO_ACTION:
        return int(table.pending[0]), int(table.pending[1])
    return _act(table, state, rates[0], rng)


def _act(table: Table, state: int, epsilon: float, rng: Generator) -> tuple[int, int]:
    if table.exploration.method == EPSILON_GREEDY:  # which need not fetch the counts
        return epsilon_greedy(table.q[state], epsilon, rng)
    return explore(table.exploration, table.q[state], table.counts.visits[state], epsilon, rng)


def learn(rule: Rule, table: Table, real: Experience, rates: Rates, rng: Generator) -> bool:
    """As `learn_simply`, but with any exploration, with traces and with planning."""
    epsilon, alpha = rates
    step = take_in(table, real, epsilon, rng)
    q, state, action = table.q, step.state, step.action
    update = _update(rule, table, step, alpha, epsilon)
    if not math.isfinite(update.new):
        table.counts.visits[state, action] -= 1
        cut_traces(table.traces)
        return False

    if table.traces.decay > 0:
        # Watkins's cut: what follows a non-greedy action says nothing about the greedy policy.
        if table.off_policy and q[state, action] < best_value(q[state]):
            cut_traces(table.traces)
        follow_traces(table.traces, q, table.counts, step, update.td_error, alpha, table.gamma)
        if real.last:
            cut_traces(table.traces)
    store(table, step, update.new)
    return plan(rule, table, step, alpha, epsilon, rng)


def take_in(table: Table, real: Experience, epsilon: float, rng: Generator) -> Transition:
    """Counts the move, and then chooses a′ if the rule reads it, so that UCB knows of this try."""
    action = EXIT_ACTION if real.terminated and table.has_exits else real.action
    table.counts.visits[real.state, action] += 1
    next_action = 0
    if table.needs_next_action:
        next_action, choice = _look_ahead(table, real.next_state, real.terminated, epsilon, rng)
        table.pending[0], table.pending[1] = NO_ACTION if real.last else next_action, choice
    return Transition(
        real.state, action, real.reward, real.next_state, next_action, real.terminated
    )


def plan(
    rule: Rule, table: Table, real: Transition, alpha: float, epsilon: float, rng: Generator
) -> bool:
    """The same rule, on imagined steps, until one fails. They are not visits and leave no trace."""
    if table.planning_steps > 0:
        remember(table.memory, real)
    for _ in range(table.planning_steps):
        state, action, reward, next_state, next_action, ended = imagine(table.memory, rng)
        if table.needs_next_action:
            next_action = _look_ahead(table, next_state, ended, epsilon, rng)[0]
        step = Transition(state, action, reward, next_state, next_action, ended)
        update = _update(rule, table, step, alpha, epsilon)
        if not math.isfinite(update.new):
            return False
        store(table, step, update.new)
    return True


def _update(rule: Rule, table: Table, step: Transition, alpha: float, epsilon: float) -> Update:
    q, counts, ahead = table.q, table.counts, step.next_state
    if table.reads_epsilon and table.exploration.method != EPSILON_GREEDY:
        epsilon = matching_epsilon(table.exploration, q[ahead], counts.visits[ahead], epsilon)
    return rule(q, step, step_size(counts, step.state, step.action, alpha), table.gamma, epsilon)


def _look_ahead(
    table: Table, next_state: int, terminated: bool, epsilon: float, rng: Generator
) -> tuple[int, int]:
    """a′. A time limit still needs one for its target, though it will never be taken."""
    if terminated:
        return 0, GREEDY
    return _act(table, next_state, epsilon, rng)
