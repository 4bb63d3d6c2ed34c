"""Controls for the arguments of a Gymnasium environment's constructor."""

from functools import partial
from typing import Any

from pygame import FRect

from simulator.session.commands import opening
from simulator.ui.context import Context
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import LABEL
from simulator.worlds.gym.arguments import Argument

FIELD = 110


def draw_argument(context: Context, argument: Argument, cursor: FRect) -> None:
    """Draw at the cursor, and move it down."""
    ui, canvas, name = context.ui, context.canvas, argument.name
    value = context.run.chosen.get(name, argument.default)

    def choose(wanted: Any) -> None:
        if (parsed := argument.parse(wanted)) != value:
            context.aimed(opening.reset, changed={name: parsed})()

    row = FRect(cursor.left, cursor.top, cursor.width, 28)
    tip = f"{argument.help} Changing it starts learning again."
    room = row.width - 8 - (34 if argument.is_switch else FIELD)
    stacked = not argument.is_switch and canvas.width(argument.label, LABEL) > room
    label = canvas.shortened(argument.label, LABEL, row.width if stacked else room)
    canvas.text(label, row.midleft, LABEL)
    ui.add(HitArea(f"{name} label", row, tip))
    if argument.is_switch:
        ui.switch(name, row.midright, value, partial(choose, not value), tip)
    else:
        box = row.move(0, 28) if stacked else FRect(row.right - FIELD, row.top, FIELD, row.height)
        ui.field(f"{name} value", box, argument.show(value), choose, tip)
    cursor.top += 35 + 28 * stacked
