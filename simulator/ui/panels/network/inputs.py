"""The state going in, which the user can change to ask "what if?"."""

from typing import Any

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import decimals_for, fixed, plural
from simulator.ui.context import Context
from simulator.ui.panels.network.columns import NOTE, draw_title, lay_rows
from simulator.ui.panels.network.plane import MapPlane
from simulator.ui.panels.network.reading import Reading, question_of
from simulator.ui.toolkit.canvas import Point, inset
from simulator.ui.toolkit.screen import HitArea, on_arrows
from simulator.ui.toolkit.theme import NUMBER, SMALL, mix
from simulator.worlds.continuous import Axis
from simulator.worlds.gym.tabled import NOWHERE
from simulator.worlds.world import ContinuousWorld, FiniteWorld

ACTION_ROOM = 46
KEY_STEPS = 40  # presses of an arrow key from one end of a range to the other


def draw_inputs(context: Context, column: FRect, reading: Reading) -> list[Point]:
    """Returns where the lines from each of the network's inputs begin."""
    world, plane, and_action = context.run.world, reading.plane, reading.network.action_is_input
    room = inset(column, 0, 0, 0, ACTION_ROOM * and_action)
    if world.finite and isinstance(plane, MapPlane):
        note = f"{world.finite.model.size:,} inputs, one is on"
        starts = [_draw_map(context, room, world.finite, plane, reading.state)]
        starts *= world.finite.model.size
    else:
        assert world.continuous
        note = plural(world.state_size, "number")
        starts = _draw_numbers(context, room, world.continuous, reading.state)
    title = "STATE NOW" if question_of(context).what_if is None else "MADE-UP STATE"
    draw_title(context, column, f"{title} + ACTION" if and_action else title, note)
    if and_action:
        box = FRect(column.left, column.bottom - ACTION_ROOM + 6, column.width, ACTION_ROOM - 8)
        _draw_action(context, box, reading.action)
        starts += [box.midright] * len(world.actions)
    return starts


def _draw_action(context: Context, box: FRect, action: int) -> None:
    canvas, theme, actions = context.canvas, context.theme, context.run.world.actions
    canvas.box(box, theme.control, 7)
    name = canvas.shortened(f"action: {actions[action].name}", SMALL, box.width - 16)
    canvas.text(name, (box.centerx, box.top + 12), SMALL, theme.old, "centre")
    pitch = min((box.width - 16) / len(actions), 13)
    for index in range(len(actions)):
        centre = box.centerx + (index - (len(actions) - 1) / 2) * pitch, box.bottom - 10
        canvas.circle(centre, min(pitch / 2.6, 3.5), theme.old if index == action else theme.faint)
    tip = (
        "An input for each action: 1 for this one, 0 for the others. The network is asked once for "
        "each action. Click an action on the right to see its turn."
    )
    context.ui.add(HitArea("network action", box, tip))


def _draw_numbers(
    context: Context, column: FRect, world: ContinuousWorld, state: tuple[float, ...]
) -> list[Point]:
    rows = lay_rows(context, "numbers of the state", column, world.state_size, 46)
    for index, (row, shown) in enumerate(rows):
        if shown:
            box = row.inflate(0, -max(row.height - 32, row.height / 10))
            _draw_number(context, box, world.axes[index], state, index)
    return [rows[index][0].midright for index in axes_of_inputs(world, state)]


def axes_of_inputs(world: ContinuousWorld, state: tuple[float, ...]) -> list[int]:
    """The number of the state that each input is made from. An angle may make two inputs."""
    ends = np.array([axis.ends for axis in world.axes])
    moved = np.eye(len(ends), dtype=bool)
    here = world.features(np.array([state], np.float32))
    changes: Array = np.zeros((len(ends), here.shape[1]))
    for share in (0, 0.4, 1):
        probes = np.where(moved, ends @ (1 - share, share), state).astype(np.float32)
        changes += np.abs(world.features(probes) - here)
    owners: list[int] = changes.argmax(axis=0).tolist()
    return owners


