"""Values as colours: orange below zero, blue above, on a range that does not flicker."""

import math
import time
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import HUGE, brief, compact, decimals_for
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import SMALL_NUMBER, Colour, Theme

SHADES = 255
SHORTEST_BAR = 24
SHRINK_AFTER_SECONDS = 1.5


@cache
def _shades(theme: Theme) -> Array:
    stops = [theme.heat_low, theme.heat_below, theme.heat_zero, theme.heat_above, theme.heat_high]
    along = np.linspace(0, len(stops) - 1, SHADES)
    channels = [np.interp(along, range(len(stops)), channel) for channel in np.transpose(stops)]
    return np.stack(channels, axis=1).round().astype(np.uint8)


class Scale(NamedTuple):
    low: float
    high: float

    @property
    def decimals(self) -> int:
        """Enough to tell apart values a hundredth of the range apart."""
        return min(decimals_for((self.high - self.low) / 4.1, 2), 6)

    def colours(self, values: Array, theme: Theme, known: Array | None = None) -> Array:
        """It diverges only if the values change sign; otherwise the blues span the range."""
        values = np.clip(values, self.low, self.high)
        if self.low < 0 < self.high:
            signed = values / max(-self.low, self.high)
        else:
            signed = (values - self.low) / (self.high - self.low)
        colours: Array = _shades(theme).take(((signed + 1) * (SHADES // 2) + 0.5).astype(int), 0)
        if known is not None:
            colours[~known] = theme.unknown
        return colours

    def colour(self, value: float, theme: Theme) -> Colour:
        red, green, blue = self.colours(np.array([value]), theme)[0].tolist()
        return red, green, blue


class LogScale(Scale):
    """For counts, which differ by orders of magnitude."""

    def __new__(cls, low: float, high: float) -> Self:
        """No count is negative, even if the range was widened to cover a scale of values."""
        return super().__new__(cls, max(low, 0), high)

    def colours(self, values: Array, theme: Theme, known: Array | None = None) -> Array:
        return Scale(0, math.log1p(self.high)).colours(np.log1p(values), theme, known)


class CostScale(Scale):
    """Less is better, so it is brighter, as more is on a scale of values."""

    def colours(self, values: Array, theme: Theme, known: Array | None = None) -> Array:
        return Scale(-self.high, -self.low).colours(-values, theme, known)


def round_range(low: float, high: float) -> Scale:
    """The nearest round numbers that enclose a range."""
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-3):
        low, high = (min(low, 0), max(high, 0)) if abs(high) > 1e-12 else (0, 1)
    notch = round_step((high - low) / 8)
    low, high = math.floor(low / notch + 1e-9) * notch, math.ceil(high / notch - 1e-9) * notch
    return Scale(float(f"{low:.12g}"), float(f"{high:.12g}"))


def round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * each for each in (1, 2, 5, 10) if power * each >= least * (1 - 1e-9))


class SteadyRange:
    """Grows at once, and shrinks only when the values have long filled little of it."""

    def __init__(self) -> None:
        self._scale: Scale | None = None
        self._subject: object = None
        self._filled = 0.0

    def around(self, values: Array, subject: object = None) -> Scale:
        """A new `subject` starts it afresh."""
        values = values[np.isfinite(values)]
        if not values.any():
            self._scale = None
            return Scale(0, 1)
        low, high, now = float(values.min()), float(values.max()), time.monotonic()
        scale = self._scale if subject == self._subject else None
        if scale and high - low > (scale.high - scale.low) / 2:
            self._filled = now
        if scale is None or now - self._filled > SHRINK_AFTER_SECONDS:
            scale, self._filled = round_range(low, high), now
        elif low < scale.low or high > scale.high:
            scale = round_range(min(low, scale.low), max(high, scale.high))
        self._scale, self._subject = scale, subject
        return scale


def colour_bar(
    canvas: Canvas,
    rect: FRect,
    scale: Scale,
    label: str = "",
    shades: Theme | None = None,
    values: Array | None = None,
) -> float:
    """Set against the right of `rect`, with the ends labelled. Returns its left edge.

    An end that some of the `values` lie beyond is marked with ≤ or ≥.
    """
    theme = canvas.theme
    signed = scale.low < 0 < scale.high
    low, high = (compact(end) if 1e4 <= abs(end) < HUGE else brief(end, 4, signed) for end in scale)
    if values is not None:
        low = "≤" * bool(np.any(values < scale.low)) + low
        high = "≥" * bool(np.any(values > scale.high)) + high
    right = rect.right - canvas.text(high, rect.midright, SMALL_NUMBER, theme.dim, "right") - 7
    room, labelled = right - rect.left - 7, f"{label}  {low}".strip()
    if canvas.width(labelled, SMALL_NUMBER) + SHORTEST_BAR <= room:
        low = labelled
    width = min(120, max(room - canvas.width(low, SMALL_NUMBER), SHORTEST_BAR))
    bar = FRect(right - width, rect.centery - 5, width, 10)
    canvas.image(scale.colours(np.linspace(*scale, 64)[None], shades or theme), bar, smooth=True)
    if signed:
        zero = bar.left - bar.width * scale.low / (scale.high - scale.low)
        canvas.rule((zero, bar.top - 2), (zero, bar.bottom + 2), theme.dim)
    left = bar.left - 7
    return left - canvas.text(low, (left, rect.centery), SMALL_NUMBER, theme.dim, "right")
