"""What a map has besides cells: wind under its columns, and jumps across it."""

import numpy as np

from simulator.common.words import brief
from simulator.ui.painters.gridworld.camera import GridCamera
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import INK, LABEL, SMALL
from simulator.worlds.gridmap import GridMap, Jump

WIND_ROW = 24


def draw_wind(canvas: Canvas, layout: GridMap, camera: GridCamera) -> None:
    theme = canvas.theme
    row = canvas.rect
    row.top, row.height = min(camera.cell(layout.shape[0], 0).top, row.bottom - WIND_ROW), WIND_ROW
    canvas.fill(row, theme.panel)
    if camera.origin[0] > 40:
        canvas.text("wind", (camera.origin[0] - 8, row.centery), SMALL, theme.dim, "right")
    for column in np.flatnonzero(layout.wind).tolist():
        strength, x = int(layout.wind[column]), camera.cell(0, column).centerx
        arrow = "↓" if strength < 0 else "↑"
        gap = " " * (camera.size > 26)
        text = f"{arrow}{gap}{abs(strength)}" if camera.size >= 18 else arrow
        style = LABEL.sized(min(max(camera.size / 3, 11), LABEL.size))
        canvas.text(text, (x, row.centery), style, theme.accent, "centre")


def draw_jump(canvas: Canvas, jump: Jump, camera: GridCamera) -> None:
    start, end = (np.array(camera.cell(*at).center) for at in (jump.source, jump.target))
    along = (end - start) / max(np.hypot(*(end - start)), 1)
    aside = np.array([along[1], -along[0]]) * camera.size
    shares = np.linspace(0, 1, 24)[:, None]
    arc = start + shares * (end - start) + aside * (0.25 + 0.27 * np.sin(np.pi * shares) ** 0.5)
    arc += along * camera.size * 0.2 * (1 - 2 * shares)
    canvas.lines(arc[:-1], canvas.theme.reward, 2)
    canvas.arrow(tuple(arc[-3]), tuple(arc[-1]), canvas.theme.reward, 2)
    middle, radius = tuple(arc[len(arc) // 2]), 15
    canvas.circle(middle, radius, canvas.theme.reward)
    canvas.text(brief(jump.reward, 2, signed=True), middle, LABEL.sized(12), INK, "centre")
