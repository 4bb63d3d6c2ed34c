"""A frozen table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from agents.bins import Bins, cell_of, cells_of
from agents.features import tile_features
from agents.rule import Array
from agents.traces import active_traces, new_traces
from simulator.learners.policy import Cells, EpisodePlayer, Estimate
from simulator.learners.tiles.player import greedy_player
from simulator.worlds.world import World

NO_TRACES = active_traces(new_traces())


@dataclass(frozen=True, eq=False)
class TableEstimate(Estimate):
    values: Array
    counts: Array
    bins: Bins | None = None
    traces: tuple[Array, Array, Array] = NO_TRACES
    next_symbol: str = Estimate.next_symbol
    next_remark: str = ""

    @property
    def table(self) -> Cells:
        return Cells(self.values, self.counts, self.bins, self.traces)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

    def arrays(self) -> dict[str, Array]:
        return {"q": self.values, "visits": self.counts}

    def cells(self, states: Any) -> Any:
        if self.bins is None:
            return states
        if isinstance(states, np.ndarray) and states.ndim == 2:  # a whole heatmap, perhaps
            return cells_of(self.bins, states)
        return [cell_of(self.bins, state) for state in states]

    def q(self, states: Any) -> Array:
        return np.asarray(self.values.take(self.cells(states), axis=0))

    def visits(self, states: Any) -> Array:
        return np.asarray(self.counts.take(self.cells(states), axis=0))

    def known(self, states: Any) -> Array:
        return self.visits(states) > 0

    def compiled_player(self, world: World, gamma: float, rng: Generator) -> EpisodePlayer | None:
        if self.bins is None:
            return None
        return greedy_player(tile_features(self.bins, 1), self.values, world, gamma, rng)
