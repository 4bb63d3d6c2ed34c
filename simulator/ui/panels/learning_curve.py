"""Curves over the episodes of a run."""

from functools import partial
from typing import NamedTuple

import numpy as np
from pygame import FRect

from simulator.analysis import curves
from simulator.analysis.axis import RunAxis, axis_of, marks_of_all
from simulator.analysis.curves import Measure, Stretch
from simulator.common.words import brief, plural
from simulator.run.reference_curve import ReferenceCurve
from simulator.session.commands import travel
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.parts.charts import SPANS, CurveOptions, draw_legend, extent_of
from simulator.ui.toolkit.canvas import Point, inset
from simulator.ui.toolkit.plot import NOTE, Plot
from simulator.ui.toolkit.screen import HitArea, on_arrows
from simulator.ui.toolkit.theme import HEADING, NUMBER, Colour, mix
from simulator.ui.toolkit.widgets import Choice, choices_of

ARROW_KEY_MOVE, NEAR = 12, 20  # layout units
WORDS_FROM = 110  # in a lower plot of both score and reward, words would hide the curves
TESTED = "best moves only"
LEGEND_ABOUT = (
    "While exploring: the training episodes, in which some moves are random; the bold line is "
    "their recent mean. Best moves only: tests with no random moves, called the greedy policy."
)


class Curve(NamedTuple):
    name: str
    colour: Colour
    axis: RunAxis
    parts: list[Stretch]


def racer_names(run: RunView) -> tuple[str, str]:
    """The original's and the fork's: their agents, if those differ."""
    first, second = (run.rival or run).setup.agent.title, run.setup.agent.title
    return (first, second) if first != second else ("original", "fork")


def draw_learning_curve(context: Context, rect: FRect) -> None:
    ui, theme, run, options = context.ui, context.theme, context.run, context.kept(CurveOptions)
    offered = curves.charts_of(
        run.world, not run.agent.acts, run.settings, run.marks, bool(run.rival)
    )
    measure = next((each for each in offered if each.name == options.measure), offered[0])
    ui.card(rect)
    choices = [
        Choice(
            each.name, partial(setattr, options, "measure", each.name), each.about, each is measure
        )
        for each in offered
    ]
    at = rect.left + 16, rect.top + 22
    ui.link_menu("measure", measure.name.upper(), at, HEADING, choices, measure.about)
    menu_left = _draw_axis_menu(context, (rect.right - 30, rect.bottom - 17))

    latest = draw_measure(context, inset(rect, 14, 40, 16, 30), measure)
    right, y = rect.right - 16, rect.top + 22
    width = context.canvas.text(latest, (right, y), NUMBER, theme.accent, "right")
    if latest and run.agent.acts:
        tip = f"The mean of recent {run.world.noun('episode')}s, where the bold line ends."
        ui.add(HitArea("latest mean", FRect(right - width, y - 6, width, 14), tip))
    explores = run.agent.acts and run.world.has_choices
    own = "recent episodes" if run.agent.acts else "after each sweep"
    legend = [("while exploring" if explores else own, theme.accent)]
    if run.world.has_choices and curves.greedy_stretches(run.evaluations[:1], (), measure):
        legend.append((TESTED, theme.text))
    if run.rival:
        first_name, second_name = _fitted_names(context, menu_left - rect.left - 62, explores)
        legend = [(first_name, theme.rival), (second_name, theme.accent)]
    elif run.reference_curves and rect.width > 350:
        first, *rest = run.reference_curves
        name = f"{1 + len(rest)} others" if rest else first.name
        fits = context.canvas.width(name, NOTE) <= rect.width - 310
        legend.append((name if fits else "other", theme.faint))
    draw_legend(context, (rect.left + 16, rect.bottom - 17), legend)
    if explores:
        ui.add(HitArea("legend", FRect(rect.left + 16, rect.bottom - 25, 200, 16), LEGEND_ABOUT))


