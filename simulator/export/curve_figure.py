"""The learning curve, and under it the distance from Q*, as a figure."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter

from simulator.curves import (
    LONG_RUN,
    Stretch,
    breaks,
    greedy_stretches,
    measures,
    stretches,
    target_of,
)
from simulator.evaluation import Verdict
from simulator.export.heading import details_of, title_of
from simulator.export.kinds import Report
from simulator.figures import COLOURS, DIM, INK, add_heading, report_figure, steps_along
from simulator.marks import Mark
from simulator.notes import read_notes
from simulator.run import Run
from simulator.truth import solve
from simulator.words import brief, compact
from simulator.worlds.finite import FiniteWorld

BLUE, ORANGE, GREEN = COLOURS[:3]
WORDS_APART = 0.025  # of the axis, or the words of two marks would overlap


def write_curves(run: Run, path: Path, report: Report) -> list[str]:
    verdicts, distances = read_notes(run.notes)
    log = not run.marks and run.steps > LONG_RUN * run.setup.tuning.effort
    heights = [2.3, 1] if len(distances) else [1]
    with report_figure(path, (9, 6.6 if len(distances) else 5.2)) as figure:
        plots = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
        top, bottom = plots[0, 0], plots[-1, 0]
        _draw_measure(top, run, verdicts, log)
        if len(distances):
            bottom.plot(*distances.T, color=ORANGE, label="distance from Q*")
            bottom.set(ylabel="Largest |Q − Q*|", ylim=(0, None))
        steps_along(bottom, max(run.steps, 1))
        if log:
            bottom.set(xlim=(1, run.steps), xscale="log", xlabel="Steps (log scale)")
            bottom.xaxis.set_major_formatter(FuncFormatter(lambda step, _: compact(step)))
        for axes in plots[:, 0]:
            _draw_marks(axes, run.marks, worded=axes is top)
        add_heading(top, title_of(run), details_of(run))
        figure.align_ylabels()
        if any(axes.get_legend_handles_labels()[0] for axes in plots[:, 0]):
            figure.legend(loc="outside lower center", ncols=5, fontsize=9, columnspacing=1.5)
        report(0.5)
    return []


def _draw_measure(axes: Axes, run: Run, verdicts: Sequence[Verdict], log: bool) -> None:
    world, plans, last = run.world, run.setup.agent.plans, max(run.steps, 1)
    measure = measures(world, plans)[0]
    axes.set_ylabel(measure.name)
    own = stretches(run.record, run.marks, measure, (0, last), log)
    greedy = greedy_stretches(verdicts, run.marks, measure)

    named: set[str] = set()

    def line(steps: Any, values: Any, name: str, **style: Any) -> None:
        if len(steps) == 1:
            style |= {"marker": "o", "markersize": 3}
        axes.plot(steps, values, label="" if name in named else name, **style)
        named.add(name)

    merged = sum(len(part.steps) for part in own) < run.episodes - len(run.marks)
    for part in own:
        if measure.noisy:
            name = "episodes, in groups" if merged else "each episode"
            line(part.steps, part.values, name, color=BLUE, alpha=0.25, linewidth=1)
        name = "after each sweep" if plans else "running mean, exploring"
        line(part.steps, part.smooth, name, color=BLUE, zorder=3)
    for part in greedy:
        line(part.steps, part.values, "greedy policy", color=INK, linewidth=1.1)
    truth = solve(world, run.settings["gamma"]) if isinstance(world, FiniteWorld) else None
    if target := target_of(world, measure, truth):
        since = max((mark.step for mark in breaks(run.marks, measure)), default=0)
        level, name = target
        line([since, last], [level, level], name, color=GREEN, linewidth=1.3, linestyle="--")
    if not own:
        words = "No episode has ended yet"
        axes.text(0.5, 0.3, words, transform=axes.transAxes, ha="center", color=DIM)
    elif measure.noisy:
        _cut_off_disasters(axes, own)


def _cut_off_disasters(axes: Axes, own: Sequence[Stretch]) -> None:
    """A few ruinous early episodes would flatten the rest."""
    usual = min(np.percentile(part.values, 15) for part in own)
    worst, best = axes.dataLim.intervaly
    if (room := 2 * (best - usual)) > 0 and best - worst > 3 * room:
        axes.set_ylim(best - room, best + room / 20)
        axes.set_ylabel(f"{axes.get_ylabel()}\n(cut off below; it falls to {brief(worst)})")


def _draw_marks(axes: Axes, marks: Sequence[Mark], worded: bool) -> None:
    last = axes.get_xlim()[1]
    crowds: list[list[Mark]] = []  # the latest of each speaks for it
    for mark in reversed(marks):
        axes.axvline(mark.step, color=DIM, linewidth=0.8, linestyle=":", zorder=1.8)
        if mark.first_step < mark.step:
            axes.axvspan(mark.first_step, mark.step, color=DIM, alpha=0.1, linewidth=0)
        if not crowds or mark.step <= crowds[-1][0].step - WORDS_APART * last:
            crowds.append([])
        crowds[-1].append(mark)
    for mark, *earlier in crowds if worded else ():
        words = mark.text + (f" and {len(earlier)} more" if earlier else "")
        side = 1 if mark.step < 0.03 * last else -1  # at the very left, the words go right
        axes.annotate(
            words, (mark.step, 0.02), (3 * side, 0), ("data", "axes fraction"),
            "offset points", rotation=90, ha="left" if side > 0 else "right", va="bottom",
            zorder=1.9,  # over the marks, and under the curves
            size=8.5, color=DIM, bbox={"fc": "white", "ec": "none", "alpha": 0.8, "pad": 1},
        )  # fmt: skip
