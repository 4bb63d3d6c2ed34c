"""Stripes for where the agent has not been, so that it cannot be mistaken for a value."""

from functools import lru_cache

import numpy as np
import pygame
from pygame import FRect, Surface

from agents.rule import Array
from simulator.ui.toolkit.canvas import Canvas, Point
from simulator.ui.toolkit.plot import NOTE
from simulator.ui.toolkit.theme import Colour

APART = 10  # layout units from one stripe to the next, measured across
OPACITY = 0.45
TILE = 16  # stripes across a tile


@lru_cache(maxsize=16)
def _tile(apart: int, colour: Colour, edge: Colour, opacity: float) -> Surface:
    """Each stripe has an edge of another shade, so that it shows on any colour."""
    along = np.arange(TILE * apart)
    phase = (np.add.outer(along, along) % apart + 0.5) * APART / apart
    tile = Surface(phase.shape, pygame.SRCALPHA)
    pygame.surfarray.pixels3d(tile)[:] = np.where(phase[..., None] < APART / 2, colour, edge)
    cover = np.clip(2.4 - np.abs(phase - APART / 2), 0, 1)
    pygame.surfarray.pixels_alpha(tile)[:] = 255 * opacity * cover
    return tile


def hatch(
    canvas: Canvas,
    rect: FRect,
    where: Array | None = None,
    smooth: bool = False,
    opacity: float = OPACITY,
) -> None:
    """Over all of `rect`, or as strongly as `where` says: [row, column], from 0 to 1."""
    area = canvas.pixels(rect)
    if not area or (where is not None and not where.any()):
        return
    mask = Surface((1, 1) if where is None else where.shape[::-1], pygame.SRCALPHA)
    mask.fill("white")
    if where is not None:
        pygame.surfarray.pixels_alpha(mask)[:] = 255 * where.T
    stripes = (pygame.transform.smoothscale if smooth else pygame.transform.scale)(mask, area.size)
    tile = _tile(round(APART * canvas.scale), canvas.theme.dim, canvas.theme.panel, opacity)
    # Tiles are laid from the screen's corner, so that the stripes of neighbouring cells join up.
    for x in range(-(area.left % tile.width), area.width, tile.width):
        for y in range(-(area.top % tile.height), area.height, tile.height):
            stripes.blit(tile, (x, y), special_flags=pygame.BLEND_RGBA_MULT)
    canvas.surface.blit(stripes, area)


def hatch_key(canvas: Canvas, at: Point, label: str) -> float:
    """A sample of the stripes and what they mean, from `at` rightwards. Returns its width."""
    sample, colour = FRect(at[0], at[1] - 6, 18, 12), canvas.theme.dim
    hatch(canvas, sample, opacity=0.8)
    canvas.outline(sample, colour, 0.8, 2)
    return 23 + canvas.text(label, (at[0] + 23, at[1]), NOTE, colour)
