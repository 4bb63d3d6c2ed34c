"""The helicopter's instruments: its attitude, the view from above, and the sticks."""

import math
from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.ui.painters.continuous import DIM, LIGHT
from simulator.ui.painters.helicopter.body import PAINT
from simulator.ui.painters.helicopter.field import MARKING
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import INK, SMALL, Colour, mix, rgb
from simulator.worlds.helicopter.motion import BOX, Sticks

WIDTH, PITCH, RADIUS = 84, 88, 29
SKY, EARTH, TRACK = rgb("#3b7fd4"), rgb("#7a5636"), mix(INK, DIM, 0.4)


def picture(like: Canvas, room: float, state: Array, sticks: Sticks, box: Colour) -> Canvas:
    """A column of as many as fit in this height."""
    gauges = [
        ("sticks", partial(_draw_sticks, sticks=sticks)),
        ("from above", partial(_draw_plan, state=state, box=box)),
        ("attitude", partial(_draw_horizon, roll=state[3], pitch=state[4])),
    ][: int(room // PITCH)]
    height = len(gauges) * PITCH
    canvas = like.blank((WIDTH, height), clear=True)
    canvas.box(canvas.rect, INK, 10, opacity=0.55)
    for row, (name, draw) in enumerate(gauges):
        x, y = WIDTH / 2, height - (row + 1) * PITCH + RADIUS + 7
        draw(canvas, x, y)
        canvas.text(name, (x, y + RADIUS + 11), SMALL.sized(11.5), DIM, "centre")
    return canvas


def _draw_horizon(canvas: Canvas, x: float, y: float, roll: float, pitch: float) -> None:
    """As the pilot sees it: the horizon rises when the nose dips, and tilts against the roll."""
    down = np.array([math.sin(roll), math.cos(roll)])
    level = RADIUS * min(max(-1.5 * pitch, -0.9), 0.9)
    half = math.acos(level / RADIUS)
    angles = math.atan2(down[1], down[0]) + np.linspace(-half, half, 20)
    canvas.circle((x, y), RADIUS, SKY)
    canvas.polygon((RADIUS - 0.5) * np.stack([np.cos(angles), np.sin(angles)], 1) + (x, y), EARTH)
    canvas.circle((x, y), RADIUS + 1, TRACK, 2)
    wings = np.array([(-18, 0), (-6, 0), (0, 5), (6, 0), (18, 0)])
    canvas.lines(wings + np.array([x, y]), MARKING, 2)


def _draw_plan(canvas: Canvas, x: float, y: float, state: Array, box: Colour) -> None:
    metre = 0.62 * RADIUS / BOX
    canvas.outline(FRect(x - RADIUS, y - RADIUS, 2 * RADIUS, 2 * RADIUS), TRACK, 1, 6)
    canvas.outline(FRect(x, y, 0, 0).inflate(2 * BOX * metre, 2 * BOX * metre), box, 1, 2)
    up, left = np.clip(state[:2] * metre, 4 - RADIUS, RADIUS - 4).tolist()
    sin, cos = math.sin(state[5]), math.cos(state[5])
    dart = np.array([(0, -8), (5, 6), (0, 3), (-5, 6)]) @ [[cos, -sin], [sin, cos]]
    canvas.polygon(dart + np.array([x - left, y - up]), PAINT)


def _draw_sticks(canvas: Canvas, x: float, y: float, sticks: Sticks) -> None:
    """The collective on the left, the cyclic stick in its ring, and the pedals below."""
    right, forward, collective, pedal = sticks
    hub, lever, pedals = (x + 7, y - 7), (x - 26, y - 7), (x + 7, y + 24)
    canvas.circle(hub, 21, TRACK, 1)
    canvas.box(FRect(lever, (0, 0)).inflate(3, 42), TRACK, 1)
    canvas.box(FRect(pedals, (0, 0)).inflate(42, 3), TRACK, 1)
    for rest, dx, dy in ((hub, right, -forward), (lever, 0, -collective), (pedals, -pedal, 0)):
        knob, colour = (rest[0] + 16 * dx, rest[1] + 16 * dy), MARKING if dx or dy else LIGHT
        canvas.line(rest, knob, colour, 2)
        canvas.circle(knob, 4.5, colour)
