"""The learning curve, and under it the distance from Q*, as a figure."""

import textwrap
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from agents.rule import Array
from simulator.analysis.axis import PlacedMark, RunAxis, axis_of, marks_of_all
from simulator.analysis.crowding import crowds
from simulator.analysis.curves import (
    DISCOUNTED_RETURN,
    LONG_RUN,
    PAID,
    START_VALUE,
    TRUE_SCORE,
    Measure,
    Span,
    Stretch,
    breaks,
    charts_of,
    greedy_stretches,
    heights_to_show,
    split_at,
    stretches,
    target_of,
)
from simulator.analysis.figures import COLOURS, DIM, INK, add_heading, report_figure, steps_along
from simulator.common.words import compact
from simulator.evaluation.exact_solution import solve
from simulator.explain.wording import worded
from simulator.export.heading import details_of, racer_names, title_of, world_of
from simulator.export.kinds import Report
from simulator.run.experiment import FORK, ORIGINAL, Experiment
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.run import Run

BLUE, ORANGE, GREEN = COLOURS[:3]
RACER_COLOURS = {"": BLUE, ORIGINAL: ORANGE, FORK: BLUE}
PIN_COLOURS = (COLOURS[3], "#8a93a5", COLOURS[4], COLOURS[5], "#7a5c4b", "#9a6bff")
DISTANCE = "distance from Q*"
ARROWHEAD: dict[str, Any] = {"marker": "v", "linestyle": "", "markersize": 4, "markeredgewidth": 0}
WORDS_APART = 0.025  # of the axis, or the words of two marks would overlap
MARGIN = 0.06  # of the height, above and below the curves
LEGEND_LETTERS, LEGEND_ROW = 135, 0.2  # across the figure; inches


class _Racer(NamedTuple):
    name: str  # "" for a single run
    run: Run
    axis: RunAxis
    own: list[Stretch]
    greedy: list[Stretch]
    paid: list[Stretch]
    distances: Array

    def label(self, what: str) -> str:
        return f"{self.name}: {what}" if self.name else what


class _Pinned(NamedTuple):
    name: str
    axis: RunAxis
    parts: list[Stretch]


