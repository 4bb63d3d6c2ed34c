"""From a record of episodes to the lines of a learning curve."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from agents.rule import Array
from simulator.analysis.axis import STEPS, RunAxis, samples_of
from simulator.analysis.crowding import crowds
from simulator.common.settings import Effect, Values
from simulator.common.words import brief
from simulator.engine.history import DISCOUNTED, LENGTH, SCORE, TOTAL, Record
from simulator.evaluation.exact_solution import ExactSolution
from simulator.evaluation.greedy import Evaluation
from simulator.run.marks import Mark
from simulator.worlds.base import GAMMA
from simulator.worlds.world import World

LONG_RUN = 100  # times the usual effort
MOST_POINTS = 240
FEWEST_IN_MEAN = 8
MOST_BREAKS = 16
SMOOTHING = 0.06  # the running mean looks back over about this share of the plot
NEIGHBOURS = 15  # points that say how closely episodes usually lie

Span = tuple[float, float]


class Measure(NamedTuple):
    """Something to plot for each episode."""

    name: str
    about: str
    column: int
    field: str  # of a greedy `Episode`
    noisy: bool = True
    beside: "Measure | None" = None  # a second curve, on the same axes


SCORE_ABOUT = "How well the task was done, by a fixed rule that no change to the rewards alters."
DISCOUNTED_RETURN = Measure(
    "Discounted return",
    "An episode's rewards added up, with later ones counting less: R₁ + γR₂ + γ²R₃ + …",
    DISCOUNTED,
    "discounted",
)
RETURN = Measure("Total reward", "An episode's rewards, simply added up.", TOTAL, "total")
PAID, TRUE_SCORE = "reward paid", "true score"
SCORE_AND_REWARD = Measure(
    "Score and reward",
    "The agent learns from the reward that it is paid; the score says how well the task was done. "
    "If the reward rises and the score does not, the reward pays for the wrong thing.",
    SCORE,
    "score",
    beside=RETURN,
)
EPISODE_LENGTH = Measure("Steps an episode", "How long each episode lasted.", LENGTH, "length")
START_VALUE = Measure(
    "Value of the start", "V of the first state, as planned so far.", DISCOUNTED, "", False
)
# Where an episode is one pull, its score is the pulled arm's mean less the best arm's.
PULL_REWARD = Measure("Reward per pull", "What each pull paid.", DISCOUNTED, "discounted")
BEST_ARM = Measure(
    "Best arm pulled, %", "How often it pulled the arm whose hidden mean is highest.", SCORE, ""
)
REGRET = Measure(
    "Regret",
    "What not knowing has cost so far: the best arm's mean less the pulled arm's, added up over "
    "all the pulls. It stops rising only when no other arm is pulled.",
    SCORE, "", False,
)  # fmt: skip


def measures(world: World, planning: bool) -> tuple[Measure, ...]:
    """What can be plotted for a world, the most telling first."""
    if planning:
        return (START_VALUE,)
    if world.one_step:
        return (PULL_REWARD,)
    if not world.scoring.name:
        return DISCOUNTED_RETURN, RETURN, EPISODE_LENGTH
    score = Measure(world.scoring.title, SCORE_ABOUT, SCORE, "score")
    return score, RETURN, DISCOUNTED_RETURN, EPISODE_LENGTH


def charts_of(
    world: World, planning: bool, settings: Values, marks: Sequence[Mark], racing: bool = False
) -> tuple[Measure, ...]:
    """The measures, and the score beside the reward: first, once a lone run's reward is changed."""
    single = measures(world, planning)
    rewards = {
        name: setting.default
        for name, setting in world.settings.items()
        if setting.effect == Effect.ANSWER and name != GAMMA.name
    }
    if single[0].column != SCORE or not rewards:
        return single
    changed = any(settings[name] != default for name, default in rewards.items())
    changed = changed or any(name in rewards for mark in marks for name in mark.names)
    if changed and not racing:
        return SCORE_AND_REWARD, *single
    return single[0], SCORE_AND_REWARD, *single[1:]


