"""Frozen weights over features, read as Q values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from agents.bins import Bins
from agents.features import Features, active_rows, summed_rows
from agents.rule import Array
from simulator.learners.policy import EpisodePlayer, Estimate
from simulator.learners.table.estimate import NO_TRACES, TableEstimate
from simulator.learners.tiles.player import greedy_player
from simulator.worlds.world import World


@dataclass(frozen=True, eq=False)
class TileEstimate(Estimate):
    weights: Array
    counts: Array  # how often each weight was updated
    features: Features
    next_symbol: str = Estimate.next_symbol
    next_remark: str = ""

    @property
    def tiles(self) -> Features:
        return self.features

    @property
    def nbytes(self) -> int:
        return self.weights.nbytes

    def arrays(self) -> dict[str, Array]:
        return {"weights": self.weights, "visits": self.counts}

    def q(self, states: Any) -> Array:
        return summed_rows(self.weights, active_rows(self.features, states))

    def visits(self, states: Any) -> Array:
        """The mean over a state's tiles, rounded up."""
        total = summed_rows(self.counts, active_rows(self.features, states))
        return -(-total // self.features.tilings)

    def known(self, states: Any) -> Array:
        return self.visits(states) > 0

    def compiled_player(self, world: World, gamma: float, rng: Generator) -> EpisodePlayer | None:
        return greedy_player(self.features, self.weights, world, gamma, rng)


def estimate_of(
    features: Features,
    weights: Array,
    visits: Array,
    frozen: bool = True,
    next_symbol: str = Estimate.next_symbol,
    next_remark: str = "",
) -> Estimate:
    """A plain table, if there is only one feature in each state."""
    weights, visits = np.array(weights, copy=frozen), np.array(visits, copy=frozen)
    if features.tilings > 1:
        return TileEstimate(weights, visits, features, next_symbol, next_remark)
    bins = Bins(features.low[0], features.per_unit, features.counts)
    cut = bins if len(bins.counts) else None
    return TableEstimate(weights, visits, cut, NO_TRACES, next_symbol, next_remark)
