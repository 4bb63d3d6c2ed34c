"""Skies, stars and hills for the scenes' backdrops."""

from collections.abc import Sequence

import numpy as np
from pygame import FRect

from simulator.ui.toolkit.canvas import Canvas, Point
from simulator.ui.toolkit.theme import WHITE, Colour, mix, rgb


def gradient(canvas: Canvas, rect: FRect, codes: Sequence[str]) -> None:
    """From the top down through these colours."""
    stops = np.array([rgb(code) for code in codes])
    along = np.linspace(0, len(codes) - 1, canvas.pixels(rect).height)
    column = np.stack([np.interp(along, range(len(codes)), each) for each in stops.T], axis=1)
    canvas.image(column[:, None].round().astype(np.uint8), rect)


def stars(canvas: Canvas, rect: FRect, count: int, sky: Colour) -> None:
    for x, y, size, light in np.random.default_rng(7).random((count, 4)):
        centre = rect.left + x * rect.width, rect.top + y * rect.height
        canvas.circle(centre, 0.6 + 0.9 * size**3, mix(sky, WHITE, 0.25 + 0.6 * light))


def ridge(canvas: Canvas, base: float, height: float, seed: int, colour: Colour) -> None:
    """A line of flat-topped hills across the canvas, filled down to its foot."""
    rng, (width, bottom) = np.random.default_rng(seed), canvas.rect.size
    along = np.linspace(0, 1, 160)
    waves = sum(
        np.sin(along * frequency + rng.uniform(0, 6.3)) / frequency**0.9
        for frequency in (5, 9, 17, 31, 67)
    )
    rise = np.tanh(np.asarray(waves) * 5) / 2 + 0.5
    outline: list[Point] = list(zip(along * width, base - rise * height, strict=True))
    canvas.polygon([*outline, (width, bottom), (0, bottom)], colour)
