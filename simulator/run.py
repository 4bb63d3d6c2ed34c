"""One agent learning in one world, from a seed. Window, command line and scripts all use it."""

import math
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from agents.rule import Array
from simulator import storage
from simulator.compiler import WORTH_COMPILING
from simulator.dials import Dials
from simulator.errors import LearningStopped, QscopeError, WorldFailed
from simulator.evaluation import Policy, judge
from simulator.history import (
    LENGTH,
    NEWEST,
    Progress,
    Record,
    begin_episode,
    new_history,
    used_parts,
)
from simulator.learners.base import AgentKind
from simulator.learners.schedules import FALLING, held
from simulator.loop import AGENT_CHOOSES, NEVER, Plan, Stop
from simulator.marks import Mark, with_change, with_edit
from simulator.moment import Event, Kind, Moment
from simulator.rollout import viewing_rng
from simulator.settings import Effect, Values, parse_all
from simulator.setup import Setup, set_up
from simulator.step import Move, Step, describe
from simulator.worlds.gridmap import GridMap
from simulator.worlds.mappatch import patch_between, patched
from simulator.worlds.source import WorldName

# The compiled loop cannot be interrupted, so `train` comes back for air this often.
LONGEST_STRETCH = 2_000_000


class Run:
    """One seed and the same changes at the same steps give the same numbers at any speed."""

    def __init__(
        self, /, world: WorldName, agent: str | None = None, seed: int = 0, **settings: Any
    ) -> None:
        self._start(set_up(world, agent, seed, settings))

    @classmethod
    def of(cls, setup: Setup) -> Self:
        run = cls.__new__(cls)
        run._start(setup)
        return run

    def _start(self, setup: Setup) -> None:
        self.setup, self.world = setup, setup.world
        self.marks: tuple[Mark, ...] = ()
        self.log: list[Event] = []
        self.notes: Values = {}  # what a window has seen of it; saved with it, and never read here
        self._dials = Dials.starting_at(setup.values)
        self._rng = np.random.default_rng(setup.seed)
        self._history, self.progress = new_history(), Progress()
        self.learner = setup.agent.build(self.world, self._dials.values, self._rng)
        self._steps_asked = 0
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
        return self._dials.at(self.steps)

    @property
    def record(self) -> Record:
        return Record.of(self._history, self.progress)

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
        plan = self._dials.plan._replace(last_step=self.steps + 1, action=number)
        state, scene = self._state, self.scene
        stop, explanation = self.learner.explained_step(plan, self._history, self.progress, state)
        move = Move(state, scene, stop.action, stop.choice, stop.outcome, bool(stop.progress.ended))
        rewards = tuple(self._history.rewards[: stop.progress.length].tolist())
        step = describe(self.world, move, explanation, rewards, stop.progress.score)
        self._go_on_from(stop)
        return step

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
            self.advance(stretch, last_episode)

    def advance(self, steps: int, last_episode: int = NEVER) -> None:
        """Like `train`, but it never stops to compile."""
        plan = self._dials.plan._replace(last_step=self.steps + steps, last_episode=last_episode)
        if not self.world.fallible:
            self._advance(plan)
            return
        # A step at a time, so that a failure loses nothing of the steps before it.
        try:
            while self.steps < plan.last_step and self.episodes < last_episode:
                self._advance(plan._replace(last_step=self.steps + 1))
        except WorldFailed as failure:
            raise self._stopped_by(failure) from failure

    def _advance(self, plan: Plan) -> None:
        self._go_on_from(self.learner.advance(plan, self._history, self.progress, self._state))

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
        return self.learner.speed_up(self._dials.plan, self._history, self.progress, self._state)

    def set(self, /, **settings: Any) -> None:
        """Change settings from the next step on."""
        self.change(settings)

    def change(self, settings: Values, continuing: bool = False) -> None:
        """`continuing` says that this is more of the same drag, to share its mark."""
        if changed := self.changes_in(settings):
            declared = self.setup.declared
            self._note("change", parse_all(declared, settings), continuing)
            self.marks = with_change(
                self.marks, self.steps, declared, self.settings, changed, continuing
            )
            self._apply(changed)

    def changes_in(self, settings: Values) -> Values:
        """What asking for these would alter."""
        declared, now = self.setup.declared, self.settings
        asked = parse_all(declared, settings)
        changed = {name: each for name, each in (asked | held(asked)).items() if each != now[name]}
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

    def moment(self) -> Moment:
        """With `arrays`, all that is needed to go on from here."""
        world, rng = self.world, self._rng.bit_generator.state
        return Moment(
            self.progress, self._dials, world.layout, self._state, world.memento(), rng,
            self.marks, self.learner.tallies(), len(self.log),
        )  # fmt: skip

    def arrays(self) -> dict[str, Array]:
        """The live ones, not copies."""
        return used_parts(self._history, self.progress) | self.learner.arrays()

    def restore(self, moment: Moment, log: list[Event], fill: Callable[[str, Array], None]) -> None:
        """Go to a moment. `fill` writes what each of `arrays` held then."""
        self.progress, self._dials, self.marks = moment.progress, moment.dials, moment.marks
        self.log, self._state, self.world.layout = log[: moment.events], moment.state, moment.layout
        self.world.configure(moment.dials.values)
        self.world.recall(moment.memento)
        self._history = new_history()
        self.learner = self.setup.agent.build(self.world, moment.dials.values, self._rng)
        self.learner.recall(moment.learner)
        self._rng.bit_generator.state = moment.rng
        for name, array in self.arrays().items():
            fill(name, array)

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

    def _note(self, kind: Kind, *arguments: Any) -> None:
        self.log.append(Event(self.steps, kind, list(arguments)))

    def _apply(self, changed: Values) -> None:
        self._dials = self._dials.turned(changed, self.steps)
        if changed.keys() & self.world.settings.keys():
            self.world.configure(self._dials.values)
        effect = max(self.setup.declared[name].effect for name in changed)
        self.learner.configure(self._dials.values, effect)

    def _begin_episode(self, state: Any = None) -> None:
        world, self.progress = self.world, begin_episode(self.progress)
        self._state = world.dynamics.restart(world.physics, self._rng) if state is None else state

    def _go_on_from(self, stop: Stop) -> None:
        self.progress, self._state = stop.progress, stop.outcome.state
        if stop.progress.ended:
            self._begin_episode()
        if not math.isfinite(stop.update.new):
            why = self.learner.blown_up
            raise LearningStopped(f"learning stopped at step {self.steps:,}: {why}")


def _count(name: str, given: Any) -> int:
    if given is None:
        return NEVER
    if not isinstance(given, int | float | np.number) or given < 0 or not float(given).is_integer():
        raise QscopeError(f"{name} must be a whole number, 0 or more, not {given!r}")
    return min(int(given), NEVER)
