"""Deep Q-learning: lower (r + γ maxₐ′ Q(s′,a′; w⁻) − Q(s,a; w))² on replayed steps."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from agents.dqn_target import Targets, td_targets
from agents.gradient import Trainer
from agents.network import Layers, Shape
from agents.replay import Batch, Replay
from agents.rule import Array


class Recipe(NamedTuple):
    gamma: float
    batch: int
    warm_up: int
    update_every: int
    n_step: int
    tau: float
    loss: str
    reward_scale: float  # the network learns Q times this; everything outside is in world units


class DQN:
    def __init__(
        self,
        shape: Shape,
        features: Callable[[Array], Array],
        replay: Replay,
        recipe: Recipe,
        weights: Array,
    ) -> None:
        self.shape, self.features, self.replay, self.recipe = shape, features, replay, recipe
        self.trainer = Trainer(shape, weights)
        self.weights = self.trainer.weights  # w
        self.target_weights = weights.copy()  # w⁻
        self.online = shape.layers(self.weights)
        self.target = shape.layers(self.target_weights)
        self.batches = 0
        self.loss = 0.0

    def q(self, states: Array, network: Layers) -> Array:
        q: Array = self.shape.q(network, self.features(states)) / self.recipe.reward_scale
        return q

    def train_if_due(self, alpha: float, rng: Generator) -> bool:
        """Call after storing each step. False means the loss has blown up."""
        recipe, replay = self.recipe, self.replay
        if replay.stored < recipe.warm_up or replay.stored % recipe.update_every:
            return True
        return self.train_on(replay.batch(replay.draw(recipe.batch, rng), recipe.n_step), alpha)

    def targets(self, batch: Batch) -> Targets:
        picking_q = self.q(batch.next_states, self.online)
        valuing_q = self.q(batch.next_states, self.target)
        return td_targets(batch, picking_q, valuing_q, self.recipe.gamma)

    def train_on(self, batch: Batch, alpha: float) -> bool:
        recipe = self.recipe
        targets = (self.targets(batch).targets * recipe.reward_scale).astype(np.float32)
        loss = self.trainer.descend(
            self.features(batch.states), batch.actions, targets, recipe.loss, alpha
        )
        if not math.isfinite(loss):
            return False
        self.target_weights += recipe.tau * (self.weights - self.target_weights)
        self.batches += 1
        self.loss = loss
        return True
