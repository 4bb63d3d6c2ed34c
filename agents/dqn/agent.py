"""Deep Q-learning: lower (r + γ maxₐ′ Q(s′,a′; w⁻) − Q(s,a; w))² on replayed steps."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from agents.dqn.gradient import Fit, Trainer
from agents.dqn.network import Shape
from agents.dqn.recipe import TARGET, TRAINED, Recipe
from agents.dqn.replay import Batch, ReplayBuffer
from agents.dqn.target import Targets, recipe_targets
from agents.rule import Array


class DQN:
    def __init__(
        self,
        shape: Shape,
        features: Callable[[Array], Array],
        replay: ReplayBuffer,
        recipe: Recipe,
        weights: Array,
    ) -> None:
        self.shape, self.features, self.replay, self.recipe = shape, features, replay, recipe
        self.trainer = Trainer(shape, weights)
        self.weights = self.trainer.weights  # w
        self.target_weights = weights.copy()  # w⁻
        self.networks = {
            TRAINED: shape.layers(self.weights),
            TARGET: shape.layers(self.target_weights),
        }
        self.updates = 0
        self.latest_batch: Array = np.zeros(0, np.int64)  # its steps' serial numbers

    def q(self, states: Array, network: str = TRAINED) -> Array:
        scaled: Array = self.shape.q(self.networks[network], self.features(states))
        return scaled / self.recipe.reward_scale

    def targets(self, batch: Batch) -> Targets:
        return recipe_targets(batch, self.recipe, self.q)

    def update(self, alpha: float, rng: Generator) -> Fit:
        """Train on the recipe's batches while w⁻ stands still, then let w⁻ follow."""
        recipe, replay = self.recipe, self.replay
        before = self.weights.copy() if recipe.target_network == "previous" else self.weights
        loss = mean_q = 0.0
        for _ in range(recipe.batches):
            rows = replay.draw(recipe.batch, rng)
            fit = self.train_on(replay.batch(rows, recipe.n_step), alpha)
            if not math.isfinite(fit.loss):
                return fit
            loss, mean_q = loss + fit.loss, mean_q + fit.mean_q
        self.latest_batch = replay.serials(rows)
        self.updates += 1
        self._follow(before)
        return Fit(loss / recipe.batches, mean_q / recipe.batches)

    def train_on(self, batch: Batch, alpha: float) -> Fit:
        recipe = self.recipe
        targets = (self.targets(batch).targets * recipe.reward_scale).astype(np.float32)
        return self.trainer.descend(
            self.features(batch.states), batch.actions, targets, recipe.loss, alpha
        )

    def _follow(self, before: Array) -> None:
        recipe = self.recipe
        if recipe.target_network == "soft":
            self.target_weights += recipe.tau * (self.weights - self.target_weights)
        elif recipe.target_network == "previous":
            self.target_weights[:] = before
        # An unused w⁻ keeps up too, so that it is fresh when it is switched on.
        elif recipe.target_network == "none" or self.updates % recipe.target_every == 0:
            self.target_weights[:] = self.weights
