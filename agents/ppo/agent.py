"""PPO: collect a rollout, then raise  L + β·entropy − (V(s) − return)²  over it, in minibatches.

The actor gives each action a preference, whose softmax is π(a|s), and the critic gives V(s). One
minibatch is learned with each of the next steps, so no step takes long. Importing this loads torch.
"""

from collections.abc import Callable

import numpy as np
import torch
from numpy.random import Generator

from agents.network import Shape, lacked, without_missing
from agents.optimiser import TORCH, Optimiser, tensor_of
from agents.ppo.advantage import advantages, normalised, td_errors
from agents.ppo.objective import clipped_objective
from agents.ppo.recipe import Recipe
from agents.ppo.rollout import Batch, Rollout
from agents.rule import Array

# In the loss this stands for `MISSING`: its chance is 0 too, and 0 times it is still a number.
FAR_BELOW = -1e30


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
        self.use(Batch.zeros(0, state_size), epochs=0)

    def loss(self, batch: Batch) -> torch.Tensor:
        recipe, (actor, critic) = self.recipe, self.optimiser.networks
        features = tensor_of(self.features(batch.states))
        preferences = self.actor.outputs(actor, features, TORCH)
        if self.missing is not None:
            lacks = tensor_of(lacked(batch.states, self.missing))
            preferences = preferences.masked_fill(lacks, FAR_BELOW)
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
        outputs = self.actor.outputs(self._actor_layers, self.features(states))
        return without_missing(outputs, states, self.missing)

    def values(self, states: Array) -> Array:
        scaled: Array = self.critic.outputs(self._critic_layers, self.features(states))[:, 0]
        return np.asarray(scaled.astype(float) / self.recipe.reward_scale)

    @property
    def is_learning(self) -> bool:
        return self.learned < self.epochs * len(self.order)

    def make_batch(self) -> None:
        """Work out the advantages of the rollout, and begin a new one."""
        recipe, steps = self.recipe, self.rollout.columns()
        values, next_values = self.values(steps["states"]), self.values(steps["next_states"])
        errors = td_errors(steps["rewards"], values, next_values, steps["terminated"], recipe.gamma)
        found = advantages(errors, steps["last"], recipe.gamma, recipe.gae_lambda)
        batch = Batch(
            steps["states"].copy(),
            steps["actions"].copy(),
            steps["log_chances"].copy(),
            (normalised(found) if recipe.normalise else found).astype(np.float32),
            (values + found).astype(np.float32),
        )
        self.use(batch, recipe.epochs)
        self.rollout.length = 0

    def use(self, batch: Batch, epochs: int) -> None:
        self.batch, self.epochs = batch, epochs
        self.order = np.arange(len(batch.actions))  # of its rows, in this epoch
        self.learned = 0  # rows, counted again in each epoch

    def learn_minibatch(self, alpha: float, rng: Generator) -> bool:
        """False if the loss has blown up. Then the batch is dropped."""
        rows, size = len(self.batch.actions), self.recipe.minibatch
        start = self.learned % rows
        if start == 0:
            self.order = rng.permutation(rows)
        # Rows too few for a minibatch of their own join the last one.
        chosen = self.order[start : start + size if start + 2 * size <= rows else rows]
        minibatch = Batch(*(column.take(chosen, axis=0) for column in self.batch))
        if not self.optimiser.lower(self.loss(minibatch), alpha):
            self.use(Batch.zeros(0, self.batch.states.shape[1]), epochs=0)
            return False
        self.learned += len(chosen)
        return True
