"""The big chart: each series' mean and band, named at its end, and any one run pointed at."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.analysis.crowding import spread_apart
from simulator.common.words import brief, plural
from simulator.sweep.many_runs import Figure, Series
from simulator.sweep.measures import NAMES
from simulator.ui.context import Context
from simulator.ui.panels.many_runs.comparisons import remover
from simulator.ui.panels.many_runs.header import draw_header
from simulator.ui.panels.many_runs.shared import (
    Pointed,
    current_figure,
    series_colour,
    view_of,
    watch_run,
)
from simulator.ui.toolkit.canvas import Point, inset, line_height
from simulator.ui.toolkit.heat import Scale, round_range
from simulator.ui.toolkit.plot import Plot
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, SMALL, STRONG, Colour, mix

CURVES = "many plot"  # the hit area
HEADER, LABEL_ROW, CROSS = 54, 20, 22
LABEL_LINE = 17  # for each further line of a label
NARROWEST_LABELS, VALUE_ROOM = 150, 68
REACH = 30  # how near the pointer must be to a run's curve
FAINT, OUTDATED = 0.3, 0.55  # shares of a series' colour
WILD = 5  # a start is cut off only if it would make the chart this many times as tall


@dataclass
class Chart:
    """What was last drawn."""

    subject: object = None
    values: Scale = field(default_factory=lambda: Scale(0, 1))
    plot: Plot | None = None


def part_that_matters(figure: Figure) -> Scale:
    """The whole of the curves, unless the first episodes score so wildly as to flatten the rest."""
    whole = np.array([[each.mean, each.low, each.high] for each in figure.series])
    best = [] if figure.best is None else [figure.best]
    later = np.append(whole[..., whole.shape[-1] // 8 :], best)
    later, means = later[np.isfinite(later)], whole[:, 0][np.isfinite(whole[:, 0])]
    if not (later.size and means.size):
        return Scale(0, 1)
    low, high = float(later.min()), float(later.max())
    reach = float(np.ptp(means))
    is_wild = figure.options.measure in NAMES.values() and reach > WILD * (high - low)
    spare = max(0.6 * (high - low), 0.015 * reach) if is_wild else np.inf
    lowest = min(max(float(means.min()), low - spare), low)
    highest = max(min(float(means.max()), high + spare), high)
    return round_range(lowest, highest)


def range_with_earlier(context: Context, figure: Figure) -> Scale:
    wanted = part_that_matters(figure)
    if before := _before(context, figure):
        ends = [*wanted, *(each.final for each in before.series)]
        wanted = round_range(np.nanmin(ends), np.nanmax(ends))
    return wanted


def _steady_range(context: Context, figure: Figure) -> Scale:
    """It holds still during a drag, and while runs arrive for as long as they fill it well."""
    chart, wanted = context.kept(Chart), range_with_earlier(context, figure)
    subject = figure.title, figure.options.unit, figure.world.title
    low, high = chart.values
    fits = low <= wanted.low and wanted.high <= high and 2 * (wanted.high - wanted.low) > high - low
    if subject != chart.subject or not (context.ui.held or (fits and not figure.done)):
        chart.subject, chart.values = subject, wanted
    return chart.values


def run_near(context: Context, point: Point) -> tuple[int, int] | None:
    """The series and seed of the single run whose curve passes nearest."""
    plot, figure = context.kept(Chart).plot, current_figure(context)
    if plot is None or figure is None:
        return None
    at = np.interp(plot.place_at(point[0]), figure.points, np.arange(len(figure.points)))
    runs = [(index, seed) for index, each in enumerate(figure.series) for seed in each.seeds]
    if not runs:
        return None
    curves = np.concatenate([each.curves for each in figure.series if each.seeds])
    values = curves[:, int(at)] * (1 - at % 1) + curves[:, int(np.ceil(at))] * (at % 1)
    away = np.nan_to_num(np.abs(plot.y(values, 1) - point[1]), nan=np.inf)
    return runs[int(away.argmin())] if away.min() <= REACH else None


def _readout(context: Context, figure: Figure, point: Point) -> str:
    if (run := run_near(context, point)) is None or figure is not current_figure(context):
        return ""
    return f"{figure.series[run[0]].label}, seed {run[1]}. Click to watch this run."


def _watch(context: Context) -> None:
    if run := run_near(context, context.ui.pointer):
        watch_run(context, *run)


def _remarks(context: Context, figure: Figure | None) -> list[tuple[str, Colour]]:
    theme, remarks = context.theme, [(view_of(context).problem, context.theme.error)]
    if figure:
        failures = [
            f"{each.label}: {plural(each.failed, 'run')} left out of the mean: {each.error}"
            for each in figure.series
            if each.failed
        ]
        remarks += [(" · ".join(failures), theme.error), (figure.caveat, theme.old)]
    return [remark for remark in remarks if remark[0]]


def draw_chart(context: Context, rect: FRect) -> None:
    ui, canvas, view = context.ui, context.canvas, view_of(context)
    ui.card(rect)
    draw_header(context, FRect(rect.left + 12, rect.top + 10, rect.width - 40, 33))
    body, current = inset(rect, 18, HEADER, 12, 10), current_figure(context)
    figure, chart = current or view.latest, context.kept(Chart)
    for text, ink in _remarks(context, figure):
        lines = canvas.wrap(text, SMALL, body.width)[:2]
        body.height -= len(lines) * line_height(SMALL) + 2
        canvas.paragraph("\n".join(lines), (body.left, body.bottom + 4), body.width, SMALL, ink)
        ui.add(HitArea(text, FRect(body.bottomleft, (body.width, 18 * len(lines))), text))
    chart.plot = None
    if figure is None or not any(np.isfinite(each.mean).any() for each in figure.series):
        stuck = view.problem or (current and current.done)
        waiting = context.snapshot.busy or "Learning…"
        ui.message(body, "There is no curve to draw." if stuck else waiting, BODY)
        return

    longest = max(canvas.width(each.label, STRONG) for each in figure.series)
    margin = min(max(longest + VALUE_ROOM + CROSS + 12, NARROWEST_LABELS), body.width * 0.3)
    unit, span = f"{figure.unit}s", Scale(0, figure.options.length)
    plot = Plot(canvas, inset(body, 0, 0, margin, 0), unit, span, _steady_range(context, figure))
    plot.axes()
    strength = 1 if current else OUTDATED
    colours = [_faded(context, index, strength) for index in range(len(figure.series))]
    for index, curve in earlier_curves(context, figure).items():
        _draw_curve(plot, *curve, _faded(context, index, FAINT), 1.6)
    for each, colour in zip(figure.series, colours, strict=True):
        seen = (each.low <= plot.values.high) & (each.high >= plot.values.low)
        plot.band(figure.points[seen], each.low[seen], each.high[seen], colour)
    if figure.best is not None:
        plot.level(figure.best, "", context.theme.reward)
    for each, colour in zip(figure.series, colours, strict=True):
        _draw_curve(plot, figure.points, each.mean, colour, 2.4)
    _draw_labels(context, plot, figure, colours, body.right)
    if current:
        chart.plot = plot
        _draw_pointed(context, plot, current)
        readout, watch = partial(_readout, context, current), partial(_watch, context)
        ui.add(HitArea(CURVES, plot.area, release=lambda _: watch(), readout=readout))


def _faded(context: Context, index: int, strength: float) -> Colour:
    return mix(context.theme.panel, series_colour(context.theme, index), strength)


def _draw_curve(plot: Plot, points: Array, values: Array, colour: Colour, width: float) -> None:
    known = np.isfinite(values) & (points <= plot.span.high)
    plot.curve(points[known], values[known], colour, width)


def _before(context: Context, figure: Figure) -> Figure | None:
    """The earlier figure, if it can be drawn on the same axes."""
    before = view_of(context).before
    alike = before and (before.title, before.options.unit) == (figure.title, figure.options.unit)
    return before if alike else None


def earlier_curves(context: Context, figure: Figure) -> dict[int, tuple[Array, Array]]:
    """The points and means from before the latest change, by the index of their series."""
    if not (before := _before(context, figure)):
        return {}
    means = {each.comparison: each.mean for each in before.series}
    return {
        index: (before.points, means[each.comparison])
        for index, each in enumerate(figure.series)
        if each.comparison in means
    }


def _draw_pointed(context: Context, plot: Plot, figure: Figure) -> None:
    index, seed = context.kept(Pointed).run or (-1, -1)
    if 0 <= index < len(figure.series) and seed in (series := figure.series[index]).seeds:
        colour = mix(series_colour(context.theme, index), context.theme.text, 0.6)
        _draw_curve(plot, figure.points, series.curves[series.seeds.index(seed)], colour, 1.2)


def _draw_labels(
    context: Context, plot: Plot, figure: Figure, colours: list[Colour], right: float
) -> None:
    area, best = plot.area, figure.best
    ends = [np.nan_to_num(each.final, nan=plot.values.low) for each in figure.series]
    ends += [] if best is None else [best]
    width, most = right - area.right - 10, (area.height / len(ends) - LABEL_ROW) // LABEL_LINE + 1
    labels = [_lines_of(context, each, width - CROSS, most) for each in figure.series]
    pitch = LABEL_ROW + LABEL_LINE * (max(map(len, labels)) - 1)
    spare = (pitch - LABEL_ROW) / 2
    wanted = plot.y(np.array(ends)).tolist()
    heights = spread_apart(wanted, pitch, area.top + spare, area.bottom - spare)
    rows = [FRect(area.right + 10, y - 10, width, LABEL_ROW) for y in heights]
    for each, lines, colour, row in zip(figure.series, labels, colours, rows, strict=False):
        _draw_label(context, each, lines, colour, row, figure.summed)
    if best is not None:
        text = f"{figure.best_name} {brief(best)}"
        context.canvas.text(text, rows[-1].midleft, SMALL, context.theme.reward)


def _fitted(context: Context, label: str, room: float) -> str:
    """A setting's name is cut short before its value is, since the value tells series apart."""
    canvas, (name, equals, value) = context.canvas, label.rpartition(" = ")
    kept = canvas.width(equals + value, STRONG)
    if not equals or "=" in name or kept > room * 0.7:
        return canvas.shortened(label, STRONG, room)
    if canvas.width(label, STRONG) <= room:
        return label
    return canvas.shortened(name, STRONG, room - kept) + equals + value


