"""The part of a run that takes steps, and can be put back to any moment. `Run` adds the rest."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from agents.rule import Array
from simulator.common.errors import LearningStopped, QscopeError, WorldFailed
from simulator.engine.history import (
    LENGTH,
    NEWEST,
    Progress,
    Record,
    begin_episode,
    new_history,
    used_parts,
)
from simulator.engine.hyperparameters import Hyperparameters
from simulator.engine.loop import AGENT_CHOOSES, NEVER, LoopConfig, LoopResult
from simulator.explain.step import Move, Step, describe
from simulator.learners.base import AgentKind
from simulator.run.marks import Mark
from simulator.run.setup import Setup
from simulator.run.state import Event, Kind, RunState


class Stepper:
    """One seed gives the same numbers by single steps, by slices and at full speed."""

    def __init__(self, setup: Setup) -> None:
        self.setup, self.world = setup, setup.world
        self.marks: tuple[Mark, ...] = ()
        self.log: list[Event] = []
        self._hyperparameters = Hyperparameters.starting_at(setup.values)
        self._rng = np.random.default_rng(setup.seed)
        self._history, self.progress = new_history(), Progress()
        self.learner = setup.agent.build(self.world, self._hyperparameters.values, self._rng)
        self._state: Any = None
        self._begin_episode()

    @property
    def agent(self) -> AgentKind:
        """As it is now; `setup.agent` is as it began. Only `revise` makes them differ."""
        return self.learner.revised or self.setup.agent

    @property
    def steps(self) -> int:
        return self.progress.steps

    @property
    def episodes(self) -> int:
        """How many have finished."""
        return self.progress.episodes

    @property
    def last_length(self) -> int:
        """The steps of the latest finished episode."""
        return int(self._history.episodes[(self.episodes - 1) % NEWEST, LENGTH])

    @property
    def state(self) -> Any:
        """The observation that the next step starts from."""
        return self.world.observe(self._state)

    @property
    def scene(self) -> Any:
        return self.world.scene(self._state)

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting's value, with ε and α as they stand now."""
        return self._hyperparameters.at(self.steps)

    @property
    def rewards(self) -> tuple[float, ...]:
        """Of the episode under way, as far as they are kept."""
        return tuple(self._history.rewards[: self.progress.length].tolist())

    @property
    def record(self) -> Record:
        return Record.of(self._history, self.progress)

    def step(self, action: Any = None) -> Step:
        """Take one step and learn from it. The agent chooses unless given an action or its name."""
        try:
            return self._explained_step(action)
        except WorldFailed as failure:
            raise self._stopped_by(failure) from failure

    def _explained_step(self, action: Any) -> Step:
        number = AGENT_CHOOSES if action is None else self.world.action_number(action)
        if action is not None and self.setup.agent.plans:
            raise QscopeError("a planner takes no actions: it works from the world's model")
        if action is not None:
            self._note("act", self.world.action_at(number).name)
        config = self._hyperparameters.config._replace(last_step=self.steps + 1, action=number)
        state, scene = self._state, self.scene
        result, explanation = self.learner.explained_step(
            config, self._history, self.progress, state
        )
        move = Move(
            state, scene, result.action, result.choice, result.outcome, bool(result.progress.ended)
        )
        rewards = tuple(self._history.rewards[: result.progress.length].tolist())
        step = describe(self.world, move, explanation, rewards, result.progress.score)
        self._go_on_from(result)
        return step

    def advance(self, steps: int, last_episode: int = NEVER) -> None:
        """Learn for this many steps, or to the end of that episode. It never stops to compile."""
        config = self._hyperparameters.config._replace(
            last_step=self.steps + steps, last_episode=last_episode
        )
        if not self.world.fallible:
            self._advance(config)
            return
        # A step at a time, so that a failure loses nothing of the steps before it.
        try:
            while self.steps < config.last_step and self.episodes < last_episode:
                self._advance(config._replace(last_step=self.steps + 1))
        except WorldFailed as failure:
            raise self._stopped_by(failure) from failure

    def _advance(self, config: LoopConfig) -> None:
        self._go_on_from(self.learner.advance(config, self._history, self.progress, self._state))

    def _stopped_by(self, failure: WorldFailed) -> LearningStopped:
        if self.log and self.log[-1][:2] == (self.steps, "act"):
            self.log.pop()  # it was never taken
        self.recover(self._rng.bit_generator.state)
        return LearningStopped(f"learning stopped at step {self.steps:,}: {failure}")

    def recover(self, random_state: Any) -> None:
        """Drop an episode in which the world failed. Logged, so that a replay need not fail too."""
        self._note("recover", random_state)
        self._rng.bit_generator.state = random_state
        with suppress(WorldFailed):  # the next step reports it
            self._begin_episode()
        self.learner.abandon_episode()

    def speed_up(self) -> Callable[[], None] | None:
        return self.learner.speed_up(
            self._hyperparameters.config, self._history, self.progress, self._state
        )

    def run_state(self) -> RunState:
        """With `arrays`, all that is needed to go on from here."""
        world, rng = self.world, self._rng.bit_generator.state
        return RunState(
            self.progress, self._hyperparameters, world.layout, self._state, world.state_dict(),
            rng, self.marks, self.learner.state_dict(), len(self.log),
        )  # fmt: skip

    def arrays(self) -> dict[str, Array]:
        """The live ones, not copies."""
        return used_parts(self._history, self.progress) | self.learner.arrays()

    def restore(
        self, run_state: RunState, log: list[Event], fill: Callable[[str, Array], None]
    ) -> None:
        """Go to a moment. `fill` writes what each of `arrays` held then."""
        self.progress, self._hyperparameters, self.marks = (
            run_state.progress,
            run_state.hyperparameters,
            run_state.marks,
        )
        self.log, self._state, self.world.layout = (
            log[: run_state.events],
            run_state.state,
            run_state.layout,
        )
        self.world.configure(run_state.hyperparameters.values)
        self.world.load_state_dict(run_state.state_dict)
        self._history = new_history()
        self.learner = self.setup.agent.build(
            self.world, run_state.hyperparameters.values, self._rng
        )
        self.learner.load_state_dict(run_state.learner)
        self._rng.bit_generator.state = run_state.rng
        for name, array in self.arrays().items():
            fill(name, array)

    def check(self) -> None:
        """Refuse a restored state that it could not have reached."""
        self.learner.check()
        self._state = self.world.state_named(self.world.reveal(self._state))

    def _note(self, kind: Kind, *arguments: Any) -> None:
        self.log.append(Event(self.steps, kind, list(arguments)))

    def _begin_episode(self, state: Any = None) -> None:
        world, self.progress = self.world, begin_episode(self.progress)
        self._state = world.dynamics.restart(world.physics, self._rng) if state is None else state

    def _go_on_from(self, result: LoopResult) -> None:
        self.progress, self._state = result.progress, result.outcome.state
        if result.progress.ended:
            self._begin_episode()
        if not math.isfinite(result.update.new):
            why = self.learner.blown_up
            raise LearningStopped(f"learning stopped at step {self.steps:,}: {why}")
