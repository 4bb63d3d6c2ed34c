"""Least-squares Q-learning: after each step, fit Q = zᵀ H z to all the kept transitions at once.

    H ← the H that minimises  Σ ((r + γ maxₐ′ Q(x′,a′) − zᵀ H z) / |z|²)²

Here z = (x, a), and x is what it sees: y, and any past outputs and actions that it remembers.
There is no α. Where x tells the state, every target is met and each fit is one Bellman backup.
"""

import numpy as np

from agents.quadratic_q import gain
from agents.rule import Array

NEGLIGIBLE = 1e-10  # what is smaller than this, beside the rest, is taken for rounding


def least_squares_q(h: Array, z: Array, reward: Array, after: Array, gamma: float) -> Array | None:
    """The new H, from a row of z, r and x′ for each transition. None if they leave it open."""
    target = reward + gamma * best_values(h, after)
    td_error = target - q_values(h, z)
    change = fit(z, td_error)
    return None if change is None else h + change


def q_values(h: Array, z: Array) -> Array:
    return np.asarray(((z @ h) * z).sum(axis=1))


def best_values(h: Array, seen: Array) -> Array:
    """No reward is positive, so no value is."""
    return np.minimum(q_values(h, np.hstack([seen, -seen @ gain(h).T])), 0)


def fit(z: Array, wanted: Array) -> Array | None:
    """The symmetric M for which zᵀ M z comes nearest to `wanted`, if there is only one."""
    # Twice the z has four times the Q. Scaled to length 1, a runaway counts like any other step.
    length = np.linalg.norm(z, axis=1)
    z, wanted = z / length[:, None], wanted / length**2
    used = independent(z)
    if not used[-1]:  # a has followed from x, so nothing shows what a alone does
        return None
    i, j = np.nonzero(np.triu(np.outer(used, used)))
    entries, _, rank, _ = np.linalg.lstsq(z[:, i] * z[:, j], wanted, rcond=NEGLIGIBLE)
    if rank < len(entries):
        return None
    upper = np.zeros((len(used), len(used)))
    upper[i, j] = entries
    return (upper + upper.T) / 2


def independent(z: Array) -> Array:
    """Which columns do not follow from those before them. An output that is always 0 does."""
    first_columns = np.linalg.qr(z, mode="r") * np.tri(z.shape[1])[:, None, :]
    ranks = np.linalg.matrix_rank(first_columns, tol=NEGLIGIBLE)
    return np.asarray(np.diff(ranks, prepend=0) > 0)
