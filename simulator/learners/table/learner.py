"""A table on any world: a row for each state, or for each bin of a continuous one."""

import math
from functools import lru_cache, partial
from typing import cast

import numpy as np
from numpy.random import Generator

from agents import table
from agents.behaviour import EPSILON_GREEDY
from agents.bins import cell_of
from agents.dyna import new_memory
from agents.episode import episode_arrays, forget, is_sound, new_episode
from agents.exploration import GREEDY, MISSING, OPTIMISTIC
from agents.n_step import LARGEST_N
from agents.n_step_table import NStepTable, choose_n_step, learn_n_step
from agents.rule import Array
from agents.step_size import Counts
from agents.traces import active_traces, cut_traces, new_traces
from simulator.common.errors import require
from simulator.common.settings import Effect, Setting, Values
from simulator.engine.loop import AgentFunctions, LoopResult, LoopStart, as_it_is, make_loop
from simulator.engine.views import viewed
from simulator.explain.step import Explanation
from simulator.learners.base import AgentKind, remapped
from simulator.learners.compiled import CompiledLearner
from simulator.learners.exploring import exploration_of
from simulator.learners.n_step import N_STEP, n_step_explanation, waiting_moves
from simulator.learners.table import methods
from simulator.learners.table.bins import MOST_AXES, bins_of
from simulator.learners.table.defaults import defaults
from simulator.learners.table.estimate import TableEstimate
from simulator.learners.table.methods import Method
from simulator.learners.table.recorder import UpdateRecorder
from simulator.learners.table.settings import SETTINGS, by_visits
from simulator.worlds.world import FiniteWorld, World

MOST_PAIRS = 10_000_000  # each takes 24 bytes, and a copy for every checkpoint
MOST_REMEMBERED = 5000  # states whose cells the uncompiled loop need not work out again