def _fitted_names(context: Context, room: float, explores: bool) -> tuple[str, str]:
    """The racers' names, with as much as fits in this width."""
    canvas, (first, second) = context.canvas, racer_names(context.run)
    first = canvas.shortened(first, NOTE, max(room / 2, room - canvas.width(second, NOTE)))
    room -= canvas.width(first, NOTE)
    if explores and canvas.width(longer := f"{second}, both exploring", NOTE) <= room:
        return first, longer
    return first, canvas.shortened(second, NOTE, room + 1)


def _draw_axis_menu(context: Context, right: Point) -> float:
    """Returns its left edge."""
    options, plans = context.kept(CurveOptions), not context.run.agent.acts
    units = {
        "steps": ("by step", "Compare runs after equally many steps."),
        "episodes": ("by sweep", "Count passes over all the states.") if plans
        else ("by episode", "Give every episode the same width, however long it lasted."),
    }  # fmt: skip
    tips = {axis: tip for axis, (_, tip) in units.items()}
    choices = choices_of(options, "axis", tips, lambda axis: units[axis][0])
    tip = "Plot by step or by episode, and choose which part of the run to see."
    if context.run.world.one_step and not plans:
        choices, tip = [], "Choose which part of the run to see."
    choices += choices_of(options, "span", SPANS)
    at = right[0] - context.canvas.width(options.span, NOTE), right[1]
    context.ui.link_menu("span", options.span, at, NOTE, choices, tip)
    return at[0]


def draw_measure(context: Context, rect: FRect, measure: Measure) -> str:
    """Each episode faintly, and their running mean boldly. Returns the latest mean."""
    run, theme, options = context.run, context.theme, context.kept(CurveOptions)
    span, log, axis = extent = extent_of(context)
    cuts = curves.spaced_breaks(run.marks, measure, span, log, axis)
    own = curves.stretches(run.record, cuts, measure, span, log, axis)
    evaluations = () if run.rival or not run.world.has_choices else run.evaluations
    greedy = curves.greedy_stretches(evaluations, cuts, measure, axis.step(span.low))

    def curve_of(other: ReferenceCurve | RunView, name: str, colour: Colour) -> Curve:
        its_axis = axis_of(other.record, axis.by_episode)
        its_cuts = curves.spaced_breaks(other.marks, measure, span, log, its_axis)
        parts = curves.stretches(other.record, its_cuts, measure, span, log, its_axis)
        return Curve(name, colour, its_axis, parts)

    others = [curve_of(each, each.name, theme.faint) for each in run.reference_curves]
    marks = {"fork": (run.marks, axis)}
    if run.rival:
        others.append(curve_of(run.rival, racer_names(run)[0], theme.rival))
        marks["original"] = run.rival.marks, others[-1].axis
    target = curves.target_of(run.world, measure, run.check.solution if run.check else None)
    levels = [target[0], target[0] + abs(target[0]) * 0.05] if target else []
    bold = [*own, *(part for other in others for part in other.parts)]
    heights = curves.heights_to_show(own, bold, greedy, levels, log)
    paid = []
    if measure.beside:
        its_cuts = curves.spaced_breaks(run.marks, measure.beside, span, log, axis)
        paid = curves.stretches(run.record, its_cuts, measure.beside, span, log, axis)
        heights = np.append(heights, curves.heights_to_show([], paid, [], [], log))
        _draw_both_names(context, (rect.left + 2, rect.top + 4), own, paid)
        rect = inset(rect, 0, 18, 0, 0)
    values = context.steady_range(measure.name, heights, measure, options.span, axis.unit)

    plot = extent.plot(context, rect, values)
    for part in own:
        plot.curve(part.steps, part.values, mix(theme.panel, theme.accent, 0.3))
    for other in others:
        for part in other.parts:
            plot.along(other.axis.place).curve(part.steps, part.smooth, other.colour, 1.8)
    lines, below = curves.split_at(greedy, values.low, axis)
    for part in lines:
        plot.curve(part.steps, part.values, theme.text, 1 if len(part.steps) > 1 else 0.6)
    for part in greedy:
        plot.curve(part.steps[-1:], part.values[-1:], theme.text, 2)
    plot.below(below, theme.dim)
    for parts, colour in ((paid, theme.reward), (own, theme.accent)):
        for part in parts:
            plot.curve(part.steps, part.smooth, colour, 2)
    roomy = plot.area.height >= WORDS_FROM or not paid
    tagged = others[-1:] if run.rival else others  # a race has lines enough without more names
    for name, colour, its_axis, parts in tagged if roomy else []:
        for steps, _, smooth in parts[-1:]:
            ink = mix(colour, theme.text, 0.3)
            plot.along(its_axis.place).name_end(name, steps[-1], smooth[-1], ink)
    plot.placed_marks(marks_of_all(marks), worded=roomy)
    if target:
        since = max((mark.step for mark in curves.breaks(run.marks, measure)), default=0)
        whose = "fork: " if run.rival and run.check else ""
        plot.level(
            target[0], whose + target[1], theme.accent if measure.beside else theme.reward, since
        )
    if run.end > run.steps:
        plot.cursor(run.steps)
    if not run.episodes and not bold:
        unit = run.world.noun("episode")
        context.ui.message(plot.area, f"No {unit} {'' if run.world.one_step else 'has ended '}yet")

    mean = curves.TRUE_SCORE if measure.beside else f"mean of recent {run.world.noun('episode')}s"
    named = [
        Curve(racer_names(run)[1] if run.rival else mean, theme.accent, axis, own),
        Curve(TESTED, theme.text, axis, greedy),
        Curve(curves.PAID, theme.reward, axis, paid),
    ]
    _answer_pointer(context, plot, f"curve of {measure.name}", [*named, *others])
    return brief(own[-1].smooth[-1]) if own else ""


