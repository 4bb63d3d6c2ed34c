"""Every map of a slice at once, with the controls that pin the rest of the state."""

import math
from functools import partial

from pygame import FRect

from simulator.common.settings import Setting
from simulator.common.words import brief
from simulator.ui.context import Context
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.parts.slice_maps import (
    ACTION_MAPS,
    CHANCE,
    CHANCE_MAPS,
    POLICY,
    VALUE,
    SliceMaps,
    action_map_name,
    draw_one_slice,
    has_action_maps,
)
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.plot import NOTE
from simulator.ui.toolkit.theme import LABEL, SMALL
from simulator.ui.toolkit.widgets import Choice, choices_of
from simulator.worlds.continuous import changing_first

MOST_IN_A_ROW = 6
NETWORKS = {
    False: "The network being trained.",
    True: "The target network: an older copy, which the targets are worked out from.",
}
SHEET_CAPTION = "The ring is where this step began. Drag on a map to ask what it would do there."
ACTION_MAPS_SHOW = {
    True: "Blue: better than the mean of the actions. Orange: worse.",
    False: "Q: the reward it expects, starting with that action.",
}


def draw_sheet_strip(context: Context, rect: FRect) -> None:
    ui, axes, inside = context.ui, SliceAxes(context), context.run.inside
    options, y = axes.options, rect.top + 16
    right = rect.right
    if inside and inside.target:
        names = "trained", "older copy"
        networks = choices_of(options, "of_target", NETWORKS, names.__getitem__)
        width = context.canvas.width("".join(names), SMALL) + 58
        right = ui.tabs(networks, (rect.right - width, rect.top), 12).left - 8
    heading = "Hold still:" if len(axes.world.axes) > 2 else ""  # two are the map's own axes
    left = rect.left + 12
    left += context.canvas.text(heading, (rect.left + 4, y), SMALL, context.theme.dim)
    for index in changing_first(axes.world.axes):
        axis, pinned = axes.world.axes[index], index in options.pins
        label = f"{axis.symbol} = {brief(options.pins[index], 2)}" if pinned else axis.symbol
        width = context.canvas.width(label, SMALL.sized(11.5)) + 16
        if index not in options.axes and left + width < right:
            box = FRect(left, y - 10, width, 20)
            menu = partial(ui.open_menu, f"pin {index}", box, _pin_choices(axes, index, box))
            doing = "held still" if pinned else "follows the ring. Click to hold it still"
            tip = f"{axis.name.capitalize()}: {doing}."
            left = ui.chip(f"pin {index}", label, box.midright, pinned, menu, tip).right + 6


def _pin_choices(axes: SliceAxes, index: int, box: FRect) -> list[Choice]:
    pins, now = axes.options.pins, float(axes.live[index])
    number = Setting(axes.world.axes[index].name, "", 0.0, "", -1000, 1000)

    def accept(text: str) -> None:
        pins[index] = number.parse(text)

    field = FRect(box.left, box.top - 4, 90, 28)
    return [
        Choice("Follow the ring", partial(pins.pop, index, None), current=index not in pins),
        Choice("Hold where it is", partial(pins.__setitem__, index, now)),
        Choice("Hold at 0", partial(pins.__setitem__, index, 0.0)),
        Choice("Hold at…", partial(axes.context.ui.type_into, field, "", accept)),
    ]


def draw_sheet(context: Context, rect: FRect) -> None:
    """V and the policy, over a map for each action; or as many of those as it learns."""
    if not has_action_maps(context.run):
        draw_one_slice(POLICY, context, inset(rect, 0, 0, 6, 0))
        return
    maps, canvas = SliceMaps(context), context.canvas
    rows = 1 + (len(maps.world.actions) > MOST_IN_A_ROW)
    upper = {"Policy": POLICY}
    if maps.cut.values is not None:
        upper = {"V: the best Q" if context.run.estimate else "V": VALUE} | upper
    split = rect.top + (rect.height - 50) * (0.6 if rows == 1 else 0.5)
    half = rect.width / len(upper)
    left = rect.right - half + 58 + canvas.width("Policy", LABEL)
    top = rect.top + 22 + maps.draw_key((left, rect.top + 10), rect.right - 4 - left, growing=1)
    for column, (title, shows) in enumerate(upper.items()):
        area = FRect(rect.left + column * half + 46, top, half - 50, split - top - 26)
        width = canvas.text(title, (area.left, top - 13), LABEL) + 10
        if shows == VALUE:
            maps.draw_value_bar(FRect(area.left + width, top - 21, area.width - width, 16))
        maps.draw_map(area, shows)
        maps.draw_axes(area)
    _draw_actions(maps, FRect(rect.left + 46, split, rect.width - 50, rect.bottom - split), rows)


def _draw_actions(maps: SliceMaps, rect: FRect, rows: int) -> None:
    context, canvas, options = maps.context, maps.context.canvas, maps.options
    tabs, name, words = FRect(rect.left - 10, rect.top, 0, 26), CHANCE, CHANCE_MAPS
    if maps.cut.chances is None:
        choices = choices_of(options, "advantage", ACTION_MAPS, action_map_name)
        tabs = context.ui.tabs(choices, rect.topleft, 11.5)
        name, words = action_map_name(options.advantage), ACTION_MAPS_SHOW[options.advantage]
    words = canvas.shortened(words, NOTE, rect.right - tabs.right - 10)
    canvas.text(words, (tabs.right + 10, tabs.centery), NOTE)
    foot = FRect(rect.left, rect.bottom - 17, rect.width, 16)
    maps.draw_action_bar(inset(foot, maps.draw_hatch_key(foot.midleft) + 12, 0, 0, 0), name)
    columns = math.ceil(len(maps.world.actions) / rows)
    width, height = (rect.width + 10) / columns, (foot.top - 4 - tabs.bottom) / rows
    for index, action in enumerate(maps.world.actions):
        row, column = divmod(index, columns)
        area = FRect(
            rect.left + column * width, tabs.bottom + 20 + row * height, width - 10, height - 20
        )
        title = canvas.shortened(action.name, LABEL.sized(13), area.width)
        canvas.text(title, (area.left, area.top - 10), LABEL.sized(13))
        maps.draw_map(area, index)
