"""Curves over the episodes of a run."""

from functools import partial

import numpy as np
from pygame import FRect

from simulator.curves import (
    Measure,
    Stretch,
    breaks,
    close_up,
    greedy_stretches,
    measures,
    spaced_breaks,
    stretches,
    target_of,
)
from simulator.live import travel
from simulator.ui.canvas import Point, inset
from simulator.ui.context import Context
from simulator.ui.heat import SteadyRange
from simulator.ui.panels.charts import (
    SPANS,
    CurveOptions,
    draw_legend,
    plot_over_run,
    span_of_steps,
)
from simulator.ui.plot import NOTE, Plot
from simulator.ui.screen import Spot, on_arrows
from simulator.ui.theme import HEADING, NUMBER, mix
from simulator.ui.widgets import Choice
from simulator.words import brief


def draw_learning_curve(context: Context, rect: FRect) -> None:
    ui, theme, run, options = context.ui, context.theme, context.run, context.kept(CurveOptions)
    offered = measures(run.world, run.setup.agent.plans)
    measure = offered[min(options.measure, len(offered) - 1)]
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
    context.canvas.text(latest, (rect.right - 16, rect.top + 22), NUMBER, theme.accent, "right")
    legend = [("after each sweep" if run.setup.agent.plans else "while exploring", theme.accent)]
    if greedy_stretches(run.verdicts[:1], (), measure):
        legend.append(("greedy", theme.text))
    if run.rival:
        agents = run.rival.setup.agent.title, run.setup.agent.title
        names = agents if len(set(agents)) > 1 else ("original", "fork")
        legend = [(names[0], theme.rival), (f"{names[1]}, both exploring", theme.accent)]
    elif run.ghosts and rect.width > 320:
        name = run.ghosts[0].name if len(run.ghosts) == 1 else f"{len(run.ghosts)} others"
        legend.append((context.canvas.shortened(name, NOTE, rect.width - 290), theme.faint))
    draw_legend(context, (rect.left + 16, rect.bottom - 17), legend)


def draw_measure(context: Context, rect: FRect, measure: Measure) -> str:
    """Each episode faintly, and their running mean boldly. Returns the latest mean."""
    run, theme = context.run, context.theme
    steps, log = span_of_steps(context)
    cuts = partial(spaced_breaks, measure=measure, steps=steps, log=log)
    own_cuts = cuts(run.marks)
    own = stretches(run.record, own_cuts, measure, steps, log)
    greedy = greedy_stretches(run.verdicts, own_cuts, measure, steps.low)
    others = [(each.name, theme.faint, each.record, each.marks) for each in run.ghosts]
    others += [("original", theme.rival, run.rival.record, run.rival.marks)] if run.rival else []
    ghosts = [
        (name, colour, part)
        for name, colour, record, marks in others
        for part in stretches(record, cuts(marks), measure, steps, log)
    ]
    target = target_of(run.world, measure, run.check.truth if run.check else None)
    # The odd disaster is cut off, or it would flatten the rest.
    heights = [np.percentile(part.values, [5, 100]) for part in own]
    heights += [
        np.percentile(part.smooth, [2, 100]) for part in (*own, *(each[2] for each in ghosts))
    ]
    heights += [part.values[-1:] for part in greedy]
    heights.append(np.array([0, target[0] + abs(target[0]) * 0.05 if target else 0]))
    parts = [*own, *(each[2] for each in ghosts)]
    later = np.concatenate([[], *(each.smooth[each.steps > steps.high / 5] for each in parts)])
    every = np.concatenate(heights)
    if len(later) and not log:
        every = np.array(close_up(every.min(), later.min(), every.max()) or every)
    subject = run.setup, measure, context.kept(CurveOptions).span
    values = context.kept(SteadyRange, measure.name).around(every, subject)

    plot = plot_over_run(context, rect, values)
    for part in own:
        plot.curve(part.steps, part.values, mix(theme.panel, theme.accent, 0.3))
    for _, colour, part in ghosts:
        plot.curve(part.steps, part.smooth, colour, 1.8)
    for part in () if run.rival else greedy:
        plot.curve(part.steps, part.values, theme.text, 1)
        plot.curve(part.steps[-1:], part.values[-1:], theme.text, 2)
    for part in own:
        plot.curve(part.steps, part.smooth, theme.accent, 2)
    for name, (colour, part) in {name: (colour, part) for name, colour, part in ghosts}.items():
        plot.name_end(name, part.steps[-1], part.smooth[-1], mix(colour, theme.text, 0.3))
    plot.marks(run.marks)
    if target:
        since = max((mark.step for mark in breaks(run.marks, measure)), default=0)
        whose = "fork: " if run.rival and run.check else ""
        plot.level(target[0], whose + target[1], theme.reward, since)
    if run.end > run.steps:
        plot.cursor(run.steps)
    if not run.episodes and not ghosts:
        plot.message("No episode has ended yet")
    named = {"running mean": own, "greedy": greedy}
    for name, _, part in ghosts:
        named.setdefault(name, []).append(part)

    def visit(point: Point) -> None:
        context.when_ready(context.aimed(travel.visit, round(plot.step_at(point[0]))))

    spot = Spot(f"curve of {measure.name}", plot.area, press=visit, drag=visit)
    spot.readout = partial(_readout, context, plot, named)
    spot.key = on_arrows(lambda right, _: visit((float(plot.x(run.steps)) + 12 * right, 0)))
    context.ui.control(spot, 2)
    return brief(own[-1].smooth[-1]) if own else ""


def _readout(context: Context, plot: Plot, named: dict[str, list[Stretch]], point: Point) -> str:
    lines = [f"Step {round(plot.step_at(point[0])):,}. Click to go back to it."]
    lines += [mark.text for mark in context.run.marks if abs(plot.x(mark.step) - point[0]) < 5][-5:]
    for name, parts in named.items():
        if parts:
            steps, _, smooth = (np.concatenate(each) for each in zip(*parts, strict=True))
            lines.append(f"{name}: {brief(smooth[np.abs(plot.x(steps) - point[0]).argmin()])}")
    return "\n".join(lines)