def _draw_both_names(
    context: Context, at: Point, score: list[Stretch], paid: list[Stretch]
) -> None:
    """With their latest values. In a race, only the fork's reward is drawn."""
    theme, whose = context.theme, "fork's " if context.run.rival else ""
    both = (curves.TRUE_SCORE, score, theme.accent), (whose + curves.PAID, paid, theme.reward)
    legend = [
        (f"{name} {brief(parts[-1].smooth[-1]) if parts else ''}".strip(), colour)
        for name, parts, colour in both
    ]
    draw_legend(context, at, legend)


def _answer_pointer(context: Context, plot: Plot, name: str, shown: list[Curve]) -> None:
    run, axis = context.run, shown[0].axis

    def step_at(place: float) -> int:
        """The end of the curve is the furthest step, though its episode may not be over."""
        return run.end if round(place) >= axis.place(run.end) else axis.step(place)

    def visit(place: float) -> None:
        context.when_ready(context.aimed(travel.visit, step_at(place)))

    def point_to(point: Point) -> None:
        visit(plot.place_at(point[0]))

    def move(right: int, _: int) -> None:
        now = float(axis.place(run.steps))
        place = plot.place_at(float(plot.x(run.steps)) + ARROW_KEY_MOVE * right)
        visit(now + right * max(abs(place - now), 1))

    def readout(point: Point) -> str:
        step = step_at(plot.place_at(point[0]))
        finished = plural(int(axis.place(step)), axis.unit.removesuffix("s"))
        when = f"{run.world.noun('step').capitalize()} {step:,}"
        when = f"After {finished}, at step {step:,}" if axis.by_episode else when
        near = [mark.text for mark in run.marks if abs(plot.x(mark.step) - point[0]) < 5]
        values = (_value_at(plot.along(each.axis.place), each, point[0]) for each in shown)
        return "\n".join([f"{when}. Click to go back to it.", *near[-5:], *filter(None, values)])

    hit_area = HitArea(name, plot.area, press=point_to, drag=point_to)
    hit_area.readout, hit_area.key = readout, on_arrows(move)
    context.ui.control(hit_area, 2)


def _value_at(plot: Plot, curve: Curve, x: float) -> str:
    """Nothing beyond the curve's ends."""
    if not curve.parts:
        return ""
    steps, _, smooth = (np.concatenate(each) for each in zip(*curve.parts, strict=True))
    xs = plot.x(steps)
    if not xs[0] - NEAR <= x <= xs[-1] + NEAR:
        return ""
    value = smooth[::-1][np.abs(xs[::-1] - x).argmin()]  # the newest of those at one place
    return f"{curve.name}: {brief(value)}" + ", below the chart" * bool(value < plot.values.low)
