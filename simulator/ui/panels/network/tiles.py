"""A value for each state of a plane, drawn as a small heatmap."""

from typing import Any

from pygame import FRect

from agents.rule import Array
from simulator.ui.panels.network.plane import Plane
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.theme import INK, WHITE
from simulator.worlds.gym.tabled import NOWHERE


def draw_tile(canvas: Canvas, rect: FRect, plane: Plane, values: Array, scale: Scale) -> None:
    """`values` has a number for each of `plane.states`."""
    colours = scale.colours(values[plane.cells], canvas.theme)
    colours[plane.cells == NOWHERE] = canvas.theme.wall
    canvas.image(colours, rect, plane.smooth)


def ring_state(canvas: Canvas, rect: FRect, plane: Plane, state: Any) -> None:
    centre, radius = plane.point_of(state, rect), min(max(rect.height / 14, 3.5), 6)
    with canvas.clipped(rect):
        canvas.circle(centre, radius + 1, INK, 3.5)
        canvas.circle(centre, radius, WHITE, 1.5)
