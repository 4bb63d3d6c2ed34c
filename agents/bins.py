"""Cutting a continuous state into the cells of a table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.rule import Array


class Bins(NamedTuple):
    """Equal bins along each axis. The outermost ones also take whatever lies beyond them."""

    low: Array
    per_unit: Array
    counts: Array


def cell_of(bins: Bins, state: Sequence[float]) -> int:
    low, per_unit, counts = bins
    cell = 0
    for axis in range(len(state)):
        position = (state[axis] - low[axis]) * per_unit[axis]
        # Uncompiled, `min` and `max` would take twice as long.
        last = counts[axis] - 1.0
        position = 0.0 if position < 0.0 else position
        cell = cell * counts[axis] + int(last if last < position else position)
    return cell


def cells_of(bins: Bins, states: Array) -> Array:
    """`cell_of` for each row of states at once."""
    places = ((states - bins.low) * bins.per_unit).clip(0, bins.counts - 1).astype(int)
    return np.asarray(np.ravel_multi_index(tuple(places.T), bins.counts))
