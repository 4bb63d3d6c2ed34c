"""Heatmaps of slices through a continuous world's Q function."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from pygame import FRect

from agents.exploration import best_actions
from simulator.slices import Slice, slice_through
from simulator.ui.canvas import Point, inset
from simulator.ui.context import Context
from simulator.ui.heat import Scale, SteadyRange, colour_bar
from simulator.ui.plot import NOTE, TICK
from simulator.ui.screen import Spot
from simulator.ui.theme import INK, LABEL, SERIES, SMALL, WHITE, Colour
from simulator.ui.widgets import Choice
from simulator.words import brief, fixed
from simulator.worlds.continuous import ContinuousWorld

POLICY, VALUE = -2, -1  # what a map shows; otherwise the number of an action


@dataclass
class SliceOptions:
    axes: tuple[int, int]
    action: int = 0

    def choose_axis(self, side: int, axis: int) -> None:
        mine, other = self.axes[side], self.axes[1 - side]
        other = mine if other == axis else other
        self.axes = (other, axis) if side else (axis, other)


class SliceMaps:
    """One slice, drawn as any number of maps."""

    def __init__(self, context: Context) -> None:
        world = context.run.world
        assert isinstance(world, ContinuousWorld)
        self.context, self.world = context, world
        self.options = context.kept(partial(SliceOptions, world.slice_axes), "slice options")
        step = context.shown.step
        self.state = step.next_state if step else context.shown.state
        self.cut: Slice = slice_through(world, context.run.estimate, self.state, self.options.axes)
        subject = context.run.setup, self.options.axes
        # The worst corners are cut off, or they would flatten the part where the agent lives.
        values = self.cut.q[self.cut.known]
        usual = np.percentile(values, [20, 100]) if len(values) else values
        self.scale: Scale = context.kept(SteadyRange, "slices").around(usual, subject)

    def action_colour(self, action: int) -> Colour:
        """Doing nothing is grey, so that the colours are where the agent acts."""
        idle = [each.key for each in self.world.actions] + ["down"]
        rest = idle.index("down")
        if action == rest:
            return self.context.theme.wall
        return SERIES[(action - (action > rest)) % len(SERIES)]

    def draw_map(self, rect: FRect, shows: int) -> None:
        canvas, theme, cut = self.context.canvas, self.context.theme, self.cut
        seen = cut.known.max(axis=2)
        if shows == POLICY:
            best = best_actions(cut.q)
            palette = np.array(
                [self.action_colour(each) for each in range(best.shape[2])], np.uint8
            )
            colours = palette[best.argmax(axis=2)]
            colours[best.sum(axis=2) > 1] = theme.dim
            colours[~seen] = theme.unknown
        elif shows == VALUE:
            colours = self.scale.colours(cut.q.max(axis=2), theme, seen)
        else:
            colours = self.scale.colours(cut.q[:, :, shows], theme, cut.known[:, :, shows])
        canvas.image(colours, rect, smooth=not cut.binned)
        marker = self.point_of(self.state, rect.inflate(-8, -8))
        canvas.circle(marker, 7, INK, 4)
        canvas.circle(marker, 6, WHITE, 2)
        readout = partial(self._readout, rect)
        self.context.ui.add(Spot(f"slice {shows} {rect.topleft}", rect, readout=readout))

    def point_of(self, state: list[float], rect: FRect) -> Point:
        (across, up), cut = self.options.axes, self.cut
        return (
            float(
                np.interp(state[across], (cut.across.low, cut.across.high), (rect.left, rect.right))
            ),
            float(np.interp(state[up], (cut.up.low, cut.up.high), (rect.bottom, rect.top))),
        )

    def _readout(self, rect: FRect, point: Point) -> str:
        cut = self.cut
        cell = cut.cell_at((point[0] - rect.left) / rect.width, (point[1] - rect.top) / rect.height)
        where = (
            f"{self.world.axes[axis].symbol} = {fixed(cut.states[cell][axis], 2)}"
            for axis in self.options.axes
        )
        lines = [", ".join(where)]
        for index, action in enumerate(self.world.actions):
            value = fixed(cut.q[cell][index], self.scale.decimals + 1)
            best = "  ← best" if best_actions(cut.q[cell])[index] else ""
            tried = cut.known[cell][index]
            lines.append(
                f"Q({action.name}) = {value}{best}" if tried else f"{action.name}: untried"
            )
        return "\n".join(lines)

    def draw_axes(self, rect: FRect) -> None:
        """Ranges and choosers, outside the left and lower edges of a map."""
        canvas, dim, cut = self.context.canvas, self.context.theme.dim, self.cut
        canvas.text(brief(cut.up.high), (rect.left - 6, rect.top + 6), TICK, dim, "right")
        canvas.text(brief(cut.up.low), (rect.left - 6, rect.bottom - 6), TICK, dim, "right")
        canvas.text(brief(cut.across.low), (rect.left, rect.bottom + 13), TICK, dim)
        canvas.text(brief(cut.across.high), (rect.right, rect.bottom + 13), TICK, dim, "right")
        beside = rect.left - 21 - canvas.width(cut.up.symbol, SMALL), rect.centery
        for side, at in enumerate([(rect.centerx - 12, rect.bottom + 13), beside]):
            chosen = self.world.axes[self.options.axes[side]]
            choices = [
                Choice(
                    f"{axis.symbol}: {axis.name}",
                    partial(self.options.choose_axis, side, index),
                    current=axis is chosen,
                )
                for index, axis in enumerate(self.world.axes)
            ]
            tip = f"{chosen.name.capitalize()}. Click to slice along another number of the state."
            name = f"axis {side} {rect.topleft}"
            self.context.ui.link_menu(name, chosen.symbol, at, SMALL, choices, tip)

    def draw_key(self, at: Point) -> None:
        canvas, (left, y) = self.context.canvas, at
        key = [
            (action.name, self.action_colour(index))
            for index, action in enumerate(self.world.actions)
        ]
        for name, colour in key + [("tie", self.context.theme.dim)] * self.cut.binned:
            canvas.box(FRect(left, y - 5, 10, 10), colour, 2)
            left += canvas.text(name, (left + 13, y), NOTE, self.context.theme.dim) + 22


def draw_one_slice(shows: int | None, context: Context, rect: FRect) -> None:
    """The policy, V, or (given None) the Q of an action that the user chooses."""
    maps = SliceMaps(context)
    area, foot = inset(rect, 46, 0, 0, 46), FRect(rect.left, rect.bottom - 20, rect.width, 20)
    options, actions = maps.options, maps.world.actions
    maps.draw_map(area, options.action if shows is None else shows)
    maps.draw_axes(area)
    if shows == POLICY:
        maps.draw_key((area.left, foot.centery))
        return
    colour_bar(context.canvas, inset(foot, 110, 0, 0, 0), maps.scale)
    if shows is None:
        choices = [
            Choice(
                each.name, partial(setattr, options, "action", index), "", index == options.action
            )
            for index, each in enumerate(actions)
        ]
        label = f"Q of {actions[options.action].name}"
        context.ui.link_menu("slice action", label, foot.midleft, SMALL, choices, "")


def draw_all_slices(context: Context, rect: FRect) -> Scale:
    """V and the policy, over a row with each action's Q."""
    maps, canvas = SliceMaps(context), context.canvas
    split = rect.top + rect.height * 0.62
    half = rect.width / 2
    for column, (title, shows) in enumerate([("V: the best Q", VALUE), ("Policy", POLICY)]):
        area = FRect(
            rect.left + column * half + 46, rect.top + 26, half - 50, split - rect.top - 62
        )
        width = canvas.text(title, (area.left, area.top - 14), LABEL)
        maps.draw_map(area, shows)
        maps.draw_axes(area)
        if shows == POLICY:
            maps.draw_key((area.left + width + 16, area.top - 13))
    width = (rect.width - 38) / len(maps.world.actions)
    for index, action in enumerate(maps.world.actions):
        area = FRect(
            rect.left + 46 + index * width, split + 20, width - 12, rect.bottom - split - 48
        )
        canvas.text(f"Q of {action.name}", (area.left, area.top - 13), LABEL.sized(13))
        maps.draw_map(area, index)
    note = "The ring is the current state; its other numbers stay as they are now."
    note += " Black bins are untried." * maps.cut.binned
    canvas.text(note, (rect.left + 46, rect.bottom - 10), SMALL, context.theme.dim)
    return maps.scale
