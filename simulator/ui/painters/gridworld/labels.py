"""The numbers of a gridworld's rows and columns, beside the part of it that is in view."""

from pygame import FRect

from simulator.ui.painters.gridworld.camera import GridCamera
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import NUMBER

LEFT_MARGIN, TOP_MARGIN = 20, 14
STYLE = NUMBER.sized(11)
LEAST_APART = 22
STRIDES = 1, 2, 5, 10, 20, 50, 100


def draw_labels(canvas: Canvas, camera: GridCamera, shape: tuple[int, int], view: FRect) -> None:
    stride = next((each for each in STRIDES if each * camera.size >= LEAST_APART), STRIDES[-1])
    left, top = max(camera.origin[0], view.left), max(camera.origin[1], view.top)
    for row in range(0, shape[0], stride):
        if view.top <= (y := camera.cell(row, 0).centery) <= view.bottom:
            canvas.text(str(row), (left - 4, y), STYLE, canvas.theme.dim, "right")
    for column in range(0, shape[1], stride):
        if view.left <= (x := camera.cell(0, column).centerx) <= view.right:
            canvas.text(str(column), (x, top - TOP_MARGIN / 2), STYLE, canvas.theme.dim, "centre")
