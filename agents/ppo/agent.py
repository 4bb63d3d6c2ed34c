"""PPO: collect a rollout, then raise  L + β·entropy − (V(s) − return)²  over it, in minibatches.

The actor gives each action a preference, whose softmax is π(a|s), and the critic gives V(s). One
minibatch is learned with each of the next steps, so no step takes long. Importing this loads torch.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator

from agents.exploration import MISSING
from agents.network import Shape
from agents.optimiser import TORCH, Optimiser, tensor_of
from agents.ppo.advantage import advantages, normalised, td_errors
from agents.ppo.objective import clipped_objective
from agents.ppo.rollout import Batch, Rollout
from agents.rule import Array

# In the loss this stands for `MISSING`: its chance is 0 too, and 0 times it is still a number.
FAR_BELOW = -1e30


class Recipe(NamedTuple):
    gamma: float
    gae_lambda: float
    clip: float
    entropy: float  # β
    rollout: int
    epochs: int
    minibatch: int
    normalise: bool
    reward_scale: float  # the critic learns V times this; everything outside is in world units


class PPO:
    def __init__(
        self,
        actor: Shape,
        critic: Shape,
        weights: Array,  # the actor's, then the critic's
        features: Callable[[Array], Array],
        state_size: int,
        recipe: Recipe,
    ) -> None:
        self.actor, self.critic, self.features, self.recipe = actor, critic, features, recipe
        self.optimiser = Optimiser([actor, critic], weights)
        self.weights = self.optimiser.weights
        self._actor_layers = actor.layers(self.weights)
        self._critic_layers = critic.layers(self.weights[actor.size :])
        self.missing: Array | None = None  # [state, action], if some numbered states lack actions
        self.rollout = Rollout(state_size)
        self.batch = Batch.zeros(0, state_size)
        self.order = np.zeros(0, np.int64)  # of the batch's rows, in this epoch
        self.learned = self.to_learn = 0  # rows of the batch, counted again in each epoch

    def loss(self, batch: Batch) -> torch.Tensor:
        recipe, (actor, critic) = self.recipe, self.optimiser.networks
        features = tensor_of(self.features(batch.states))
        preferences = self.actor.outputs(actor, features, TORCH)
        if self.missing is not None:
            preferences = preferences.masked_fill(tensor_of(self._lacks(batch.states)), FAR_BELOW)
        # With a column for each step, torch is several times quicker over a few actions.
        logs = preferences.T.log_softmax(0)
        taken = logs.gather(0, tensor_of(batch.actions[None]))[0]
        ratios = (taken - tensor_of(batch.log_chances)).exp()
        gain = clipped_objective(ratios, tensor_of(batch.advantages), recipe.clip, torch.minimum)
        entropy = -(logs.exp() * logs).sum(0)
        values = self.critic.outputs(critic, features, TORCH)[:, 0]
        errors = values - tensor_of(batch.returns * recipe.reward_scale)
        loss: torch.Tensor = (errors.square() - gain - recipe.entropy * entropy).mean()
        return loss

    def preferences(self, states: Array) -> Array:
        found: Array = self.actor.outputs(self._actor_layers, self.features(states))
        if self.missing is not None:
            found[self._lacks(states)] = MISSING
        return found

    def values(self, states: Array) -> Array:
        scaled: Array = self.critic.outputs(self._critic_layers, self.features(states))[:, 0]
        return scaled.astype(float) / self.recipe.reward_scale

    def _lacks(self, states: Array) -> Array:
        assert self.missing is not None
        return np.asarray(self.missing[states[:, 0].astype(np.int64)])

    @property
    def is_learning(self) -> bool:
        return self.learned < self.to_learn

    def make_batch(self) -> None:
        """Work out the advantages of the rollout, and begin a new one."""
        recipe, steps = self.recipe, self.rollout.columns()
        values, next_values = self.values(steps["states"]), self.values(steps["next_states"])
        errors = td_errors(steps["rewards"], values, next_values, steps["terminated"], recipe.gamma)
        found = advantages(errors, steps["last"], recipe.gamma, recipe.gae_lambda)
        self.batch = Batch(
            steps["states"].copy(),
            steps["actions"].copy(),
            steps["log_chances"].copy(),
            (normalised(found) if recipe.normalise else found).astype(np.float32),
            (values + found).astype(np.float32),
        )
        self.learned, self.to_learn = 0, recipe.epochs * self.rollout.length
        self.rollout.length = 0

    def learn_minibatch(self, alpha: float, rng: Generator) -> bool:
        """False if the loss has blown up. Then the rest of the batch is left out."""
        rows, size = len(self.batch.actions), self.recipe.minibatch
        start = self.learned % rows
        if start == 0:
            self.order = rng.permutation(rows)
        # Rows too few for a minibatch of their own join the last one.
        chosen = self.order[start : start + size if start + 2 * size <= rows else rows]
        minibatch = Batch(*(column.take(chosen, axis=0) for column in self.batch))
        if not self.optimiser.lower(self.loss(minibatch), alpha):
            self.to_learn = self.learned
            return False
        self.learned += len(chosen)
        return True
