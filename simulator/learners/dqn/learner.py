"""DQN on any world. Importing this loads torch."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from agents.dqn.agent import DQN
from agents.dqn.record import UpdateRecord
from agents.dqn.replay import COLUMNS, Batch, ReplayBuffer
from agents.experience import Experience
from agents.exploration import greedy, random_action
from agents.network import Shape
from agents.optimiser import small_network_mode
from agents.rule import Array, Update
from simulator.common.errors import require
from simulator.common.settings import Effect, Values
from simulator.common.words import plural
from simulator.engine.loop import NEVER, LoopResult, LoopStart
from simulator.explain.equation import Equation, error_line
from simulator.explain.step import Explanation
from simulator.learners.base import ActingLearner, remapped
from simulator.learners.dqn.equation import is_rounding, network_target_line
from simulator.learners.dqn.estimate import NetworkEstimate
from simulator.learners.dqn.inside import (
    NetworkInside,
    log_until,
    log_update,
    new_training_log,
    sample_serials,
)
from simulator.learners.dqn.recipes import recipe_of
from simulator.learners.dqn.runaway import RunawayAlarm
from simulator.learners.dqn.saved_step import (
    check_record,
    empty_record,
    record_arrays,
    record_state_dict,
)
from simulator.learners.dqn.training_step import MOST_LISTED, Change, TrainingStep, refits
from simulator.learners.network.fitting import input_count, missing_actions
from simulator.worlds.world import World


class DeepLearner(ActingLearner):
    def __init__(self, world: World, values: Values, rng: Generator) -> None:
        super().__init__(world, rng)
        features = input_count(world)
        hidden = (values["width"],) * values["layers"]
        one_q = values["network_shape"] == "one-q"
        shape = Shape(features, hidden, len(world.actions), one_q, values["layer_norm"])
        recipe = recipe_of(values, shape)
        replay = ReplayBuffer(recipe.buffer, world.state_size, world.weights)
        self.agent = DQN(shape, world.clone().features, replay, recipe, shape.initial_weights(rng))
        self.training_log = new_training_log()
        self._alarm = RunawayAlarm(values)
        self._explaining = False
        self._shown: TrainingStep | None = None
        self._counts = np.zeros((features, shape.actions), np.int64) if world.finite else None
        self._note_moves()

    def _note_moves(self) -> None:
        self.agent.exits = self.world.finite.exits if self.world.finite else None
        self.agent.missing = missing_actions(self.world)

    def configure(self, values: Values, effect: Effect) -> None:
        agent = self.agent
        agent.recipe = recipe_of(values, agent.shape)
        agent.replay.weights = self.world.weights
        self._alarm.configure(values)
        self._note_moves()
        if effect >= Effect.PHYSICS:
            agent.features = self.world.clone().features  # frozen estimates keep the old one
            agent.replay.clear()
            agent.record = None
        if agent.recipe.buffer != agent.replay.capacity:
            agent.replay.resize(agent.recipe.buffer)

    def abandon_episode(self) -> None:
        self.agent.replay.episode_open = False

    def choose(self, state: Any, rates: Sequence[float]) -> tuple[int, int]:
        if self.rng.random() < rates[0]:  # ε-greedy, without asking the network for a random move
            actions = self.world.actions_in(state)
            index, why = random_action(len(actions), self.rng)
            return actions[index], why
        return greedy(self.agent.q(np.array(state, np.float32, ndmin=2))[0].tolist(), self.rng)

    def learn(self, step: Experience, rates: Sequence[float]) -> bool:
        agent = self.agent
        terms = self.world.reward_terms(step.state, step.action, step.reward, step.detail)
        agent.replay.store(step, terms)
        self._alarm.note_reward(step.reward)
        if self._counts is not None:
            tried = slice(None) if self.world.is_exit(step.state) else step.action
            self._counts[step.state, tried] += 1
        if self._explaining:
            self._before_training = step, agent.updates, *self._explain_newest()
        if agent.recipe.steps_to_update(agent.replay.stored):
            return True
        loss, mean_q = agent.update(rates[1], self.rng)
        if not math.isfinite(loss):
            self.blown_up = (
                "Q ran too far to train on, so the last update was left out and the last good "
                f"weights are kept. {self._alarm.likely_cause(rates[1])} Change that, and reset"
            )
            return False
        log_update(self.training_log, agent.replay.seen, loss, mean_q / agent.recipe.reward_scale)
        self.blown_up = self._alarm.after_update(agent)
        return not self.blown_up

    @property
    def warning(self) -> str:
        return self._alarm.warning(self.agent)

    def train(self, start: LoopStart) -> LoopResult:
        with small_network_mode():
            return super().train(start)

    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        self._explaining = True  # it costs a pass through each network, so other steps skip it
        try:
            return super().step(start)
        finally:
            self._explaining = False

    def explain(self) -> Explanation:
        step, updates, update, equation, next_actions = self._before_training
        if trained := self.agent.updates > updates:
            update = update._replace(new=self.policy(frozen=False).q_at(step.state)[step.action])
        return Explanation(update, equation._replace(remark=self._remark(trained)), next_actions)

    def _remark(self, trained: bool) -> str:
        """Whether the step was only stored, or also trained on."""
        agent, recipe, replay = self.agent, self.agent.recipe, self.agent.replay
        if recipe.buffer == 1:
            return "The network trained once on this very step, which is then forgotten."
        if not trained:
            remark = f"Stored for training, which comes in {plural(self._wait, 'step')}."
        elif recipe.batches > 1:
            remark = f"Stored. It then trained on {recipe.batches} batches of {recipe.batch:,}."
        else:
            drawn = "this one too" if replay.seen - 1 in agent.latest_batch else "not this one"
            remark = f"Stored. It then trained on {plural(recipe.batch, 'past step')}, {drawn}."
        if recipe.n_step > 1 and replay.episode_open:
            later = "step's reward" if recipe.n_step == 2 else f"{recipe.n_step - 1} rewards"
            remark += f" Training adds the next {later} to r."
        return remark

    @property
    def _wait(self) -> int:
        """How many more steps it takes before it trains."""
        return 1 + self.agent.recipe.steps_to_update(self.agent.replay.stored + 1)

    def _explain_newest(self) -> tuple[Update, Equation, tuple[int, ...]]:
        """The newest step's target, were it drawn from the buffer now, before any training."""
        agent = self.agent
        batch = agent.replay.batch(np.array([agent.replay.newest]), agent.recipe.n_step)
        targets = agent.targets(batch)
        (next_action,), (next_value,), (target,) = (each.tolist() for each in targets)
        old = float(agent.q(batch.states)[0, batch.actions[0]])
        lines = (
            network_target_line(agent.recipe, batch, targets, 0),
            error_line(target, old),
        )
        return (
            Update(old, next_value, target, target - old, old),
            Equation(lines, change=0 if is_rounding(target - old, old) else target - old),
            () if batch.terminated[0] else (next_action,),
        )

    def remap(self, old_rows: Array, new_rows: Array, size: int) -> None:
        assert self._counts is not None
        old, self._counts = self.agent, remapped(self._counts, old_rows, new_rows, size)
        if size == old.shape.features and np.array_equal(old_rows, new_rows):
            return
        shape, weights = old.shape.remapped(old.weights, old_rows, new_rows, size, self.rng)
        self.agent = DQN(shape, old.features, old.replay, old.recipe, weights)

    def arrays(self) -> dict[str, Array]:
        agent, replay = self.agent, self.agent.replay
        return {
            "weights": agent.weights,
            "target_weights": agent.target_weights,
            **{f"adam_{name}": array for name, array in agent.trainer.moments().items()},
            **{f"replay_{name}": getattr(replay, name)[: len(replay)] for name in COLUMNS},
            "latest_batch": agent.latest_batch,
            "training_log": self.training_log[: len(log_until(self.training_log, replay.seen))],
            **({} if self._counts is None else {"visits": self._counts}),
            **(record_arrays(agent.record) if agent.record else {}),
        }

    def state_dict(self) -> Values:
        agent, replay = self.agent, self.agent.replay
        return {
            "updates": agent.updates,
            "latest_batch": len(agent.latest_batch),
            "replay_origin": replay.origin,
            "replay_stored": replay.stored,
            "episode_open": bool(replay.episode_open),
            "alarm": self._alarm.state_dict(),
            **({"training_step": record_state_dict(agent.record)} if agent.record else {}),
        }

    def load_state_dict(self, state_dict: Values) -> None:
        agent, replay = self.agent, self.agent.replay
        parts = "training_step", "alarm"
        counts = (each for name, each in state_dict.items() if name not in parts)
        require(all(isinstance(each, int) and 0 <= each < NEVER for each in counts))
        require(state_dict["latest_batch"] <= 100_000)
        agent.updates = state_dict["updates"]
        agent.latest_batch = np.zeros(state_dict["latest_batch"], np.int64)
        replay.origin, replay.stored = state_dict["replay_origin"], state_dict["replay_stored"]
        replay.episode_open = state_dict["episode_open"]
        if "alarm" in state_dict:
            self._alarm.load_state_dict(state_dict["alarm"])
        if "training_step" in state_dict:
            agent.record = empty_record(state_dict["training_step"], agent)

    def check(self) -> None:
        require(all(np.isfinite(array).all() for array in self.arrays().values()))
        require(np.isin(self.agent.replay.actions, range(len(self.world.actions))).all())
        if record := self.agent.record:
            states = None if self._counts is None else len(self._counts)
            check_record(record, len(self.world.actions), states)

    def policy(self, frozen: bool = True) -> NetworkEstimate:
        weights = self.agent.weights
        return self._estimate_of(weights.copy() if frozen else weights)

    def _estimate_of(self, weights: Array) -> NetworkEstimate:
        shape, features, recipe = self.agent.shape, self.agent.features, self.agent.recipe
        counts = None if self._counts is None else self._counts.copy()
        layers, missing = shape.layers(weights), self.agent.missing
        return NetworkEstimate(
            shape, layers, features, recipe.reward_scale, counts, missing=missing
        )

    def inside(self) -> NetworkInside:
        agent, recipe, replay = self.agent, self.agent.recipe, self.agent.replay
        serials = sample_serials(replay, agent.latest_batch, recipe.n_step)
        has_target = recipe.target_network != "none"
        return NetworkInside(
            trained=self.policy(),
            target=self._estimate_of(agent.target_weights.copy()) if has_target else None,
            recipe=recipe,
            steps=replay.seen,
            stored=len(replay),
            capacity=recipe.buffer,
            serials=serials,
            transitions=replay.batch(replay.rows(serials), recipe.n_step),
            latest_batch=agent.latest_batch,
            log=log_until(self.training_log, replay.seen),
            world_actions=self.world.actions,
            training_step=self._training_step(),
            steps_to_training=self._wait,
        )

    def _training_step(self) -> TrainingStep | None:
        """The same object until the next update, so that its numbers are worked out once."""
        agent, record = self.agent, self.agent.record
        if record is None:
            return None
        if self._shown is None or self._shown.record is not record:
            trained = Change(self._estimate_of(record.weights), self.policy())
            followed = record.target_weights, agent.target_weights.copy()
            target = Change(*map(self._estimate_of, followed))
            self._shown = TrainingStep(
                record, agent.updates, trained, target, self._training_set(record)
            )
        return self._shown

    def _training_set(self, record: UpdateRecord) -> tuple[Batch, Array] | None:
        """The steps that a new network was fitted to, as far as they are still stored."""
        replay = self.agent.replay
        oldest = max(replay.seen - len(replay), record.step - min(record.stored, MOST_LISTED))
        if not refits(record.recipe) or oldest >= record.step:
            return None
        batch, rows = self.agent.training_pairs(replay.rows(np.arange(oldest, record.step)))
        return batch, replay.serials(rows)
