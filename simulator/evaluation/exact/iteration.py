"""Policy iteration: solve a policy's equations directly, improve it by cheap backups, repeat."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import eye_array
from scipy.sparse.linalg import splu

from agents.rule import Array
from simulator.evaluation.exact.problem import LEAK, STOP, SparseProblem

# A gain counts if it is this share of the state's own value, so tiny values are solved as well.
TOLERANCE = 1e-13
NEGLIGIBLE = 1e-290
# About as many backups as cost what one direct solution does.
SWEEPS = 40


def best_values(problem: SparseProblem) -> Array:
    """V*, which must be finite."""
    for _, values in improving_policies(problem, _first_policy(problem)):  # noqa: B007
        pass
    return values


def improving_policies(problem: SparseProblem, policy: Array) -> Iterator[tuple[Array, Array]]:
    """Ever better policies with their values, from the one given to a best one."""
    values = np.full(problem.size, -np.inf)
    while True:
        # Values never fall, not even by rounding, so this cannot go round in circles.
        values = np.maximum(values, _evaluate(problem, policy))
        yield policy, values
        better = _improve(problem, policy, values)
        if np.array_equal(better, policy):
            return
        policy = better


def _evaluate(problem: SparseProblem, policy: Array) -> Array:
    rows = policy * problem.size + np.arange(problem.size)
    moves = problem.moves[rows]
    equations = eye_array(problem.size, format="csr") - moves
    # The diagonal dominates, so no pivoting is needed; without it tiny values keep their digits.
    factors = splu(equations.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=1)
    values: Array = factors.solve(problem.rewards.take(rows))
    if problem.gamma == 1 - LEAK:  # correct for solving with γ just below 1
        values += factors.solve(LEAK * (moves @ values))
    return values


def _improve(problem: SparseProblem, policy: Array, values: Array) -> Array:
    """An action changes only for a real gain: on a tie it might change to an endless loop."""
    at_last_gain = np.zeros_like(problem.rewards)
    gained = np.zeros(problem.size, bool)
    for _ in range(SWEEPS):
        q = problem.q(values)
        best = q.max(axis=0)
        gains = best - values > TOLERANCE * np.abs(values) + NEGLIGIBLE
        if not gains.any():
            break
        np.copyto(at_last_gain, q, where=gains)
        values = np.where(gains, best, values)
        gained |= gains
    return np.where(gained, at_last_gain.argmax(axis=0), policy)


def _first_policy(problem: SparseProblem) -> Array:
    """Head for the best prize by the shortest way. Backups would find it only a cell at a time."""
    allowed = problem.allowed
    if len(allowed) == 2:  # one action and STOP, as when a given policy is valued
        return np.asarray(allowed[STOP], np.int64)
    # Prizes are measured against the usual reward for ever, which needs a γ clear of 1.
    gamma = min(max(problem.gamma, LEAK), 1 - 1e-9)
    going_on = problem.rewards[allowed & (problem.ending == 0)]
    usual = np.median(np.append(going_on, 0))
    extra = problem.rewards - usual * (1 + problem.ending * gamma / (1 - gamma))
    prizes = (extra / np.where(problem.ending > 0, problem.ending, 1)).max(axis=0)
    wanted = prizes > NEGLIGIBLE + 1e-9 * abs(usual)
    top = prizes.max(initial=NEGLIGIBLE)
    head_start = np.full(problem.size, np.inf)
    head_start[wanted] = np.log(prizes[wanted] / top) / math.log(gamma)
    steps = problem.steps_to(head_start, allowed)
    worth = top * gamma**steps * gamma / max(problem.gamma, LEAK)
    q = problem._replace(rewards=extra).q(worth)
    # Standing still can look as good as a slippery step, so insist on a chance of getting nearer.
    rows, there = problem.moves.tocoo().coords
    nearer = np.zeros_like(allowed)
    nearer.flat[rows[steps[there] < steps[rows % problem.size]]] = True
    nearer &= allowed
    q[~nearer & nearer.any(axis=0) & (steps < head_start - 0.5)] = -np.inf
    return np.asarray(q.argmax(axis=0))
