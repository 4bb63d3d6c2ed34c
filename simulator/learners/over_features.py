"""What Monte Carlo and Double Q share: Q over a state's features, be they a row, a bin or tiles."""

from abc import abstractmethod
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from agents.acting import Acting
from agents.behaviour import Exploration
from agents.rule import Array
from agents.step_size import Counts, tries
from agents.table import rates_at
from simulator.common.errors import require
from simulator.common.settings import Effect, Values
from simulator.common.words import brief
from simulator.engine.loop import AgentFunctions
from simulator.learners.compiled import CompiledLearner
from simulator.learners.exploring import exploration_of
from simulator.learners.table import settings
from simulator.learners.tiles.features import features_of
from simulator.learners.tuning import Tuning
from simulator.worlds.world import World

LEFT_OUT = "trace_decay", "planning_steps"  # of a table's settings
FOLD = "The table"
SETTINGS = tuple(
    replace(each, fold=FOLD) if each.fold == settings.FOLD else each
    for each in settings.SETTINGS
    if each.name not in LEFT_OUT
)


class FeatureLearner(CompiledLearner):
    blown_up = "an update was not a finite number, so it was left out; lower α or γ"
    _counts: Counts  # of updates, for α = 1/n^ω

    def __init__(
        self, functions: AgentFunctions, world: World, values: Values, rng: Generator
    ) -> None:
        super().__init__(world, rng)
        self._encoder, encode = features_of(world, values)
        self._functions = functions._replace(rates=rates_at, encode=encode)
        self._initial = float(values["initial_q"]) / self._encoder.tilings
        self._allocate()
        self.configure(values, Effect.RESTART)

    @abstractmethod
    def _allocate_own(self, q: Array) -> None:
        """Make `_counts`, and whatever else it keeps, for a table that begins as `q`."""

    def _allocate(self) -> None:
        q = self._untaught()
        visits, values = np.zeros(q.shape, np.int64), np.zeros(q.shape[1])
        self._acting = Acting(q, visits, Exploration(), False, values)
        self._allocate_own(q)

    def _untaught(self) -> Array:
        if not (world := self.world.finite):
            return np.full((self._encoder.rows, len(self.world.actions)), self._initial)
        q = world.masked(self._initial)
        if not world.pays_on_leaving:  # no update would ever reach a terminal state
            q[world.terminal] = 0
        return q

    def _weights(self) -> dict[str, Array]:
        """Each is [..., row, action]."""
        return {"q": self._acting.q}

    def _by_row(self) -> dict[str, Array]:
        counts = {"updates": self._counts.visits, "earlier_updates": self._counts.earlier}
        return self._weights() | {"visits": self._acting.visits} | counts

    def configure(self, values: Values, effect: Effect) -> None:
        world, self._gamma = self.world.finite, float(values["gamma"])
        exponent = float(values["visit_exponent"]) if settings.by_visits(values) else 0.0
        self._counts = self._counts._replace(exponent=exponent)
        self._acting = self._acting._replace(
            exploration=exploration_of(values), has_exits=bool(world and world.has_exits)
        )
        if world and effect >= Effect.PHYSICS:  # states may have begun or ceased to be endings
            ended = world.terminal[:, None] & (not world.pays_on_leaving)
            untaught = (self._acting.visits == 0) | ended
            for weights in self._weights().values():
                np.copyto(weights, self._untaught(), where=untaught)

    def explore_again(self) -> None:
        self._counts.earlier[:] = self._counts.visits

    def remap(self, old_rows: Array, new_rows: Array, size: int) -> None:
        before, self._encoder = self._by_row(), self._encoder._replace(size=size)
        self._allocate()
        for name, array in self._by_row().items():
            array[..., new_rows, :] = before[name][..., old_rows, :]

    def arrays(self) -> dict[str, Array]:
        return self._by_row()

    def check(self) -> None:
        untaught = self._untaught()
        for weights in self._weights().values():
            require(
                np.where(np.isfinite(untaught), np.isfinite(weights), weights == untaught).all()
            )
        require(self._acting.visits.min() >= 0)

    @property
    def _values_and_visits(self) -> tuple[Array, Array]:
        return self._acting.q, self._acting.visits


def borrowed(tables: Tuning, changes: Values, slower: int) -> Tuning:
    """A table's defaults with these changes, for an agent that takes so many times as long."""
    kept = {name: value for name, value in tables.defaults.items() if name not in LEFT_OUT}
    return Tuning({**kept, **changes}, tables.effort * slower, tables.caveat)


def alpha_remark(counts: Counts, row: int, action: int) -> str:
    if not counts.exponent:
        return ""
    n = tries(counts, row, action)
    if counts.exponent == 1:
        return f"α = 1/n, n = {n:,}: the plain average."
    return f"α = 1/n^{brief(counts.exponent)}, n = {n:,}."
