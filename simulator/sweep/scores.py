"""What a trial scores. Every episode counts once, however many steps it took."""

import math
from statistics import fmean
from typing import NamedTuple

import numpy as np

from agents.rule import Array

GROUPS = 20_000  # beyond twice as many episodes, neighbours are summed so that memory stays small


class Scores(NamedTuple):
    curve: tuple[float, ...] = ()
    mean: float | None = None
    final: float | None = None


def last_tenth(count: int) -> int:
    return math.ceil(count / 10)


class Scorer:
    """Is given each episode's value as it ends, and told when a point of the curve is due."""

    def __init__(self, by_episodes: bool, planning: bool) -> None:
        self._by_episodes, self._planning = by_episodes, planning
        self._sums: list[Array] = []
        self._firsts: list[Array] = []  # the number of each sum's first episode
        self._count = self._count_at_point = 0
        self._first = self._latest = math.nan
        self._points: list[float | None] = []

    def add(self, values: Array) -> None:
        if not len(values):
            return
        firsts = np.arange(0, len(values), max(self._count // GROUPS, 1))
        self._sums.append(np.add.reduceat(values, firsts))
        self._firsts.append(self._count + firsts)
        if not self._count:
            self._first = float(values[0])
        self._count, self._latest = self._count + len(values), float(values[-1])

    def take_point(self) -> None:
        if not self._count:
            self._points.append(None)
        elif self._planning:
            self._points.append(self._latest)
        elif self._by_episodes:
            self._points.append(self._mean_of_last(self._count - self._count_at_point))
        else:
            # A span of steps may hold one long episode or many short ones, so spans are not used.
            self._points.append(self._mean_of_last(last_tenth(self._count)))
        self._count_at_point = self._count

    def scores(self) -> Scores:
        """Empty if no episode ended. Points before the first episode's end take its value."""
        if not self._count:
            return Scores()
        curve = tuple(self._first if each is None else each for each in self._points)
        if self._planning:  # once converged it stops sweeping, and its value holds
            return Scores(curve, fmean(curve), fmean(curve[-last_tenth(len(curve)) :]))
        return Scores(
            curve, self._mean_of_last(self._count), self._mean_of_last(last_tenth(self._count))
        )

    def _mean_of_last(self, episodes: int) -> float:
        sums, firsts = np.concatenate(self._sums), np.concatenate(self._firsts)
        self._sums, self._firsts = [sums], [firsts]
        start = firsts.searchsorted(self._count - episodes, "right") - 1
        return float(sums[start:].sum() / (self._count - firsts[start]))