class TableLearner(CompiledLearner):
    blown_up = "an update was not a finite number, so it was left out; lower α or γ"

    def __init__(self, method: Method, world: World, values: Values, rng: Generator) -> None:
        super().__init__(world, rng)
        self._method, self._initial_q = method, float(values["initial_q"])
        self._encoder = self._bins = bins_of(world.continuous) if world.continuous else None
        rows = int(self._bins.counts.prod()) if self._bins else cast(FiniteWorld, world).model.size
        encode = cell_of if self._bins else as_it_is
        self._functions = AgentFunctions(
            table.choose, table.learn, table.rates_at, encode, method.rule
        )
        self._rewards = self._rewards_now()
        shape = (rows, len(world.actions))
        self.table = table.Table(
            q=np.full(shape, self._initial_q),
            counts=Counts(np.zeros(shape, np.int64), np.zeros(shape, np.int64)),
            pending=np.array([table.NO_ACTION, 0], np.int64),
            traces=new_traces(),
            memory=new_memory(0, shape[1]),
            exploration=exploration_of(values),
            gamma=0.0,
            planning_steps=0,
            needs_next_action=method.needs_next_action,
            reads_epsilon=method.reads_epsilon,
            off_policy=method.off_policy,
            has_exits=False,
        )
        self._n, self._window, self._ahead = 1, new_episode(1, LARGEST_N), np.zeros(2)
        self.configure(values, Effect.RESTART)

    def configure(self, values: Values, effect: Effect) -> None:
        was = self.table
        exponent = float(values["visit_exponent"]) if by_visits(values) else 0.0
        self.table = was._replace(
            counts=was.counts._replace(exponent=exponent),
            traces=was.traces._replace(decay=float(values["trace_decay"])),
            exploration=exploration_of(values),
            gamma=float(values["gamma"]),
            planning_steps=values["planning_steps"],
            has_exits=bool(self.world.finite and self.world.finite.has_exits),
        )
        self._n = values.get(N_STEP.name, 1)
        self._pick_functions()
        if self._n == 1:
            forget(self._window)
        if not values["trace_decay"] or self._n > 1:
            cut_traces(self.table.traces)
        if effect >= Effect.PHYSICS:
            self._set_fixed_values()
        switched = bool(was.planning_steps) != bool(self.table.planning_steps)
        repriced = effect == Effect.ANSWER and not np.array_equal(
            self._rewards, self._rewards_now()
        )
        if effect >= Effect.PHYSICS or switched or repriced:
            self._clear_memory()

    def _pick_functions(self) -> None:
        """There are three loops, so that a run neither compiles nor runs what it does not use."""
        with_these = self._functions._replace
        if self._n > 1:
            self._functions = with_these(choose=choose_n_step, learn=learn_n_step)
        elif table.is_simple(self.table):
            self._functions = with_these(choose=table.choose_simply, learn=table.learn_simply)
        else:
            self._functions = with_these(choose=table.choose, learn=table.learn)

    def abandon_episode(self) -> None:
        forget(self._window)
        self.table.pending[0] = table.NO_ACTION
        cut_traces(self.table.traces)

    def explore_again(self) -> None:
        self.table.counts.earlier[:] = self.table.counts.visits

    def remap(self, old_rows: Array, new_rows: Array, size: int) -> None:
        was, moved = self.table, partial(remapped, old_rows=old_rows, new_rows=new_rows, size=size)
        counts = Counts(moved(was.counts.visits), moved(was.counts.earlier), was.counts.exponent)
        self.table = was._replace(q=moved(was.q, fill=self._initial_q), counts=counts)
        self._set_fixed_values()
        self._clear_memory()
        self.abandon_episode()

    def arrays(self) -> dict[str, Array]:
        held = self.table
        parts = {"counts": held.counts, "traces": held.traces, "model": held.memory}
        waiting = episode_arrays(self._window) if self._n > 1 else {}
        return {"q": held.q, "pending": held.pending, **waiting} | {
            f"{part}_{name}": array
            for part, fields in parts.items()
            for name, array in fields._asdict().items()  # type: ignore[attr-defined]
            if isinstance(array, np.ndarray)
        }

    def check(self) -> None:
        # The compiled loop does not check these indices.
        held, (rows, actions) = self.table, self.table.q.shape
        for indices, low, high in (
            (held.pending[:1], table.NO_ACTION, actions - 1),
            (held.pending[1:], GREEDY, OPTIMISTIC),
            (held.traces.length, 0, len(held.traces.states)),
            (held.traces.states, 0, rows - 1),
            (held.traces.actions, 0, actions - 1),
            (held.memory.length, 0, len(held.memory.tried)),
            (held.memory.tried, 0, rows * actions - 1),
            (held.memory.next_state, -1, rows - 1),
        ):
            require(np.all((low <= indices) & (indices <= high)))
        allowed = self.world.finite.allowed if self.world.finite else True
        require(np.where(allowed, np.isfinite(held.q), held.q == MISSING).all())
        require(held.memory.times.min(initial=0) >= 0 and is_sound(self._window, held.q))
        require(held.memory.length[0] == held.memory.times.any(axis=1).sum())

    def _rewards_now(self) -> Array:
        """An array that changes whenever any reward does, to tell when Dyna's model is stale."""
        return self.world.finite.model.reward if self.world.finite else self.world.weights

    def _clear_memory(self) -> None:
        # Without planning its arrays are empty but of the same types, so one compiled loop serves.
        rows, actions = self.table.q.shape
        memory = new_memory(rows if self.table.planning_steps else 0, actions)
        self.table, self._rewards = self.table._replace(memory=memory), self._rewards_now()

    def _set_fixed_values(self) -> None:
        """Set what no update would: 0 where nothing is acted from, and the actions not there."""
        q = self.table.q
        if world := self.world.finite:
            if self._initial_q:  # a state that was such an ending may have stopped being one
                q[self.table.counts.visits == 0] = self._initial_q
            if not world.pays_on_leaving:
                q[np.flatnonzero(world.terminal)] = 0
            q[q == MISSING] = self._initial_q
            q[np.nonzero(~world.allowed)] = MISSING

    @property
    def _agent(self) -> table.Table | NStepTable:
        if self._n == 1:
            return self.table
        return NStepTable(self.table, self._window, self._n, self._ahead)

    @property
    def _values_and_visits(self) -> tuple[Array, Array]:
        return self.table.q, self.table.counts.visits

    def _train_plainly(self, start: LoopStart) -> LoopResult:
        if self._n > 1 or self.table.exploration.method != EPSILON_GREEDY:
            return super()._train_plainly(start)  # they take whole rows, which a view cannot give
        held, functions, bins = self.table, self._functions, viewed(self._bins)
        if bins and self.world.continuous and self.world.continuous.whole_numbers:
            cell = lru_cache(MOST_REMEMBERED)(partial(cell_of, bins))  # such states recur
            functions = functions._replace(encode=lambda _, state: cell(state))
        held = held._replace(counts=viewed(held.counts), traces=viewed(held.traces))
        start = start._replace(history=viewed(start.history))
        loop = make_loop(self.world.dynamics, functions)
        return loop(self.world.physics, bins, held, *start, self.rng)

    def step(self, start: LoopStart) -> tuple[LoopResult, Explanation]:
        if self._n > 1:
            result = self._run_with(start)
            return result, self._explain_n_steps(result.outcome.terminated)
        recorder = self._recorder()
        result = self._run_with(start, rule=recorder.rule)
        return result, recorder.explanation(self.world)

    def _explain_n_steps(self, terminated: bool) -> Explanation:
        held, (action, value) = self.table, self._ahead.tolist()
        next_action = None if terminated else int(action)
        return n_step_explanation(
            self._window, self.world, held.q, self._n, held.gamma, next_action, value
        )

    def _recorder(self) -> UpdateRecorder:
        return UpdateRecorder(self._method, self.table)

    def policy(self, frozen: bool = True) -> TableEstimate:
        q, counts = self.table.q, self.table.counts
        q, visits = (np.array(each, copy=frozen) for each in (q, counts.visits))
        traces = waiting_moves(self._window) if self._n > 1 else active_traces(self.table.traces)
        return TableEstimate(q, visits, self._bins, traces, *self._method.greedy_reading)


