"""What an agent has learned of a finite world, as its figures show it."""

from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.learners.policy import Policy
from simulator.learners.ranking import acting_chances


class Learned(NamedTuple):
    by_action: Array  # Q or, for an agent without Q, the chances
    known: Array  # which of those were learned
    v: Array  # 0 if it has none
    has_q: bool
    has_v: bool


def learned_in(states: Array, policy: Policy) -> Learned:
    if estimate := policy.estimate:
        q, known, v = estimate.q(states), estimate.known(states), estimate.state_values(states)
        return Learned(q, known, v, has_q=True, has_v=True)
    chances, visits = acting_chances(policy, states, {}), policy.visits(states)
    known = np.ones(chances.shape, bool)
    if visits is not None:  # any visit moves the chances of all actions
        known &= visits.any(axis=1, keepdims=True)
    if (learned := policy.learned_v(states)) is None:
        return Learned(chances, known, np.zeros(len(states)), has_q=False, has_v=False)
    return Learned(chances, known, learned, has_q=False, has_v=True)
