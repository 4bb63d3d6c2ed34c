"""Linear features:  Q(s,a) = Σ w(i,a)  over the features i that are active in s.

Tile coding lays several grids, or tilings, over the states, each a little shifted. A state lies
in one tile of each, and shares some of them with its neighbours, so an update reaches those too.
Bins are one tiling, and a finite world has one feature for each state: both make a plain table.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.bins import Bins, cell_of, cells_of
from agents.rule import Array


class Features(NamedTuple):
    """Each tile is a row of the weights, tiling after tiling."""

    low: Array  # [tiling, axis]
    per_unit: Array
    counts: Array  # tiles along each axis, in one tiling
    size: int  # tiles in one tiling
    # The compiled loop cannot make arrays, so s and s′ take turns in the two rows of `active`.
    active: Array
    turn: Array

    @property
    def tilings(self) -> int:
        return len(self.low)

    @property
    def rows(self) -> int:
        return self.tilings * self.size


def action_values(weights: Array, active: Array, values: Array) -> Array:
    """Fills `values` with Q(s,a) for every a, and returns it."""
    _add_up(weights, active, values)
    return values


def _add_up(weights: Array, active: Array, values: Array) -> None:
    for action in range(len(values)):
        total = 0.0
        for tiling in range(len(active)):
            total += weights[active[tiling], action]
        values[action] = total


def shift_value(weights: Array, active: Array, action: int, change: float) -> None:
    """Moves Q(s,a) by `change`, of which each active feature takes an equal share."""
    share = change / len(active)
    for tiling in range(len(active)):
        weights[active[tiling], action] += share


def active_tiles(features: Features, state: Sequence[float]) -> Array:
    """The row of the tile that a continuous state lies in, for each tiling."""
    active = _spare_row(features)
    _find_tiles(features, state, active)
    return active


def _find_tiles(features: Features, state: Sequence[float], active: Array) -> None:
    for tiling in range(len(active)):
        grid = Bins(features.low[tiling], features.per_unit, features.counts)
        active[tiling] = tiling * features.size + cell_of(grid, state)


def own_row(features: Features, state: int) -> Array:
    """The one feature of a finite world's state."""
    active = _spare_row(features)
    active[0] = state
    return active


def _spare_row(features: Features) -> Array:
    features.turn[0] = 1 - features.turn[0]
    row: Array = features.active[features.turn[0]]
    return row


def active_rows(features: Features, states: Array) -> Array:
    """[state, tiling]: the active features of many states at once."""
    if not len(features.counts):
        return np.asarray(states, np.int64).reshape(-1, 1)
    grids = Bins(features.low, features.per_unit, features.counts)  # all of them at once
    cells = cells_of(grids, np.asarray(states, float)[:, None]).T
    return cells + features.size * np.arange(features.tilings)


def summed_rows(weights: Array, active: Array) -> Array:
    """`action_values` for each of `active_rows`, added in the same order."""
    total: Array = weights.take(active[:, 0], axis=0)
    for rows in active.T[1:]:
        total += weights.take(rows, axis=0)
    return total


def tile_corners(features: Features, active: Array) -> tuple[Array, Array]:
    """[tiling, axis]: where each of a state's tiles begins, and where it ends."""
    places = np.column_stack(np.unravel_index(active % features.size, features.counts))
    low = features.low + places / features.per_unit
    return low, low + 1 / features.per_unit


def tile_features(bins: Bins, tilings: int, real: Array | bool = True) -> Features:
    """Tiles as wide as `bins`. An axis with one bin is ignored; only `real` ones are shifted."""
    shifted = (bins.counts > 1) & (tilings > 1) & real
    # Shifts of 1, 3, 5, … parts along successive axes keep the tilings off one diagonal.
    parts = np.outer(np.arange(tilings), 2 * np.arange(len(bins.counts)) + 1) % tilings
    low = bins.low - shifted * parts / tilings / bins.per_unit
    counts = bins.counts + shifted  # a shifted grid needs one more tile to reach the far end
    return Features(low, bins.per_unit, counts, int(counts.prod()), *_scratch(tilings))


def state_features(states: int) -> Features:
    return Features(np.zeros((1, 0)), np.zeros(0), np.zeros(0, np.int64), states, *_scratch(1))


def _scratch(tilings: int) -> tuple[Array, Array]:
    return np.zeros((2, tilings), np.int64), np.zeros(1, np.int64)