def too_many_cells(world: World) -> str:
    axes = world.continuous.axes if world.continuous else ()
    if len(axes) > MOST_AXES:
        return f"a table takes at most {MOST_AXES} numbers, not {len(axes)}; try --agent dqn"
    if math.prod(axis.bins for axis in axes) * len(world.actions) <= MOST_PAIRS:
        return ""
    too_large = f"its table would have over {MOST_PAIRS:,} entries"
    if all(axis.whole for axis in axes):
        return f"{too_large}, with a row for every state that its space allows; try --agent dqn"
    return f"{too_large}; set fewer bins, or try --agent dqn"


def table_agent(name: str, title: str, about: str, method: Method, *own: Setting) -> AgentKind:
    build = partial(TableLearner, method)
    return AgentKind(
        name, title, about, (*SETTINGS, *own), build, topic="Temporal difference",
        objection=too_many_cells, defaults=defaults,
        family="table", tabular=True, on_policy=not method.off_policy, compiles=True, patience=2000,
    )  # fmt: skip


Q_LEARNING = table_agent(
    "q-learning",
    "Q-learning",
    "A table that learns the value of acting best, whatever it really does next.",
    methods.Q_LEARNING,
)
SARSA = table_agent(
    "sarsa",
    "SARSA",
    "A table that learns the value of what it really does next, random moves and all.",
    methods.SARSA,
    N_STEP,
)
EXPECTED_SARSA = table_agent(
    "expected-sarsa",
    "Expected SARSA",
    "SARSA with the luck taken out: it averages over what it might do next.",
    methods.EXPECTED_SARSA,
)
