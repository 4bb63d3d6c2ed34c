"""Two-dimensional cuts through the Q function of a continuous world."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.estimate import Estimate, TableEstimate
from simulator.worlds.continuous import Axis, ContinuousWorld

RESOLUTION = 48


class Slice(NamedTuple):
    """Arrays are indexed [row, column, …], with the top row first."""

    across: Axis
    up: Axis
    states: Array
    q: Array
    known: Array
    binned: bool

    def cell_at(self, share_across: float, share_down: float) -> tuple[int, int]:
        rows, columns = self.q.shape[:2]
        return min(int(share_down * rows), rows - 1), min(int(share_across * columns), columns - 1)


def slice_through(
    world: ContinuousWorld,
    estimate: Estimate,
    state: Sequence[float],
    axes: tuple[int, int],
    spans: tuple[Axis, Axis] | None = None,
) -> Slice:
    """Vary two numbers of `state` and keep the rest. A table is cut along its own bins."""
    binned = isinstance(estimate, TableEstimate)
    across, up = spans or (world.axes[index] for index in axes)
    binned |= across.whole and up.whole
    columns, rows = (_centres(axis, axis.bins if binned else RESOLUTION) for axis in (across, up))
    states = np.tile(np.asarray(state, float), (len(rows), len(columns), 1))
    states[:, :, axes[0]] = columns
    states[:, :, axes[1]] = rows[::-1, None]
    flat, shape = states.reshape(-1, len(state)), (len(rows), len(columns), -1)
    q = estimate.q(flat).reshape(shape)
    known = estimate.known(flat).reshape(shape) if binned else np.ones(q.shape, bool)
    return Slice(across, up, states, q, known, binned)


def _centres(axis: Axis, count: int) -> Array:
    return axis.low + (np.arange(count) + 0.5) * (axis.high - axis.low) / count


def experienced(states: Array, cut: Slice, axes: tuple[int, int]) -> Array:
    """For each cell of a slice, from 0 to 1: whether any of `states` lies near it on these axes."""
    rows, columns = cut.q.shape[:2]
    ranges = [(cut.up.low, cut.up.high), (cut.across.low, cut.across.high)]
    counts = np.histogram2d(states[:, axes[1]], states[:, axes[0]], (rows, columns), ranges)[0]
    down, across = (
        np.exp(-(np.subtract.outer(range(n), range(n)) ** 2) / 6) for n in (rows, columns)
    )
    return np.asarray(np.minimum(down @ counts[::-1] @ across * 2, 1))
