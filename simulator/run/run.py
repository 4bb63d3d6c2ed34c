"""One agent learning in one world, and all that a user may do to it. Every interface uses it."""

import os
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np

from agents.rule import Array
from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, Values, parse_all
from simulator.engine.compiler import WORTH_COMPILING
from simulator.engine.loop import NEVER
from simulator.engine.schedules import FALLING, held
from simulator.evaluation.greedy import Policy, evaluate_policy
from simulator.evaluation.rollout import viewing_rng
from simulator.explain.step import Step
from simulator.run.checkpoints import CHECKPOINT_SECONDS, Checkpoint, worth_storing
from simulator.run.marks import Mark, with_change, with_edit
from simulator.run.saving import storage
from simulator.run.saving.saved import SavedExperiment, SavedRun
from simulator.run.setup import Setup, set_up, world_for
from simulator.run.state import Event, RunState
from simulator.run.stepper import Stepper
from simulator.worlds.gridworld.gridmap import GridMap
from simulator.worlds.gridworld.mappatch import patch_between, patched
from simulator.worlds.gym.arguments import Argument
from simulator.worlds.gym.world import GymWorld
from simulator.worlds.source import Source, WorldName

# The compiled loop cannot be interrupted, so `train` returns to Python this often.
LONGEST_STRETCH = 2_000_000


