"""Which two numbers of a continuous state are looked along, and where the rest are held."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.ui.canvas import Point
from simulator.ui.context import Context
from simulator.ui.plot import TICK
from simulator.ui.theme import SMALL
from simulator.ui.widgets import Choice
from simulator.words import brief
from simulator.worlds.continuous import ContinuousWorld


@dataclass
class SliceOptions:
    axes: tuple[int, int]
    action: int = 0
    pins: dict[int, float] = field(default_factory=dict)  # other numbers, held still
    probe: tuple[float, float] | None = None
    of_target: bool = False  # show w⁻ in place of w

    def choose_axis(self, side: int, axis: int) -> None:
        mine, other = self.axes[side], self.axes[1 - side]
        other = mine if other == axis else other
        self.axes, self.probe = (other, axis) if side else (axis, other), None


class SliceAxes:
    """The two numbers of the state that the user has chosen to look along."""

    def __init__(self, context: Context) -> None:
        world = context.run.world
        assert isinstance(world, ContinuousWorld)
        self.context, self.world = context, world
        name = f"slice options of {context.run.setup.world_name}"
        self.options = context.kept(partial(SliceOptions, world.slice_axes), name)
        self.across, self.up = (world.axes[index] for index in self.options.axes)
        self.live = np.array(world.state_of(context.shown.reached))
        self.state = [self.options.pins.get(axis, float(now)) for axis, now in enumerate(self.live)]

    @property
    def probed_state(self) -> list[float] | None:
        if self.options.probe is None:
            return None
        probed = dict(zip(self.options.axes, self.options.probe, strict=True))
        return [probed.get(axis, number) for axis, number in enumerate(self.state)]

    def points_of(self, states: Array, rect: FRect) -> Array:
        (across, up), states = self.options.axes, np.atleast_2d(states)
        xs = np.interp(
            states[:, across], (self.across.low, self.across.high), (rect.left, rect.right)
        )
        ys = np.interp(states[:, up], (self.up.low, self.up.high), (rect.bottom, rect.top))
        return np.stack([xs, ys], axis=1)

    def probe_at(self, rect: FRect, point: Point) -> None:
        self.options.probe = (
            float(
                np.interp(point[0], (rect.left, rect.right), (self.across.low, self.across.high))
            ),
            float(np.interp(point[1], (rect.top, rect.bottom), (self.up.high, self.up.low))),
        )

    def draw_axes(self, rect: FRect) -> None:
        """Ranges and choosers, outside the left and lower edges of a map."""
        canvas, dim = self.context.canvas, self.context.theme.dim
        (left, right), (bottom, top) = self.across.ends, self.up.ends
        canvas.text(brief(top, 2), (rect.left - 6, rect.top + 6), TICK, dim, "right")
        canvas.text(brief(bottom, 2), (rect.left - 6, rect.bottom - 6), TICK, dim, "right")
        canvas.text(brief(left, 2), (rect.left, rect.bottom + 13), TICK, dim)
        canvas.text(brief(right, 2), (rect.right, rect.bottom + 13), TICK, dim, "right")
        beside = rect.left - 21 - canvas.width(self.up.symbol, SMALL), rect.centery
        for side, at in enumerate([(rect.centerx - 12, rect.bottom + 13), beside]):
            chosen = (self.across, self.up)[side]
            choices = [
                Choice(
                    f"{axis.symbol}: {axis.name}",
                    partial(self.options.choose_axis, side, index),
                    current=axis is chosen,
                )
                for index, axis in enumerate(self.world.axes)
            ]
            tip = f"{chosen.name.capitalize()}. Click to slice along another number of the state."
            self.context.ui.link_menu(
                f"axis {side} {rect.topleft}", chosen.symbol, at, SMALL, choices, tip
            )
