"""The batch as a table, and the equation of one of its rows."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from pygame import FRect

from agents.dqn.recipe import TARGET, TRAINED
from agents.rule import Array
from simulator.common.words import brief, fixed, plural
from simulator.explain.wording import worded_equation
from simulator.ui.context import Context
from simulator.ui.panels.equation import draw_line, term_widths
from simulator.ui.panels.network.training_step.walk import ShownStep, Walk
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.screen import HitArea, on_arrows
from simulator.ui.toolkit.theme import NUMBER, SMALL

ROW, CELL = 21, NUMBER.sized(12.5)
APART = ", "  # between the numbers in a cell
LEAST_GAP = 8
# By the network that picks a′, and the one that values it.
WHO_VALUED = {
    (TRAINED, TRAINED): "Then the trained network liked “{}” best.",
    (TARGET, TARGET): "Then the target network liked “{}” best.",
    (TRAINED, TARGET): "Then the trained network liked “{}” best; the target network valued it.",
    (TARGET, TRAINED): "Then the target network liked “{}” best; the trained network valued it.",
}


class Column(NamedTuple):
    title: str
    cell: Callable[[int], str]  # given a row
    colour: str = "text"  # of the theme
    is_number: bool = True


def state_text(shown: ShownStep, state: Array) -> str:
    """Of a continuous state, the two numbers that the maps are drawn over."""
    if shown.axes is None:
        return shown.world.label(int(state[0]))
    every = shown.axes.world.axes
    numbers = (
        f"{every[index].symbol[:6]} {fixed(state[index], 0 if every[index].whole else 2, True):>5}"
        for index in shown.axes.options.axes
    )
    return APART.join(numbers) + " …" * (len(every) > 2)


def action_text(shown: ShownStep, row: int) -> str:
    """An exit has a row for each of the network's outputs."""
    batch, world = shown.step.record.batch, shown.world
    name = world.actions[batch.actions[row]].name
    is_exit = world.is_exit(shown.state(row))
    return f"exit ({name})" if is_exit else name


def _whole_state(shown: ShownStep, row: int) -> str:
    if shown.axes is None:
        return ""
    numbers = zip(shown.axes.world.axes[:16], shown.step.record.batch.states[row], strict=False)
    return ",  ".join(f"{axis.symbol}={brief(float(number))}" for axis, number in numbers)


def draw_table(
    context: Context, rect: FRect, walk: Walk, shown: ShownStep, columns: Sequence[Column]
) -> None:
    canvas, theme, ui = context.canvas, context.theme, context.ui
    count, room = len(shown.step.record.serials), max(int(rect.height // ROW) - 2, 1)

    def scroll(by: float) -> None:
        walk.first_row = max(min(walk.first_row + round(by), count - room), 0)

    scroll(0)
    rows = range(walk.first_row, min(walk.first_row + room, count))
    ui.add(HitArea("pairs", rect, wheel=lambda turn: scroll(-turn)))
    walk.pointed_row, key = rows[0], on_arrows(lambda _, down: scroll(down))
    for place, row in enumerate(rows, start=1):
        area, name = (
            FRect(rect.left - 6, rect.top + place * ROW, rect.width + 12, ROW),
            f"pair {place}",
        )
        if ui.is_hot(name) or row == walk.row:
            canvas.box(area, theme.raised if row == walk.row else theme.control, 5)
            walk.pointed_row = row
        click = partial(walk.toggle, row)
        ui.control(HitArea(name, area, _whole_state(shown, row), click, key=key), 5)
    # The pictures mark the same row in the same colour.
    top = rect.top + (rows.index(walk.pointed_row) + 1) * ROW
    canvas.box(FRect(rect.left - 9, top + 4, 3, ROW - 8), theme.old, 1)
    _draw_cells(context, rect, columns, rows)
    more = f"Rows {rows[0] + 1}–{rows[-1] + 1} of {count:,}: scroll for more. " * (count > room)
    foot = canvas.shortened(f"{more}Click for an equation.", SMALL, rect.width)
    canvas.text(foot, (rect.left, rect.bottom - ROW / 2), SMALL.sized(12), theme.dim)


def _draw_cells(context: Context, rect: FRect, columns: Sequence[Column], rows: range) -> None:
    """With too little room, cells keep only their first number, and then words are cut short."""
    canvas, theme = context.canvas, context.theme
    cells = [[column.cell(row) for row in rows] for column in columns]

    def measured() -> list[float]:
        return [
            max(canvas.width(column.title, SMALL), *(canvas.width(each, CELL) for each in texts))
            for column, texts in zip(columns, cells, strict=True)
        ]

    room = rect.width - LEAST_GAP * (len(columns) - 1)
    if sum(measured()) > room:
        cells = [[re.sub(f"{APART}.*", " …", text) for text in texts] for texts in cells]
    widths = measured()
    lacking = max(sum(widths) - room, 0)
    gap = LEAST_GAP + max(room - sum(widths), 0) / (len(columns) - 1)
    of_words = sum(width for width, each in zip(widths, columns, strict=True) if not each.is_number)
    left = rect.left
    for column, texts, width in zip(columns, cells, widths, strict=True):
        width *= 1 if column.is_number else 1 - lacking / of_words
        x, align = (left + width, "right") if column.is_number else (left, "left")
        colour = getattr(theme, column.colour)
        title = canvas.shortened(column.title, SMALL, width)
        canvas.text(title, (x, rect.top + ROW / 2), SMALL, colour, align)
        for place, text in enumerate(texts, start=1):
            at = x, rect.top + (place + 0.5) * ROW
            canvas.text(canvas.shortened(text, CELL, width), at, CELL, colour, align)
        left += width + gap


def draw_pair_equation(
    context: Context, rect: FRect, walk: Walk, shown: ShownStep, row: int
) -> None:
    canvas, equation = context.canvas, worded_equation(shown.world, shown.step.equation(row))
    context.ui.cross("close pair", (rect.right - 10, rect.top + 10), partial(walk.toggle, None))
    story = canvas.wrap(_story(shown, row), SMALL, rect.width - 30)[:2]
    for place, text in enumerate(story):
        canvas.text(text, (rect.left, rect.top + 10 + 16 * place), SMALL)
    area = inset(rect, 0, 36, 0, 0)
    area.height = min(max(area.height, 60), 140)
    for size in range(min(round(area.height / 5.6), 21), 8, -1):
        if all(
            sum(term_widths(canvas, equation, each, size)) <= area.width for each in equation.lines
        ):
            break
    for place, line in enumerate(equation.lines):
        top = area.top + area.height * (place + 0.5) / 2 - 12
        draw_line(context, equation, line, (area.left, top), size, place)


def _story(shown: ShownStep, row: int) -> str:
    record, world = shown.step.record, shown.world
    batch, recipe = record.batch, record.recipe
    is_exit = world.is_exit(shown.state(row))
    did = "took the exit" if is_exit else world.actions[batch.actions[row]].past
    story = f"At step {record.serials[row] + 1:,} it {did}"
    if more := int(batch.lengths[row]) - 1:
        story += f", and went on for {plural(more, 'step')}"
    if batch.terminated[row]:
        return f"{story}. The episode ended there, so nothing follows."
    after = int(batch.next_states[row, 0]) if world.finite else None
    best = world.action_name(after, int(record.targets.next_actions[row]))
    return f"{story}. {WHO_VALUED[recipe.picked_by, recipe.valued_by].format(best)}"
