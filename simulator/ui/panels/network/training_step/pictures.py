"""The picture beside each stage's table. Each returns the room that it leaves for words."""

from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief
from simulator.ui.context import Context
from simulator.ui.panels.network.training_step.walk import ShownStep, Walk
from simulator.ui.toolkit.canvas import Point, centred, inset
from simulator.ui.toolkit.heat import Scale, colour_bar, round_range
from simulator.ui.toolkit.plot import NOTE
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import INK, WHITE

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
    _name_axes(context, square, "Q", "y")
    tip = f"Q across and its target y up, both from {brief(low)} to {brief(high)}."
    context.ui.add(HitArea("fit", square, tip))
    return inset(rect, square.right - rect.left + GAP, 0, 0, 0)


def draw_change(
    shown: ShownStep, change: Array, with_table: bool, context: Context, rect: FRect
) -> FRect:
    """A map of how much V rose."""
    reach = round_range(0, float(np.nanmax(np.abs(change)))).high
    scale = Scale(-reach, reach)
    if shown.axes:
        right = _draw_slice(context, _square(rect), shown, change, scale)
    else:
        right = _draw_grids(context, rect, shown, change, scale, with_table)
    words = inset(rect, right - rect.left + GAP, 0, 0, LABEL)
    if np.nan_to_num(change).any():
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
    canvas.image(scale.colours(change, context.theme), square, smooth=True)
    points = axes.points_of(shown.step.record.batch.states, square)
    within = points[(np.abs(points - square.center) < square.width / 2 - 1).all(axis=1)]
    canvas.scatter([canvas.dot(1, WHITE)] * len(within[:MOST_DOTS]), within[:MOST_DOTS])
    canvas.circle(tuple(points[context.kept(Walk).pointed_row]), 5, context.theme.old, 1.5)
    _name_axes(context, square, axes.across.symbol, axes.up.symbol)
    context.ui.add(HitArea("change", square, readout=partial(_readout, shown, change, square)))
    return square.right


def _draw_grids(
    context: Context, rect: FRect, shown: ShownStep, change: Array, scale: Scale, with_table: bool
) -> float:
    """The network's map and a table's, side by side or, if they are wide, one above the other."""
    canvas, theme, (rows, columns) = context.canvas, context.theme, change.shape
    count, width = 1 + with_table, rect.width * (0.5 if with_table else 0.36)
    beside = min((width - 10 * with_table) / count / columns, (rect.height - LABEL) / rows)
    stacked = min(width / columns, (rect.height / count - LABEL) / rows)
    side = min(max(beside, stacked), 40)
    area = FRect(rect.left, rect.top + LABEL, side * columns, side * rows)
    blank, states = np.isnan(change), shown.step.record.batch.states[:, 0].astype(int)
    title = "this network" if with_table else "target network"
    _draw_cells(context, area, scale.colours(np.nan_to_num(change), theme), blank, title)
    if side >= 8:
        for state in np.unique(states).tolist():
            centre = (
                area.left + (state % columns + 0.5) * side,
                area.top + (state // columns + 0.5) * side,
            )
            canvas.box(centred((6, 6), centre), INK, 3)
            canvas.circle(centre, 2, WHITE)
    context.ui.add(HitArea("change", area, readout=partial(_readout, shown, change, area)))
    if not with_table:
        return max(area.right, area.left + canvas.width(title, NOTE))
    area = area.move((0, area.height + LABEL) if stacked > beside else (area.width + 10, 0))
    colours = scale.colours(np.zeros(change.shape), theme)
    colours[divmod(states[context.kept(Walk).pointed_row], columns)] = theme.old
    _draw_cells(context, area, colours, blank, "a table: one cell")
    tip = "From one row of the batch, a table would change one Q of this one state, and no other."
    context.ui.add(HitArea("table's change", area, tip))
    return max(area.right, area.left + canvas.width("a table: one cell", NOTE))


def _draw_cells(context: Context, area: FRect, colours: Array, blank: Array, title: str) -> None:
    canvas, theme, (rows, columns) = context.canvas, context.theme, blank.shape
    canvas.text(title, (area.left, area.top - LABEL / 2), NOTE, theme.dim)
    colours[blank] = theme.panel
    canvas.image(colours, area)
    if area.width / columns >= 6:
        for x in np.linspace(area.left, area.right, columns + 1).tolist():
            canvas.rule((x, area.top), (x, area.bottom), theme.line)
        for y in np.linspace(area.top, area.bottom, rows + 1).tolist():
            canvas.rule((area.left, y), (area.right, y), theme.line)


def _readout(shown: ShownStep, change: Array, area: FRect, point: Point) -> str:
    shares = (point[1] - area.top) / area.height, (point[0] - area.left) / area.width
    row, column = np.minimum(np.multiply(shares, change.shape), np.subtract(change.shape, 1))
    rise = float(change[int(row), int(column)])
    if np.isnan(rise):
        return ""
    state = int(row) * change.shape[1] + int(column)
    where = f"in {shown.world.finite.place_name(state)}" if shown.world.finite else "here"
    return f"V changed by {brief(rise, 3, signed=True)} {where}.\nDots mark the batch's states."
