"""From a record of episodes to the lines of a learning curve."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.evaluation import Verdict
from simulator.history import BUCKET_ENDS, DISCOUNTED, END_STEP, LENGTH, SCORE, TOTAL, Record
from simulator.marks import Mark
from simulator.settings import Effect
from simulator.truth import Truth
from simulator.words import brief
from simulator.worlds.base import World

LONG_RUN = 100  # times the usual effort
MOST_POINTS = 240
FEWEST_IN_MEAN = 8
MOST_BREAKS = 16
SMOOTHING = 0.06  # the running mean looks back over this share of the plot


class Measure(NamedTuple):
    """Something to plot for each episode."""

    name: str
    about: str
    column: int
    field: str  # of a greedy `Episode`
    noisy: bool = True


SCORE_ABOUT = "The world's own fixed measure: undiscounted, and blind to edited or added rewards."
DISCOUNTED_RETURN = Measure("Discounted return", "R₁ + γR₂ + γ²R₃ + …", DISCOUNTED, "discounted")
RETURN = Measure("Return, undiscounted", "The plain sum of its rewards.", TOTAL, "total")
EPISODE_LENGTH = Measure("Steps an episode", "How long each episode lasted.", LENGTH, "length")
START_VALUE = Measure("Value of the start", "V(start), as planned so far.", DISCOUNTED, "", False)


def measures(world: World, planning: bool) -> tuple[Measure, ...]:
    """What can be plotted for a world, the most telling first."""
    if planning:
        return (START_VALUE,)
    if not world.score_name:
        return DISCOUNTED_RETURN, RETURN, EPISODE_LENGTH
    score = Measure(world.score_title, SCORE_ABOUT, SCORE, "score")
    return score, RETURN, DISCOUNTED_RETURN, EPISODE_LENGTH


def target_of(world: World, measure: Measure, truth: Truth | None) -> tuple[float, str] | None:
    """The line to reach, and its name."""
    if (goal := world.goal) and measure.column == SCORE:
        word = "solved" if goal.score_line == goal.pass_mark else "needs"
        return goal.score_line, f"{word} {brief(goal.score_line)}"
    if goal and not world.score_name and measure.column == TOTAL:
        return goal.score_line, f"threshold {brief(goal.score_line)}"
    if truth and measure.column == DISCOUNTED and np.isfinite(best := truth.best_return):
        note = " (mean of starts)" if len(truth.world.model.openings) > 1 else ""
        return best, f"best possible {brief(best)}{note}"
    return None


class Stretch(NamedTuple):
    """A part of a curve over which its meaning does not change."""

    steps: Array
    values: Array  # of single episodes where there is room, else means of neighbours
    smooth: Array


def breaks(marks: Sequence[Mark], measure: Measure) -> list[Mark]:
    """The changes after which this measure is no longer comparable with before."""

    def breaks_it(mark: Mark) -> bool:
        if measure.column in (SCORE, LENGTH):
            return mark.effect >= Effect.PHYSICS
        return mark.effect >= Effect.ANSWER

    return [mark for mark in marks if breaks_it(mark)]


def spaced_breaks(
    marks: Sequence[Mark], measure: Measure, steps: tuple[float, float], log: bool
) -> list[Mark]:
    """For a small plot. Where it would be crowded, the latest of neighbours stands for them."""
    found = breaks(marks, measure)
    if sum(steps[0] < mark.step for mark in found) <= MOST_BREAKS:
        return found
    at = np.clip([steps[1], steps[0], *(mark.step for mark in found)], *steps)
    end, start, *places = (np.log1p(at) if log else at).tolist()
    kept, limit = [], end
    for mark, place in zip(found[::-1], places[::-1], strict=True):
        if place <= limit:
            kept.append(mark)
            limit = place - (end - start) / MOST_BREAKS
    return kept[::-1]


def stretches(
    record: Record, marks: Sequence[Mark], measure: Measure, steps: tuple[float, float], log: bool
) -> list[Stretch]:
    """The curve over a span of steps. An episode that straddles a change is left out."""
    begins, ends, sums, counts = _samples(record, measure.column)
    stretch = np.log1p if log else np.asarray
    places, span = stretch(ends), float(np.ptp(stretch(steps)))
    edges = [(0, 0), *((mark.first_step, mark.step) for mark in breaks(marks, measure))]
    found = []
    for (_, after), (before, _) in pairwise([*edges, (steps[1], steps[1])]):
        first, last = ends.searchsorted(max(after, steps[0])), ends.searchsorted(before, "right")
        inside = first + np.flatnonzero(begins[first:last] >= after)
        if len(inside):
            found.append(_thinned(places[inside], ends[inside], sums[inside], counts[inside], span))
    return found if measure.noisy else [each._replace(smooth=each.values) for each in found]


def greedy_stretches(
    verdicts: Sequence[Verdict], marks: Sequence[Mark], measure: Measure, first_step: float = 0
) -> list[Stretch]:
    """The same for the greedy policy, where it was judged on this measure."""
    shown = [each for each in verdicts if measure.field in each.means and each.step >= first_step]
    steps = np.array([each.step for each in shown])
    values = np.array([each.means[measure.field] for each in shown])
    cuts = np.searchsorted(steps, [mark.step for mark in breaks(marks, measure)])
    parts = zip(np.split(steps, cuts), np.split(values, cuts), strict=True)
    return [Stretch(steps, values, values) for steps, values in parts if len(steps)]


def _samples(record: Record, column: int) -> tuple[Array, Array, Array, Array]:
    """First step, last step, sum and count: of buckets as far as needed, then of episodes."""
    episodes = record.episodes
    buckets = np.zeros(0, int)
    if record.count > len(episodes):
        needed = np.searchsorted(BUCKET_ENDS, episodes[0, END_STEP])
        buckets = np.flatnonzero(record.buckets[: needed + 1, 0])
        if needed < len(record.buckets) - 1:
            episodes = episodes[episodes[:, END_STEP] > BUCKET_ENDS[needed]]
        else:
            buckets = buckets[:-1]  # still filling, so the episodes stand in for it
    ends = episodes[:, END_STEP]
    return (
        np.concatenate([BUCKET_ENDS[np.maximum(buckets - 1, 0)], ends - episodes[:, LENGTH]]),
        np.concatenate([BUCKET_ENDS[buckets], ends]),
        np.concatenate([record.buckets[buckets, column], episodes[:, column]]),
        np.concatenate([record.buckets[buckets, 0], np.ones(len(ends))]),
    )


def _thinned(places: Array, ends: Array, sums: Array, counts: Array, span: float) -> Stretch:
    """`places` are positions along an axis of length `span`."""
    # A width that is a power of two keeps the groups still as the run grows.
    width = 2.0 ** np.ceil(np.log2(span / MOST_POINTS))
    firsts = np.flatnonzero(np.diff(places // width, prepend=-1))
    places, steps = np.maximum.reduceat(places, firsts), np.maximum.reduceat(ends, firsts)
    sums, counts = np.add.reduceat(sums, firsts), np.add.reduceat(counts, firsts)
    summed, counted = (np.concatenate([[0], each.cumsum()]) for each in (sums, counts))
    # The window is short at first, so that early learning is not smeared.
    by_place = np.searchsorted(
        places, places - np.minimum(SMOOTHING * span, (places - places[0]) / 3)
    )
    by_count = np.searchsorted(counted, counted[1:] - FEWEST_IN_MEAN, side="right") - 1
    back = np.maximum(np.minimum(by_place, by_count), 0)
    return Stretch(
        steps, sums / counts, (summed[1:] - summed[back]) / (counted[1:] - counted[back])
    )


def close_up(lowest: float, floor: float, top: float) -> tuple[float, float] | None:
    """A vertical range, if the first episodes' plunge would flatten the rest, from `floor` up."""
    span = top - floor
    if lowest >= 0 or span <= 0 or top - lowest < 6 * span:
        return None
    return floor - span / 2, top + span / 8
