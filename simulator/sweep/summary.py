"""From finished trials to mean curves, confidence bands and a ranking. Nothing here has effects."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.analysis.curves import close_up as close_range
from simulator.common.words import decimals_for, fixed, plural
from simulator.sweep.measures import lower_is_better
from simulator.sweep.plan import SweepPlan, label
from simulator.sweep.trainer import Combination, Result

CONFIDENCE = 0.95
HEADER = ("rank", "combination", "seeds", "whole run", "at the end", "greedy", "solved", "seconds")


class Interval(NamedTuple):
    """A mean over seeds, and half the width of its confidence interval. None where unknown."""

    mean: float | None
    margin: float | None


@dataclass(frozen=True, eq=False)
class Standing:
    """How one combination did, over the seeds that have finished."""

    index: int  # its place in the plan, which keeps its colour while ranks change
    combination: Combination
    label: str
    rank: int | None  # by the share of seeds left out, then by `mean`; ties share a rank
    seeds: int  # in the curve, `mean` and `final`
    failed: int
    unfinished: int  # seeds that ended no episode, and so count only in `greedy` and `solved`
    curve: Array  # on the plan's grid; NaN while there is none
    low: Array  # NaN with fewer than two seeds
    high: Array
    mean: Interval
    final: Interval
    greedy: Interval
    solved: int | None  # how many seeds; None if the world has no test
    seconds: float | None  # of a trial

    @property
    def tried(self) -> int:
        return self.seeds + self.unfinished + self.failed


def summarise(plan: SweepPlan, results: Iterable[Result]) -> list[Standing]:
    """Every combination, the best first. The order in which trials finished does not matter."""
    groups: dict[Combination, list[Result]] = {each: [] for each in plan.combinations}
    for result in sorted(results, key=lambda each: each.seed):
        groups[result.combination].append(result)
    standings = [
        _standing(index, combination, group, len(plan.grid))
        for index, (combination, group) in enumerate(groups.items())
    ]
    # The seeds that give no score are seldom the good ones, so the others' mean is too high.
    sign = -1 if lower_is_better(plan.measure) else 1
    merits = {
        each.index: (each.seeds / each.tried, sign * each.mean.mean)
        for each in standings
        if each.mean.mean is not None
    }
    for index, merit in merits.items():
        rank = 1 + sum(other > merit for other in merits.values())
        standings[index] = replace(standings[index], rank=rank)
    return sorted(standings, key=lambda each: each.rank or math.inf)


def table(standings: Sequence[Standing]) -> list[tuple[str, ...]]:
    """Rows of text under `HEADER`."""
    sizes = [abs(part.mean or 0) for each in standings for part in (each.mean, each.final)]
    decimals = decimals_for(max(sizes), 4 if max(sizes) >= 0.1 else 2)
    quick = all((each.seconds or 0) < 0.1 for each in standings)

    def text(interval: Interval) -> str:
        return " ± ".join(fixed(each, decimals) for each in interval if each is not None) or "–"

    return [
        (
            str(each.rank or "–"),
            each.label,
            f"{each.seeds} of {each.tried}" if each.seeds < each.tried else str(each.seeds),
            *map(text, (each.mean, each.final, each.greedy)),
            "–" if each.solved is None else f"{each.solved}/{each.tried}",
            "–" if each.seconds is None else fixed(each.seconds, 4 if quick else 2),
        )
        for each in standings
    ]


def left_out(standings: Sequence[Standing]) -> str:
    """Why some means are of fewer seeds than were tried. Empty if none is."""
    counts = {
        "ended no episode": sum(each.unfinished for each in standings),
        "failed": sum(each.failed for each in standings),
    }
    causes = [f"{plural(count, 'trial')} {cause}" for cause, count in counts.items() if count]
    if not causes:
        return ""
    return (
        f"Left out of the means: {' and '.join(causes)}. "
        "A combination that lost more of its seeds ranks lower."
    )


def close_up(standings: Sequence[Standing]) -> tuple[float, float] | None:
    """A range for the vertical axis, if very low first episodes would flatten all the rest."""
    curves = np.array([each.curve for each in standings if each.rank])
    if not len(curves):
        return None
    return close_range(curves.min(), curves[:, curves.shape[1] // 8 :].min(), curves.max())


def _standing(index: int, combination: Combination, group: list[Result], points: int) -> Standing:
    good = [each for each in group if not each.error]
    scored = [each for each in good if each.curve]
    curve, margin = _spread(np.reshape([each.curve for each in scored], (-1, points)))
    tested = [each.solved for each in good if each.solved is not None]
    return Standing(
        index=index,
        combination=combination,
        label=label(combination),
        rank=None,
        seeds=len(scored),
        failed=len(group) - len(good),
        unfinished=len(good) - len(scored),
        curve=curve,
        low=curve - margin,
        high=curve + margin,
        mean=_interval([each.mean for each in scored]),
        final=_interval([each.final for each in scored]),
        greedy=_interval([each.greedy for each in good]),
        solved=sum(tested) if tested else None,
        seconds=_interval([each.seconds for each in good]).mean,
    )


def _interval(values: Sequence[float | None]) -> Interval:
    with np.errstate(invalid="ignore"):  # at γ = 1, a policy that never ends is worth −∞
        parts = _spread(np.array([each for each in values if each is not None]))
    return Interval(*(None if np.isnan(each) else float(each) for each in parts))


def _spread(samples: Array) -> tuple[Array, Array]:
    """The mean of the rows, and its margin."""
    count, unknown = len(samples), np.full(samples.shape[1:], np.nan)
    if count < 2:
        return samples[0] if count else unknown, unknown
    return samples.mean(axis=0), margin_of(samples.std(axis=0, ddof=1), count)


def margin_of(deviation: Array, count: int) -> Array:
    """Half the width of a mean's confidence interval, from Student's t."""
    from scipy.special import stdtrit  # scipy is slow to load

    margin: Array = stdtrit(count - 1, (1 + CONFIDENCE) / 2) * (deviation / math.sqrt(count))
    return margin
