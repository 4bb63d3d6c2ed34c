"""A softmax policy on any world: over its states, its bins or its tiles."""

from functools import partial

import numpy as np
from numpy.random import Generator

from agents.episode import MOST_MOVES, episode_arrays, forget, is_sound, new_episode
from agents.exploration import MISSING
from agents.policy_gradient import Actor, alpha_at, choose, improve
from agents.rule import Array
from simulator.common.errors import require
from simulator.common.settings import Effect, Values
from simulator.engine.loop import AgentFunctions, LoopResult, LoopStart
from simulator.explain.step import Explanation
from simulator.learners.base import AgentKind, remapped
from simulator.learners.compiled import CompiledLearner
from simulator.learners.policy_gradient import defaults
from simulator.learners.policy_gradient.policy import SoftmaxPolicy
from simulator.learners.policy_gradient.recorders import EpisodeRecorder, Recorder, StepRecorder
from simulator.learners.policy_gradient.settings import BASELINE, ENTROPY, SHARED
from simulator.learners.table.learner import too_many_cells
from simulator.learners.tiles.features import features_of
from simulator.worlds.world import World


class PolicyLearner(CompiledLearner):
    blown_up = "an advantage was not a finite number, so it was left out; lower value_alpha or γ"

    def __init__(self, recorder: type[Recorder], world: World, values: Values, rng: Generator):
        super().__init__(world, rng)
        self._recorder = recorder
        self._encoder, encode = features_of(world, values)
        self._functions = AgentFunctions(choose, recorder.method, alpha_at, encode, improve)
        rows, actions = self._encoder.rows, len(world.actions)
        self.actor = Actor(
            preferences=np.where(self._allowed(rows), 0.0, MISSING),
            values=np.zeros((rows, 1)),
            visits=np.zeros((rows, actions), np.int64),
            largest=np.zeros(1),
            episode=new_episode(self._encoder.tilings, MOST_MOVES if recorder.waits else 1),
            scratch=np.zeros(actions),
            gamma=0.0,
            entropy_bonus=0.0,
            value_alpha=0.0,
            has_values=True,
            scales=True,
            has_exits=False,
        )
        self.configure(values, Effect.RESTART)

    def _allowed(self, rows: int) -> Array:
        finite = self.world.finite
        return finite.allowed if finite else np.ones((rows, len(self.world.actions)), bool)

    @property
    def _agent(self) -> Actor:
        return self.actor

    @property
    def _values_and_visits(self) -> tuple[Array, Array]:
        return self.actor.preferences, self.actor.visits

    def configure(self, values: Values, effect: Effect) -> None:
        finite = self.world.finite
        self.actor = actor = self.actor._replace(
            gamma=float(values["gamma"]),
            entropy_bonus=float(values["entropy"]),
            value_alpha=float(values["value_alpha"]),
            has_values=bool(values.get("baseline", True)),
            scales=bool(values["scale_advantage"]),
            has_exits=bool(finite and finite.has_exits),
        )
        if effect >= Effect.PHYSICS and finite:
            # A state may have gained or lost actions, or have become an ending.
            kept = np.where(actor.preferences == MISSING, 0.0, actor.preferences)
            actor.preferences[:] = np.where(finite.allowed, kept, MISSING)
            actor.preferences[finite.terminal] = 0
            if not finite.pays_on_leaving:
                actor.values[finite.terminal] = 0

    def abandon_episode(self) -> None:
        forget(self.actor.episode)

    def remap(self, old_rows: Array, new_rows: Array, size: int) -> None:
        was, moved = self.actor, partial(remapped, old_rows=old_rows, new_rows=new_rows, size=size)
        self.actor = was._replace(
            preferences=moved(was.preferences), values=moved(was.values), visits=moved(was.visits)
        )
        self._encoder = self._encoder._replace(size=size)
        self.abandon_episode()

    def arrays(self) -> dict[str, Array]:
        own = {"largest_advantage": self.actor.largest, **episode_arrays(self.actor.episode)}
        return self.policy(frozen=False).arrays() | own

    def check(self) -> None:
        actor = self.actor
        allowed = self._allowed(len(actor.preferences))
        require(np.isfinite(actor.preferences[allowed]).all())
        require(np.all(actor.preferences[~allowed] == MISSING))
        require(np.isfinite(actor.values).all() and 0 <= actor.largest[0] < np.inf)
        require(actor.visits.min() >= 0 and is_sound(actor.episode, actor.preferences))

    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        recorder = self._recorder(self.world, self.actor)
        result = self._run_with(start, learn=recorder.learn, rule=recorder.rule)
        return result, recorder.explanation(result.choice)

    def policy(self, frozen: bool = True) -> SoftmaxPolicy:
        actor, copied = self.actor, partial(np.array, copy=frozen)
        return SoftmaxPolicy(
            self._encoder, copied(actor.preferences), copied(actor.values), copied(actor.visits),
            actor.has_values,
        )  # fmt: skip


_kind = partial(
    AgentKind, topic="Policy gradients", explores_by=(ENTROPY.name,), objection=too_many_cells,
    tabular=True, learns_q=False, on_policy=True, compiles=True, patience=500,
)  # fmt: skip
REINFORCE = _kind(
    "reinforce",
    "REINFORCE",
    "Learns the chance of each move. After an episode, moves with a good return get likelier.",
    (*SHARED, BASELINE),
    partial(PolicyLearner, EpisodeRecorder),
    defaults=defaults.reinforce,
    on_tiles=defaults.reinforce_on_tiles,
)
ACTOR_CRITIC = _kind(
    "actor-critic",
    "Actor-critic",
    "An actor learns the chance of each move, and a critic learns V to judge every step at once.",
    SHARED,
    partial(PolicyLearner, StepRecorder),
    defaults=defaults.actor_critic,
    on_tiles=defaults.actor_critic_on_tiles,
)
