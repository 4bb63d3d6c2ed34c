"""Curves over the episodes of a run."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from pygame import FRect

from simulator.curves import Measure, Stretch, measures, stretches
from simulator.history import END_STEP, SCORE
from simulator.ui.canvas import Point, inset
from simulator.ui.context import Context
from simulator.ui.heat import Scale, SteadyRange
from simulator.ui.plot import NOTE, Plot
from simulator.ui.screen import Spot
from simulator.ui.theme import HEADING, NUMBER, Colour, mix
from simulator.ui.widgets import Choice
from simulator.words import brief

NEWEST_EPISODES = 100
SPANS = {
    "whole run": "From the first step to now.",
    "log scale": "The whole run, with the early steps stretched.",
    "latest": f"The latest {NEWEST_EPISODES} episodes.",
}


@dataclass
class CurveOptions:
    measure: int = 0
    span: str = "whole run"


def plot_over_run(context: Context, rect: FRect, values: Scale) -> Plot:
    """Axes over the steps that the user has chosen to see."""
    steps, log = span_of_steps(context)
    plot = Plot(context.canvas, rect, steps, values, log)
    plot.axes()
    return plot


def span_of_steps(context: Context) -> tuple[Scale, bool]:
    run, span = context.run, context.kept(CurveOptions).span
    episodes = run.record.episodes
    if span == "latest" and len(episodes) > NEWEST_EPISODES:
        return Scale(episodes[-NEWEST_EPISODES - 1, END_STEP], run.steps), False
    # An earlier run is followed a little way ahead, so that there is something to race.
    ahead = [min(ghost.record.last_step, 3 * run.steps + 100) for ghost in run.ghosts]
    last = max(run.steps, 20, *ahead)
    # A linear axis would squeeze all the learning of a very long run into its first pixel.
    log = span == "log scale" or (span == "whole run" and last > 200 * run.setup.tuning.effort)
    return Scale(10 if log else 0, last), log


def draw_learning_curve(context: Context, rect: FRect) -> None:
    ui, options, offered = context.ui, context.kept(CurveOptions), measures(context.run.world)
    measure = offered[options.measure]
    ui.card(rect)
    choices = [
        Choice(each.name, partial(setattr, options, "measure", index), each.about, each is measure)
        for index, each in enumerate(offered)
    ]
    at = rect.left + 16, rect.top + 22
    ui.link_menu("measure", measure.name.upper(), at, HEADING, choices, measure.about)
    spans = [
        Choice(span, partial(setattr, options, "span", span), tip, span == options.span)
        for span, tip in SPANS.items()
    ]
    at = rect.right - 30 - context.canvas.width(options.span, NOTE), rect.bottom - 17
    ui.link_menu("span", options.span, at, NOTE, spans, "Which steps the curves cover.")

    latest = draw_measure(context, inset(rect, 14, 40, 16, 30), measure)
    context.canvas.text(latest, (rect.right - 16, rect.top + 22), NUMBER, align="right")
    legend = [("while exploring", context.theme.accent)]
    legend += [(ghost.name, context.theme.faint) for ghost in context.run.ghosts[-1:]]
    draw_legend(context, (rect.left + 16, rect.bottom - 17), legend)


def draw_legend(context: Context, at: Point, entries: list[tuple[str, Colour]]) -> None:
    left, y = at
    for label, colour in entries:
        context.canvas.box(FRect(left, y - 1.5, 12, 3), colour, 1)
        left += context.canvas.text(label, (left + 16, y), NOTE, context.theme.dim) + 27


def draw_measure(context: Context, rect: FRect, measure: Measure) -> str:
    """Each episode faintly, and their running mean boldly. Returns the latest mean."""
    run, theme = context.run, context.theme
    steps, log = span_of_steps(context)
    own = stretches(run.record, run.marks, measure, steps, log)
    ghosts = [stretches(each.record, each.marks, measure, steps, log) for each in run.ghosts]
    goal = run.world.goal if measure.column == SCORE else None
    heights = [np.array([0, goal.score_line * 1.05 if goal else 0])]
    # The odd disaster is cut off, or it would flatten the rest.
    heights += [np.percentile(part.values, [2, 100]) for part in own]
    heights += [part.smooth for parts in (own, *ghosts) for part in parts]
    subject = run.setup, measure, context.kept(CurveOptions).span
    values = context.kept(SteadyRange, measure.name).around(np.concatenate(heights), subject)

    plot = plot_over_run(context, rect, values)
    for part in own:
        plot.curve(part.steps, part.values, mix(theme.panel, theme.accent, 0.3))
    for part in (part for parts in ghosts for part in parts):
        plot.curve(part.steps, part.smooth, theme.faint, 1.5)
    for part in own:
        plot.curve(part.steps, part.smooth, theme.accent, 2)
    if goal:
        plot.level(goal.score_line, f"solved {brief(goal.score_line)}", theme.reward)
    plot.marks(run.marks)
    if not run.episodes:
        plot.message("No episode has ended yet")
    readout = partial(_readout, context, plot, own)
    context.ui.add(Spot(f"curve of {measure.name}", plot.area, readout=readout))
    return brief(own[-1].smooth[-1]) if own else ""


def _readout(context: Context, plot: Plot, parts: list[Stretch], point: Point) -> str:
    lines = [mark.text for mark in context.run.marks if abs(plot.x(mark.step) - point[0]) < 4][-5:]
    if parts:
        steps, values, smooth = (np.concatenate(each) for each in zip(*parts, strict=True))
        index = np.abs(plot.x(steps) - point[0]).argmin()
        lines.append(f"step {int(steps[index]):,}: {brief(values[index])}")
        lines.append(f"running mean {brief(smooth[index])}")
    return "\n".join(lines)
