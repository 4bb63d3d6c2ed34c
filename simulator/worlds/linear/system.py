"""The mathematics of s′ = As + Ba, y = Cs: one step, and the exact answer."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from simulator.worlds.base import CUT_OFF, Array, Outcome

Pair = tuple[float, float]
# s₁ and s₂; then y₁, y₂ and a of each step of this episode that is remembered, the newest first.
State = tuple[float, ...]
PER_STEP = 3
Control = tuple[float]  # the action: a vector of one number
FAR = 50.0  # past this distance from the origin an episode is cut off


class System(NamedTuple):
    """Row by row, in plain numbers so that it can be a key."""

    a: tuple[Pair, Pair]
    b: Pair
    c: tuple[Pair, Pair]
    action_cost: float
    memory: int  # how many past steps a state carries for the agent to see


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
    after = first, second, *past_after(system, state, action)
    return Outcome(after, reward, False, detail, reward)


def output(system: System, state: State) -> Array:
    return np.array([row[0] * state[0] + row[1] * state[1] for row in system.c])


def past_after(system: System, state: State, action: Control) -> State:
    """What is remembered once this action has been taken in this state."""
    if not system.memory:
        return ()
    return (*output(system, state).tolist(), action[0], *state[2:])[: PER_STEP * system.memory]


def seen_in(system: System, state: State) -> Array:
    """x: the output y, and then the steps that are remembered."""
    y = output(system, state)
    return np.append(y, state[2 : 2 + PER_STEP * system.memory]) if len(state) > 2 else y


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
