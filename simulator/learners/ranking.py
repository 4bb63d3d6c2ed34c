"""What an agent makes of the actions in one state, copied so that later learning leaves it be."""

from functools import partial
from typing import Any

import numpy as np

from simulator.explain.step import Ranking
from simulator.learners.policy import Policy
from simulator.worlds.world import World


def ranking_at(policy: Policy, world: World, state: Any) -> Ranking:
    estimate = policy.estimate
    if estimate and world.actions.range:
        greedy = world.actions.own(estimate.best_action(state, np.random.default_rng(0))[0])
        return Ranking(q_over=partial(estimate.q_over, state), greedy=float(greedy[0]))
    if world.actions.range:
        return Ranking()
    best = tuple(policy.choices([state])[0].tolist())
    if estimate:
        known = tuple(estimate.known([state])[0].tolist())
        return Ranking(tuple(estimate.q_at(state).tolist()), known, best)
    chances = tuple(policy.action_probabilities([state])[0].tolist())
    return Ranking(chances, (True,) * len(chances), best)
