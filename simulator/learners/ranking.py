"""What an agent makes of the actions in a state, copied so that later learning leaves it be."""

from functools import partial
from typing import Any

import numpy as np

from agents.behaviour import SOFTMAX, UCB, chances
from agents.rule import Array
from agents.ucb import bonuses
from simulator.common.settings import Values
from simulator.explain.step import Ranking
from simulator.learners.exploring import exploration_of
from simulator.learners.policy import Policy
from simulator.worlds.world import World


def acting_chances(policy: Policy, states: Any, settings: Values) -> Array:
    """π(a|s) as its agent acts while it learns, exploring included."""
    if (learned := policy.chances(states)) is not None:
        return learned
    if not (estimate := policy.estimate) or "epsilon" not in settings:
        return policy.action_probabilities(states)
    q, tries = estimate.q(states), estimate.visits(states)
    return chances(exploration_of(settings), q, tries, settings["epsilon"])


def ranking_at(policy: Policy, world: World, state: Any, settings: Values | None = None) -> Ranking:
    """Given its agent's settings, also what softmax or UCB makes of Q."""
    estimate = policy.estimate
    if estimate and world.actions.range:
        greedy = world.actions.own(estimate.best_action(state, np.random.default_rng(0))[0])
        return Ranking(q_over=partial(estimate.q_over, state), greedy=float(greedy[0]))
    if world.actions.range:
        return Ranking()
    best = _first(policy.choices([state]))
    if not estimate:
        return Ranking(_first(acting_chances(policy, [state], {})), (True,) * len(best), best)
    q, exploration = estimate.q_at(state)[None], exploration_of(settings or {})
    ranking = Ranking(_first(q), _first(estimate.known([state])), best)
    if exploration.method == SOFTMAX:
        return ranking._replace(chances=_first(chances(exploration, q, None, 0)))
    if exploration.method == UCB and (tries := estimate.visits([state])) is not None:
        return ranking._replace(bonuses=_first(bonuses(q, tries, exploration.ucb_c)))
    return ranking


def _first(rows: Array) -> tuple[Any, ...]:
    return tuple(rows[0].tolist())
