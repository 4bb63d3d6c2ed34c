"""The picture beside each stage's table. Each returns the room that it leaves for words."""

from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief
from simulator.explain.wording import worded
from simulator.ui.context import Context
from simulator.ui.panels.network.plane import MapPlane
from simulator.ui.panels.network.tiles import draw_tile
from simulator.ui.panels.network.training_step.walk import ShownStep, Walk
from simulator.ui.toolkit.canvas import Point, inset
from simulator.ui.toolkit.heat import Scale, colour_bar, round_range
from simulator.ui.toolkit.plot import NOTE
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import INK, WHITE
from simulator.worlds.gym.tabled import NOWHERE

LABEL, GAP = 18, 16
MOST_DOTS = 256


def draw_memory(shown: ShownStep, context: Context, rect: FRect) -> FRect:
    """The stored steps from oldest to newest, with a tick for each that was drawn."""
    canvas, theme, record = context.canvas, context.theme, shown.step.record
    if record.recipe.buffer == 1:
        return inset(rect, 0, 4, 0, 0)
    bar, oldest = FRect(rect.left, rect.top + 6, rect.width, 26), record.step - record.stored
    canvas.box(bar, theme.control, 4)
    xs = bar.left + 2 + (bar.width - 4) * (record.serials - oldest + 0.5) / record.stored
    for x in np.unique(xs.round()).tolist():
        canvas.rule((x, bar.top + 4), (x, bar.bottom - 4), theme.accent)
    x = float(xs[context.kept(Walk).pointed_row])
    canvas.box(FRect(x - 1.5, bar.top - 3, 3, bar.height + 6), theme.old, 1)
    y = bar.bottom + 12
    canvas.text(f"oldest: step {oldest + 1:,}", (bar.left, y), NOTE, theme.dim)
    canvas.text(f"newest: step {record.step:,}", (bar.right, y), NOTE, theme.dim, "right")
    return inset(rect, 0, bar.height + 32, 0, 0)


def draw_fit(shown: ShownStep, context: Context, rect: FRect) -> FRect:
    """Each pair's target against its Q."""
    canvas, theme = context.canvas, context.theme
    square = _square(rect)
    pairs = np.stack([shown.step.q[0], shown.step.record.targets.targets], axis=1)
    low, high = round_range(float(pairs.min()), float(pairs.max()))
    area = inset(square, 5, 5, 5, 5)
    points = area.bottomleft + (pairs - low) / (high - low) * (area.width, -area.height)
    canvas.box(square, theme.background, 4)
    canvas.line(area.bottomleft, area.topright, theme.faint)
    canvas.scatter([canvas.dot(1.6, theme.accent)] * len(points), points)
    canvas.circle(tuple(points[context.kept(Walk).pointed_row]), 5, theme.old, 1.5)
    _name_axes(context, square, worded(shown.world, "Q"), "y")
    tip = f"Q across and its target y up, both from {brief(low)} to {brief(high)}."
    context.ui.add(HitArea("fit", square, worded(shown.world, tip)))
    return inset(rect, square.right - rect.left + GAP, 0, 0, 0)


def draw_change(
    shown: ShownStep, change: Array, with_table: bool, context: Context, rect: FRect
) -> FRect:
    """A map of how much V rose."""
    reach = round_range(0, float(np.abs(change).max())).high
    scale = Scale(-reach, reach)
    if shown.axes:
        right = _draw_slice(context, _square(rect), shown, change, scale)
    else:
        right = _draw_grids(context, rect, shown, change, scale, with_table)
    words = inset(rect, right - rect.left + GAP, 0, 0, LABEL)
    if change.any():
        foot = FRect(words.bottomleft, (words.width, LABEL))
        colour_bar(context.canvas, foot, scale, "change in V" * (words.width > 240))
    return words


def _square(rect: FRect) -> FRect:
    side = min(rect.height - LABEL, rect.width * 0.36)
    return FRect(rect.left + LABEL, rect.top + 2, side, side)


def _name_axes(context: Context, square: FRect, across: str, up: str) -> None:
    canvas, dim = context.canvas, context.theme.dim
    foot = square.centerx, square.bottom + 10
    if canvas.width(up, NOTE) < LABEL:
        canvas.text(up, (square.left - 5, square.centery), NOTE, dim, "right")
    else:
        across = f"↑ {canvas.shortened(up, NOTE, square.width / 2 - 14)}  → {across}"
    canvas.text(canvas.shortened(across, NOTE, square.width + LABEL), foot, NOTE, dim, "centre")