def _draw_number(
    context: Context, box: FRect, axis: Axis, state: tuple[float, ...], index: int
) -> None:
    canvas, theme, ui, question = context.canvas, context.theme, context.ui, question_of(context)
    axis = axis._replace(whole=axis.whole or axis.is_flag)
    name, (low, high), value = f"network input {index}", axis.ends, state[index]
    decimals = 0 if axis.whole else max(decimals_for((high - low) / KEY_STEPS, 1), 2)
    rail = FRect(box.left + 8, box.bottom - min(box.height / 7, 4), box.width - 16, 2)
    canvas.box(box, theme.raised if ui.is_hot(name) else theme.control, 7)
    knob = float(np.interp(value, (low, high), (rail.left, rail.right)))
    ink = theme.text if question.what_if is None else theme.next
    canvas.box(rail, mix(theme.control, theme.faint, 0.4), 1)
    canvas.box(FRect(knob - 4, rail.top, 8, 2), theme.accent, 1)
    y, style = box.centery - 1, NUMBER.sized(13 if box.height > 24 else 12)
    text = fixed(value, decimals, signed=not axis.whole)
    room = box.width - 24 - canvas.text(text, (box.right - 9, y), style, ink, "right")
    canvas.text(canvas.shortened(axis.symbol, SMALL, room), (box.left + 10, y), SMALL, theme.dim)

    def put(number: float) -> None:
        numbers = list(question.what_if or state)
        numbers[index] = round(min(max(number, low), high), decimals)
        question.what_if = tuple(numbers)

    def slide(point: Point) -> None:
        put(low + (high - low) * (point[0] - rail.left) / rail.width)

    def nudge(right: int, down: int) -> None:
        stride = max((high - low) / KEY_STEPS, 10.0**-decimals)
        put((question.what_if or state)[index] + (right - down) * stride)

    tip = f"{axis.title(': ')}. Drag it, or use the arrow keys, to ask “what if?”."
    key = on_arrows(nudge)
    ui.control(HitArea(name, box, tip, press=slide, drag=slide, key=key, keeps_keys=True), 7)


def _draw_map(
    context: Context, column: FRect, world: FiniteWorld, plane: MapPlane, state: Any
) -> Point:
    canvas, theme, question = context.canvas, context.theme, question_of(context)
    rect = plane.fit(inset(column, 0, 0, 0, 40))
    canvas.image(np.where(plane.cells[..., None] == NOWHERE, theme.wall, theme.control), rect)
    cell, (rows, columns) = plane.cell_of(state, rect), plane.cells.shape
    ink = theme.accent if question.what_if is None else theme.next
    canvas.fill(cell, ink)
    if min(cell.size) >= 8:
        for x in np.linspace(rect.left, rect.right, columns + 1)[1:-1].tolist():
            canvas.rule((x, rect.top), (x, rect.bottom), theme.panel)
        for y in np.linspace(rect.top, rect.bottom, rows + 1)[1:-1].tolist():
            canvas.rule((rect.left, y), (rect.right, y), theme.panel)
    if min(cell.size) >= 14:
        canvas.text("1", cell.center, NUMBER.sized(12), theme.on_accent, "centre")
    canvas.text(world.place_name(state), (rect.centerx, rect.bottom + 15), SMALL, ink, "centre")
    note = "every other input is 0" if plane.whole else "this part of the map only"
    canvas.text(note, (rect.centerx, rect.bottom + 32), NOTE, theme.dim, "centre")

    def pick(point: Point) -> None:
        if (index := plane.index_at(point, rect)) != NOWHERE:
            question.what_if = int(plane.states[index])

    def move(right: int, down: int) -> None:
        """To the next cell that way, over any walls."""
        for far in range(1, max(rows, columns)):
            point = cell.move(far * right * cell.width, far * down * cell.height).center
            if rect.collidepoint(point) and plane.index_at(point, rect) != NOWHERE:
                pick(point)
                break

    tip = (
        "Each state has an input of its own. Pick a cell, or use the arrow keys, to ask “what if?”."
    )
    area = HitArea("network map", rect.inflate(6, 6), tip, press=pick, drag=pick, keeps_keys=True)
    area.key = on_arrows(move)
    context.ui.control(area, 3)
    return cell.midright
