"""DQN on any world. Importing this loads torch."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.random import Generator

from agents.dqn import DQN, Recipe
from agents.experience import Experience
from agents.exploration import epsilon_greedy
from agents.gradient import small_network_mode
from agents.network import Shape
from agents.replay import Replay
from agents.rule import Array, Update
from simulator.equation import Equation, Term, error_line, target_line
from simulator.estimate import NetworkEstimate
from simulator.history import History, Progress
from simulator.learners.base import Learner
from simulator.loop import Mind, Plan, Stop, as_it_is, make_loop
from simulator.settings import Effect, Values
from simulator.step import Explanation
from simulator.words import plural
from simulator.worlds.base import World
from simulator.worlds.finite import FiniteWorld

FINE, BLOWN_UP = Update(0, 0, 0, 0, 0), Update(0, 0, 0, 0, math.nan)


def _recipe(values: Values) -> Recipe:
    return Recipe(*(values[name] for name in Recipe._fields))


class DeepLearner(Learner):
    blown_up = (
        "the network's values ran away, so the last update was left out and the last good "
        "weights are kept; lower α or γ, or reset"
    )

    def __init__(self, world: World, values: Values, rng: Generator) -> None:
        super().__init__(world, rng)
        features = world.features(np.zeros((1, world.state_size), np.float32)).shape[1]
        shape = Shape(features, (values["width"],) * values["layers"], len(world.actions))
        replay = Replay(values["buffer"], world.state_size, world.weights)
        self.agent = DQN(
            shape, world.twin().features, replay, _recipe(values), shape.initial_weights(rng)
        )
        self._loop = make_loop(world.dynamics, Mind(as_it_is, self._choose, self._learn))
        self._explaining = False
        finite = isinstance(world, FiniteWorld)
        self._counts = np.zeros((features, shape.actions), np.int64) if finite else None

    def configure(self, values: Values, effect: Effect) -> None:
        self.agent.recipe = _recipe(values)
        self.agent.replay.weights = self.world.weights
        if effect >= Effect.PHYSICS:
            self.agent.features = self.world.twin().features  # frozen estimates keep the old one
            self.agent.replay.clear()

    def abandon_episode(self) -> None:
        self.agent.replay.episode_open = False

    def _choose(self, agent: DQN, state: Any, epsilon: float, rng: Generator) -> tuple[int, int]:
        q = agent.q(np.array(state, np.float32, ndmin=2), agent.online)
        return epsilon_greedy(q[0].tolist(), epsilon, rng)

    def _learn(
        self, rule: None, agent: DQN, seen: Experience, alpha: float, epsilon: float, rng: Generator
    ) -> Update:
        terms = self.world.reward_terms(seen.state, seen.action, seen.reward, seen.detail)
        agent.replay.store(seen, terms)
        if self._counts is not None:
            self._counts[seen.state, seen.action] += 1
        if self._explaining:
            self._explanation = self._explain_newest()
        return FINE if agent.train_if_due(alpha, rng) else BLOWN_UP

    def advance(self, plan: Plan, history: History, progress: Progress, state: Any) -> Stop:
        with small_network_mode():
            physics = self.world.physics
            return self._loop(physics, None, self.agent, plan, history, progress, state, self.rng)

    def explained_step(
        self, plan: Plan, history: History, progress: Progress, state: Any
    ) -> tuple[Stop, Explanation]:
        batches = self.agent.batches
        self._explaining = True
        try:
            stop = self.advance(plan, history, progress, state)
        finally:
            self._explaining = False
        explained = self._explanation
        trained = self.agent.batches > batches
        update = explained.update
        if trained:
            update = update._replace(new=self.estimate(frozen=False).q_at(state)[stop.action])
        remark = explained.equation.remark + self._training_remark(trained)
        equation = explained.equation._replace(remark=remark)
        return stop, replace(explained, update=update, equation=equation)

    def _training_remark(self, trained: bool) -> str:
        recipe, stored = self.agent.recipe, self.agent.replay.stored
        if trained:
            return f"Stored, then trained on a batch of {recipe.batch}."
        due = math.ceil(max(stored + 1, recipe.warm_up) / recipe.update_every) * recipe.update_every
        return f"Stored for replay; the next batch is in {plural(due - stored, 'step')}."

    def _explain_newest(self) -> Explanation:
        """The newest step's target, were it drawn from the buffer now."""
        agent, n_step = self.agent, self.agent.recipe.n_step
        batch = agent.replay.batch(np.array([agent.replay.newest]), n_step)
        (next_action,), (next_value,), (target,) = (each.tolist() for each in agent.targets(batch))
        old = float(agent.q(batch.states, agent.online)[0, batch.actions[0]])
        ended = batch.terminated[0]
        next_term = None if ended else Term("Q(s′,a′; w⁻)", next_value, "next")
        lines = (
            target_line(target, [float(batch.rewards[0, 0])], agent.recipe.gamma, next_term),
            error_line(target, old, "Q(s,a; w)"),
        )
        grows = n_step > 1 and agent.replay.episode_open
        remark = f"Its target will grow to {n_step} rewards as steps arrive. " * grows
        return Explanation(
            Update(old, next_value, target, target - old, old),
            Equation(lines, change=target - old, remark=remark),
            () if ended else (next_action,),
        )

    def remap(self, old_rows: Array, new_rows: Array, size: int) -> None:
        assert self._counts is not None
        old, counts = self.agent, np.zeros((size, self._counts.shape[1]), np.int64)
        counts[new_rows], self._counts = self._counts[old_rows], counts
        if size == old.shape.features and np.array_equal(old_rows, new_rows):
            return
        # A state is a row of the first layer; the other layers carry over whole.
        shape = old.shape._replace(features=size)
        weights = shape.initial_weights(self.rng)
        first = shape.layers(weights)[0][0]
        first[new_rows] = old.online[0][0][old_rows]
        weights[first.size :] = old.weights[old.online[0][0].size :]
        self.agent = DQN(shape, old.features, old.replay, old.recipe, weights)

    def estimate(self, frozen: bool = True) -> NetworkEstimate:
        agent = self.agent
        layers = agent.shape.layers(agent.weights.copy()) if frozen else agent.online
        counts = None if self._counts is None else self._counts.copy()
        return NetworkEstimate(
            agent.shape, layers, agent.features, agent.recipe.reward_scale, counts
        )
