"""The numbers of the state, along the foot of a scene."""

import math
from collections.abc import Sequence

from agents.rule import Array
from simulator.common.words import fixed
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import INK, NUMBER, SMALL, Colour
from simulator.worlds.continuous import Axis

MOST_ROWS, ROW, MARGIN = 3, 19, 16


def state_strip(
    like: Canvas, width: float, axes: Sequence[Axis], state: Array, dim: Colour, ink: Colour
) -> Canvas:
    """In as few even rows as will hold them. Any that still do not fit are left out."""
    names = [like.width(axis.symbol, SMALL) + 5 for axis in axes]
    values = [36 if axis.is_flag else 38 + 8 * axis.decimals for axis in axes]
    for rows in range(1, MOST_ROWS + 1):
        columns = math.ceil(len(axes) / rows)
        widths = [(max(names[at::columns]), max(values[at::columns])) for at in range(columns)]
        if sum(map(sum, widths)) + MARGIN <= width:
            break
    canvas, left = like.blank((width, 13 + ROW * rows), clear=True), float(MARGIN)
    canvas.surface.fill((*INK, 140))
    for column, (name_width, value_width) in enumerate(widths):
        if left + name_width + value_width > width:
            break
        for row, index in enumerate(range(column, len(axes), columns)):
            axis, number, y = axes[index], state[index], 15 + ROW * row
            text = (
                ("no", "yes")[int(number)] if axis.is_flag else fixed(number, axis.decimals, True)
            )
            canvas.text(axis.symbol, (left + name_width - 5, y), SMALL, dim, "right")
            canvas.text(text, (left + name_width, y), NUMBER.sized(13), ink)
        left += name_width + value_width
    return canvas
