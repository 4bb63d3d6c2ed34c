"""A table on any world: a row for each state, or for each bin of a continuous one."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator

from agents import table
from agents.bins import Bins, cell_of
from agents.rule import Rule
from agents.schedule import value_at
from simulator.compiler import compile_for
from simulator.equation import table_equation
from simulator.estimate import TableEstimate
from simulator.history import History, Progress
from simulator.learners.base import AgentKind, Learner
from simulator.learners.schedules import TABLE_ALPHA, exploration_settings, schedule_settings
from simulator.loop import Loop, Mind, Plan, Stop, as_it_is, make_loop
from simulator.settings import Effect, Values
from simulator.step import Explanation
from simulator.worlds.base import Dynamics, World
from simulator.worlds.continuous import ContinuousWorld
from simulator.worlds.finite import FiniteWorld

SETTINGS = (
    *exploration_settings(end=0.1, steps=10_000),
    TABLE_ALPHA,
    *schedule_settings(TABLE_ALPHA, "constant", end=0.01, steps=100_000),
)

_compiled: dict[tuple[Dynamics, Mind], Loop] = {}


def bins_of(world: ContinuousWorld) -> Bins:
    return Bins(
        np.array([axis.low for axis in world.axes], float),
        np.array([axis.bins / (axis.high - axis.low) for axis in world.axes]),
        np.array([axis.bins for axis in world.axes]),
    )


class TableLearner(Learner):
    blown_up = "an update was not a finite number, so it was left out; lower α or γ"

    def __init__(
        self, rule: Rule, next_symbol: str, world: World, values: Values, rng: Generator
    ) -> None:
        super().__init__(world, rng)
        self._next_symbol = next_symbol
        self._bins: Bins | None = None
        if isinstance(world, FiniteWorld):
            rows = world.model.size
        else:
            assert isinstance(world, ContinuousWorld)
            self._bins = bins_of(world)
            rows = int(self._bins.counts.prod())
        self._mind = Mind(cell_of if self._bins else as_it_is, table.choose, table.learn, rule)
        self._loop = make_loop(world.dynamics, self._mind)
        shape = (rows, len(world.actions))
        self.table = table.Table(np.zeros(shape), np.zeros(shape, np.int64), values["gamma"])

    def configure(self, values: Values, effect: Effect) -> None:
        self.table = self.table._replace(gamma=values["gamma"])

    def _arguments(self, plan: Plan, history: History, progress: Progress, state: Any) -> Any:
        return self.world.physics, self._bins, self.table, plan, history, progress, state, self.rng

    def advance(self, plan: Plan, history: History, progress: Progress, state: Any) -> Stop:
        loop = _compiled.get((self.world.dynamics, self._mind), self._loop)
        return loop(*self._arguments(plan, history, progress, state))

    def speed_up(
        self, plan: Plan, history: History, progress: Progress, state: Any
    ) -> Callable[[], None] | None:
        key = (self.world.dynamics, self._mind)
        if key in _compiled or not self.world.dynamics.compilable:
            return None
        arguments = self._arguments(plan, history, progress, state)

        def compile_loop() -> None:
            if key not in _compiled:
                _compiled[key] = compile_for(make_loop(*key), arguments)

        return compile_loop

    def explained_step(
        self, plan: Plan, history: History, progress: Progress, state: Any
    ) -> tuple[Stop, Explanation]:
        stop = self._loop(*self._arguments(plan, history, progress, state))
        update, outcome = stop.update, stop.outcome
        row, next_row = (self._mind.perceive(self._bins, each) for each in (state, outcome.state))
        next_values = self.table.q[next_row].copy()
        if next_row == row:
            next_values[stop.action] = update.old
        used = () if outcome.terminated else np.flatnonzero(next_values == update.next_value)
        equation = table_equation(
            update,
            outcome.reward,
            value_at(plan.alpha, progress.steps),
            plan.gamma,
            None if outcome.terminated else self._next_symbol,
        )
        return stop, Explanation(update, equation, tuple(map(int, used)))

    def estimate(self, frozen: bool = True) -> TableEstimate:
        q, visits = (np.array(each, copy=frozen) for each in (self.table.q, self.table.visits))
        return TableEstimate(q, visits, self._bins)


def table_agent(name: str, title: str, about: str, rule: Rule, next_symbol: str) -> AgentKind:
    build = partial(TableLearner, rule, next_symbol)
    return AgentKind(name, title, about, "table", SETTINGS, build)
