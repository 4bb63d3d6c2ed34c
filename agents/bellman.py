"""Bellman's backup:  Q(s,a) = Σ P(s′|s,a) (r + γ V(s′))."""

from typing import Protocol

import numpy as np

from agents.exploration import MISSING
from agents.rule import Array

ALL = slice(None)


class Branches(Protocol):
    """A model. The first four arrays are indexed [state, action, branch]."""

    @property
    def probability(self) -> Array: ...
    @property
    def next_state(self) -> Array: ...  # −1 is one of `starts`, drawn uniformly
    @property
    def reward(self) -> Array: ...
    @property
    def terminated(self) -> Array: ...
    @property
    def starts(self) -> Array: ...


def backup(model: Branches, values: Array, gamma: float, rows: Array | slice = ALL) -> Array:
    """Q for each action of these states, given V for every state."""
    values = np.append(values, start_value(model, values))  # where index −1 finds it
    probability, next_values = model.probability[rows], values[model.next_state[rows]]
    reward = expectation(probability, model.reward[rows])
    later = expectation(gamma * probability * ~model.terminated[rows], next_values)
    return np.where(possible(probability), reward + later, MISSING)


def possible(probability: Array) -> Array:
    """Which actions each state has: those that lead anywhere."""
    return np.asarray(np.einsum("...i->...", probability) > 0)


def start_value(model: Branches, values: Array) -> float:
    return float(expectation(np.ones(len(model.starts)), values[model.starts])) / len(model.starts)


def expectation(weights: Array, values: Array) -> Array:
    """Σ weight × value along the last axis, where values may be infinite.

    What cannot happen counts for nothing. Any chance of +∞ makes +∞, even beside a chance of −∞.
    """
    values = np.where(weights > 0, values, 0.0)
    total = np.einsum("...i,...i", weights, values)
    return np.where(np.isnan(total), np.inf, total)
