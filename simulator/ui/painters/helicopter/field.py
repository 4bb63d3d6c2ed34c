"""What stands still around the helicopter: an airfield at dusk, its pad, and the hover box."""

from functools import partial
from itertools import combinations, product

import numpy as np
from pygame import FRect

from simulator.ui.painters.continuous import LIGHT
from simulator.ui.painters.helicopter.body import SKID_DEPTH, glaze
from simulator.ui.painters.helicopter.perspective import Camera, ring
from simulator.ui.painters.scenery import gradient, ridge, stars
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import Colour, mix, rgb
from simulator.worlds.helicopter.motion import ALTITUDE, BOX

GROUND = -ALTITUDE - SKID_DEPTH
HILLS = 14.5  # how far beyond the pad they begin: near, so that it flies against the sky
NIGHT, GRID, PAD, MARKING = map(rgb, ("#0d1424", "#9fc3d0", "#46526b", "#ffd166"))
CORNERS = np.array(list(product((-BOX, BOX), repeat=3)))
EDGES = np.array([pair for pair in combinations(CORNERS, 2) if (pair[0] != pair[1]).sum() == 1])
LETTER_H = (-0.9, 0.9, 0.42, 0.68), (-0.9, 0.9, -0.68, -0.42), (-0.16, 0.16, -0.42, 0.42)


def draw_field(canvas: Canvas, camera: Camera) -> None:
    (width, height), zoom = canvas.rect.size, camera.zoom
    horizon = camera.at(HILLS * camera.gaze + (0, 0, GROUND))[1]
    canvas.fill(canvas.rect, NIGHT)
    glow = FRect(0, horizon - 5 * zoom, width, 5 * zoom)
    gradient(canvas, glow, ["#0d1424", "#131e38", "#1f3157", "#41487a", "#8f6486"])
    stars(canvas, FRect(0, 0, width, horizon - 1.8 * zoom), 150, NIGHT)
    ridge(canvas, horizon - 0.1 * zoom, 0.75 * zoom, 3, rgb("#3a3d68"))
    ridge(canvas, horizon + 0.05 * zoom, 0.4 * zoom, 8, rgb("#283153"))
    land = FRect(0, horizon, width, height - horizon + 1)
    gradient(canvas, land, ["#1f2c48", "#182a38", "#162a31", "#13242a", "#101d23"])
    for metres, across in product(range(-10, 11, 2), (False, True)):
        line = np.array([(metres, -10, GROUND), (metres, 10, GROUND)])
        line = line[:, [1, 0, 2]] if across else line
        canvas.lines(camera.project(line), mix(rgb("#182a38"), GRID, 0.1))
    corner = np.array(camera.at((0, 0, GROUND))) - (4 * zoom, 2 * zoom)
    near = camera._replace(centre=tuple(camera.centre - corner))
    pad = canvas.sprite((8 * zoom, 4 * zoom), 1, partial(_paint_pad, camera=near))
    canvas.paste(pad, tuple(corner))


def _paint_pad(canvas: Canvas, camera: Camera) -> None:
    glaze(canvas, camera.project(ring(3.3, GROUND, 64)), MARKING, 0.05)
    for radius, colour in ((2.8, PAD), (2.0, MARKING), (1.88, PAD)):
        canvas.polygon(camera.project(ring(radius, GROUND, 64)), colour)
    for back, front, right, left in LETTER_H:
        bar = [(back, right), (front, right), (front, left), (back, left)]
        canvas.polygon(camera.project([(x, y, GROUND) for x, y in bar]), mix(PAD, LIGHT, 0.7))
    for x, y in camera.project(ring(2.65, GROUND, 12)).tolist():
        canvas.box(FRect(x - 5, y - 5, 10, 10), MARKING, 5, opacity=0.18)
        canvas.circle((x, y), 1.8, MARKING)


def draw_box(canvas: Canvas, camera: Camera, colour: Colour) -> None:
    """Faint edges with bright corners, which hide little of what is inside."""
    for start, end in camera.project(EDGES).tolist():
        canvas.line(start, end, mix(rgb("#24324f"), colour, 0.3))
        for (x, y), (to_x, to_y) in ((start, end), (end, start)):
            canvas.line((x, y), (x + (to_x - x) / 9, y + (to_y - y) / 9), colour)
