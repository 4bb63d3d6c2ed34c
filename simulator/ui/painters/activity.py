"""Training at a glance on a finite world: values flash as they change, and moves leave a trail."""

import math
import time
from collections.abc import Callable, Hashable

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import Canvas, Point, eased
from simulator.ui.toolkit.theme import WHITE

FADE_SECONDS = 1.0
MOST_FLASHES = 60
FLASH_OPACITY = 0.5
FAINTEST = 0.06
SHADES = 24  # each opacity of a box is a picture of its own, so there are only so many


class Flashes:
    """How brightly each value shines: the more it changed for its size, the brighter."""

    def __init__(self) -> None:
        self._subject: Hashable = None
        self._values: Array = np.zeros((0, 0))
        self._lit: dict[tuple[int, int], tuple[float, float]] = {}  # brightness, and since when

    def note(self, values: Array, subject: Hashable, least: float, noise: float) -> None:
        """Any change shines at `least` so brightly. Values smaller than `noise` count for less."""
        before, self._values = self._values, values
        if (subject, values.shape) != self._subject:
            self._subject, self._lit = (subject, values.shape), {}
            return
        changed = np.flatnonzero(values != before)
        new, old = values.flat[changed], before.flat[changed]
        shares = np.abs(new - old) / (np.maximum(np.abs(new), np.abs(old)) + noise)
        now, lit = time.monotonic(), self.shining()
        for index in np.argsort(-shares)[:MOST_FLASHES].tolist():
            pair = divmod(int(changed[index]), values.shape[1])
            if (brightness := min(max(shares[index], least), 1)) > lit.get(pair, FAINTEST):
                self._lit[pair] = float(brightness), now

    def shining(self) -> dict[tuple[int, int], float]:
        """The brightest, from 0 to 1, by state and column."""
        now = time.monotonic()
        lit = {pair: peak * _left(now - since) for pair, (peak, since) in self._lit.items()}
        brightest = sorted(lit, key=lit.__getitem__, reverse=True)[:MOST_FLASHES]
        self._lit = {pair: self._lit[pair] for pair in brightest if lit[pair]}
        return {pair: lit[pair] for pair in self._lit}


def _left(age: float) -> float:
    return 1 - eased(age / FADE_SECONDS)


def _shade(opacity: float) -> float:
    return round(opacity * SHADES) / SHADES


def flash_box(canvas: Canvas, rect: FRect, brightness: float, radius: float) -> None:
    canvas.box(rect, WHITE, radius, _shade(FLASH_OPACITY * brightness))


def draw_trail(context: Context, place: Callable[[int], Point], pitch: float, width: float) -> None:
    """The agent's latest moves between neighbours, which lie `pitch` apart."""
    if context.shown.demonstration:
        return
    now, moves = time.monotonic(), context.run.recent.trail
    ages = {frozenset(step.scenes): now - taken for taken, step in moves}
    for states, age in ages.items():
        if len(states) == 2 and (opacity := _shade(0.34 * _left(age))):
            (x0, y0), (x1, y1) = sorted(map(place, states))
            if math.dist((x0, y0), (x1, y1)) < 1.2 * pitch:
                band = FRect(x0, y0, x1 - x0, y1 - y0).inflate(width, width)
                context.canvas.box(band, WHITE, width / 2, opacity)