def _lines_of(context: Context, series: Series, room: float, most: float) -> list[str]:
    """Its name and number, cut short only if they need more than the `most` lines.

    An outdated number is not written at all.
    """
    canvas, known = context.canvas, current_figure(context) and np.isfinite(series.final)
    gap = ":  " if "=" in series.label else "  "  # or two numbers would run together
    value = gap + (brief(series.final) if known else "…")
    name, comma, last = series.label.rpartition(", ")
    if canvas.width(series.label + value, STRONG) <= room:
        return [series.label + value]
    if comma and canvas.width(last + value, STRONG) <= room:
        lines = [*canvas.wrap(f"{name},", STRONG, room), last + value]
    else:
        lines = canvas.wrap(series.label + value, STRONG, room)
    if len(lines) <= most and all(canvas.width(each, STRONG) <= room for each in lines):
        return lines
    return [_fitted(context, series.label, room - canvas.width(value, STRONG)) + value]


def _draw_label(
    context: Context, series: Series, lines: list[str], colour: Colour, row: FRect, summed: bool
) -> None:
    ui, canvas, theme = context.ui, context.canvas, context.theme
    words = row.inflate(0, LABEL_LINE * (len(lines) - 1))
    words.width = max(
        canvas.text(line, (row.left, words.top + row.height / 2 + at * LABEL_LINE), STRONG, colour)
        for at, line in enumerate(lines)
    )
    tip = f"{series.label}. The number is the mean of {plural(series.runs, 'run')}"
    when = "at their end" if summed else "over their last tenth"
    ui.add(HitArea(f"series {series.label}", words, f"{tip} {when}."))
    if remove := remover(context, series.comparison):
        cross, name = FRect(words.right + 2, row.top, 20, row.height), f"remove {series.label}"
        ink = theme.text if ui.is_hot(name) else theme.dim
        canvas.text("×", cross.center, BODY.sized(16), ink, "centre")
        ui.control(HitArea(name, cross, "Remove this comparison.", remove), 5)
