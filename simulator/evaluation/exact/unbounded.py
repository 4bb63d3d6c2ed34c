"""γ = 1: set aside the states whose value is infinite, and solve the rest."""

import numpy as np

from agents.rule import Array
from simulator.evaluation.exact.iteration import best_values, improving_policies
from simulator.evaluation.exact.problem import STOP, SparseProblem


def undiscounted_values(problem: SparseProblem) -> Array:
    winning = _winning(problem)
    allowed = problem.allowed & ~winning
    # Being paid nothing for ever is as good as stopping.
    resting = np.any(problem.sustainable(allowed & (problem.rewards == 0)), axis=0)
    allowed[STOP] = resting
    allowed = _sure_to_end(problem, allowed)
    finite = np.any(allowed, axis=0)
    values = best_values(problem.only(allowed, may_stop=resting | ~finite))
    return np.where(finite, values, np.where(winning, np.inf, -np.inf))


def _winning(problem: SparseProblem) -> Array:
    """The states from which a paying loop may be reached."""
    winning = np.zeros(problem.size, bool)
    while (looping := _paying_loops(problem, ~winning)).any():
        winning |= problem.can_reach(looping, problem.allowed)
    return winning


def _paying_loops(problem: SparseProblem, among: Array) -> Array:
    """Some states in paying loops, if there are any.

    Let the agent stop wherever it likes. It will choose never to stop only where going on pays.
    """
    endless = problem.only((problem.ending == 0) & among, may_stop=True)
    if (endless.rewards > 0).any():
        actions = np.arange(len(problem.rewards))
        stop = actions[STOP]
        for policy, _ in improving_policies(endless, np.full(problem.size, stop)):
            looping = ~problem.can_reach(policy == stop, actions[:, None] == policy)
            if looping.any():
                return looping
    return np.zeros(problem.size, bool)


def _sure_to_end(problem: SparseProblem, allowed: Array) -> Array:
    """Those allowed actions after which the episode can still be ended for certain."""
    while True:
        allowed = problem.sustainable(allowed)
        hopeful = problem.can_reach(np.any(allowed & (problem.ending > 0), axis=0), allowed)
        if not (allowed & ~hopeful).any():
            return allowed
        allowed &= hopeful
