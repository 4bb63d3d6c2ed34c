"""A few letters on a coloured pill, laid over the stage."""

import math

from pygame import FRect

from simulator.ui.toolkit.canvas import Canvas, Point, centred
from simulator.ui.toolkit.theme import LABEL, Colour, readable_on

TAG = LABEL.sized(11.5)


def tag_area(canvas: Canvas, text: str, at: Point, room: float = math.inf) -> FRect:
    return centred((min(canvas.width(text, TAG) + 12, room), 17), at)


def draw_tag(canvas: Canvas, text: str, at: Point, colour: Colour, room: float = math.inf) -> None:
    area = tag_area(canvas, text, at, room).clamp(canvas.rect)
    canvas.box(area, colour, 8)
    canvas.text(text, area.center, TAG, readable_on(colour), "centre")
