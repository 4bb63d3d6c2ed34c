"""Two-dimensional cuts through the policy, and any values, on a continuous world."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from agents.exploration import best_actions
from agents.rule import Array
from simulator.learners.policy import Policy
from simulator.worlds.continuous import Axis
from simulator.worlds.world import ContinuousWorld

RESOLUTION = 48
VISITED = 0.5  # the least `experienced` of a cell that counts as visited
FEW_VALUES, MOST_VALUES = 24, 512  # of a whole number, along one side of a map


class Slice(NamedTuple):
    """Arrays are indexed [row, column, …], with the top row first."""

    across: Axis
    up: Axis
    states: Array
    q: Array | None  # None for an agent without Q
    chosen: Array  # which actions are best
    known: Array
    binned: bool
    chances: Array | None = None  # of each action, where those are what is learned
    values: Array | None = None  # V

    @property
    def advantages(self) -> Array:
        """How far each Q lies above the mean Q of the actions tried in its state."""
        assert self.q is not None
        tried = np.maximum(self.known.sum(axis=2, keepdims=True), 1)
        return np.asarray(self.q - self.q.sum(axis=2, keepdims=True, where=self.known > 0) / tried)

    def cell_at(self, share_across: float, share_down: float) -> tuple[int, int]:
        rows, columns = self.states.shape[:2]
        return min(int(share_down * rows), rows - 1), min(int(share_across * columns), columns - 1)


def slice_through(
    world: ContinuousWorld,
    policy: Policy,
    state: Sequence[float],
    axes: tuple[int, int],
    spans: tuple[Axis, Axis] | None = None,
) -> Slice:
    """Vary two numbers of `state` and keep the rest. A table is cut along its own bins."""
    across, up = spans or (in_view(world.axes[index], state[index], policy) for index in axes)
    is_table, estimate = _is_table(policy), policy.estimate
    binned = is_table or (across.whole and up.whole)
    columns, rows = (_centres(axis, is_table, binned) for axis in (across, up))
    states = np.tile(np.asarray(state, float), (len(rows), len(columns), 1))
    states[:, :, axes[0]] = columns
    states[:, :, axes[1]] = rows[::-1, None]
    flat, shape = states.reshape(-1, len(state)), (len(rows), len(columns), -1)
    q = estimate.q(flat).reshape(shape) if estimate else None
    chances, values = policy.chances(flat), policy.learned_v(flat) if q is None else q.max(axis=2)
    chances = None if chances is None else chances.reshape(shape)
    values = None if values is None else values.reshape(shape[:2])
    ranked = chances if q is None else q
    chosen = policy.choices(flat).reshape(shape) if ranked is None else best_actions(ranked)
    known = np.ones_like(chosen)
    if estimate and (binned or policy.tiles):
        known = estimate.known(flat).reshape(shape)
    elif (visits := policy.visits(flat)) is not None:  # any visit moves the chances of all actions
        known = known & visits.reshape(shape).any(axis=2, keepdims=True)
    return Slice(across, up, states, q, chosen, known, binned, chances, values)


def in_view(axis: Axis, now: float, policy: Policy) -> Axis:
    """A whole number with many values is drawn over those in use, which include the present one."""
    if not axis.whole or axis.bins <= (FEW_VALUES if axis.seen else MOST_VALUES):
        return axis
    first, last = axis.ends
    least, most = axis.seen or (first, last)
    is_table = _is_table(policy)
    if is_table and most - least >= MOST_VALUES:  # a page at a time, so that no row is skipped
        least = now - (now - first) % MOST_VALUES
        most = least + MOST_VALUES - 1
    elif not least <= now <= most:
        # In whole multiples of what was seen, so that the map does not shift at every step.
        span = most - least + 1
        beyond = span * ((now - least) // span)
        least, most = least + min(beyond, 0), most + max(beyond, 0)
        if is_table:
            least, most = max(least, now - MOST_VALUES), min(most, now + MOST_VALUES)
    least, most = max(least, first), min(most, last)
    return axis._replace(low=least - 0.5, high=most + 0.5, bins=int(most - least) + 1)


def _is_table(policy: Policy) -> bool:
    one_tiling = policy.tiles and policy.tiles.tilings == 1
    return bool(one_tiling or (policy.estimate and policy.estimate.table))


def _centres(axis: Axis, is_table: bool, binned: bool) -> Array:
    count = axis.bins if is_table or (binned and axis.bins < RESOLUTION) else RESOLUTION
    centres: Array = axis.low + (np.arange(count) + 0.5) * (axis.high - axis.low) / count
    return centres.round() if axis.whole else centres


def experienced(states: Array, cut: Slice, axes: tuple[int, int]) -> Array:
    """For each cell of a slice, from 0 to 1: whether any of `states` lies near it on these axes."""
    rows, columns = cut.states.shape[:2]
    ranges = [(cut.up.low, cut.up.high), (cut.across.low, cut.across.high)]
    counts = np.histogram2d(states[:, axes[1]], states[:, axes[0]], (rows, columns), ranges)[0]
    return np.asarray(np.minimum(_blurred(counts[::-1]) * 2, 1))


def usual_range(values: Array, visited: Array) -> Array:
    """The ends of a colour scale for the `visited` cells, or for all if there are none.

    Rare extremes are left out, since they would flatten the part where the agent lives.
    """
    return np.asarray(np.percentile(_where_visited(values, visited), [5, 98]))


def advantage_range(advantages: Array, visited: Array) -> Array:
    """The same with 0 in the middle, and tighter, since small differences decide the action."""
    size = np.percentile(np.abs(_where_visited(advantages, visited)), 85)
    return np.array([-size, size])


def _where_visited(values: Array, visited: Array) -> Array:
    return np.asarray(values[visited] if visited.any() else values)


def label_point(region: Array) -> tuple[float, float] | None:
    """A point well inside a region, as shares across and down; None if it is nowhere thick."""
    reach = len(region) / 9
    depth = _blurred(region * 1.0, reach)
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    if not region[row, column] or depth.max() < 0.55 * _blurred(np.ones(region.shape), reach).max():
        return None
    return (int(column) + 0.5) / region.shape[1], (int(row) + 0.5) / region.shape[0]


def _blurred(cells: Array, reach: float = 2.5) -> Array:
    down, across = (_bell(count, reach) for count in cells.shape)
    return np.asarray(down @ cells @ across)


@cache
def _bell(count: int, reach: float) -> Array:
    return np.asarray(np.exp(-((np.subtract.outer(range(count), range(count)) / reach) ** 2)))
