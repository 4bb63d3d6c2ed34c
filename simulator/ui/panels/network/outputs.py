"""The Q values coming out, each beside a tile of that action's advantage."""

from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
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


def advantages(q: Array) -> Array:
    """How far each action is above the mean of the actions, in each state."""
    return np.asarray(q - q.mean(axis=-1, keepdims=True))


def draw_outputs(context: Context, column: FRect, reading: Reading) -> Point:
    """Returns where the lines to the followed action end."""
    notes = "tiles: above or below their mean", "tiles: against the mean"
    draw_title(context, column, "Q FOR THE NEXT CHOICE", *notes)
    above = advantages(reading.over_plane.outputs)
    # The far corners are cut off, or they would flatten the rest.
    reach = float(np.percentile(np.abs(above), 85))
    steady = context.steady_range("advantage tiles", np.array([-reach, reach]))
    scale = Scale(-steady.high, steady.high)
    key = FRect(column.left, column.bottom - KEY_ROOM + 6, column.width, KEY_ROOM - 6)
    colour_bar(context.canvas, key, scale)
    tip = "Blue where an action's Q is above the mean of all the actions; orange where it is below."
    context.ui.add(HitArea("advantage key", key, tip))
    rows = lay_rows(context, "actions", inset(column, 0, 0, 0, KEY_ROOM), len(reading.q), 96)
    for action, (row, shown) in enumerate(rows):
        if shown:
            _draw_output(context, row, reading, action, above[:, action], scale)
    return rows[reading.action][0].midleft


def _draw_output(
    context: Context, row: FRect, reading: Reading, action: int, above: Array, scale: Scale
) -> None:
    canvas, theme, ui, plane = context.canvas, context.theme, context.ui, reading.plane
    question, name = question_of(context), context.run.world.actions[action].name
    best, followed, tall = reading.best[action], action == reading.action, row.height >= TWO_LINES
    if ui.is_hot(f"network output {name}"):
        canvas.box(row, theme.control, 6)
    room = inset(row, 4, 5, WORDS_ROOM, 5) if tall else inset(row, 4, 3, row.width - 40, 3)
    tile = plane.fit(room).move_to(left=room.left)
    draw_tile(canvas, tile, plane, above, scale)
    ring_state(canvas, tile, plane, reading.state)
    if best or followed:
        grown = 8 if tall else 6
        canvas.outline(tile.inflate(grown, grown), theme.old if best else theme.text, 2, 5)
    figure, left = fixed(reading.q[action], q_decimals(reading.q)), tile.right + 11
    style, ink = (STRONG if best else BODY), theme.old if best else theme.dim
    if tall:
        label = canvas.shortened(name, style, row.right - left)
        canvas.text(label, (left, row.centery - 10), style)
        canvas.text(figure, (left, row.centery + 10), NUMBER.sized(15), ink)
    else:
        width = canvas.text(figure, (row.right - 2, row.centery), NUMBER.sized(12), ink, "right")
        label = canvas.shortened(name, style.sized(12.5), row.right - left - width - 6)
        canvas.text(label, (left, row.centery), style.sized(12.5))
    lead = advantages(reading.q)[action]
    tip = f"Q({name}) = {figure}, which is {brief(abs(lead))} {'below' if lead < 0 else 'above'} "
    tip += "the mean of the actions. The ring marks this state. Click to follow "
    tip += "the best action again." if question.action == action else "its paths."
    follow = partial(setattr, question, "action", None if question.action == action else action)
    ui.control(HitArea(f"network output {name}", row, tip, follow), 6)
