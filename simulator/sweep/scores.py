"""What a run scores. Every episode counts once, however many steps it took.

The functions that take a `Tally` are plain Python that numba can also compile.
"""

import math
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.engine.history import END_STEP, NEWEST

CURVE_POINTS = 100
GROUPS = 20_000  # beyond twice as many episodes, neighbours are summed so that memory stays small


class Tally(NamedTuple):
    """One run's episodes, summed in groups. A group never spans a point of the curve."""

    grid: Array
    by_episodes: bool
    planning: bool
    column: int  # of an episode's row
    zeros: bool  # in place of that column, 100 where it is 0 and else nothing
    counts: Array  # so far: of episodes, of groups, and of points passed
    sums: Array  # of each group
    firsts: Array  # the number of each group's first episode
    passed: Array  # [point]: the counts of episodes and of groups as it was passed


def grid_for(length: int) -> list[int]:
    """The step or episode at which each point of a curve is taken."""
    points = min(CURVE_POINTS, length)
    return [length * point // points for point in range(1, points + 1)]


def last_tenth(count: int) -> int:
    return math.ceil(count / 10)


def with_means(curves: Array) -> Array:
    """Scores from curves alone: each is followed by its mean, and that of its last tenth."""
    parts = curves, curves[..., -last_tenth(curves.shape[-1]) :]
    return np.concatenate([curves, *(each.mean(axis=-1, keepdims=True) for each in parts)], axis=-1)


def as_regret(scores: Array, grid: Array) -> Array:
    """From mean scores between points. Both of its last two numbers are the whole run's regret."""
    regret = 0 - (scores[..., :-2] * np.diff(grid, prepend=0)).cumsum(axis=-1)
    return np.concatenate([regret, regret[..., [-1, -1]]], axis=-1)


def new_tally(
    grid: Array, by_episodes: bool, planning: bool, column: int, zeros: bool = False
) -> Tally:
    length = int(grid[-1])
    most = min(length, GROUPS * ((length // GROUPS).bit_length() + 1)) + len(grid)
    return Tally(
        grid, by_episodes, planning, column, zeros, np.zeros(3, np.int64), np.empty(most),
        np.empty(most, np.int64), np.zeros((len(grid), 2), np.int64),
    )  # fmt: skip


def add_episodes(tally: Tally, rows: Array, first: int, count: int) -> None:
    """From a history's ring of rows. How many come at a time makes no difference."""
    episodes, groups, point = tally.counts[0], tally.counts[1], tally.counts[2]
    size = 1
    for each in range(first, first + count):
        row = each % NEWEST
        while episodes >= 2 * size * GROUPS:
            size *= 2
        begins = episodes & (size - 1) == 0
        reached = episodes + 1 if tally.by_episodes else int(rows[row, END_STEP])
        while tally.grid[point] < reached:
            tally.passed[point, 0], tally.passed[point, 1] = episodes, groups
            point, begins = point + 1, True
        if begins:
            tally.sums[groups], tally.firsts[groups] = 0.0, episodes
            groups += 1
        value = rows[row, tally.column]
        tally.sums[groups - 1] += 100.0 * (value == 0) if tally.zeros else value
        episodes += 1
    tally.counts[0], tally.counts[1], tally.counts[2] = episodes, groups, point


def write_scores(tally: Tally, scores: Array) -> None:
    """The curve, then the mean of all episodes, then of the last tenth. Nothing if none ended.

    Points before the first episode's end take its value.
    """
    episodes, groups, points = tally.counts[0], tally.counts[1], len(tally.grid)
    before = 0
    for column in range(points + 2 if episodes else 0):
        ended, group = episodes, groups
        if column < tally.counts[2]:
            ended, group = tally.passed[column, 0], tally.passed[column, 1]
        if ended == 0:
            ended = group = 1
        # A span of steps may hold one long episode or many short ones, so spans are not used.
        first = ended - last_tenth(ended)
        if column == points:
            first = 0
        elif tally.planning:  # once converged it stops sweeping, and its value holds
            first = ended - 1
        elif tally.by_episodes and column < points:
            first = before
        total, since = 0.0, ended
        while since > first:
            group -= 1
            total, since = total + tally.sums[group], tally.firsts[group]
        scores[column], before = total / (ended - since), ended