def _draw_slice(
    context: Context, square: FRect, shown: ShownStep, change: Array, scale: Scale
) -> float:
    canvas, axes = context.canvas, shown.axes
    assert axes
    draw_tile(canvas, square, shown.plane, change, scale)
    points = axes.points_of(shown.step.record.batch.states, square)
    on_map: Array = np.abs(points - square.center).max(axis=1) < square.width / 2 - 1
    dots = points[on_map][:: on_map.sum() // MOST_DOTS + 1]
    canvas.scatter([canvas.dot(1, WHITE)] * len(dots), dots)
    if on_map[row := context.kept(Walk).pointed_row]:
        canvas.circle(tuple(points[row]), 5, context.theme.old, 1.5)
    _name_axes(context, square, axes.across.symbol, axes.up.symbol)
    context.ui.add(HitArea("change", square, readout=partial(_readout, shown, change, square)))
    return square.right


def _draw_grids(
    context: Context, rect: FRect, shown: ShownStep, change: Array, scale: Scale, with_table: bool
) -> float:
    """The network's map and a table's, side by side or, if they are wide, one above the other."""
    canvas, plane = context.canvas, shown.plane
    assert isinstance(plane, MapPlane)
    rows, columns = plane.cells.shape
    count, width = 1 + with_table, rect.width * (0.48 if with_table else 0.36)
    beside = min((width - 10 * with_table) / count / columns, (rect.height - LABEL) / rows)
    stacked = min(width / columns, (rect.height / count - LABEL) / rows)
    side = max(beside, stacked)
    area = FRect(rect.left, rect.top + LABEL, side * columns, side * rows)
    right = _draw_grid(
        context, area, plane, change, scale, "network" if with_table else "target network"
    )
    if side >= 8:
        trained_on = np.isin(plane.states, shown.step.record.batch.states)[plane.cells]
        places = np.argwhere(trained_on & (plane.cells != NOWHERE))[:, ::-1]
        for radius, colour in ((3, INK), (2, WHITE)):
            dots = [canvas.dot(radius, colour)] * len(places)
            canvas.scatter(dots, area.topleft + (places + 0.5) * side)
    context.ui.add(HitArea("change", area, readout=partial(_readout, shown, change, area)))
    if not with_table:
        return right
    area = area.move((0, area.height + LABEL) if stacked > beside else (right - area.left + 10, 0))
    right = _draw_grid(context, area, plane, np.zeros_like(change), scale, "a table: one cell")
    state = shown.state(context.kept(Walk).pointed_row)
    state = state if state in plane.states else shown.state(0)
    canvas.outline(plane.cell_of(state, area), context.theme.text, 2, 2)
    tip = (
        "From one row of the batch, a table would change one Q of the outlined state, and no other."
    )
    context.ui.add(HitArea("table's change", area, worded(shown.world, tip)))
    return right


def _draw_grid(
    context: Context, area: FRect, plane: MapPlane, change: Array, scale: Scale, title: str
) -> float:
    """Returns its right edge."""
    canvas, theme, (rows, columns) = context.canvas, context.theme, plane.cells.shape
    width = canvas.text(title, (area.left, area.top - LABEL / 2), NOTE, theme.dim)
    draw_tile(canvas, area, plane, change, scale)
    if area.width / columns >= 6:
        for x in np.linspace(area.left, area.right, columns + 1).tolist():
            canvas.rule((x, area.top), (x, area.bottom), theme.panel)
        for y in np.linspace(area.top, area.bottom, rows + 1).tolist():
            canvas.rule((area.left, y), (area.right, y), theme.panel)
    return area.left + max(area.width, width)


def _readout(shown: ShownStep, change: Array, area: FRect, point: Point) -> str:
    if (index := shown.plane.index_at(point, area)) == NOWHERE:
        return ""
    finite = shown.world.finite
    where = f"in {finite.place_name(int(shown.plane.states[index]))}" if finite else "here"
    rise = brief(float(change[index]), signed=True)
    value = "The value V, its best Q," if shown.world.has_choices else "V"
    return f"{value} changed by {rise} {where}.\nDots are the states trained on."
