"""How remembered outputs and actions stand to the state: for the test and the views to use."""

from functools import lru_cache

import numpy as np

from simulator.worlds.base import Array
from simulator.worlds.linear.system import PER_STEP, State, System, advance, seen_in

_NO_CHANCE = np.random.default_rng(0)  # a step of this system draws nothing


@lru_cache(maxsize=16)
def basic_histories(system: System) -> tuple[State, ...]:
    """The states after `memory` steps, with one of s₁, s₂ and the actions at 1 and the rest at 0.

    The system is linear, so every history that can happen is a weighted sum of these.
    """
    states = []
    for first, second, *actions in np.eye(2 + system.memory).tolist():
        state: State = first, second
        for action in actions:
            state = advance(system, state, (action,), _NO_CHANCE).state
        states.append(state)
    return tuple(states)


def is_observable(system: System) -> bool:
    """Whether outputs and actions, remembered for long enough, tell the whole state."""
    c = np.array(system.c)
    return bool(np.linalg.matrix_rank(np.vstack([c, c @ system.a])) == 2)


def with_usual_past(system: System) -> Array:
    """The matrix that gives s the past of the smallest history that ends in it."""
    histories = np.transpose(basic_histories(system))
    return np.vstack([np.eye(2), histories[2:] @ np.linalg.pinv(histories[:2])])


def _unit_states(system: System) -> list[State]:
    return [tuple(row) for row in np.eye(2 + PER_STEP * system.memory).tolist()]


def seen_matrix(system: System) -> Array:
    """The matrix that takes s and its past to x. With no memory it is C."""
    return np.transpose([seen_in(system, each) for each in _unit_states(system)])


def loop_with_memory(system: System, gain: Array) -> Array:
    """The matrix that takes s and its past one step on under a = −K x. With none, A − BKC."""
    moves = zip(_unit_states(system), (-gain @ seen_matrix(system)).tolist(), strict=True)
    return np.transpose([advance(system, state, (a,), _NO_CHANCE).state for state, a in moves])
