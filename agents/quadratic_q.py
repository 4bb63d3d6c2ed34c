"""Q-learning with a continuous action:  Q(y,a) = zᵀ H z,  where z = (y, a) and y is what it sees.

Q is a parabola in a, so its argmax has a closed form: a = −K y. The step-by-step rule here is
the table's, except that moving Q at one point means bending the whole quadratic. The other rule is
in least_squares_q.py. Neither sees A, B or C.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from agents.experience import Experience
from agents.exploration import GREEDY, RANDOM
from agents.rule import Array, Update

NEAR_ORIGIN = 0.1
SPREAD_RATE = 0.01  # the spread is a mean over about 100 steps


def quadratic_q(h: Array, step: Experience, alpha: float, gamma: float) -> Update:
    old = q_value(h, step.state, step.action)
    next_value = best_value(h, step.next_state)
    target = step.reward + gamma * next_value
    td_error = target - old
    new = old + alpha * td_error
    return Update(old, next_value, target, td_error, new)


def q_value(h: Array, seen: Array, action: ArrayLike) -> float:
    z = np.append(seen, action)
    return float(z @ h @ z)


def has_peak(h: Array) -> bool:
    """Whether the parabola opens downward, as the true one does."""
    return bool(h[-1, -1] < 0)


def gain(h: Array) -> Array:
    """∂Q/∂a = 2 (H_ay y + H_aa a) is 0 at a = −K y. With no peak to aim for, it does nothing."""
    return h[-1:, :-1] / h[-1, -1] if has_peak(h) else np.zeros((1, len(h) - 1))


def greedy(h: Array, seen: Array) -> Array:
    return -gain(h) @ seen


def best_value(h: Array, seen: Array) -> float:
    """No reward is positive, so a peak above 0 is an error, and one that would feed on itself."""
    return min(q_value(h, seen, greedy(h, seen)), 0.0)


def completed(h: Array, seen: Array) -> Array:
    """Early in an episode part of its memory is blank. It assumes the past with the highest Q."""
    known = len(seen)
    if known == len(h) - 1:
        return seen
    peak = np.linalg.lstsq(h[known:, known:], -h[known:, :known] @ seen, rcond=1e-9)[0]
    return np.append(seen, peak[:-1])


def epsilon_greedy(h: Array, seen: Array, epsilon: float, rng: Generator) -> tuple[Array, int]:
    """Without random moves a follows from y, and nothing shows how Q varies with a alone."""
    if rng.random() < epsilon:
        return np.array([2 * rng.random() - 1]), RANDOM
    return greedy(h, seen), GREEDY


def damped(alpha: float, z: Array) -> float:
    """Every quadratic is 0 at the origin, so a small error near it would bend H a long way."""
    return alpha * min(float(z @ z) / NEAR_ORIGIN**2, 1.0) ** 2


def bend(spread: Array, z: Array, change: float) -> Array:
    """What to add to H so that Q moves by `change` at z, and little where z usually is.

    Plain gradient descent has u = z, and now and then diverges even on a stable system.
    """
    if not change:
        return np.zeros_like(spread)
    u = np.linalg.solve(spread + 1e-6 * np.eye(len(z)), z)
    return np.asarray(change * np.outer(u, u) / (u @ z) ** 2)


def spread_after(spread: Array, z: Array) -> Array:
    """The running mean of z zᵀ / |z|²: the directions that it has lately seen."""
    direction = np.outer(z, z) / max(float(z @ z), NEAR_ORIGIN**2)
    return np.asarray(spread + SPREAD_RATE * (direction - spread))