def write_curves(experiment: Experiment, path: Path, report: Report, by_episode: bool) -> list[str]:
    runs = experiment.runs
    run = [*runs.values()][-1]  # the one that the window's controls act on
    planners = [not each.agent.acts for each in runs.values()]
    plans, mixed = all(planners), any(planners) != all(planners)
    charts = charts_of(run.world, plans, run.settings, run.marks, racing=len(runs) > 1)
    measure = DISCOUNTED_RETURN if mixed else charts[0]
    axis_by_name = {name: axis_of(each.record, by_episode, plans) for name, each in runs.items()}
    pins = [(pin, axis_of(pin.record, by_episode)) for pin in experiment.pins]
    ends = [axis_by_name[name].place(each.steps) for name, each in runs.items()]
    ends += [axis.place(pin.record.last_step) for pin, axis in pins]
    span = 0, max(float(np.max(ends)), 1)
    marks = marks_of_all({name: (each.marks, axis_by_name[name]) for name, each in runs.items()})
    longest = max([run.steps, *(pin.record.last_step for pin in experiment.pins)])
    log = not marks and span[1] > 1 and longest > LONG_RUN * run.setup.tuning.effort
    racers = [
        _racer(name, each, axis_by_name[name], measure, span, log) for name, each in runs.items()
    ]
    # A curve that was pinned just now would lie hidden under the run's own.
    present = [ReferenceCurve(name, each.record, each.marks) for name, each in runs.items()]
    pinned = [
        _Pinned(pin.name, axis, stretches(pin.record, pin.marks, measure, span, log, axis))
        for pin, axis in pins
        if not any(map(pin.same_as, present))
    ]

    measured = [racer for racer in racers if len(racer.distances)]
    distance, largest = (worded(run.world, text) for text in (DISTANCE, "Largest |Q − Q*|"))
    heights = [2.3, 1] if measured else [1]
    with report_figure(path, (9, 6.6 if measured else 5.2)) as figure:
        plots = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
        top, bottom = plots[0, 0], plots[-1, 0]
        _draw_measure(top, racers, pinned, measure, span, log)
        for racer in measured:
            steps, sizes = racer.distances.T
            colour, label = (RACER_COLOURS[racer.name], None) if racer.name else (ORANGE, distance)
            bottom.plot(racer.axis.place(steps), sizes, color=colour, label=label)
        if measured:
            bottom.set(ylabel=largest, ylim=(0, None))
        unit = racers[-1].axis.unit.capitalize()
        steps_along(bottom, span[1], unit)
        if log:
            bottom.set(xlim=(1, span[1]), xscale="log", xlabel=f"{unit} (log scale)")
            bottom.xaxis.set_major_formatter(FuncFormatter(lambda place, _: compact(place)))
        for axes in plots[:, 0]:
            _draw_marks(axes, marks, with_words=axes is top)
        add_heading(top, *_heading(runs))
        figure.align_ylabels()
        lines = {str(line.get_label()): line for axes in plots[:, 0] for line in axes.lines}
        if keys := {name: line for name, line in lines.items() if not name.startswith("_")}:
            columns = max(LEGEND_LETTERS // (max(map(len, keys)) + 8), 1)
            figure.set_figheight(figure.get_figheight() + LEGEND_ROW * (len(keys) // columns))
            figure.legend(
                keys.values(), keys, loc="outside lower center", ncols=columns, fontsize=9,
                columnspacing=1.5,
            )  # fmt: skip
        report(0.5)
    if mixed:
        return ["One racer plans, so its curve is its value of the start after each sweep."]
    return []


def _racer(name: str, run: Run, axis: RunAxis, measure: Measure, span: Span, log: bool) -> _Racer:
    distances = run.notes.distances
    evaluations = [each for each in run.notes.evaluations if each.step <= run.steps]
    own_measure = measure if run.agent.acts else START_VALUE
    own = stretches(run.record, run.marks, own_measure, span, log, axis)
    greedy = greedy_stretches(evaluations, run.marks, measure)
    beside = measure.beside
    paid = stretches(run.record, run.marks, beside, span, log, axis) if beside else []
    return _Racer(name, run, axis, own, greedy, paid, distances[distances[:, 0] <= run.steps])


def _heading(runs: dict[str, Run]) -> tuple[str, str]:
    if "" in runs:
        return title_of(runs[""]), details_of(runs[""])
    agents = " against ".join(dict.fromkeys(run.setup.agent.title for run in runs.values()))
    details = (details_of(run, lead=f"{name.capitalize()}: ") for name, run in runs.items())
    return f"A race on {world_of(runs[FORK])}: {agents}", "\n".join(details)


def _draw_measure(
    axes: Axes,
    racers: Sequence[_Racer],
    pinned: Sequence[_Pinned],
    measure: Measure,
    span: Span,
    log: bool,
) -> None:
    targets = {racer.name: target for racer in racers if (target := _target(racer, measure))}
    own = [part for racer in racers for part in racer.own]
    bold = [*own, *(part for pin in pinned for part in pin.parts)]
    greedy = [part for racer in racers for part in racer.greedy]
    levels = [target.value for target in targets.values()]
    heights = heights_to_show(own, bold, greedy, levels, log)
    paid = [part for racer in racers for part in racer.paid]
    heights = np.append(heights, heights_to_show([], paid, [], [], log))
    room = MARGIN * np.ptp(heights) or 1
    axes.set(ylabel=measure.name, ylim=(heights.min() - room, heights.max() + room))

    names = racer_names({racer.name: racer.run for racer in racers})
    below = [_draw_racer(axes, racer, names[racer.name], measure) for racer in racers]
    if any(below):
        axes.plot([], [], label="a test below the chart", color=DIM, **ARROWHEAD)
    for pin, colour in zip(pinned, cycle(PIN_COLOURS), strict=False):
        label = f"pinned: {textwrap.shorten(pin.name, 110, placeholder='…')}"
        if sum(other.name == pin.name for other in pinned) > 1 and pin.parts:
            label += f", to step {pin.parts[-1].steps[-1]:,.0f}"
        for steps, _, smooth in pin.parts:
            _line(axes, pin.axis.place(steps), smooth, label=label, color=colour, linewidth=1.4)
    shared = len(targets) == len(racers) and len(set(targets.values())) == 1
    for name, (value, words, since) in targets.items():
        label, colour = (
            (words, BLUE if measure.beside else GREEN)
            if shared
            else (f"{name}: {words}", RACER_COLOURS[name])
        )
        axes.plot([since, span[1]], [value] * 2, "--", label=label, color=colour, linewidth=1.3)
    if not bold:
        words = "No episode has ended yet"
        axes.text(0.5, 0.3, words, transform=axes.transAxes, ha="center", color=DIM)


class _Target(NamedTuple):
    value: float
    words: str
    since: float


def _target(racer: _Racer, measure: Measure) -> _Target | None:
    run, world = racer.run, racer.run.world
    solution = solve(world.finite, run.settings["gamma"]) if world.finite else None
    since = max((mark.step for mark in breaks(run.marks, measure)), default=0)
    target = target_of(world, measure, solution)
    return _Target(*target, float(racer.axis.place(since))) if target else None


def _draw_racer(axes: Axes, racer: _Racer, about: str, measure: Measure) -> bool:
    """Returns whether any of its greedy tests lie below the chart."""
    run, place, colour = racer.run, racer.axis.place, RACER_COLOURS[racer.name]
    merged = sum(len(part.steps) for part in racer.own) < run.episodes - len(run.marks)
    faint = "episodes, in groups" if merged else "each episode"
    bold = "running mean, exploring" if run.agent.acts else "after each sweep"
    if racer.name:
        bold = racer.label(f"{about}, exploring" if run.agent.acts else about)
    if measure.beside:
        faint, bold = f"{TRUE_SCORE}: {faint}", f"{TRUE_SCORE}: {bold}"
    for steps, _, smooth in racer.paid:
        style = {"color": colour, "linestyle": ":"} if racer.name else {"color": GREEN}
        _line(axes, place(steps), smooth, label=racer.label(PAID), zorder=3, **style)
    for steps, values, smooth in racer.own:
        if measure.noisy and not racer.name:
            _line(axes, place(steps), values, label=faint, color=colour, alpha=0.22, linewidth=1)
        _line(axes, place(steps), smooth, label=bold, color=colour, zorder=3)

    ink, floor = colour if racer.name else INK, axes.get_ylim()[0]
    lines, below = split_at(racer.greedy, floor, racer.axis)
    label = racer.label("greedy policy (best moves only)")
    for steps, values, _ in lines:
        axes.plot(place(steps), values, "o-", label=label, color=ink, ms=3, lw=0.7, zorder=2.5)
    if len(below):
        # The racers get a row each, so that neither hides the other.
        height = np.full(len(below), 0.04 if racer.name == ORIGINAL else 0.015)
        axes.plot(
            place(below), height, color=colour if racer.name else DIM,
            transform=axes.get_xaxis_transform(), **ARROWHEAD,
        )  # fmt: skip
    return bool(len(below))


def _line(axes: Axes, places: Array, values: Array, **style: Any) -> None:
    axes.plot(places, values, marker="o" if len(places) == 1 else "", markersize=3, **style)


def _draw_marks(axes: Axes, marks: Sequence[PlacedMark], with_words: bool) -> None:
    last = axes.get_xlim()[1]
    for mark in reversed(marks):
        axes.axvline(mark.place, color=DIM, linewidth=0.8, linestyle=":", zorder=1.8)
        if mark.first_place < mark.place:
            axes.axvspan(mark.first_place, mark.place, color=DIM, alpha=0.1, linewidth=0)
    groups = crowds([mark.place for mark in marks], WORDS_APART * last) if with_words else []
    for newest, *earlier in groups:
        mark = marks[newest]
        words = mark.text + (f" and {len(earlier)} more" if earlier else "")
        side = 1 if mark.place < 0.03 * last else -1  # at the very left, the words go right
        axes.annotate(
            words, (mark.place, 0.06), (3 * side, 0), ("data", "axes fraction"),
            "offset points", rotation=90, ha="left" if side > 0 else "right", va="bottom",
            zorder=2.2,  # over the faint curve, and under the bold ones
            size=8.5, color=DIM, bbox={"fc": "white", "ec": "none", "alpha": 0.8, "pad": 1},
        )  # fmt: skip
