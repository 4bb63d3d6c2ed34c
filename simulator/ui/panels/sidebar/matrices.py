"""Settings that are the entries of matrices, laid out as such. Click one to type, or drag it."""

from collections.abc import Sequence

import pygame
from pygame import FRect

from simulator.common.settings import Setting
from simulator.common.words import brief
from simulator.ui.context import Context
from simulator.ui.parts.setting_rows import type_setting
from simulator.ui.toolkit.canvas import Point
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import LABEL, NUMBER

CELL = 54, 26
NAME, GAP = 20, 22
DRAG_LENGTH = 400  # across the whole of a setting's slider
NUDGES = {pygame.K_DOWN: -1, pygame.K_UP: 1}


def draw_matrices(context: Context, entries: Sequence[Setting], cursor: FRect) -> None:
    """Side by side as far as they fit. Moves the cursor down."""
    canvas, left, height = context.canvas, cursor.left, 0.0
    matrices: dict[str, dict[tuple[int, int], Setting]] = {}
    for entry in entries:
        if entry.cell:
            matrices.setdefault(entry.cell[0], {})[entry.cell[1:]] = entry
    for name, cells in matrices.items():
        rows, columns = (last + 1 for last in max(cells))
        if left + NAME + columns * CELL[0] > cursor.right:
            left, cursor.top = cursor.left, cursor.top + height
        body = FRect(left + NAME, cursor.top, columns * CELL[0], rows * CELL[1])
        canvas.text(name, (left, body.centery), LABEL)
        for (row, column), entry in cells.items():
            cell = FRect((body.left + column * CELL[0], body.top + row * CELL[1]), CELL)
            _draw_entry(context, entry, cell.inflate(-3, -3))
        left, height = body.right + GAP, body.height + 10
    cursor.top += height


def _draw_entry(context: Context, entry: Setting, rect: FRect) -> None:
    ui, canvas, theme, name = context.ui, context.canvas, context.theme, f"{entry.name} value"
    value, style = context.settings[entry.name], NUMBER.sized(13)
    grip: dict[str, float] = context.kept(dict, "matrix grip")
    canvas.box(rect, theme.raised if ui.is_hot(name) else theme.control, 5)
    text = entry.show(value) if len(entry.show(value)) <= 6 else brief(round(value, 3))
    canvas.text(text, rect.center, style, theme.accent, "centre")

    def press(_: Point) -> None:
        grip["position"] = entry.position(value)

    def drag(point: Point) -> None:
        if ui.dragged:
            moved = (point[0] - ui.pressed_at[0]) / DRAG_LENGTH
            if (wanted := entry.at(grip["position"] + moved)) != context.settings[entry.name]:
                context.change({entry.name: wanted})

    def click() -> None:
        if not ui.dragged:
            type_setting(context, entry, rect.inflate(14, 5))

    def key(code: int) -> bool:
        if code in NUDGES:
            context.change({entry.name: entry.nudged(context.settings[entry.name], NUDGES[code])})
        return code in NUDGES

    tip = f"{entry.symbol}: {entry.help} Click to type, or drag sideways."
    ui.control(HitArea(name, rect, tip, click, press, drag, key=key), 5)
