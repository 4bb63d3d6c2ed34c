"""The helicopter itself and its shadow. Its shape, in metres, is for the eye only."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.ui.painters.continuous import DIM, LIGHT
from simulator.ui.painters.helicopter.perspective import Camera, Solid, ring
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import INK, Colour, rgb

PAINT, CREAM, GLASS, METAL = map(rgb, ("#ff7a45", "#fff4e0", "#8fd3ff", "#6b7690"))
SKID_DEPTH, HUB_HEIGHT, ROTOR = 0.6, 0.72, 1.55
SIDES = 10
# Along the body from the nose: how far ahead, the middle's height, half the width and height.
SECTIONS = (
    (1.12, -0.14, 0.01, 0.01), (1.02, -0.11, 0.2, 0.16), (0.72, -0.02, 0.36, 0.33),
    (0.28, 0.02, 0.42, 0.42), (-0.2, 0.04, 0.4, 0.42), (-0.55, 0.11, 0.27, 0.3),
    (-0.85, 0.2, 0.11, 0.12), (-1.45, 0.24, 0.07, 0.08), (-1.65, 0.25, 0.06, 0.07),
    (-2.0, 0.27, 0.04, 0.05), (-2.04, 0.27, 0.01, 0.01),
)  # fmt: skip
FIN = (-1.72, 0, 0.3), (-2.0, 0, 0.8), (-2.17, 0, 0.8), (-2.02, 0, 0.3)
TAILPLANE = (-1.42, 0.36, 0.3), (-1.6, 0.36, 0.3), (-1.6, -0.36, 0.3), (-1.42, -0.36, 0.3)
TAIL_HUB = np.array([-1.98, -0.1, 0.42])
SKID = np.array([(0.85, 0.46, -0.48), (0.68, 0.46, -SKID_DEPTH), (-0.5, 0.46, -SKID_DEPTH)])
STRUTS = np.array([[(x, 0.24, -0.3), (x, 0.46, -SKID_DEPTH)] for x in (0.42, -0.22)])
DISC, TAIL_DISC = ring(ROTOR, HUB_HEIGHT, 32), ring(0.3, 0, 16)[:, [0, 2, 1]] + TAIL_HUB
OUTLINE = np.array(
    [(x, wide, z) for x, z, wide, _ in SECTIONS]
    + [(x, -wide, z) for x, z, wide, _ in SECTIONS][::-1]
)


def _faces() -> Iterator[tuple[Array, Colour]]:
    around = ring(1, 0, SIDES)[:, [2, 0, 1]]
    hoops = [around * (0, wide, tall) + (x, 0, z) for x, z, wide, tall in SECTIONS]
    for along, (front, back) in enumerate(pairwise(hoops)):
        for side in range(SIDES):
            glazed = (along in (1, 2) and side < 5) or (along == 3 and side in (0, 4))
            striped = along == 7 or (along < 6 and side in (5, 9))
            beside = (side + 1) % SIDES
            face = np.array([front[side], back[side], back[beside], front[beside]])
            yield face, GLASS if glazed else CREAM if striped else PAINT
    for plate, colour in ((FIN, PAINT), (TAILPLANE, CREAM)):
        yield np.array(plate), colour
        yield np.array(plate[::-1]), colour


HULL = Solid.of(list(_faces()))


def glaze(canvas: Canvas, outline: Array, colour: Colour, opacity: float) -> None:
    """A polygon that lets what is behind it show through."""
    low, high = outline.min(axis=0) - 2, outline.max(axis=0) + 2
    area = FRect(*low, *(high - low)).clip(canvas.rect)
    sheet = canvas.blank(area.size, clear=True)
    sheet.polygon(outline - area.topleft, colour)
    canvas.stamp(sheet.surface, area.center, opacity=opacity)


def draw_shadow(
    canvas: Canvas, camera: Camera, position: Array, axes: Array, ground: float
) -> None:
    """Straight below it, so that it tells where over the pad the helicopter is."""
    for shape, opacity in ((DISC, 0.2), (OUTLINE, 0.6)):
        flat = (shape @ axes + position) * (1, 1, 0) + (0, 0, ground)
        glaze(canvas, camera.project(flat), INK, opacity)


def draw_helicopter(
    canvas: Canvas, camera: Camera, position: Array, axes: Array, rotor_angle: float
) -> None:
    def placed(points: Array) -> Array:
        return camera.project(points @ axes + position)

    thick = camera.zoom * 0.04
    for side in ((1, 1, 1), (1, -1, 1)):
        for strut in placed(STRUTS * side):
            canvas.lines(strut, METAL, thick)
        canvas.lines(placed(SKID * side), DIM, thick * 1.2)
    HULL.draw(canvas, camera, position, axes)
    mast = placed(np.array([(0, 0, 0.42), (0, 0, HUB_HEIGHT)]))
    canvas.lines(mast, METAL, thick * 2)

    glaze(canvas, placed(TAIL_DISC), LIGHT, 0.22)
    blade = 0.3 * np.array([math.cos(1.7 * rotor_angle), 0, math.sin(1.7 * rotor_angle)])
    canvas.lines(placed(np.array([TAIL_HUB + blade, TAIL_HUB - blade])), LIGHT, 1)
    glaze(canvas, placed(DISC), LIGHT, 0.16)
    for angle in rotor_angle + np.arange(3) * math.tau / 3:
        edges = ((0.05, 0.6), (ROTOR, 0.045), (ROTOR, -0.045), (0.05, -0.6))
        corners = [
            (out * math.cos(angle + aside), out * math.sin(angle + aside), HUB_HEIGHT)
            for out, aside in edges
        ]
        canvas.polygon(placed(np.array(corners)), LIGHT)
    canvas.circle(tuple(mast[1]), thick * 1.7, METAL)
