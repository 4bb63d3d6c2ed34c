"""The mathematics of s′ = As + Ba, y = Cs: one step, and the exact answer."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from simulator.worlds.base import CUT_OFF, Array, Outcome

State = tuple[float, float]
Control = tuple[float]  # the action: a vector of one number
FAR = 50.0  # past this distance from the origin an episode is cut off


class System(NamedTuple):
    """Row by row, in plain numbers so that it can be a key."""

    a: tuple[State, State]
    b: State
    c: tuple[State, State]
    action_cost: float


def start_on_circle(system: System, rng: Generator) -> State:
    angle = math.tau * rng.random()
    return math.cos(angle), math.sin(angle)


def costs(state: State, action: Control) -> tuple[float, float]:
    return state[0] * state[0] + state[1] * state[1], action[0] * action[0]


def advance(system: System, state: State, action: Control, rng: Generator) -> Outcome:
    first, second = (
        row[0] * state[0] + row[1] * state[1] + b * action[0]
        for row, b in zip(system.a, system.b, strict=True)
    )
    of_state, of_action = costs(state, action)
    reward = -of_state - system.action_cost * of_action
    # Not terminal: the costs would have gone on, and Q must count them.
    detail = CUT_OFF if math.hypot(first, second) > FAR else 0
    return Outcome((first, second), reward, False, detail, reward)


def output(system: System, state: State) -> Array:
    return np.array([row[0] * state[0] + row[1] * state[1] for row in system.c])


def closed_loop(system: System, gain: Array) -> Array:
    """The matrix that takes s to s′ under a = −K s."""
    return np.asarray(np.array(system.a) - np.outer(system.b, gain))


def radius(matrix: Array) -> float:
    """The largest |eigenvalue|. Below 1, every state dies away."""
    return float(np.abs(np.linalg.eigvals(matrix)).max())


class Exact(NamedTuple):
    h: Array  # Q*(s,a) = zᵀ H z, with z = (s, a)
    gain: Array  # the best action is −K s


@lru_cache(maxsize=16)
def riccati(system: System, gamma: float) -> Exact | None:
    """The answer for one who sees the whole state. None if every gain costs infinitely much."""
    from scipy.linalg import solve_discrete_are  # scipy is slow to load

    # Discounting by γ is the same as shrinking A and B by √γ.
    both = math.sqrt(gamma) * np.column_stack([system.a, system.b])
    try:
        p = solve_discrete_are(both[:, :2], both[:, 2:], np.eye(2), [[system.action_cost]])
    except (np.linalg.LinAlgError, ValueError):
        return None
    h = -np.diag([1, 1, system.action_cost]) - both.T @ p @ both
    gain = h[2, :2] / h[2, 2]
    # On the edge of having no answer, the solver may return one that is none.
    holds = np.isfinite(gain).all() and math.sqrt(gamma) * radius(closed_loop(system, gain)) < 1
    return Exact(h, gain) if holds else None
