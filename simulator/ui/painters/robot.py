"""The agent, as a round face that looks where it is going."""

from pygame import FRect

from simulator.ui.toolkit.canvas import Canvas, Point
from simulator.ui.toolkit.theme import INK, WHITE, rgb

EYES = rgb("#6ea8ff")
ROBOT_SIZE = 40


def paint_robot(gaze: Point, canvas: Canvas) -> None:
    x, y = 20 + 3 * gaze[0], 19.5 + 3 * gaze[1]
    canvas.circle((20, 20), 20, INK)
    canvas.circle((20, 20), 18, WHITE)
    canvas.box(FRect(x - 11, y - 6, 22, 12), INK, 6)
    for side in (-4.8, 4.8):
        canvas.circle((x + side + gaze[0], y + gaze[1]), 2.8, EYES)
