"""PPO on any world with a finite set of actions. Importing this loads torch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from agents.experience import Experience
from agents.network import Shape
from agents.optimiser import small_network_mode
from agents.ppo.agent import PPO
from agents.ppo.recipe import Recipe
from agents.ppo.rollout import LONGEST, Batch
from agents.rule import Array
from agents.softmax import softmax
from simulator.common.errors import require
from simulator.common.settings import Effect, Values
from simulator.common.words import brief
from simulator.engine.loop import LoopResult, LoopStart
from simulator.explain.step import Explanation
from simulator.learners.base import ActingLearner
from simulator.learners.clipping import Clipping, Moves
from simulator.learners.network.fitting import input_count, missing_actions
from simulator.learners.network.frozen import FrozenNetwork
from simulator.learners.ppo.equation import explain_step
from simulator.learners.ppo.policy import NetworkPolicy
from simulator.learners.ppo.settings import MOST_EPOCHS
from simulator.worlds.world import World

FAINT_START = 0.01  # shrinks the actor's last layer, so that all actions begin about as likely


def _recipe_of(values: Values) -> Recipe:
    return Recipe(*(values[name] for name in Recipe._fields))


class ProximalLearner(ActingLearner):
    def __init__(self, world: World, values: Values, rng: Generator) -> None:
        super().__init__(world, rng)
        hidden = (values["width"],) * values["layers"]
        actor = Shape(input_count(world), hidden, len(world.actions), False, values["layer_norm"])
        critic = actor._replace(actions=1)
        weights = np.concatenate([actor.initial_weights(rng), critic.initial_weights(rng)])
        for part in actor.layers(weights)[-1]:
            part *= FAINT_START
        self._build(actor, critic, weights, _recipe_of(values))
        self._chosen: tuple[Any, list[float]] | None = None  # a state, and its preferences
        self._explaining = self._trained = False

    def _build(self, actor: Shape, critic: Shape, weights: Array, recipe: Recipe) -> None:
        world = self.world
        self.agent = PPO(actor, critic, weights, world.clone().features, world.state_size, recipe)
        self.agent.missing = missing_actions(world)
        self._shown: Moves | None = None

    def configure(self, values: Values, effect: Effect) -> None:
        agent = self.agent
        agent.recipe, agent.missing = _recipe_of(values), missing_actions(self.world)
        self._shown = None
        if effect >= Effect.ANSWER:  # the rewards that it holds may be out of date
            agent.rollout.length = 0
        if effect >= Effect.PHYSICS:
            agent.features = self.world.clone().features  # frozen policies keep the old one
            agent.use(Batch.zeros(0, self.world.state_size), epochs=0)

    def abandon_episode(self) -> None:
        self.agent.rollout.columns()["last"][-1:] = True

    def choose(self, state: Any, rates: Sequence[float]) -> tuple[int, int]:
        self._chosen = state, self._preferences(state)
        return softmax(self._chosen[1], 1.0, self.rng)

    def _preferences(self, state: Any) -> list[float]:
        row: list[float] = self.agent.preferences(np.array(state, np.float32, ndmin=2))[0].tolist()
        return row

    def learn(self, step: Experience, rates: Sequence[float]) -> bool:
        agent, chosen, self._chosen = self.agent, self._chosen, None
        if chosen is None or chosen[0] is not step.state:  # the user chose
            chosen = step.state, self._preferences(step.state)
        agent.rollout.store(step, chosen[1])
        if self._explaining:
            self._before = step, self.policy()
        if not agent.is_learning and agent.rollout.length >= agent.recipe.rollout:
            agent.make_batch()
        self._trained = False
        if not agent.is_learning:
            return True
        self._shown, self._trained = None, agent.learn_minibatch(rates[0], self.rng)
        if self._trained:
            return True
        self.blown_up = (
            "the networks ran too far to train on, so the batch was dropped and the last "
            f"good weights are kept. Lower α (now {brief(rates[0])}) or the reward scale, "
            "and reset"
        )
        return False

    def train(self, start: LoopStart) -> LoopResult:
        with small_network_mode():
            return super().train(start)

    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        self._explaining = True  # it costs a copy of the networks, so other steps skip it
        try:
            return super().step(start)
        finally:
            self._explaining = False

    def explain(self) -> Explanation:
        step, policy = self._before
        return explain_step(self.world, step, policy, self.clipping(), self._trained)

    def policy(self, frozen: bool = True) -> NetworkPolicy:
        agent = self.agent
        actor, critic, features = agent.actor, agent.critic, agent.features
        weights, scale = (
            agent.weights.copy() if frozen else agent.weights,
            agent.recipe.reward_scale,
        )
        return NetworkPolicy(
            FrozenNetwork(actor, actor.layers(weights), features, missing=agent.missing),
            FrozenNetwork(critic, critic.layers(weights[actor.size :]), features, scale),
        )

    def clipping(self) -> Clipping:
        agent, recipe = self.agent, self.agent.recipe
        if self._shown is None:
            world = self.world.finite
            has_choice = (world.allowed.sum(axis=1) > 1) & ~world.exits if world else None
            self._shown = Moves(agent.batch, self.policy(), recipe.clip, has_choice)
        return Clipping(self._shown, recipe, agent.rollout.length, agent.learned, agent.epochs)

    def remap(self, old_rows: Array, new_rows: Array, size: int) -> None:
        old = self.agent
        if size == old.actor.features and np.array_equal(old_rows, new_rows):
            return
        (actor, first), (critic, second) = (
            shape.remapped(weights, old_rows, new_rows, size, self.rng)
            for shape, weights in zip(
                (old.actor, old.critic), np.split(old.weights, [old.actor.size]), strict=True
            )
        )
        self._build(actor, critic, np.concatenate([first, second]), old.recipe)

    def arrays(self) -> dict[str, Array]:
        agent = self.agent
        return {
            "weights": agent.weights,
            **{f"adam_{name}": array for name, array in agent.optimiser.moments().items()},
            **{f"rollout_{name}": array for name, array in agent.rollout.columns().items()},
            **{f"batch_{name}": array for name, array in agent.batch._asdict().items()},
            "batch_order": agent.order,
        }

    def state_dict(self) -> Values:
        agent = self.agent
        return {
            "collected": agent.rollout.length,
            "batch": len(agent.order),
            "epochs": agent.epochs,
            "learned": agent.learned,
        }

    def load_state_dict(self, state_dict: Values) -> None:
        names = "collected", "batch", "epochs", "learned"
        collected, rows, epochs, learned = counts = [state_dict[name] for name in names]
        require(all(isinstance(each, int) and each >= 0 for each in counts))
        require(collected < LONGEST and rows <= LONGEST and epochs <= MOST_EPOCHS)
        require(learned <= epochs * rows)
        self.agent.use(Batch.zeros(rows, self.world.state_size), epochs)
        self.agent.rollout.length, self.agent.learned = collected, learned

    def check(self) -> None:
        agent, steps = self.agent, self.agent.rollout.columns()
        require(all(np.isfinite(array).all() for array in self.arrays().values()))
        require(np.array_equal(np.sort(agent.order), np.arange(len(agent.order))))
        for actions in steps["actions"], agent.batch.actions:
            require(np.isin(actions, range(agent.actor.actions)).all())
        for states in steps["states"], steps["next_states"], agent.batch.states:
            require(not self.world.finite or np.isin(states, range(agent.actor.features)).all())
