"""Many seeds of one set-up as arrays, and their mean and band in bounded memory."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.run.setup import Setup, check_seed
from simulator.sweep.many_runs import MOST_DRAWN, Comparison, Series
from simulator.sweep.summary import margin_of
from simulator.sweep.trainer import CANCELLED, Result, Trainer, Unwanted

NO_EPISODE = "no episode ended in that many steps"
PATHS_BYTES = 2**22  # of final tables, held until their paths are found


class Batch(NamedTuple):
    """A row for each seed. One that gave no curve has an error, and NaN for its numbers."""

    seeds: tuple[int, ...]
    curves: Array
    mean: Array
    final: Array
    errors: tuple[str, ...]
    paths: tuple[tuple[int, ...], ...]  # each is empty unless the world is finite

    @classmethod
    def of(cls, results: Sequence[Result], points: int) -> "Batch":
        return cls(
            tuple(each.seed for each in results),
            np.reshape([each.curve or (math.nan,) * points for each in results], (-1, points)),
            np.array([each.mean for each in results], float),
            np.array([each.final for each in results], float),
            tuple(each.error or ("" if each.curve else NO_EPISODE) for each in results),
            tuple(each.path for each in results),
        )


def learn_seeds(
    setup: Setup,
    seeds: Iterable[int],
    unit: str,
    length: int,
    measure: str,
    unwanted: Unwanted = lambda: False,
) -> Batch:
    """In this process. Once `unwanted` says so, it returns the seeds that had finished."""
    return learn_with(Trainer(setup, unit, length, measure), seeds, unwanted)


def learn_with(
    trainer: Trainer, seeds: Iterable[int], unwanted: Unwanted, with_paths: bool = True
) -> Batch:
    """A trainer that is kept between batches need not find its pace again."""
    if trainer.compiled:
        return _learn_compiled(trainer, list(map(check_seed, seeds)), unwanted, with_paths)
    results = []
    for seed in seeds:
        if (result := trainer.result(seed, unwanted)).error == CANCELLED:
            break
        results.append(result)
    return Batch.of(results, len(trainer.grid))


def _learn_compiled(
    trainer: Trainer, seeds: list[int], unwanted: Unwanted, with_paths: bool
) -> Batch:
    assert trainer.compiled
    kept = trainer.path_bytes * with_paths
    together = max(PATHS_BYTES // max(kept, 1), 1)
    parts, errors, paths = [np.zeros((0, len(trainer.grid) + 2))], list[str](), []
    while group := seeds[len(errors) :][:together]:
        learned = trainer.compiled.learn(group, unwanted, with_choices=kept > 0)
        parts.append(learned.scores)
        errors += learned.errors
        paths += [trainer.path(each) for each in learned.choices]
        if len(learned.errors) < len(group):
            break
    scores = trainer.finished(np.concatenate(parts))
    for row in np.flatnonzero(np.isnan(scores[:, 0])):
        errors[row] = errors[row] or NO_EPISODE
    return Batch(
        tuple(seeds[: len(errors)]), scores[:, :-2], scores[:, -2], scores[:, -1], tuple(errors),
        tuple(paths) or ((),) * len(errors),
    )  # fmt: skip


class Accumulator:
    """Is given batches in any order. Only the lowest seeds are kept one by one."""

    def __init__(self, points: int) -> None:
        self.runs = self.failed = 0
        self._error = ""
        # A column for each point, then one for a run's mean and one for its final score.
        self._mean, self._squares = np.zeros(points + 2), np.zeros(points + 2)
        self._drawn: dict[int, tuple[Array, tuple[int, ...]]] = {}

    def add(self, batch: Batch) -> None:
        good = [row for row, error in enumerate(batch.errors) if not error]
        self.failed += len(batch.seeds) - len(good)
        self._error = self._error or next(filter(None, batch.errors), "")
        if not good:
            return
        rows = np.column_stack([batch.curves, batch.mean, batch.final])[good]
        # Two groups' sums of squares add, with a term for the gap between their means.
        gap, share = rows.mean(axis=0) - self._mean, len(good) / (self.runs + len(good))
        self._squares += len(good) * rows.var(axis=0) + gap**2 * self.runs * share
        self._mean, self.runs = self._mean + gap * share, self.runs + len(good)
        lowest = sorted(good, key=batch.seeds.__getitem__)[:MOST_DRAWN]
        self._drawn |= {
            batch.seeds[at]: (batch.curves[at].copy(), batch.paths[at]) for at in lowest
        }
        self._drawn = dict(sorted(self._drawn.items())[:MOST_DRAWN])

    @property
    def whole_run(self) -> float:
        """The mean of the measure over whole runs, or NaN."""
        return float(self._mean[-2]) if self.runs else math.nan

    def series(self, label: str, comparison: Comparison) -> Series:
        """The mean is NaN until a run is in, and the band until two are."""
        means = self._mean if self.runs else self._mean + math.nan
        mean, margin = means[:-2], np.full(len(means) - 2, math.nan)
        if self.runs > 1:
            margin = margin_of(np.sqrt(self._squares[:-2] / (self.runs - 1)), self.runs)
        curves = np.reshape([curve for curve, _ in self._drawn.values()], (-1, len(mean)))
        paths = tuple(path for _, path in self._drawn.values() if path)
        return Series(
            label, comparison, self.runs, self.failed, self._error, mean, mean - margin,
            mean + margin, float(means[-1]), tuple(self._drawn), curves, paths,
        )  # fmt: skip
