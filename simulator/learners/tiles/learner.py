"""A table's rule on tiles."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from agents import table, tiled
from agents.behaviour import EPSILON_GREEDY
from agents.episode import episode_arrays, forget, is_sound, new_episode
from agents.n_step import LARGEST_N
from agents.rule import Array
from agents.step_size import Counts
from simulator.common.errors import QscopeError, require
from simulator.common.settings import Effect, Setting, Values
from simulator.engine.loop import AgentFunctions, LoopResult, LoopStart
from simulator.explain.step import CHOICES, Explanation
from simulator.learners.base import AgentKind, Learner
from simulator.learners.compiled import CompiledLearner
from simulator.learners.exploring import exploration_of
from simulator.learners.policy import Estimate
from simulator.learners.table.bins import on_tiles
from simulator.learners.table.methods import Method
from simulator.learners.table.settings import by_visits
from simulator.learners.tiles.defaults import tile_defaults
from simulator.learners.tiles.estimate import estimate_of
from simulator.learners.tiles.features import features_of
from simulator.learners.tiles.recorder import TileRecorder
from simulator.worlds.world import World

ONLY_ON_BINS = "trace_decay", "planning_steps"


class TileLearner(CompiledLearner):
    blown_up = "an update was not a finite number, so it was left out; lower α or γ"

    def __init__(self, method: Method, world: World, values: Values, rng: Generator) -> None:
        super().__init__(world, rng)
        features, encode = features_of(world, values)
        self._method, self._encoder = method, features
        self._functions = AgentFunctions(
            tiled.choose, tiled.learn, table.rates_at, encode, method.rule
        )
        actions = len(world.actions)
        shape = features.rows, actions
        self.tiled = tiled.Tiled(
            weights=np.full(shape, values["initial_q"] / features.tilings),
            counts=Counts(np.zeros(shape, np.int64), np.zeros(shape, np.int64)),
            pending=np.zeros(3, np.int64),
            window=new_episode(features.tilings, LARGEST_N),
            q=np.zeros((2, actions)),
            tries=np.zeros(actions),
            exploration=exploration_of(values),
            gamma=0.0,
            n_step=1,
            needs_next_action=method.needs_next_action,
        )
        self.configure(values, Effect.RESTART)
        if self._unused:
            raise QscopeError(self._unused)

    def configure(self, values: Values, effect: Effect) -> None:
        asked = " and ".join(name for name in ONLY_ON_BINS if values[name])
        self._unused = asked and f"tiles cannot use {asked}; set that to 0, or set features=bins"
        exponent = float(values["visit_exponent"]) if by_visits(values) else 0.0
        self.tiled = self.tiled._replace(
            counts=self.tiled.counts._replace(exponent=exponent),
            exploration=exploration_of(values),
            gamma=float(values["gamma"]),
            n_step=values.get("n_step", 1),
        )
        if self.tiled.n_step == 1:
            forget(self.tiled.window)
        choose, learn = tiled.choose, tiled.learn
        if self.tiled.n_step == 1 and self.tiled.exploration.method == EPSILON_GREEDY:
            choose, learn = tiled.choose_simply, tiled.learn_simply
        self._functions = self._functions._replace(choose=choose, learn=learn)

    @property
    def warning(self) -> str:
        return self._unused

    @property
    def _agent(self) -> tiled.Tiled:
        return self.tiled

    @property
    def _values_and_visits(self) -> tuple[Array, Array]:
        return self.tiled.weights, self.tiled.counts.visits

    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        recorder = TileRecorder(self._method, self.tiled)
        result = self._run_with(start, learn=recorder.learn, rule=recorder.rule)
        return result, recorder.explanation(self.world)

    def policy(self, frozen: bool = True) -> Estimate:
        reading = self._method.greedy_reading
        return estimate_of(self._encoder, *self._values_and_visits, frozen, *reading)

    def abandon_episode(self) -> None:
        self.tiled.pending[:] = 0
        forget(self.tiled.window)

    def explore_again(self) -> None:
        self.tiled.counts.earlier[:] = self.tiled.counts.visits

    def arrays(self) -> dict[str, Array]:
        held = self.tiled
        counts = {"counts_visits": held.counts.visits, "counts_earlier": held.counts.earlier}
        own = {"weights": held.weights, "pending": held.pending}
        return own | counts | episode_arrays(held.window)

    def check(self) -> None:
        # The compiled loop does not check indices.
        held, (action, choice, _) = self.tiled, self.tiled.pending
        require(0 <= action < len(held.tries) and choice in CHOICES)
        require(np.isfinite(held.weights).all() and is_sound(held.window, held.weights))


def with_tiles(kind: AgentKind, method: Method) -> AgentKind:
    """A table's kind that also takes features=tiles."""

    def build(world: World, values: Values, rng: Generator) -> Learner:
        if on_tiles(values):
            return TileLearner(method, world, values, rng)
        return kind.build(world, values, rng)

    settings = [_on_bins(each) if each.name in ONLY_ON_BINS else each for each in kind.settings]
    return replace(kind, build=build, settings=settings, on_tiles=tile_defaults)


def _on_bins(setting: Setting) -> Setting:
    return replace(setting, applies=lambda values: not on_tiles(values) and setting.applies(values))
