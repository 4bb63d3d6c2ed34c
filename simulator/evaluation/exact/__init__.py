"""A finite world's true values, worked out from its model.

With γ = 1 a value is +∞ where there is any chance of reaching a loop that pays for ever, and
otherwise −∞ where there is no sure way to end or to rest in a loop that pays nothing. (So a loop
whose rewards only cancel, which has no total, counts as lost.)
"""

import numpy as np

from agents.bellman import backup
from agents.rule import Array
from simulator.evaluation.exact.iteration import best_values
from simulator.evaluation.exact.problem import SparseProblem
from simulator.evaluation.exact.unbounded import undiscounted_values
from simulator.worlds.model import Model


def optimal_q(model: Model, gamma: float) -> Array:
    """Q* for each state and action."""
    return backup(model, _optimal_values(model, gamma), gamma)


def policy_values(model: Model, policy: Array, gamma: float) -> Array:
    """V for each state, when actions are drawn with the probabilities `policy[state, action]`."""
    # Following a policy is a world with one action, which has the branches of them all.
    branches = (model.probability * policy[:, :, None], *model[1:4])
    probability, next_state, reward, ends = (each.reshape(model.size, 1, -1) for each in branches)
    following = Model(probability, next_state, reward, ends, model.starts, model.openings)
    return _optimal_values(following, gamma)


def _optimal_values(model: Model, gamma: float) -> Array:
    solve = undiscounted_values if gamma == 1 else best_values
    return np.asarray(solve(SparseProblem.of(model, gamma))[: model.size])