def target_of(
    world: World, measure: Measure, solution: ExactSolution | None
) -> tuple[float, str] | None:
    """The line to reach, and its name."""
    if (goal := world.scoring.goal) and measure.column == SCORE:
        word = "solved" if goal.score_line == goal.pass_mark else "needs"
        return goal.score_line, f"{word} {brief(goal.score_line)}"
    if goal and not world.scoring.name and measure.column == TOTAL:
        return goal.score_line, f"threshold {brief(goal.score_line)}"
    if solution and measure.column == DISCOUNTED and np.isfinite(best := solution.best_return):
        note = " (mean of starts)" if len(solution.world.model.openings) > 1 else ""
        word = "best possible" if world.has_choices else "expected"
        return best, f"{word} {brief(best)}{note}"
    return None


def regret_of(record: Record) -> tuple[Array, Array]:
    """Counts of pulls, from 0, and the regret after each."""
    samples = samples_of(record, SCORE)
    return np.append(0, samples.numbers), np.append(0.0, 0 - samples.sums.cumsum())


class Stretch(NamedTuple):
    """A part of a curve over which its meaning does not change."""

    steps: Array
    values: Array  # of single episodes where there is room, else means of neighbours
    smooth: Array


def breaks(marks: Sequence[Mark], measure: Measure) -> list[Mark]:
    """The changes after which this measure is no longer comparable with before."""
    least = Effect.PHYSICS if measure.column in (SCORE, LENGTH) else Effect.ANSWER
    return [mark for mark in marks if mark.effect >= least]


def spaced_breaks(
    marks: Sequence[Mark], measure: Measure, span: Span, log: bool, axis: RunAxis = STEPS
) -> list[Mark]:
    """For a small plot. Where there are many, only the newest of each crowd is kept."""
    found = breaks(marks, measure)
    at = axis.place(np.array([mark.step for mark in found]))
    if (span[0] < at).sum() <= MOST_BREAKS:
        return found
    at = np.clip([*span, *at], *span)
    start, end, *places = (np.log1p(at) if log else at).tolist()
    return [found[newest] for newest, *_ in reversed(crowds(places, (end - start) / MOST_BREAKS))]


def stretches(
    record: Record,
    marks: Sequence[Mark],
    measure: Measure,
    span: Span,
    log: bool,
    axis: RunAxis = STEPS,
) -> list[Stretch]:
    """The curve over a span of the axis. An episode that straddles a change is left out."""
    begins, ends, numbers, counts, sums = samples_of(record, measure.column)
    along = numbers if axis.by_episode else ends
    earliest, latest = along.searchsorted(span[0]), along.searchsorted(span[1], "right")
    stretch = np.log1p if log else np.asarray
    places, length = stretch(along), float(np.ptp(stretch(span)))
    edges = [(0, 0), *((mark.first_step, mark.step) for mark in breaks(marks, measure))]
    found = []
    for (_, after), (before, _) in pairwise([*edges, (np.inf, np.inf)]):
        first = max(ends.searchsorted(after), earliest)
        last = min(ends.searchsorted(before, "right"), latest)
        kept = first + np.flatnonzero(begins[first:last] >= after)
        if len(kept):
            found.append(_thinned(places[kept], ends[kept], sums[kept], counts[kept], length))
    return found if measure.noisy else [each._replace(smooth=each.values) for each in found]


def greedy_stretches(
    evaluations: Sequence[Evaluation],
    marks: Sequence[Mark],
    measure: Measure,
    first_step: float = 0,
) -> list[Stretch]:
    """The same for the greedy policy, where it was evaluated on this measure."""
    shown = [
        each for each in evaluations if measure.field in each.means and each.step >= first_step
    ]
    steps = np.array([each.step for each in shown])
    values = np.array([each.means[measure.field] for each in shown])
    cuts = np.searchsorted(steps, [mark.step for mark in breaks(marks, measure)])
    parts = zip(np.split(steps, cuts), np.split(values, cuts), strict=True)
    return [Stretch(steps, values, values) for steps, values in parts if len(steps)]