class Run(Stepper):
    """One seed and the same changes at the same steps give the same numbers at any speed."""

    def __init__(
        self, /, world: WorldName, agent: str | None = None, seed: int = 0, **settings: Any
    ) -> None:
        self._begin(set_up(world, agent, seed, settings))
        self._tell_remarks()

    @classmethod
    def of(cls, setup: Setup) -> Self:
        run = cls.__new__(cls)
        run._begin(setup)
        return run

    def _begin(self, setup: Setup) -> None:
        super().__init__(setup)
        self.source: Source = setup.source  # with the environment's text as it is now
        self.past: list[Checkpoint] = []  # from its file and from `train`, to save with it
        self.saved: SavedExperiment | None = None  # the file that it was loaded from
        self.saved_rival: Run | None = None  # the other side of a race in that file
        self._steps_asked, self._worked = 0, 0.0
        self._told: tuple[str, ...] = ()

    @property
    def remarks(self) -> tuple[str, ...]:
        """How its map was read, and whether nothing can be won on it as it is now."""
        return self.world.remarks

    def _tell_remarks(self) -> None:
        tell(each for each in self.remarks if each not in self._told)
        self._told = self.remarks

    @property
    def settings(self) -> dict[str, Any]:
        values = super().settings
        if self.source is not self.setup.source and isinstance(self.world, GymWorld):
            unset = values.keys() & self.world.arguments.keys() - self.setup.chosen.keys()
            values = values | {name: self.world.arguments[name].default for name in unset}
        return values

    @property
    def notes(self) -> Values:
        """What a window had seen of it when it was saved."""
        return self.saved.run.notes if self.saved else {}

    @property
    def saved_position(self) -> int:
        """The step that was on the screen when it was saved, unless it has gone on since."""
        if self.saved and self.saved.run.checkpoints[-1].order == (self.steps, len(self.log)):
            return self.saved.run.position
        return self.steps

    def train(self, steps: int | None = None, episodes: int | None = None) -> None:
        """Learn for this many more steps or episodes, whichever comes first."""
        if steps is None and episodes is None:
            raise QscopeError("say how long to train: steps=N or episodes=N")
        last_step = self.steps + _count("steps", steps)
        last_episode = self.episodes + _count("episodes", episodes)
        while self.steps < last_step and self.episodes < last_episode:
            if self.learner.settled and steps is None:
                return  # a planner that has converged makes no more sweeps
            stretch = min(last_step - self.steps, LONGEST_STRETCH if steps else WORTH_COMPILING)
            self._steps_asked += stretch
            if self._steps_asked > WORTH_COMPILING and (speed_up := self.speed_up()):
                speed_up()
            self._advance_with_checkpoints(self.steps + stretch, last_episode)

    def _advance_with_checkpoints(self, last_step: int, last_episode: int) -> None:
        """They let a window go back through the saved run where it does not replay."""
        parts = 1 if self.setup.compilable else 8  # each call of the compiled loop has a cost
        while self.steps < last_step and self.episodes < last_episode:
            began, share = time.perf_counter(), max(self.steps, self.setup.tuning.effort) // parts
            self.advance(min(last_step - self.steps, max(share, 1)), last_episode)
            self._worked += time.perf_counter() - began
            due = self.steps >= (self.past[-1].step if self.past else 0) + share // 2
            if due and self._worked > CHECKPOINT_SECONDS and "save" not in self.world.cannot:
                self.past, self._worked = self._past_and_present(), 0.0

    def _past_and_present(self) -> list[Checkpoint]:
        now = Checkpoint.of(self, self.past[-1] if self.past else None)
        loaded_at = [self.saved.run.checkpoints[-1].step] if self.saved else []
        return worth_storing([*self.past, now], {self.saved_position, *loaded_at})

    def q_values(self, state: Any) -> Array:
        return self.learner.estimate(frozen=False).q_at(self.world.state_of(state))

    def policy(self) -> Callable[[Any], Any]:
        """The greedy policy, frozen, for one episode of the world's stock environment."""
        return Policy(self.world.clone(), self.learner.estimate(), viewing_rng(self.setup.seed))

    def solved(self) -> bool | None:
        """Whether the greedy policy passes the world's test; None if it has none."""
        if "rehearse" in self.world.cannot:
            return None
        self._tell_remarks()
        estimate, gamma = self.learner.estimate(frozen=False), self._hyperparameters.config.gamma
        return evaluate_policy(self.world, estimate, gamma, self.setup.seed, self.steps).solved

    def set(self, /, **settings: Any) -> None:
        """Change settings from the next step on."""
        self.change(settings)

    def change(self, settings: Values, continuing: bool = False) -> None:
        """`continuing` says that this is more of the same drag, to share its mark."""
        declared = self.setup.declared
        asked = parse_all(declared, settings)
        if changed := self.changes_in(asked):
            self._note("change", asked, continuing)
            self.marks = with_change(
                self.marks, self.steps, declared, self.settings, changed, continuing
            )
            self._apply(changed)

    def changes_in(self, asked: Values) -> Values:
        """What asking for these values, already parsed, would alter."""
        declared, now = self.setup.declared, self.settings
        wanted = {**asked, **held(asked)}
        changed = {name: each for name, each in wanted.items() if each != now[name]}
        for name in changed:
            if declared[name].effect == Effect.RESTART:
                raise QscopeError(f"{name} cannot change during a run; give it to a new one")
        return changed

    def explore_again(self) -> None:
        """Put ε back to 1, and a falling α back to its start, and let them fall again."""
        if self.setup.agent.plans:
            raise QscopeError("a planner does not explore: it works from the world's model")
        usual = self.setup.declared["epsilon_schedule"].default
        changed = {"epsilon": 1.0, "epsilon_schedule": usual if usual in FALLING else FALLING[0]}
        if self._hyperparameters.values.get("alpha_schedule") in FALLING:
            changed["alpha"] = self.setup.values["alpha"]
        self._note("explore_again")
        self.marks += (Mark(self.steps, self.steps, "exploring again", Effect.LEARNING),)
        self._apply(changed)
        self.learner.explore_again()

    def edit(self, layout: GridMap, continuing: bool = False) -> None:
        """Change a gridworld's map. The agent keeps what it knew of the cells that stay."""
        world, before, agent = self.world, self.world.layout, self.setup.agent
        if before is None:
            raise QscopeError(f"{self.setup.world_name} has no map to edit")
        if layout.same_as(before):
            return
        trial = world.clone()
        trial.layout = layout
        trial.configure(self._hyperparameters.values)
        if objection := agent.objection(trial):
            raise QscopeError(f"{agent.title} cannot go on with that map: {objection}")
        self._note("edit", patch_between(before, layout), continuing)
        world.__dict__.update(trial.__dict__)
        old_rows, new_rows = before.surviving(layout)
        self.learner.remap(old_rows, new_rows, layout.cells.size)
        self.learner.configure(self._hyperparameters.values, Effect.PHYSICS)
        self.marks = with_edit(self.marks, self.steps, continuing)
        if self._state in old_rows:
            self._state = int(new_rows[old_rows == self._state][0])
        else:
            self._begin_episode()

    def revise(self, text: str) -> None:
        """Go on with this text in place of the rule's file. What was learned is kept."""
        self.learner.revise(text)
        self._note("revise", text)
        mark = Mark(self.steps, self.steps, "rule changed", Effect.LEARNING)
        self.marks = (*(each for each in self.marks if each != mark), mark)

    def rewritten(self, text: str) -> GymWorld:
        """Its world, as it would be with this text in place of the environment's file."""
        if not self.source.text:
            raise QscopeError(f"{self.setup.world_name} does not come from a Python file")
        world = world_for(self.source._replace(text=text), self.setup.chosen)
        assert isinstance(world, GymWorld)
        return world

    def rewrite(self, text: str) -> None:
        """Go on with this text in place of the environment's file. What was learned is kept."""
        self._take_on(text)
        self._note("rewrite", text)
        self.world.configure(self._hyperparameters.values)
        self.learner.configure(self._hyperparameters.values, Effect.PHYSICS)
        mark = Mark(self.steps, self.steps, "environment changed", Effect.PHYSICS)
        self.marks = (*(each for each in self.marks if each != mark), mark)
        self.learner.abandon_episode()
        self._begin_episode()

    def _take_on(self, text: str) -> None:
        world = self.rewritten(text)
        assert isinstance(self.world, GymWorld)
        if misfit := self.world.misfit(world):
            raise QscopeError(f"this run cannot go on in the new {self.source.title}: {misfit}")
        self.world.take_on(world)
        self.source = self.source._replace(text=text)

    def still_declared(self, chosen: Values) -> dict[str, Any]:
        """Less the arguments that the environment's file has ceased to take."""
        declared = self.setup.declared
        taken = self.world.arguments if isinstance(self.world, GymWorld) else {}
        return {
            name: value
            for name, value in chosen.items()
            if name in taken or not isinstance(declared.get(name), Argument)
        }

    def restore(
        self, run_state: RunState, log: list[Event], fill: Callable[[str, Array], None]
    ) -> None:
        if first := self.setup.source.text:
            texts = [
                each.arguments[0] for each in log[: run_state.events] if each.kind == "rewrite"
            ]
            if (text := [first, *texts][-1]) != self.source.text:
                self._take_on(text)
        super().restore(run_state, log, fill)

    def shove(self, push: tuple[float, float]) -> None:
        """Push the pole or the lander to the right and upward; 1 is a firm shove."""
        self._state = self.world.shoved(self._state, push)
        self._note("shove", [float(each) for each in push])
        self.learner.abandon_episode()

    def place(self, state: Any = None) -> None:
        """Drop the episode under way, and begin one in this state or else at a fresh start."""
        self._begin_episode(
            None if state is None else self.world.placed(self.world.state_named(state))
        )
        placed = None if state is None else np.asarray(self.world.reveal(self._state)).tolist()
        self._note("place", placed)
        self.learner.abandon_episode()

    def redo(self, event: Event) -> Step | None:
        """Do again what a log says was done."""
        if event.kind == "act":
            return self.step(*event.arguments)
        if event.kind == "edit" and self.world.layout:
            self.edit(patched(self.world.layout, event.arguments[0]), event.arguments[1])
        else:
            getattr(self, event.kind)(*event.arguments)
        return None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole run, with whatever else was in the file that it was loaded from.

        An earlier file of that name is replaced only by a complete one.
        """
        self.world.insist("save")
        own = SavedRun(self.setup, self.log, self._past_and_present(), self.saved_position)
        saved = self.saved or SavedExperiment(own)
        own = saved.run._replace(log=own.log, checkpoints=own.checkpoints, position=own.position)
        storage.write(Path(path), saved._replace(run=own))

    @classmethod
    def load(cls, path: str | os.PathLike[str], trust: bool = False) -> Self:
        """The run at its furthest step; of a race, the fork.

        A file that names Python code raises `Untrusted`, unless `trust` lets that code run.
        """
        saved = storage.read(Path(path), trust)
        with storage.blaming_file(Path(path)):
            run = cls._restored(saved)
            run.saved_rival = cls._restored(SavedExperiment(saved.rival)) if saved.rival else None
        run._tell_remarks()
        return run

    @classmethod
    def _restored(cls, saved: SavedExperiment) -> Self:
        run = cls.of(saved.run.setup)
        saved.run.checkpoints[-1].restore_checked(run, saved.run.log)
        run.past, run.saved = saved.run.checkpoints, saved
        return run

    def _apply(self, changed: Values) -> None:
        self._hyperparameters = self._hyperparameters.turned(changed, self.steps)
        if changed.keys() & self.world.settings.keys():
            self.world.configure(self._hyperparameters.values)
        effect = max(self.setup.declared[name].effect for name in changed)
        self.learner.configure(self._hyperparameters.values, effect)


def tell(remarks: Iterable[str]) -> None:
    """On standard error, so that results stay clean."""
    for remark in remarks:
        print(f"qscope: {remark}", file=sys.stderr)


def _count(name: str, given: Any) -> int:
    if given is None:
        return NEVER
    if not isinstance(given, int | float | np.number) or given < 0 or not float(given).is_integer():
        raise QscopeError(f"{name} must be a whole number, 0 or more, not {given!r}")
    return min(int(given), NEVER)
