"""What the columns of the Network view share: a title, and rows that may need pages."""

import math
from functools import partial

from pygame import FRect

from simulator.ui.context import Context
from simulator.ui.panels.network.reading import question_of
from simulator.ui.toolkit.theme import HEADING, SMALL

TITLE = 42
NOTE = SMALL.sized(12)
SHORTEST_ROW = 19


def draw_title(context: Context, column: FRect, title: str, *notes: str) -> None:
    """Above `column`, with the first of `notes` that fits."""
    canvas, dim, room = context.canvas, context.theme.dim, column.width + 24
    note = next((each for each in notes if canvas.width(each, NOTE) <= room), notes[-1])
    canvas.text(title, (column.centerx, column.top - TITLE + 8), HEADING, dim, "centre")
    canvas.text(note, (column.centerx, column.top - TITLE + 25), NOTE, dim, "centre")


def lay_rows(
    context: Context, name: str, column: FRect, count: int, tallest: float
) -> list[tuple[FRect, bool]]:
    """A row for each item, and whether it is shown. The rest share a button that turns the page."""
    fitting = max(int(column.height / SHORTEST_ROW), 2)
    pitch = min(column.height / min(count, fitting), tallest)
    top = column.centery - pitch * min(count, fitting) / 2
    rows = [FRect(column.left, top + n * pitch, column.width, pitch) for n in range(fitting)]
    if count <= fitting:
        return [(row, True) for row in rows[:count]]
    pages, each = question_of(context).pages, fitting - 1
    page = pages.get(name, 0) % math.ceil(count / each)
    shown = range(page * each, min((page + 1) * each, count))
    label = f"{shown.start + 1}–{shown.stop} of {count}  ›"
    tip = f"There is no room for all the {name}. Click for the next ones."
    turn = partial(pages.update, {name: page + 1})
    context.ui.button(label, rows[-1].inflate(0, -2), turn, tip, name=f"more {name}")
    return [
        (rows[n - shown.start], True) if n in shown else (rows[-1], False) for n in range(count)
    ]
