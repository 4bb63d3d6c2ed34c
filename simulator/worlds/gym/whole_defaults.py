"""Defaults for an environment that nobody has described, whose observations are whole numbers."""

import math
from collections.abc import Sequence

import numpy as np

from simulator.worlds.base import Tuning
from simulator.worlds.continuous import Axis
from simulator.worlds.gym.origin import Origin

LARGEST_USUAL_TABLE = 100_000  # rows
QUICK_TABLE = 2000  # rows, all of which are soon learned
FEW_STATES = 150  # met in random play


def suits_a_table(origin: Origin, axes: Sequence[Axis]) -> bool:
    """A table learns each state by itself. Among many, a network carries over what it learns."""
    rows = math.prod(axis.bins for axis in axes)
    if rows > LARGEST_USUAL_TABLE:
        return False
    # A lone number, or a name, says little about its neighbours.
    amounts = sum(each.boxed for each in origin.observations.declared)
    return rows <= QUICK_TABLE or amounts < 2 or len(np.unique(origin.survey, axis=0)) <= FEW_STATES


def among_many_states(network: Tuning, origin: Origin) -> Tuning:
    """A network's defaults where it is the usual agent."""
    # At γ = 0.99 a wasted move costs 1% of Q, which is less than a network's own error.
    own = {"gamma": 0.9, "alpha_steps": 40_000, "reward_scale": _reward_scale(origin)}
    # With little exploring, a policy that goes in circles fills the replay buffer with them.
    own |= {"epsilon_steps": 12_000, "epsilon_end": 0.15}
    return network._replace(defaults={**network.defaults, **own})


def _reward_scale(origin: Origin) -> float:
    """Such tasks often pay just 1, at the goal. Only larger rewards are scaled down."""
    largest = max(1.0, *(abs(each.reward) for each in origin.sample))
    return 10.0 ** -min(round(math.log10(largest)), 4)
