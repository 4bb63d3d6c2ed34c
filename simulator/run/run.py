"""One agent learning in one world, and all that a user may do to it. Every interface uses it."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import numpy as np

from agents.rule import Array
from agents.table import EXIT_ACTION
from simulator.common.errors import QscopeError, WorldFailed
from simulator.common.settings import Effect, Values, parse_all
from simulator.common.streams import REMARKS
from simulator.engine.compiler import WORTH_COMPILING
from simulator.engine.history import LENGTH, NEWEST, Progress, Record
from simulator.engine.hyperparameters import Hyperparameters
from simulator.engine.loop import AGENT_CHOOSES, NEVER
from simulator.engine.schedules import FALLING, held
from simulator.evaluation.greedy import USUAL, EnvPolicy, Patience, passes
from simulator.evaluation.rollout import viewing_rng
from simulator.explain.step import Step
from simulator.learners.base import AgentKind, Learner
from simulator.learners.ranking import acting_chances
from simulator.run.checkpoints import Checkpoint, pack
from simulator.run.marks import Mark, with_change, with_edit, with_one
from simulator.run.past import Past
from simulator.run.rewriting import EnvironmentText
from simulator.run.saving import storage
from simulator.run.saving.saved import Notes, SavedExperiment, SavedRun
from simulator.run.setup import Setup, set_up
from simulator.run.state import Event, EventKind, RunState
from simulator.run.stepper import Stepper
from simulator.worlds.gridmap import GridMap
from simulator.worlds.gridworld.mappatch import patch_between
from simulator.worlds.source import Source, WorldName

# The compiled loop cannot be interrupted, so `train` returns to Python this often.
LONGEST_STRETCH = 2_000_000


class Run:
    """One seed and the same changes at the same steps give the same numbers at any speed.

    A `Stepper` takes the steps. The run logs what the user does between them, so that it can be
    replayed, and marks it on the learning curve.
    """

    def __init__(
        self, /, world: WorldName | Setup, agent: str | None = None, seed: int = 0, **settings: Any
    ) -> None:
        """A `Setup` in place of the world's name already holds the agent, seed and settings."""
        setup = world if isinstance(world, Setup) else set_up(world, agent, seed, settings)
        self.setup, self.world = setup, setup.world
        self.environment = EnvironmentText(setup)
        self.log: list[Event] = []
        self.marks: tuple[Mark, ...] = ()
        self.past = Past([])
        self.saved: SavedExperiment | None = None  # the file that it was loaded from
        self.saved_rival: Run | None = None  # the other side of a race in that file
        hyperparameters = Hyperparameters.starting_at(setup.values, setup.conventions.round_alpha)
        self._stepper = Stepper(setup, hyperparameters)
        self._stepper.begin_episode()
        self._steps_asked = 0  # of `train`, which compiles once they are many
        self._told: tuple[str, ...] = ()
        if setup is not world:
            self.tell_remarks()

    @property
    def source(self) -> Source:
        """With the environment's text as it is now."""
        return self.environment.source

    @property
    def learner(self) -> Learner:
        return self._stepper.learner

    @property
    def agent(self) -> AgentKind:
        """As it is now; `setup.agent` is as it began. Only `revise` makes them differ."""
        return self.learner.revised or self.setup.agent

    @property
    def progress(self) -> Progress:
        return self._stepper.progress

    @property
    def steps(self) -> int:
        return self._stepper.progress.steps

    @property
    def episodes(self) -> int:
        """How many have finished."""
        return self._stepper.progress.episodes

    @property
    def last_length(self) -> int:
        """The steps of the latest finished episode."""
        return int(self._stepper.history.episodes[(self.episodes - 1) % NEWEST, LENGTH])

    @property
    def state(self) -> Any:
        """The observation that the next step starts from."""
        return self.world.observe(self._stepper.state)

    @property
    def scene(self) -> Any:
        return self.world.scene(self._stepper.state)

    @property
    def rewards(self) -> tuple[float, ...]:
        """Of the episode under way, as far as they are kept."""
        return tuple(self._stepper.history.rewards[: self.progress.length].tolist())

    @property
    def record(self) -> Record:
        return Record.of(self._stepper.history, self.progress)

    @property
    def remarks(self) -> tuple[str, ...]:
        """How its map was read, and whether nothing can be won on it as it is now."""
        return self.world.remarks

    def tell_remarks(self) -> None:
        tell(each for each in self.remarks if each not in self._told)
        self._told = self.remarks

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting's value, with those on a schedule as they stand now."""
        return self.environment.with_new_defaults(self._stepper.hyperparameters.at(self.steps))

    @property
    def notes(self) -> Notes:
        """What a window had measured of it when it was saved."""
        return self.saved.run.notes if self.saved else Notes()

    @property
    def saved_position(self) -> int:
        """The step that was on the screen when it was saved, unless it has gone on since."""
        return self.past.position(self.steps, len(self.log))

    def step(self, action: Any = None) -> Step:
        """Take one step and learn from it. The agent chooses unless given an action or its name."""
        number = AGENT_CHOOSES
        if action is not None:
            number = self.world.action_number(self._stepper.state, action)
            if not self.setup.agent.acts:
                raise QscopeError("a planner takes no actions: it works from the world's model")
            self._note("act", self.world.actions.at(number).name)
        with self._stopping_if_the_world_fails():
            return self._stepper.step(number)

    def advance(self, steps: int, last_episode: int = NEVER) -> None:
        """Learn for this many steps, or to the end of that episode. It never stops to compile."""
        with self._stopping_if_the_world_fails():
            self._stepper.advance(self.steps + steps, last_episode)

    @contextmanager
    def _stopping_if_the_world_fails(self) -> Iterator[None]:
        try:
            yield
        except WorldFailed as failure:
            if self.log and self.log[-1][:2] == (self.steps, "act"):
                self.log.pop()  # it was never taken
            self.recover(self._stepper.rng.bit_generator.state)
            raise self._stepper.stopped(str(failure)) from failure

    def recover(self, random_state: Any) -> None:
        """Drop an episode in which the world failed. Logged, so that a replay need not fail too."""
        self._note("recover", random_state)
        self._stepper.rng.bit_generator.state = random_state
        with suppress(WorldFailed):  # the next step reports it
            self._stepper.begin_episode()
        self.learner.abandon_episode()

    def speed_up(self) -> Callable[[], Any] | None:
        """Slow work, safe on another thread, after which `advance` is faster and no different."""
        return self._stepper.speed_up()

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
        parts = 1 if self.setup.compilable else 8  # each call of the compiled loop has a cost
        while self.steps < last_step and self.episodes < last_episode:
            began, share = time.perf_counter(), max(self.steps, self.setup.tuning.effort) // parts
            self.advance(min(last_step - self.steps, max(share, 1)), last_episode)
            due = self.past.is_due(self.steps, share // 2, time.perf_counter() - began)
            if due and "save" not in self.world.limits.cannot:
                self.past.add(self.checkpoint(self.past.latest))

    def q_values(self, state: Any) -> Array:
        if (estimate := self.learner.estimate(frozen=False)) is None:
            raise QscopeError(f"{self.agent.title} has no Q values; use run.policy()")
        return estimate.q_at(self.world.state_of(state))

    def action_probabilities(self, state: Any) -> Array:
        """The chance of each action in that state, as the agent acts now, exploring included.

        An exit's only move counts as the first action.
        """
        if self.world.actions.range:
            raise QscopeError(f"{self.setup.world_name} has no finite set of actions")
        policy, states = self.learner.policy(frozen=False), [self.world.state_of(state)]
        if self.world.is_exit(states[0]):
            return np.asarray(np.arange(len(self.world.actions)) == EXIT_ACTION, float)
        return np.array(acting_chances(policy, states, self.settings)[0], float)

    def policy(self) -> Callable[[Any], Any]:
        """The greedy policy, frozen, for one episode of the world's stock environment."""
        return EnvPolicy(self.world.clone(), self.learner.policy(), viewing_rng(self.setup.seed))

    def solved(self, patience: Patience = USUAL) -> bool | None:
        """Whether the greedy policy passes the world's test; None if it has none."""
        if "evaluate" in self.world.limits.cannot:
            return None
        self.tell_remarks()
        policy, gamma = self.learner.policy(frozen=False), self.settings["gamma"]
        return passes(self.world, policy, gamma, self.setup.seed, self.steps, patience)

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
            self._stepper.change_settings(changed)

    def changes_in(self, asked: Values) -> Values:
        """What asking for these values, already parsed, would alter."""
        declared, now = self.setup.declared, self.settings
        wanted = {**asked, **held(asked, declared)}
        changed = {name: each for name, each in wanted.items() if each != now[name]}
        for name in changed:
            if declared[name].effect == Effect.RESTART:
                raise QscopeError(f"{name} cannot change during a run; give it to a new one")
        return changed

    @property
    def can_explore_again(self) -> bool:
        """Whether it explores by an ε that can fall."""
        schedule = self.setup.declared.get("epsilon_schedule")
        return bool(schedule and schedule.applies(self.settings))

    def explore_again(self) -> None:
        """Put ε back to 1, and a falling α back to its start, and let them fall again."""
        if not self.setup.agent.acts:
            raise QscopeError("a planner does not explore: it works from the world's model")
        if not self.can_explore_again:
            dial = self.agent.exploring(self.settings)
            instead = f"; raise {dial.name} to explore more" if dial else ""
            raise QscopeError(f"{self.agent.title} has no falling ε to start again{instead}")
        usual = self.setup.declared["epsilon_schedule"].default
        changed = {"epsilon": 1.0, "epsilon_schedule": usual if usual in FALLING else FALLING[0]}
        if self.settings.get("alpha_schedule") in FALLING:
            changed["alpha"] = self.setup.values["alpha"]
        self._note("explore_again")
        self.marks += (Mark(self.steps, self.steps, "exploring again", Effect.LEARNING),)
        self._stepper.change_settings(changed)
        self.learner.explore_again()

    def edit(self, layout: GridMap, continuing: bool = False) -> None:
        """Change a gridworld's map. The agent keeps what it knew of the cells that stay."""
        before = self.world.layout
        if before is None:
            raise QscopeError(f"{self.setup.world_name} has no map to edit")
        if not layout.same_as(before):
            self._stepper.change_map(before, layout)
            self._note("edit", patch_between(before, layout), continuing)
            self.marks = with_edit(self.marks, self.steps, continuing)

    def revise(self, text: str) -> None:
        """Go on with this text in place of the rule's file. What was learned is kept."""
        self.learner.revise(text)
        self._note("revise", text)
        self.marks = with_one(self.marks, self.steps, "rule changed", Effect.LEARNING)

    def rewrite(self, text: str) -> None:
        """Go on with this text in place of the environment's file. What was learned is kept."""
        self.environment.take_on(text)
        self._note("rewrite", text)
        self.marks = with_one(self.marks, self.steps, "environment changed", Effect.PHYSICS)
        self._stepper.change_physics()

    def shove(self, push: tuple[float, float]) -> None:
        """Push the pole or the lander to the right and upward; 1 is a firm shove."""
        self._stepper.state = self.world.shoved(self._stepper.state, push)
        self._note("shove", [float(each) for each in push])
        self.learner.abandon_episode()

    def place(self, state: Any = None) -> None:
        """Drop the episode under way, and begin one in this state or else at a fresh start."""
        world, stepper = self.world, self._stepper
        stepper.begin_episode(None if state is None else world.placed(world.state_named(state)))
        placed = None if state is None else np.asarray(world.reveal(stepper.state)).tolist()
        self._note("place", placed)
        self.learner.abandon_episode()

    def run_state(self) -> RunState:
        """With `arrays`, all that is needed to go on from here."""
        stepper, world = self._stepper, self.world
        return RunState(
            stepper.progress, stepper.hyperparameters, world.layout, stepper.state,
            world.episode_state.state_dict(), stepper.rng.bit_generator.state, self.marks,
            self.learner.state_dict(), len(self.log),
        )  # fmt: skip

    def arrays(self) -> dict[str, Array]:
        """The live ones, not copies."""
        return self._stepper.arrays()

    def checkpoint(self, earlier: Checkpoint | None = None) -> Checkpoint:
        """It shares the blocks that have not changed since `earlier`."""
        known = earlier.arrays if earlier else {}
        arrays = {name: pack(array, known.get(name)) for name, array in self.arrays().items()}
        return Checkpoint(self.run_state(), arrays)

    def restore(self, checkpoint: Checkpoint, log: list[Event], from_file: bool = False) -> None:
        """Go to a checkpoint, with the environment's text and the log as they were then."""
        log = log[: checkpoint.run_state.events]
        self.environment.go_back_to(log)
        self._stepper = Stepper.restored(self.setup, checkpoint, from_file)
        self.log, self.marks = log, checkpoint.run_state.marks

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the whole run, with whatever else was in the file that it was loaded from.

        An earlier file of that name is replaced only by a complete one.
        """
        self.world.limits.insist("save")
        checkpoints = self.past.ending_with(self.checkpoint(self.past.latest))
        saved = self.saved or SavedExperiment(SavedRun(self.setup, [], [], 0))
        own = saved.run._replace(
            log=self.log, checkpoints=checkpoints, position=self.saved_position
        )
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
        run.tell_remarks()
        return run

    @classmethod
    def _restored(cls, saved: SavedExperiment) -> Self:
        run = cls(saved.run.setup)
        run.restore(saved.run.checkpoints[-1], saved.run.log, from_file=True)
        run.past, run.saved = Past(saved.run.checkpoints, saved.run.position), saved
        return run

    def _note(self, kind: EventKind, *arguments: Any) -> None:
        self.log.append(Event(self.steps, kind, list(arguments)))


def tell(remarks: Iterable[str]) -> None:
    """The log decides where they go, and a script can silence it."""
    for remark in remarks:
        REMARKS.warning("qscope: %s", remark)


def _count(name: str, given: Any) -> int:
    if given is None:
        return NEVER
    if not isinstance(given, int | float | np.number) or given < 0 or not float(given).is_integer():
        raise QscopeError(f"{name} must be a whole number, 0 or more, not {given!r}")
    return min(int(given), NEVER)
