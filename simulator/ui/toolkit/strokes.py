"""Thousands of translucent strokes at once, which grow bolder where they lie over each other."""

import numpy as np
import pygame
from pygame import Surface

from agents.rule import Array
from simulator.ui.toolkit.theme import Colour


def overlaid(
    size: tuple[int, int], starts: Array, ends: Array, width: int, colour: Colour, opacity: float
) -> Surface:
    """A clear picture with a stroke from each start to its end, all in pixels."""
    picture = Surface(size, pygame.SRCALPHA)
    picture.fill((*colour, 0))
    # Equal strokes are traced once, and counted as often as they come.
    pixels = (np.hstack([starts, ends]) - (width - 1) / 2).astype(int)
    keys = np.ravel_multi_index(tuple(pixels.T), size * 2, mode="clip")
    keys, repeats = np.unique(keys, return_counts=True)
    x, y, to_x, to_y = np.unravel_index(keys, size * 2)
    right, down = to_x - x, to_y - y
    lengths = np.maximum(np.maximum(abs(right), abs(down)), 1)
    stroke = np.repeat(np.arange(len(keys)), lengths)
    share = (np.arange(len(stroke)) - (lengths.cumsum() - lengths)[stroke]) / lengths[stroke]
    xs, ys = (np.rint(at[stroke] + share * by[stroke]) for at, by in ((x, right), (y, down)))
    traced = (ys * size[0] + xs).astype(int)
    # The pen is a square, which passes over each pixel `width` times.
    pen = np.add.outer(np.arange(width) * size[0], np.arange(width)).ravel()
    inked, where = np.unique(np.add.outer(pen, traced).ravel(), return_inverse=True)
    layers = np.bincount(where, np.tile(repeats[stroke], len(pen))) / width
    rows, columns = np.divmod(inked, size[0])
    alpha = 255 * (1 - (1 - opacity) ** layers)
    pygame.surfarray.pixels_alpha(picture)[columns, rows.clip(0, size[1] - 1)] = alpha
    return picture
