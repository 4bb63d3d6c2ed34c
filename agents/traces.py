"""Eligibility traces: one TD error also corrects the pairs that led up to it.

    e ← γ λ e   and   Q ← Q + α · td_error · e   for every other pair;   then e(s,a) ← 1

Setting e(s,a) to 1, where adding 1 would pile up, makes these replacing traces.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.rule import Array, Transition
from agents.step_size import Counts, step_size

# Only the newest traces that still matter are kept, so a step costs the same on any map.
MOST_TRACES = 128
FAINTEST = 0.001


class Traces(NamedTuple):
    """The first `length[0]` entries are active, oldest first."""

    states: Array
    actions: Array
    strengths: Array
    length: Array
    decay: float  # λ


def follow_traces(
    traces: Traces,
    q: Array,
    counts: Counts,
    step: Transition,
    td_error: float,
    alpha: float,
    gamma: float,
) -> None:
    kept = 0
    oldest = int(traces.length[0] == MOST_TRACES)  # a full list drops one, to make room
    for index in range(oldest, traces.length[0]):
        state, action = traces.states[index], traces.actions[index]
        strength = gamma * traces.decay * traces.strengths[index]
        if strength >= FAINTEST and (state != step.state or action != step.action):
            new = q[state, action] + step_size(counts, state, action, alpha) * td_error * strength
            if math.isfinite(new):
                q[state, action] = new
            _put(traces, kept, state, action, strength)
            kept += 1
    _put(traces, kept, step.state, step.action, 1.0)
    traces.length[0] = kept + 1


def _put(traces: Traces, index: int, state: int, action: int, strength: float) -> None:
    traces.states[index], traces.actions[index], traces.strengths[index] = state, action, strength


def cut_traces(traces: Traces) -> None:
    traces.length[0] = 0


def new_traces(decay: float = 0.0) -> Traces:
    states, actions = np.zeros((2, MOST_TRACES), np.int64)
    return Traces(states, actions, np.zeros(MOST_TRACES), np.zeros(1, np.int64), decay)


def active_traces(traces: Traces) -> tuple[Array, Array, Array]:
    """Copies of the active states, actions and strengths."""
    active = slice(traces.length[0])
    states, actions, strengths = traces.states, traces.actions, traces.strengths
    return states[active].copy(), actions[active].copy(), strengths[active].copy()
