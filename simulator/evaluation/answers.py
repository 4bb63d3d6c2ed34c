"""Exact values other than Q*: of a given policy, or with a limited number of steps left."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from agents.bellman import backup, expectation
from agents.exploration import best_actions
from agents.planning import TIE_TOLERANCE, finite_horizon
from agents.rule import Array
from simulator.worlds.model import TO_START
from simulator.worlds.world import FiniteWorld


@dataclass(frozen=True, eq=False)
class Answer:
    q: Array
    v: Array
    choices: Array  # the actions that the policy favours
    later_choices: tuple[Array, ...] = ()  # under a step limit: `choices` for each later step
    steps_left: int | None = None


def answer(
    world: FiniteWorld, gamma: float, policy: Array | None, steps_left: int | None
) -> Answer:
    """`policy` gives each action's probability; None asks for the best policy."""
    from simulator.evaluation import exact

    model, later = world.model, []
    if policy is not None and not world.allowed.all():
        policy = policy * world.allowed
        policy = policy / policy.sum(axis=1, keepdims=True)
    if steps_left is not None:
        for q in islice(finite_horizon(model, gamma, policy), steps_left):
            later.append(_favoured(world, q if policy is None else policy))
    elif policy is None:
        q = exact.optimal_q(model, gamma)
    else:
        q = backup(model, exact.policy_values(model, policy, gamma), gamma)
    v = q.max(axis=1) if policy is None else expectation(policy, q)
    choices = _favoured(world, q if policy is None else policy)
    return Answer(q, v, choices, tuple(later[-2::-1]), steps_left)


def _favoured(world: FiniteWorld, values: Array) -> Array:
    favoured: Array = best_actions(values, TIE_TOLERANCE) & world.allowed
    return favoured


@dataclass(frozen=True)
class GreedyPath:
    states: list[int]
    steps: int
    total: float  # discounted
    end: str


def greedy_path(world: FiniteWorld, gamma: float, policy: Answer, state: int) -> GreedyPath:
    """Where the policy leads if nothing slips. Of tied actions it takes the first."""
    model, states, seen = world.model, [state], {state}
    total, end = 0.0, "until the steps run out"
    for steps, choices in enumerate(_choices_in_turn(policy), start=1):
        branch = state, int(choices[state].argmax()), 0
        total += gamma ** (steps - 1) * float(model.reward[branch])
        state = int(model.next_state[branch])
        states.append(int(model.starts[0]) if state == TO_START else state)
        state = states[-1]
        if model.terminated[branch]:
            end = "to the end"
            break
        if state in seen and policy.steps_left is None:
            end = "and then round again"
            break
        seen.add(state)
    return GreedyPath(states, steps, total, end)


def _choices_in_turn(policy: Answer) -> Iterator[Array]:
    yield policy.choices
    yield from policy.later_choices
    while policy.steps_left is None:
        yield policy.choices
