"""DQN's target: y = r₁ + γ r₂ + … + γⁿ Q(s′, a′). One network picks a′ and one values it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.dqn.recipe import Recipe
from agents.dqn.replay import Batch
from agents.rule import Array


class Targets(NamedTuple):
    next_actions: Array
    next_values: Array
    targets: Array


def td_targets(batch: Batch, picking_q: Array, valuing_q: Array, gamma: float) -> Targets:
    """`picking_q` and `valuing_q` are the two networks' Q values at the batch's next states."""
    next_actions = picking_q.argmax(axis=1)
    next_values = valuing_q[np.arange(len(next_actions)), next_actions] * ~batch.terminated
    discounts = gamma ** np.arange(batch.rewards.shape[1] + 1)
    targets = batch.rewards @ discounts[:-1] + discounts[batch.lengths] * next_values
    return Targets(next_actions, next_values, targets)


def recipe_targets(batch: Batch, recipe: Recipe, q: Callable[[Array, str], Array]) -> Targets:
    """`q(states, network)` asks the trained or the target network."""
    picking_q = q(batch.next_states, recipe.picked_by)
    same = recipe.valued_by == recipe.picked_by
    valuing_q = picking_q if same else q(batch.next_states, recipe.valued_by)
    return td_targets(batch, picking_q, valuing_q, recipe.gamma)