def split_at(parts: Sequence[Stretch], floor: float, axis: RunAxis) -> tuple[list[Stretch], Array]:
    """Greedy tests as lines through those above a plot's floor, and the steps of all the others.

    A policy that walks in circles has a very low or infinite return, which no line should lead to.
    Where that keeps happening the tests are single points, since lines would be mere fragments.
    """
    lines, below = [], [np.zeros(0)]
    for part in parts:
        newest = np.diff(axis.place(part.steps), append=np.inf) > 0  # of those at one place
        steps, values = part.steps[newest], part.values[newest]
        below.append(steps[values < floor])
        shown = np.flatnonzero(values >= floor)
        pieces = shown[:, None] if (np.diff(shown) > 1).any() else shown[None]
        lines += [Stretch(steps[at], values[at], values[at]) for at in pieces if len(at)]
    return lines, np.concatenate(below)


def _thinned(places: Array, ends: Array, sums: Array, counts: Array, span: float) -> Stretch:
    """`places` are positions along an axis of length `span`."""
    # A width that is a power of two keeps the groups still as the run grows.
    width = 2.0 ** np.ceil(np.log2(span / MOST_POINTS))
    firsts = np.flatnonzero(np.diff(places // width, prepend=-1))
    places, steps = np.maximum.reduceat(places, firsts), np.maximum.reduceat(ends, firsts)
    sums, counts = np.add.reduceat(sums, firsts), np.add.reduceat(counts, firsts)
    summed, counted = (np.concatenate([[0], each.cumsum()]) for each in (sums, counts))
    # The window is short at first, so that early learning is not smeared.
    window = np.minimum(SMOOTHING * span, (places - places[0]) / 3)
    # It holds as many episodes as would usually fit. Were it a span of steps, one long episode
    # would crowd the others out of it, and so count for more than they do.
    wanted = np.maximum(window * _usual_density(places, counts), FEWEST_IN_MEAN)
    back = np.maximum(np.searchsorted(counted, counted[1:] - wanted, side="right") - 1, 0)
    return Stretch(
        steps, sums / counts, (summed[1:] - summed[back]) / (counted[1:] - counted[back])
    )


def _usual_density(places: Array, counts: Array) -> Array:
    """Episodes for each unit of the axis, as the median up to each place."""
    density = np.concatenate([np.zeros(NEIGHBOURS), counts[1:] / np.diff(places)])
    return np.sort(sliding_window_view(density, NEIGHBOURS))[:, NEIGHBOURS // 2]


def heights_to_show(
    faint: Sequence[Stretch],
    bold: Sequence[Stretch],
    greedy: Sequence[Stretch],
    levels: Sequence[float],
    log: bool,
) -> Array:
    """What the vertical axis must reach. Rare, very low values are left out, since they would
    flatten the rest. The `levels` and the latest point of each curve are always kept."""
    heights = [np.percentile(part.values, [5, 100]) for part in faint]
    heights += [np.percentile(part.smooth, [2, 100]) for part in bold]
    fixed = np.array([*levels, *(part.smooth[-1] for part in bold)])
    every = np.concatenate([*heights, fixed, [0]])
    tests = np.concatenate([[], *(part.values for part in greedy)])
    tests = tests[np.isfinite(tests)]
    every = np.append(every, tests.max(initial=0))
    if bold:
        # A log scale is there to show early learning, so it loses only the very worst.
        since = 0 if log else max(part.steps[-1] for part in bold) / 5
        later = np.concatenate([part.smooth[part.steps > since] for part in bold])
        if near_view := close_up(every.min(), np.percentile(later, 10), every.max()):
            every = np.array([near_view[0], every.max(), *fixed])
    return np.append(every, tests[tests >= every.min() - (np.ptp(every) or np.inf) / 2])


def close_up(lowest: float, floor: float, top: float) -> tuple[float, float] | None:
    """A vertical range, from `floor` up, if very low first episodes would flatten the rest."""
    span = top - floor
    if lowest >= 0 or span <= 0 or top - lowest < 6 * span:
        return None
    return floor - span / 2, top + span / 8
