"""Planning with a known model.

Value iteration:   V(s) ← maxₐ Σ P(s′|s,a) (r + γ V(s′)).
Policy iteration:  the same sum under a fixed policy until it settles; then make the policy greedy.
"""

from collections.abc import Iterator

import numpy as np

from agents.bellman import Branches, backup, expectation
from agents.exploration import best_actions
from agents.rule import Array

# Planned values that agree this closely are the same value, reached by different arithmetic.
TIE_TOLERANCE = 1e-9


def state_values(q: Array, allowed: Array | None) -> Array:
    """The best Q of each row or, under a policy that draws evenly from `allowed`, the mean."""
    if allowed is None:
        return np.asarray(q.max(axis=-1))
    return expectation(allowed / allowed.sum(axis=-1, keepdims=True), q)


def improved(allowed: Array, q: Array) -> Array:
    """The greedy policy. Actions that are still best are kept, so ties cannot make it cycle."""
    best = best_actions(q, TIE_TOLERANCE)
    kept = allowed & best
    return np.where(kept.any(axis=-1, keepdims=True), kept, best)


def finite_horizon(model: Branches, gamma: float, policy: Array | None) -> Iterator[Array]:
    """Q with 1, 2, 3, … steps left, for the best policy or for the probabilities `policy`."""
    values = np.zeros(len(model.reward))
    while True:
        q = backup(model, values, gamma)
        yield q
        values = q.max(axis=1) if policy is None else expectation(policy, q)
