"""Deep Q-learning: lower (r + γ maxₐ′ Q(s′,a′; w⁻) − Q(s,a; w))² on replayed steps."""

import math
from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from agents.dqn.gradient import Fit, Trainer
from agents.dqn.recipe import TARGET, TRAINED, Recipe
from agents.dqn.record import UpdateRecord
from agents.dqn.replay import Batch, ReplayBuffer
from agents.dqn.target import Targets, recipe_targets
from agents.network import Shape, without_missing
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
        self.exits: Array | None = None  # for each numbered state, whether its one move is to exit
        self.missing: Array | None = None  # [state, action], if some numbered states lack actions
        self.updates = 0
        self.latest_batch: Array = np.zeros(0, np.int64)  # its steps' serial numbers
        self.record: UpdateRecord | None = None  # of the latest update

    def q(self, states: Array, network: str = TRAINED) -> Array:
        scaled: Array = self.shape.outputs(self.networks[network], self.features(states))
        return without_missing(scaled / self.recipe.reward_scale, states, self.missing)

    def targets(self, batch: Batch) -> Targets:
        return recipe_targets(batch, self.recipe, self.q)

    def update(self, alpha: float, rng: Generator) -> Fit:
        """Train on the recipe's batches while w⁻ stands still, then let w⁻ follow."""
        recipe, replay = self.recipe, self.replay
        before = self.weights.copy(), self.target_weights.copy()
        self.record = None  # an update that blows up leaves none
        loss = mean_q = 0.0
        for _ in range(recipe.batches):
            rows = replay.draw(recipe.batch, rng)
            batch, sources = self.training_pairs(rows)
            targets = self.targets(batch)
            fit = self.train_on(batch, targets, alpha)
            if not math.isfinite(fit.loss):
                return fit
            loss, mean_q = loss + fit.loss, mean_q + fit.mean_q
        self.latest_batch, serials = replay.serials(rows), replay.serials(sources)
        self.updates += 1
        self._follow(before[0])
        self.record = UpdateRecord(
            recipe, alpha, replay.seen, len(replay), batch, serials, targets, *before
        )
        return Fit(loss / recipe.batches, mean_q / recipe.batches)

    def training_pairs(self, rows: Array) -> tuple[Batch, Array]:
        """These rows of the buffer as a batch, and the row that each of its own came from.

        An exit is the same move whichever action is named, so it is repeated for each of them.
        """
        replay, actions = self.replay, self.shape.actions
        if self.exits is None:
            return replay.batch(rows, self.recipe.n_step), rows
        exits = self.exits[replay.states[rows, 0].astype(np.int64)]
        copies = np.where(exits, actions, 1)
        sources = rows.repeat(copies)
        batch = replay.batch(sources, self.recipe.n_step)
        batch.actions[exits.repeat(copies)] = np.tile(np.arange(actions), exits.sum())
        return batch, sources

    def train_on(self, batch: Batch, targets: Targets, alpha: float) -> Fit:
        recipe = self.recipe
        scaled = (targets.targets * recipe.reward_scale).astype(np.float32)
        return self.trainer.descend(
            self.features(batch.states), batch.actions, scaled, recipe.loss, alpha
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
