"""What comes out for each action, Q or a chance, beside a tile of how that varies."""

from functools import partial

import numpy as np
from pygame import FRect

from agents.exploration import MISSING
from agents.rule import Array
from agents.softmax import softmax_chances
from simulator.common.words import brief, fixed
from simulator.ui.context import Context
from simulator.ui.panels.action_bars import q_decimals
from simulator.ui.panels.network.columns import draw_title, lay_rows
from simulator.ui.panels.network.reading import Reading, question_of
from simulator.ui.panels.network.tiles import draw_tile, ring_state
from simulator.ui.toolkit.canvas import Point, inset
from simulator.ui.toolkit.heat import Scale, colour_bar
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, NUMBER, STRONG

WORDS_ROOM, KEY_ROOM = 92, 22
TWO_LINES = 46  # the least height of a row that has its Q under its name


def advantages(outputs: Array, present: Array) -> Array:
    """How far each action is above the mean of those that its state has. The rest get 0."""
    kept = np.where(present, outputs, 0)
    mean = kept.sum(axis=-1, keepdims=True) / present.sum(axis=-1, keepdims=True)
    return np.where(present, kept - mean, 0)


def draw_outputs(context: Context, column: FRect, reading: Reading) -> Point:
    """Returns where the lines to the followed action end."""
    outputs = reading.over_plane.outputs
    if reading.chances is None:
        notes = "tiles: above or below their mean", "tiles: against the mean"
        title = "Q FOR THE NEXT CHOICE" if context.run.world.has_choices else "V OF THIS STATE"
        draw_title(context, column, title, *notes)
        tiles = advantages(outputs, outputs != MISSING)
        # The far corners are cut off, or they would flatten the rest.
        reach = float(np.percentile(np.abs(tiles[outputs != MISSING]), 85))
        steady = context.steady_range("advantage tiles", np.array([-reach, reach]))
        scale = Scale(-steady.high, steady.high)
        tip = "Blue where an action's Q is above the mean of the actions; orange where it is below."
    else:
        draw_title(context, column, "CHANCE OF EACH ACTION", "softmax of the preferences h")
        tiles, scale = softmax_chances(outputs), Scale(0, 1)
        tip = "The chance of that action, from 0 (never) to 1 (always)."
    key = FRect(column.left, column.bottom - KEY_ROOM + 6, column.width, KEY_ROOM - 6)
    colour_bar(context.canvas, key, scale)
    context.ui.add(HitArea("advantage key", key, tip))
    actions = np.flatnonzero(reading.outputs != MISSING).tolist()
    rows = lay_rows(context, "actions", inset(column, 0, 0, 0, KEY_ROOM), len(actions), 96)
    for action, (row, shown) in zip(actions, rows, strict=True):
        if shown:
            _draw_output(context, row, reading, action, tiles[:, action], scale)
    return rows[actions.index(reading.action)][0].midleft


def _figure(reading: Reading, action: int, name: str) -> tuple[str, str]:
    """An action's number, and a sentence about it."""
    outputs, present, symbol = (
        reading.outputs,
        reading.outputs != MISSING,
        reading.output_name(name),
    )
    if reading.chances is not None:
        figure = f"{reading.chances[action]:.1%}"
        return figure, (
            f"The actor's preference {symbol} = {brief(outputs[action])}. Its exp, as a share of "
            f"the sum over the actions, is the chance π({name}) = {figure}."
        )
    figure = fixed(outputs[action], q_decimals(outputs[present]))
    lead = advantages(outputs, present)[action]
    side = f"{brief(abs(lead))} {'below' if lead < 0 else 'above'}"
    return figure, f"{symbol} = {figure}, which is {side} the mean of the actions."


def _draw_output(
    context: Context, row: FRect, reading: Reading, action: int, values: Array, scale: Scale
) -> None:
    canvas, theme, ui, plane = context.canvas, context.theme, context.ui, reading.plane
    question, name = question_of(context), context.run.world.actions[action].name
    best, followed, tall = reading.best[action], action == reading.action, row.height >= TWO_LINES
    if ui.is_hot(f"network output {name}"):
        canvas.box(row, theme.control, 6)
    room = inset(row, 4, 5, WORDS_ROOM, 5) if tall else inset(row, 4, 3, row.width - 40, 3)
    tile = plane.fit(room).move_to(left=room.left)
    draw_tile(canvas, tile, plane, values, scale)
    ring_state(canvas, tile, plane, reading.state)
    if best or followed:
        grown = 8 if tall else 6
        canvas.outline(tile.inflate(grown, grown), theme.old if best else theme.text, 2, 5)
    (figure, tip), left = _figure(reading, action, name), tile.right + 11
    style, ink = (STRONG if best else BODY), theme.old if best else theme.dim
    if tall:
        label = canvas.shortened(name, style, row.right - left)
        canvas.text(label, (left, row.centery - 10), style)
        canvas.text(figure, (left, row.centery + 10), NUMBER.sized(15), ink)
    else:
        width = canvas.text(figure, (row.right - 2, row.centery), NUMBER.sized(12), ink, "right")
        label = canvas.shortened(name, style.sized(12.5), row.right - left - width - 6)
        canvas.text(label, (left, row.centery), style.sized(12.5))
    tip += " The ring marks this state. Click to follow "
    tip += "the best action again." if question.action == action else "its paths."
    follow = partial(setattr, question, "action", None if question.action == action else action)
    ui.control(HitArea(f"network output {name}", row, tip, follow), 6)
