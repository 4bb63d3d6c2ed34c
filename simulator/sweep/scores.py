"""What a trial scores. Every episode counts once, however many steps it took."""

import math
from statistics import fmean
from typing import NamedTuple

import numpy as np

from agents.rule import Array

CURVE_POINTS = 100
GROUPS = 20_000  # beyond twice as many episodes, neighbours are summed so that memory stays small


class Scores(NamedTuple):
    curve: tuple[float, ...] = ()
    mean: float | None = None
    final: float | None = None

    @classmethod
    def of_curve(cls, curve: Array) -> "Scores":
        points = curve.tolist()
        return cls(tuple(points), fmean(points), fmean(points[-last_tenth(len(points)) :]))


def grid_for(length: int) -> list[int]:
    """The step or episode at which each point of a curve is taken."""
    points = min(CURVE_POINTS, length)
    return [length * point // points for point in range(1, points + 1)]


def last_tenth(count: int) -> int:
    return math.ceil(count / 10)


class Scorer:
    """Is given the episodes as they end. How many come at a time makes no difference."""

    def __init__(self, grid: Array, by_episodes: bool, planning: bool) -> None:
        self._grid, self._by_episodes, self._planning = grid, by_episodes, planning
        self._counts = np.zeros(len(grid), np.int64)  # of the episodes since the point before
        self._latest = np.zeros(len(grid))  # the last of those
        self._count, self._point = 0, -1
        self._sums: list[Array] = []
        self._firsts: list[Array] = []  # the number of each sum's first episode
        self._open = np.zeros(0)  # the episodes of the last sum, which may still grow

    def add(self, values: Array, end_steps: Array) -> None:
        if not len(values):
            return
        numbers = np.arange(self._count, self._count + len(values))
        points = self._grid.searchsorted(numbers + 1 if self._by_episodes else end_steps)
        self._counts += np.bincount(points, minlength=len(self._grid))
        self._latest[points] = values
        if numbers[-1] < 2 * GROUPS:
            self._sums.append(values.copy())
            self._firsts.append(numbers)
        else:
            self._add_in_groups(values, numbers, points)
        self._count, self._point = self._count + len(values), points[-1]

    def _add_in_groups(self, values: Array, numbers: Array, points: Array) -> None:
        sizes = 2 ** np.log2(np.maximum(numbers // GROUPS, 1)).astype(np.int64)
        begins = (numbers % sizes == 0) | (np.diff(points, prepend=self._point) > 0)
        starts = np.flatnonzero(begins) + len(self._open)
        self._firsts.append(numbers[begins])
        if len(self._open):  # it is summed again, whole
            self._sums[-1], starts = self._sums[-1][:-1], np.append(0, starts)
        values = np.concatenate([self._open, values])
        self._sums.append(np.add.reduceat(values, starts))
        self._open = values[starts[-1] :]

    def scores(self) -> Scores:
        """Empty if no episode ended. Points before the first episode's end take its value."""
        if not self._count:
            return Scores()
        sums, ended = np.concatenate([*self._sums, [0.0]]), self._counts.cumsum()
        if self._planning:  # once converged it stops sweeping, and its value holds
            latest = self._latest[ended.searchsorted(ended)]
            return Scores.of_curve(np.where(ended, latest, sums[0]))
        # A span of steps may hold one long episode or many short ones, so spans are not used.
        ended = np.maximum(ended, 1)
        spans = self._counts if self._by_episodes else -(-ended // 10)
        ends = np.concatenate([ended, [self._count, self._count]])
        starts = ends - np.concatenate([spans, [self._count, last_tenth(self._count)]])
        firsts = np.concatenate([*self._firsts, [self._count]])
        edges = firsts.searchsorted(np.array([starts, ends]).T.ravel(), "right") - 1
        means = np.add.reduceat(sums, edges)[::2] / (ends - firsts[edges[::2]])
        *curve, mean, final = means.tolist()
        return Scores(tuple(curve), mean, final)
