"""One agent learning in one world, from a seed. Window, command line and scripts all use it."""

import math
import operator
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from agents.rule import Array
from agents.schedule import Schedule, value_at
from simulator.errors import LearningStopped, QscopeError, unknown
from simulator.evaluation import Policy, judge
from simulator.history import Progress, Record, begin_episode, new_history
from simulator.learners.schedules import FALLING, SCHEDULED, held, schedule_of
from simulator.loop import AGENT_CHOOSES, Plan, Stop
from simulator.marks import Mark, with_change, with_edit
from simulator.rollout import viewing_rng
from simulator.settings import Effect, Values, parse_all
from simulator.setup import Setup, set_up
from simulator.step import Move, Step, describe
from simulator.worlds.gridmap import GridMap
from simulator.worlds.gridworld import Gridworld
from simulator.worlds.source import WorldName

NEVER = 2**62
# Plain Python takes about this many steps in the time that loading the compiled loop does.
WORTH_COMPILING = 20_000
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
        self._values = self.setup.values
        self._schedule_begins = {name: 0 for name in SCHEDULED if name in self._values}
        self._rng = np.random.default_rng(self.setup.seed)
        self._history, self._progress = new_history(), Progress()
        self.learner = self.setup.agent.build(self.world, self._values, self._rng)
        self._state = self.world.dynamics.restart(self.world.physics, self._rng)
        self._steps_asked = 0
        self._replan()

    @property
    def steps(self) -> int:
        return self._progress.steps

    @property
    def episodes(self) -> int:
        """How many have finished."""
        return self._progress.episodes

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
        return self._values | {
            name: value_at(getattr(self._plan, name), self.steps) for name in self._schedule_begins
        }

    @property
    def record(self) -> Record:
        return Record.of(self._history, self._progress)

    def q_values(self, state: Any) -> Array:
        return self.learner.estimate(frozen=False).q_at(self.world.state_of(state))

    def policy(self) -> Callable[[Any], int]:
        """The greedy policy, frozen, for one episode of the world's stock environment."""
        return Policy(self.world, self.learner.estimate(), viewing_rng(self.setup.seed))

    def solved(self) -> bool | None:
        """Whether the greedy policy passes the world's test; None if it has none."""
        estimate, gamma = self.learner.estimate(frozen=False), self._values["gamma"]
        return judge(self.world, estimate, gamma, self.setup.seed, self.steps).solved

    def step(self, action: int | str | None = None) -> Step:
        """Take one step and learn from it. The agent chooses unless given an action or its name."""
        plan = self._plan._replace(last_step=self.steps + 1, action=self._action_number(action))
        state, scene = self._state, self.scene
        stop, explanation = self.learner.explained_step(plan, self._history, self._progress, state)
        progress = stop.progress
        move = Move(state, scene, stop.action, stop.choice, stop.outcome, bool(progress.ended))
        rewards = tuple(self._history.rewards[: progress.length].tolist())
        step = describe(self.world, move, explanation, rewards, progress.score)
        self._go_on_from(stop)
        return step

    def train(self, steps: int | None = None, episodes: int | None = None) -> None:
        """Learn for this many more steps or episodes, whichever comes first."""
        if steps is None and episodes is None:
            raise QscopeError("say how long to train: steps=N or episodes=N")
        last_step = self.steps + _count("steps", steps)
        last_episode = self.episodes + _count("episodes", episodes)
        while self.steps < last_step and self.episodes < last_episode:
            if steps is None and self.learner.settled:
                return  # a planner that has converged makes no more sweeps
            stretch = min(last_step - self.steps, LONGEST_STRETCH if steps else WORTH_COMPILING)
            self._steps_asked += stretch
            if self._steps_asked > WORTH_COMPILING and (speed_up := self.speed_up()):
                speed_up()
            self.advance(stretch, last_episode)

    def advance(self, steps: int, last_episode: int = NEVER) -> None:
        """Like `train`, but it never stops to compile."""
        plan = self._plan._replace(last_step=self.steps + steps, last_episode=last_episode)
        self._go_on_from(self.learner.advance(plan, self._history, self._progress, self._state))

    def speed_up(self) -> Callable[[], None] | None:
        return self.learner.speed_up(self._plan, self._history, self._progress, self._state)

    def set(self, **settings: Any) -> None:
        """Change settings from the next step on."""
        self.change(settings)

    def change(self, settings: Values, continuing: bool = False) -> None:
        """`continuing` says that this is more of the same drag, to share its mark."""
        declared, before = self.setup.declared, self.settings
        asked = parse_all(declared, settings)
        changed = {
            name: value for name, value in (asked | held(asked)).items() if value != before[name]
        }
        for name in changed:
            if declared[name].effect == Effect.RESTART:
                raise QscopeError(f"{name} cannot change during a run; give it to a new one")
        if changed:
            self.marks = with_change(self.marks, self.steps, declared, before, changed, continuing)
            self._apply(changed)

    def explore_again(self) -> None:
        """Put ε back to 1, and a falling α back to its start, and let them fall again."""
        declared = self.setup.declared
        changed = {"epsilon": 1.0, "epsilon_schedule": declared["epsilon_schedule"].default}
        if self._values["alpha_schedule"] in FALLING:
            changed["alpha"] = self.setup.values["alpha"]
        self.marks += (Mark(self.steps, self.steps, "exploring again", Effect.LEARNING),)
        self._apply(changed)
        self.learner.explore_again()

    def edit(self, layout: GridMap, continuing: bool = False) -> None:
        """Change a gridworld's map. The agent keeps what it knew of the cells that stay."""
        world = self.world
        if not isinstance(world, Gridworld):
            raise QscopeError(f"{self.setup.world_name} has no map to edit")
        before = world.layout
        if layout.same_as(before):
            return
        trial = world.twin()
        trial.layout = layout
        trial.configure(self._values)
        if objection := self.setup.agent.objection(trial):
            raise QscopeError(f"{self.setup.agent.title} cannot go on with that map: {objection}")
        world.__dict__.update(trial.__dict__)
        old_rows, new_rows = before.surviving(layout)
        self.learner.remap(old_rows, new_rows, world.model.size)
        self.learner.configure(self._values, Effect.PHYSICS)
        self.marks = with_edit(self.marks, self.steps, continuing)
        if self._state in old_rows:
            self._state = int(new_rows[old_rows == self._state][0])
        else:
            self.place()

    def shove(self, push: tuple[float, float]) -> None:
        """Push the pole or the lander to the right and upward; 1 is a firm shove."""
        self._state = self.world.shoved(self._state, push)
        self.learner.abandon_episode()

    def place(self, state: Any = None) -> None:
        """Drop the episode under way, and begin one in this state or else at a fresh start."""
        world = self.world
        if state is None:
            self._state = world.dynamics.restart(world.physics, self._rng)
        else:
            self._state = world.placed(world.state_of(state))
        self._progress = begin_episode(self._progress)
        self.learner.abandon_episode()

    def _apply(self, changed: Values) -> None:
        now = self.settings
        for name in self._schedule_begins:
            # A schedule that is touched starts afresh from where its value stands.
            if any(each.split("_")[0] == name for each in changed):
                self._values[name] = now[name]
                self._schedule_begins[name] = self.steps
        self._values |= changed
        if changed.keys() & self.world.settings.keys():
            self.world.configure(self._values)
        effect = max(self.setup.declared[name].effect for name in changed)
        self.learner.configure(self._values, effect)
        self._replan()

    def _replan(self) -> None:
        values, begins = self._values, self._schedule_begins
        epsilon, alpha = (
            schedule_of(values, name, begins[name]) if name in begins else Schedule(0, 0)
            for name in SCHEDULED
        )
        gamma, max_steps = values["gamma"], values["max_steps"]
        self._plan = Plan(epsilon, alpha, gamma, max_steps, NEVER, NEVER, AGENT_CHOOSES)

    def _go_on_from(self, stop: Stop) -> None:
        self._progress, self._state = stop.progress, stop.outcome.state
        if stop.progress.ended:
            self._progress = begin_episode(stop.progress)
            self._state = self.world.dynamics.restart(self.world.physics, self._rng)
        if not math.isfinite(stop.update.new):
            raise LearningStopped(
                f"learning stopped at step {self.steps:,}: {self.learner.blown_up}"
            )

    def _action_number(self, action: int | str | None) -> int:
        names = [each.name for each in self.world.actions]
        if action is None:
            return AGENT_CHOOSES
        if isinstance(action, str) and action in names:
            return names.index(action)
        if hasattr(action, "__index__") and action in range(len(names)):
            return operator.index(action)
        raise unknown("action", action, [*names, *map(str, range(len(names)))])


def _count(name: str, given: Any) -> int:
    if given is None:
        return NEVER
    if not isinstance(given, int | float | np.number) or given < 0 or not float(given).is_integer():
        raise QscopeError(f"{name} must be a whole number, 0 or more, not {given!r}")
    return min(int(given), NEVER)
