"""Which two numbers of a continuous state are looked along, and where the rest are held."""

from dataclasses import dataclass, field
from functools import partial
from typing import cast

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief
from simulator.evaluation.slices import in_view
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import Point
from simulator.ui.toolkit.plot import TICK
from simulator.ui.toolkit.theme import SMALL
from simulator.ui.toolkit.widgets import Choice
from simulator.worlds.continuous import changing_first
from simulator.worlds.world import ContinuousWorld

MENU_PAGE = 47  # with "More…", this fills three columns
WIDEST_BESIDE, TICK_ROOM = 36, 16


@dataclass
class SliceOptions:
    axes: tuple[int, int]
    action: int = 0
    pins: dict[int, float] = field(default_factory=dict)  # other numbers, held still
    probe: tuple[float, float] | None = None
    of_target: bool = False  # show w⁻ in place of w
    advantage: bool = True  # show each action's Q less the mean of the actions

    def choose_axis(self, side: int, axis: int) -> None:
        mine, other = self.axes[side], self.axes[1 - side]
        other = mine if other == axis else other
        self.axes, self.probe = (other, axis) if side else (axis, other), None


class SliceAxes:
    """The two numbers of the state that the user has chosen to look along."""

    def __init__(self, context: Context) -> None:
        world = cast(ContinuousWorld, context.run.world)
        self.context, self.world = context, world
        name = f"slice options of {context.run.setup.world_name} {len(world.axes)}"
        self.options = context.kept(partial(SliceOptions, world.slice_axes), name)
        # Where the step's action was chosen, so that the maps agree with its equation and bars.
        shown = context.shown
        self.live = np.array(world.state_of(shown.step.state if shown.step else shown.state))
        self.state = [self.options.pins.get(axis, float(now)) for axis, now in enumerate(self.live)]
        self.across, self.up = (
            in_view(world.axes[index], self.live[index], context.run.policy)
            for index in self.options.axes
        )
        self._ranges = [(axis.low, axis.high) for axis in (self.across, self.up)]

    @property
    def probed_state(self) -> list[float] | None:
        if self.options.probe is None:
            return None
        probed = dict(zip(self.options.axes, self.options.probe, strict=True))
        return [probed.get(axis, number) for axis, number in enumerate(self.state)]

    def points_of(self, states: Array, rect: FRect) -> Array:
        (across, up), states = self.options.axes, np.atleast_2d(states)
        xs = np.interp(states[:, across], self._ranges[0], (rect.left, rect.right))
        ys = np.interp(states[:, up], self._ranges[1], (rect.bottom, rect.top))
        return np.stack([xs, ys], axis=1)

    def probe_at(self, rect: FRect, point: Point) -> None:
        across = np.interp(point[0], (rect.left, rect.right), self._ranges[0])
        up = np.interp(point[1], (rect.top, rect.bottom), self._ranges[1][::-1])
        self.options.probe = float(across), float(up)

    def draw_axes(self, rect: FRect) -> None:
        """Ranges and choosers, outside the left and lower edges of a map."""
        canvas, dim = self.context.canvas, self.context.theme.dim
        (left, right), (bottom, top) = self.across.ends, self.up.ends
        canvas.text(brief(top, 2), (rect.left - 6, rect.top + 6), TICK, dim, "right")
        canvas.text(brief(bottom, 2), (rect.left - 6, rect.bottom - 6), TICK, dim, "right")
        canvas.text(brief(left, 2), (rect.left, rect.bottom + 13), TICK, dim)
        canvas.text(brief(right, 2), (rect.right, rect.bottom + 13), TICK, dim, "right")
        for side, (label, at) in enumerate(self._labels(rect)):
            name, chosen = f"axis {side} {rect.topleft}", (self.across, self.up)[side]
            about = chosen.name[:1].upper() + chosen.name[1:]
            tip = f"{about}. Click to put another number of the state on this axis."
            choices = self.choices(side, name, FRect(at, (0, 11)))
            self.context.ui.link_menu(name, label, at, SMALL, choices, tip)

    def _labels(self, rect: FRect) -> list[tuple[str, Point]]:
        """Across, then up. A symbol too long for the margin goes under the map, with an arrow."""
        canvas, y = self.context.canvas, rect.bottom + 13
        across, up = self.across.symbol, self.up.symbol
        if (width := canvas.width(up, SMALL)) <= WIDEST_BESIDE:
            across = canvas.shortened(across, SMALL, rect.width - 90)
            left = rect.centerx - max(12, canvas.width(across, SMALL) / 2 + 8)
            return [(across, (left, y)), (up, (rect.left - 21 - width, rect.centery))]
        room = (rect.width - 2 * TICK_ROOM) / 2 - 22
        across, up = (canvas.shortened(each, SMALL, room) for each in (f"→ {across}", f"↑ {up}"))
        left = rect.centerx - 22 - canvas.width(up, SMALL)
        return [(across, (rect.centerx + 4, y)), (up, (left, y))]

    def choices(self, side: int, menu: str, anchor: FRect, first: int = 0) -> list[Choice]:
        """A page of the state's numbers, and a way to the next if there are more."""
        axes, choices = self.world.axes, []
        for index in changing_first(axes)[first : first + MENU_PAGE]:
            label, choose = axes[index].title(": "), partial(self.options.choose_axis, side, index)
            choices.append(Choice(label, choose, current=index == self.options.axes[side]))
        if len(axes) <= MENU_PAGE:
            return choices
        following = first + MENU_PAGE if first + MENU_PAGE < len(axes) else 0

        def turn() -> None:
            self.context.ui.open_menu(menu, anchor, self.choices(side, menu, anchor, following))

        return [*choices, Choice("More…" if following else "Back to the first…", turn)]
