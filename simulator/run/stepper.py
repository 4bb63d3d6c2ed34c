"""Taking steps: a learner in its world, with the random numbers and the record of its episodes."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from agents.rule import Array
from simulator.common.errors import LearningStopped, QscopeError
from simulator.common.settings import Effect, Values
from simulator.engine.history import Progress, begin_episode, new_history, used_parts
from simulator.engine.hyperparameters import Hyperparameters
from simulator.engine.loop import LoopFailed, LoopResult, LoopStart
from simulator.explain.step import Move, Ranking, Step, describe
from simulator.learners.ranking import ranking_at
from simulator.run.checkpoints import Checkpoint
from simulator.run.setup import Setup
from simulator.worlds.gridmap import GridMap


class Stepper:
    """One seed gives the same numbers by single steps, by slices and at full speed."""

    def __init__(self, setup: Setup, hyperparameters: Hyperparameters) -> None:
        self._setup, self.world, self.hyperparameters = setup, setup.world, hyperparameters
        self.rng = np.random.default_rng(setup.seed)
        self.history, self.progress = new_history(), Progress()
        self.learner = setup.agent.build(self.world, hyperparameters.values, self.rng)
        self.state: Any = None  # until an episode is begun or restored

    @classmethod
    def restored(cls, setup: Setup, checkpoint: Checkpoint, from_file: bool) -> Self:
        """It puts the world back too. A state from a file is refused if no run could reach it."""
        then, world = checkpoint.run_state, setup.world
        if then.layout:
            world.set_layout(then.layout, then.hyperparameters.values)
        else:
            world.configure(then.hyperparameters.values)
        world.episode_state.load_state_dict(then.world)
        stepper = cls(setup, then.hyperparameters)
        stepper.progress, stepper.state = then.progress, then.state
        stepper.learner.load_state_dict(then.learner)
        stepper.rng.bit_generator.state = then.rng
        for name, array in stepper.arrays().items():
            if not checkpoint.arrays[name].fits(array):
                raise ValueError(f"{name} has the wrong shape")
            array[...] = checkpoint.arrays[name].unpacked()
        if from_file:
            stepper.learner.check()
            stepper.state = world.state_named(world.reveal(then.state))
        return stepper

    def begin_episode(self, state: Any = None) -> None:
        world, self.progress = self.world, begin_episode(self.progress)
        self.state = world.dynamics.restart(world.physics, self.rng) if state is None else state

    def step(self, action: int) -> Step:
        """One step, with the terms of its update."""
        state, scene = self.state, self.world.scene(self.state)
        start = self._start(last_step=self.progress.steps + 1, action=action)
        before = self._ranking(state)
        result, explanation = self.learner.step(start)
        progress, outcome = result.progress, result.outcome
        move = Move(state, scene, result.action, result.choice, outcome, bool(progress.ended))
        rewards = tuple(self.history.rewards[: progress.length].tolist())
        after = self._ranking(state)
        step = describe(self.world, move, explanation, rewards, progress.score, before, after)
        self._go_on_from(result)
        return step

    def _ranking(self, state: Any) -> Ranking | None:
        if not self._setup.agent.acts:  # a planner's explanation brings its own
            return None
        policy = self.learner.policy(frozen=False)
        return ranking_at(policy, self.world, state, self.hyperparameters.values)

    def advance(self, last_step: int, last_episode: int) -> None:
        """Learn up to that step or the end of that episode, whichever comes first."""
        start = self._start(last_step=last_step, last_episode=last_episode)
        try:
            result = self.learner.train(start)
        except LoopFailed as failure:
            self.progress, self.state = failure.progress, failure.state
            raise
        self._go_on_from(result)

    def speed_up(self) -> Callable[[], Any] | None:
        return self.learner.compile_job(self._start())

    def _start(self, **limits: Any) -> LoopStart:
        config = self.hyperparameters.config._replace(**limits)
        return LoopStart(config, self.history, self.progress, self.state)

    def arrays(self) -> dict[str, Array]:
        """The live ones, not copies."""
        return used_parts(self.history, self.progress) | self.learner.arrays()

    def change_settings(self, changed: Values) -> None:
        self.hyperparameters = self.hyperparameters.with_changes(changed, self.progress.steps)
        if changed.keys() & self.world.settings.keys():
            self.world.configure(self.hyperparameters.values)
        effect = max(self._setup.declared[name].effect for name in changed)
        self.learner.configure(self.hyperparameters.values, effect)

    def change_map(self, before: GridMap, layout: GridMap) -> None:
        """If the agent cannot learn on the new map, nothing changes."""
        world, agent, values = self.world, self._setup.agent, self.hyperparameters.values
        old_rows, new_rows = before.surviving(layout)
        try:
            world.set_layout(layout, values)
            if objection := agent.objection(world):
                raise QscopeError(f"{agent.title} cannot go on with that map: {objection}")
            self.learner.remap(old_rows, new_rows, layout.cells.size)
        except BaseException:
            world.set_layout(before, values)
            raise
        self.learner.configure(values, Effect.PHYSICS)
        if self.state in old_rows:
            self.state = int(new_rows[old_rows == self.state][0])
        else:
            self.begin_episode()

    def change_physics(self) -> None:
        """The world's code has changed, so the episode under way is dropped."""
        self.world.configure(self.hyperparameters.values)
        self.learner.configure(self.hyperparameters.values, Effect.PHYSICS)
        self.learner.abandon_episode()
        self.begin_episode()

    def _go_on_from(self, result: LoopResult) -> None:
        self.progress, self.state = result.progress, result.outcome.state
        if result.progress.ended:
            self.begin_episode()
        if result.diverged:
            raise self.stopped(self.learner.blown_up)

    def stopped(self, why: str) -> LearningStopped:
        return LearningStopped(f"learning stopped at step {self.progress.steps:,}: {why}")
