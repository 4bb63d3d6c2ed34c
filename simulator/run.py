"""One agent learning in one world, and all that a user may do to it. Every interface uses it."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

import numpy as np

from agents.rule import Array
from simulator import storage
from simulator.errors import QscopeError
from simulator.evaluation import Policy, judge
from simulator.learners.schedules import FALLING, held
from simulator.marks import Mark, with_change, with_edit
from simulator.moment import Event
from simulator.rollout import viewing_rng
from simulator.settings import Effect, Values, parse_all
from simulator.setup import Setup, set_up
from simulator.step import Step
from simulator.stepper import Stepper
from simulator.worlds.gridmap import GridMap
from simulator.worlds.mappatch import patch_between, patched
from simulator.worlds.source import WorldName


class Run(Stepper):
    """One seed and the same changes at the same steps give the same numbers at any speed."""

    def __init__(
        self, /, world: WorldName, agent: str | None = None, seed: int = 0, **settings: Any
    ) -> None:
        super().__init__(set_up(world, agent, seed, settings))

    @classmethod
    def of(cls, setup: Setup) -> Self:
        run = cls.__new__(cls)
        Stepper.__init__(run, setup)
        return run

    def q_values(self, state: Any) -> Array:
        return self.learner.estimate(frozen=False).q_at(self.world.state_of(state))

    def policy(self) -> Callable[[Any], Any]:
        """The greedy policy, frozen, for one episode of the world's stock environment."""
        return Policy(self.world.twin(), self.learner.estimate(), viewing_rng(self.setup.seed))

    def solved(self) -> bool | None:
        """Whether the greedy policy passes the world's test; None if it has none."""
        if "rehearse" in self.world.cannot:
            return None
        estimate, gamma = self.learner.estimate(frozen=False), self._dials.plan.gamma
        return judge(self.world, estimate, gamma, self.setup.seed, self.steps).solved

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
        if self._dials.values.get("alpha_schedule") in FALLING:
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
        trial = world.twin()
        trial.layout = layout
        trial.configure(self._dials.values)
        if objection := agent.objection(trial):
            raise QscopeError(f"{agent.title} cannot go on with that map: {objection}")
        self._note("edit", patch_between(before, layout), continuing)
        world.__dict__.update(trial.__dict__)
        old_rows, new_rows = before.surviving(layout)
        self.learner.remap(old_rows, new_rows, layout.cells.size)
        self.learner.configure(self._dials.values, Effect.PHYSICS)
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
        """Write the whole run. An earlier file of that name is replaced only by a complete one."""
        saved = storage.Saved(self.setup, self.log, self.moment(), self.notes)
        storage.write(Path(path), saved, self.arrays())

    @classmethod
    def load(cls, path: str | os.PathLike[str], trust: bool = False) -> Self:
        """A file that names Python code raises `Untrusted`, unless `trust` lets that code run."""
        with storage.opened(Path(path), trust) as (saved, fill):
            run = cls.of(saved.setup)
            run.restore(saved.moment, saved.log, fill)
            run.notes = saved.notes
            run.learner.check()
            run._state = run.world.state_named(run.world.reveal(run._state))
        return run

    def _apply(self, changed: Values) -> None:
        self._dials = self._dials.turned(changed, self.steps)
        if changed.keys() & self.world.settings.keys():
            self.world.configure(self._dials.values)
        effect = max(self.setup.declared[name].effect for name in changed)
        self.learner.configure(self._dials.values, effect)
