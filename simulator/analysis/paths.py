"""Many greedy paths on one grid, set a little apart so that those most taken look boldest."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.worlds.gridworld.world import Gridworld

SPREAD = 0.44  # the share of a cell across which all the paths lie
WIDEST_BUNDLE = 0.17  # and those of one series
SLANT = 0.65, 1  # unequal, or the paths would coincide where the wind blows them diagonally
GOLDEN = (5**0.5 - 1) / 2  # its multiples fall evenly, however many are taken


class Paths(NamedTuple):
    """One series' paths, end to end. Points are (x, y) in cells, from the map's top left."""

    points: Array
    run: Array  # which path each point is on
    stuck: Array  # for each path, whether it never comes to an end

    def of(self, run: int) -> Array:
        points: Array = self.points[self.run == run]
        return points

    @property
    def moves(self) -> tuple[Array, Array]:
        """Where every move begins and ends."""
        joined = self.run[1:] == self.run[:-1]
        return self.points[:-1][joined], self.points[1:][joined]

    @property
    def last_points(self) -> Array:
        points: Array = self.points[np.diff(self.run, append=-1) != 0]
        return points

    def nearest(self, point: Array) -> tuple[float, int]:
        """How far away the nearest path is, and which it is."""
        joined = np.diff(self.run, append=-1) == 0
        along = (np.roll(self.points, -1, axis=0) - self.points) * joined[:, None]
        towards = point - self.points
        share = (towards * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-9)
        distances = np.hypot(*(towards - share.clip(0, 1)[:, None] * along).T)
        return float(distances.min()), int(self.run[distances.argmin()])


def scattered(world: Gridworld, paths: Sequence[Sequence[int]], series: int, among: int) -> Paths:
    """Each series has a lane of its own, and each run keeps its place in that lane."""
    stuck = np.array([not world.terminal[path[-1]] for path in paths], bool)
    # A stuck path's last move only leads back to a cell that it has been on, perhaps by a fall.
    paths = [
        path[:-1] if lost and path[-1] in path[:-1] else path
        for path, lost in zip(paths, stuck, strict=True)
    ]
    run = np.repeat(np.arange(len(paths)), [len(path) for path in paths])
    rows, columns = np.divmod(np.fromiter(chain(*paths), int), world.layout.shape[1])
    lane = SPREAD / among
    within = ((np.arange(len(paths)) * GOLDEN + 0.5) % 1 - 0.5) * min(0.75 * lane, WIDEST_BUNDLE)
    aside = (series - (among - 1) / 2) * lane + within
    return Paths(np.stack([columns, rows], axis=1) + 0.5 + aside[run, None] * SLANT, run, stuck)


def never_arriving(world: Gridworld, labels: Sequence[str], series: Sequence[Paths]) -> str:
    """How many paths come to no end, in words. Empty if all do, or if the map has no end."""
    counts = [
        f"{paths.stuck.sum()} of {len(paths.stuck)}" + f" ({label})" * (len(series) > 1)
        for label, paths in zip(labels, series, strict=True)
        if paths.stuck.any()
    ]
    return f"Never arrive: {', '.join(counts)}." if counts and world.terminal.any() else ""
