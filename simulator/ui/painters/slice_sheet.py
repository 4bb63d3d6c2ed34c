"""Every map of a slice at once, with the controls that pin the rest of the state."""

import math
from functools import partial

from pygame import FRect

from simulator.common.settings import Setting
from simulator.common.words import brief
from simulator.ui.context import Context
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.parts.slice_maps import POLICY, VALUE, SliceMaps, draw_one_slice
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.theme import LABEL, SMALL
from simulator.ui.toolkit.widgets import Choice, choices_of
from simulator.worlds.continuous import changing_first

MOST_IN_A_ROW = 6
NETWORKS = {
    False: "The network being trained.",
    True: "The target network, which follows behind it.",
}


def sheet_caption(context: Context) -> str:
    run = context.run
    caption = "The ring is the state now. Drag on a map to ask what it would do there."
    if run.inside:
        return f"{caption} Veiled parts are guesswork."
    return f"{caption} Black bins are untried." if run.estimate and run.estimate.table else caption


def draw_sheet_strip(context: Context, rect: FRect) -> None:
    ui, axes, inside = context.ui, SliceAxes(context), context.run.inside
    options, y = axes.options, rect.top + 16
    right = rect.right
    if inside and inside.target:
        networks = choices_of(options, "of_target", NETWORKS, ("w", "w⁻").__getitem__)
        right = ui.tabs(networks, (rect.right - 76, rect.top), 12).left - 8
    heading = "Pin" if len(axes.world.axes) > 2 else ""  # two are the map's own axes
    left = rect.left + 12
    left += context.canvas.text(heading, (rect.left + 4, y), SMALL, context.theme.dim)
    for index in changing_first(axes.world.axes):
        axis, pinned = axes.world.axes[index], index in options.pins
        label = f"{axis.symbol} = {brief(options.pins[index], 2)}" if pinned else axis.symbol
        width = context.canvas.width(label, SMALL.sized(11.5)) + 16
        if index not in options.axes and left + width < right:
            box = FRect(left, y - 10, width, 20)
            menu = partial(ui.open_menu, f"pin {index}", box, _pin_choices(axes, index, box))
            doing = "held still" if pinned else "follows the live state"
            tip = f"{axis.name.capitalize()}: {doing}."
            left = ui.chip(f"pin {index}", label, box.midright, pinned, menu, tip).right + 6


def _pin_choices(axes: SliceAxes, index: int, box: FRect) -> list[Choice]:
    pins, now = axes.options.pins, float(axes.live[index])
    number = Setting(axes.world.axes[index].name, "", 0.0, "", -1000, 1000)

    def accept(text: str) -> None:
        pins[index] = number.parse(text)

    field = FRect(box.left, box.top - 4, 90, 28)
    return [
        Choice("Follow the live state", partial(pins.pop, index, None), current=index not in pins),
        Choice("Pin where it is", partial(pins.__setitem__, index, now)),
        Choice("Pin at 0", partial(pins.__setitem__, index, 0.0)),
        Choice("Pin at…", partial(axes.context.ui.type_into, field, "", accept)),
    ]


def draw_sheet(context: Context, rect: FRect) -> Scale | None:
    """V and the policy, over a row or two with each action's Q. Without Q, the policy alone."""
    if not context.run.estimate:
        draw_one_slice(POLICY, context, inset(rect, 0, 0, 6, 0))
        return None
    maps, canvas = SliceMaps(context), context.canvas
    actions = maps.world.actions
    rows = 1 + (len(actions) > MOST_IN_A_ROW)
    split, half = rect.top + rect.height * (0.66 if rows == 1 else 0.56), rect.width / 2
    left = rect.left + half + 58 + canvas.width("Policy", LABEL)
    top = rect.top + 22 + maps.draw_key((left, rect.top + 10), rect.right - 4 - left, growing=1)
    for column, (title, shows) in enumerate([("V: the best Q", VALUE), ("Policy", POLICY)]):
        area = FRect(rect.left + column * half + 46, top, half - 50, split - top - 30)
        canvas.text(title, (area.left, top - 13), LABEL)
        maps.draw_map(area, shows)
        maps.draw_axes(area)
    columns = math.ceil(len(actions) / rows)
    width, height = (rect.width - 38) / columns, (rect.bottom - split) / rows
    for index, action in enumerate(actions):
        row, column = divmod(index, columns)
        corner = rect.left + 46 + column * width, split + 22 + row * height
        area = FRect(corner, (width - 12, height - 24))
        title = canvas.shortened(f"Q of {action.name}", LABEL.sized(13), area.width)
        canvas.text(title, (area.left, area.top - 13), LABEL.sized(13))
        maps.draw_map(area, index)
    return maps.scale
