"""The window's icon: a Q that is also a lens, over the four action values of a cell."""

import pygame
from pygame import FRect, Surface, Vector2

from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import load_theme

PIXELS = 256
CENTRE, RADIUS = Vector2(30, 30), 18  # of the lens, in a square of 64


def icon() -> Surface:
    return Canvas(Surface((1, 1)), PIXELS / 64, load_theme("dark")).sprite((64, 64), 1, _paint)


def _paint(canvas: Canvas) -> None:
    theme, tile = canvas.theme, canvas.pixels(FRect(2, 2, 60, 60))
    canvas.surface.fill((*theme.control, 0))
    pygame.draw.rect(canvas.surface, theme.control, tile, border_radius=tile.width // 5)
    wedges = theme.heat_high, theme.heat_above, theme.heat_low, theme.heat_above
    for quarter, colour in enumerate(wedges):
        rim = (Vector2(RADIUS - 2, 0).rotate(90 * quarter + turn) for turn in range(-45, 46, 15))
        canvas.polygon([(x, y) for x, y in (CENTRE, *(CENTRE + each for each in rim))], colour)
    canvas.circle((CENTRE.x, CENTRE.y), RADIUS + 2, theme.text, 6)
    canvas.polygon([(39, 35), (53, 49), (49, 53), (35, 39)], theme.text)
    for end in (37, 51):
        canvas.circle((end, end), 8**0.5, theme.text)
