"""The open menu and the tooltip, which float over the panels."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import accumulate

from pygame import FRect

from simulator.common.grouping import grouped
from simulator.ui.toolkit.canvas import Point, line_height
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, HEADING, SMALL
from simulator.ui.toolkit.widgets import Choice, Widgets

MENU_ROW, MENU_HEADING = 30, 28
LONGEST_COLUMN = 16 * MENU_ROW
TIP_WIDTH = 320


def _backing(ui: Widgets, rect: FRect) -> None:
    ui.canvas.box(rect, ui.canvas.theme.faint, 9)
    ui.canvas.box(rect.inflate(-2, -2), ui.canvas.theme.control)


def _height(line: Choice | str) -> int:
    return MENU_HEADING if isinstance(line, str) else MENU_ROW


def _width(ui: Widgets, line: Choice | str) -> float:
    width = ui.canvas.width
    if isinstance(line, str):
        return width(line.upper(), HEADING) + 28
    return width(line.label, BODY) + width(line.aside, SMALL) + 50 + 8 * bool(line.aside)


def _columns(choices: Sequence[Choice]) -> list[list[Choice | str]]:
    """Choices and their headings, in columns of about one length. Only a long topic is split."""
    blocks: list[list[Choice | str]] = []
    for topic, members in grouped(choices, lambda each: each.topic).items():
        if topic and len(members) < LONGEST_COLUMN / MENU_ROW:
            blocks.append([topic, *members])
        else:
            blocks.append([topic, members[0]] if topic else [members[0]])
            blocks += [[each] for each in members[1:]]
    heights = [sum(map(_height, block)) for block in blocks]
    length = sum(heights) / math.ceil(sum(heights) / LONGEST_COLUMN)
    columns: dict[float, list[Choice | str]] = {}
    for block, height, end in zip(blocks, heights, accumulate(heights), strict=True):
        columns.setdefault((end - height / 2) // length, []).extend(block)
    return list(columns.values())


def draw_menu(ui: Widgets) -> None:
    if ui.menu is None:
        return
    canvas, theme, (_, anchor, choices) = ui.canvas, ui.canvas.theme, ui.menu
    columns = _columns(choices)
    widths = [
        max(anchor.width / len(columns), *(_width(ui, line) for line in column))
        for column in columns
    ]
    height = max(sum(map(_height, column)) for column in columns)
    rect = FRect(anchor.left, anchor.bottom + 4, sum(widths), height + 10)
    if anchor.bottom + MENU_ROW > canvas.rect.bottom - MENU_ROW:  # from the bottom bar
        rect.bottom = anchor.top - 4
    rect.clamp_ip(canvas.rect.inflate(-8, -8))

    def pick(choice: Choice) -> None:
        ui.close_menu()
        choice.pick()

    def draw_choice(choice: Choice, row: FRect) -> None:
        name = f"menu {choice.label}"
        if ui.is_hot(name) or ui.focus == name:
            canvas.box(row, theme.raised, 6)
        if choice.current:
            canvas.text("✓", (row.left + 8, row.centery), SMALL, theme.accent)
        canvas.text(choice.label, (row.left + 27, row.centery), BODY)
        canvas.text(choice.aside, (row.right - 10, row.centery), SMALL, theme.dim, "right")
        ui.add(HitArea(name, row, choice.tip, partial(pick, choice)))

    ui.make_modal(ui.close_menu)
    with ui.floating(rect):
        _backing(ui, rect)
        for index, column in enumerate(columns):
            row = FRect(rect.left + 5 + sum(widths[:index]), rect.top + 5, widths[index] - 10, 0)
            for line in column:
                row = FRect(row.bottomleft, (row.width, _height(line)))
                if isinstance(line, str):
                    ui.heading(line, (row.left + 8, row.bottom - 10))
                else:
                    draw_choice(line, row)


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
