"""The open menu and the tooltip, which float over the panels."""

import math
from functools import partial

from pygame import FRect

from simulator.ui.toolkit.canvas import Point, line_height
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, SMALL
from simulator.ui.toolkit.widgets import Choice, Widgets

MENU_ROW, MOST_MENU_ROWS = 30, 16
TIP_WIDTH = 320


def _backing(ui: Widgets, rect: FRect) -> None:
    ui.canvas.box(rect, ui.canvas.theme.faint, 9)
    ui.canvas.box(rect.inflate(-2, -2), ui.canvas.theme.control)


def draw_menu(ui: Widgets) -> None:
    if ui.menu is None:
        return
    canvas, theme, (_, anchor, choices) = ui.canvas, ui.canvas.theme, ui.menu
    width = max(anchor.width, *(canvas.width(each.label, BODY) + 50 for each in choices))
    columns = math.ceil(len(choices) / MOST_MENU_ROWS)
    rows = math.ceil(len(choices) / columns)
    rect = FRect(anchor.left, anchor.bottom + 4, width * columns, rows * MENU_ROW + 10)
    if anchor.bottom + MENU_ROW > canvas.rect.bottom - MENU_ROW:  # from the bottom bar
        rect.bottom = anchor.top - 4
    rect.clamp_ip(canvas.rect.inflate(-8, -8))

    def pick(choice: Choice) -> None:
        ui.close_menu()
        choice.pick()

    ui.make_modal(ui.close_menu)
    with ui.floating(rect):
        _backing(ui, rect)
        for index, choice in enumerate(choices):
            column, line = divmod(index, rows)
            row = FRect(5 + column * width, 5 + line * MENU_ROW, width - 10, MENU_ROW)
            row.move_ip(rect.topleft)
            name = f"menu {choice.label}"
            if ui.is_hot(name) or ui.focus == name:
                canvas.box(row, theme.raised, 6)
            if choice.current:
                canvas.text("✓", (row.left + 8, row.centery), SMALL, theme.accent)
            canvas.text(choice.label, (row.left + 27, row.centery), BODY)
            ui.add(HitArea(name, row, choice.tip, partial(pick, choice)))


def draw_tip(ui: Widgets, text: str, at: Point) -> None:
    canvas = ui.canvas
    lines = canvas.wrap(text, SMALL, TIP_WIDTH)
    width = max(canvas.width(line, SMALL) for line in lines) + 22
    rect = FRect(at[0] + 14, at[1] + 20, width, len(lines) * line_height(SMALL) + 14)
    if rect.bottom > canvas.rect.bottom - 4:
        rect.bottom = at[1] - 24
    rect.clamp_ip(canvas.rect.inflate(-8, -8))
    with ui.floating(rect):
        _backing(ui, rect)
        canvas.paragraph(text, (rect.left + 11, rect.top + 7), TIP_WIDTH, SMALL)
