"""Axes, and lines on them."""

import copy
import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.analysis.crowding import crowds
from simulator.common.words import brief, compact
from simulator.ui.toolkit.canvas import Canvas, inset
from simulator.ui.toolkit.heat import Scale, round_step
from simulator.ui.toolkit.theme import SMALL, SMALL_NUMBER, Colour

TICK = SMALL_NUMBER.sized(11.5)
NOTE = SMALL.sized(11.5)
MARKS_APART, CROWD = 4, 8
FAR = 30  # values are clipped this many plot heights out, where a line looks vertical anyway


def ticks(scale: Scale, most: int) -> list[float]:
    step = round_step((scale.high - scale.low) / most)
    first, last = math.ceil(scale.low / step - 1e-9), math.floor(scale.high / step + 1e-9)
    return [index * step for index in range(first, last + 1)]


class Marker(Protocol):
    @property
    def place(self) -> float: ...
    @property
    def text(self) -> str: ...


class Plot:
    """Values against steps. `place` turns steps into the `unit` of the horizontal axis."""

    def __init__(
        self,
        canvas: Canvas,
        rect: FRect,
        unit: str,
        span: Scale,  # in that unit
        values: Scale,
        log: bool = False,
        labels: dict[float, str] | None = None,  # in place of the usual ticks of value
        place: Callable[[Array | float], Array] = np.asarray,
    ) -> None:
        self.canvas, self.span, self.values = canvas, span, values
        self._noted: list[FRect] = []
        self._unit, self._log, self._place = unit, log, place
        self._value_ticks = labels or {
            tick: compact(tick) if abs(tick) >= 10_000 else brief(tick, 5)
            for tick in ticks(values, max(2, min(6, int(rect.height / 26))))
        }
        margin = max([20, *(canvas.width(text, TICK) for text in self._value_ticks.values())])
        self.area = inset(rect, margin + 8, 6, 0, 22)

    def along(self, place: Callable[[Array | float], Array]) -> "Plot":
        """The same plot for another run, whose episodes ended at other steps."""
        other = copy.copy(self)
        other._place = place
        return other

    def x(self, steps: Array | float) -> Array:
        return self._across(self._place(steps))

    def _across(self, places: Array | float) -> Array:
        ends = np.array(self.span, float)
        if self._log:
            places, ends = np.log(np.maximum(places, 1)), np.log(np.maximum(ends, 1))
        return np.asarray(np.interp(places, ends, (self.area.left, self.area.right)))

    def y(self, values: Array | float, beyond: float = 0) -> Array:
        """Values out of range stop at the edge, or this many heights beyond it."""
        (low, high), shares = self.values, np.array([-beyond, 1 + beyond])
        ys = self.area.bottom - shares * self.area.height
        return np.asarray(np.interp(values, low + shares * (high - low), ys))

    def place_at(self, x: float) -> float:
        share = min(max((x - self.area.left) / self.area.width, 0), 1)
        low, high = self.span
        return float(low * (high / low) ** share if self._log else low + share * (high - low))

    def value_axis(self) -> None:
        canvas, area, theme = self.canvas, self.area, self.canvas.theme
        for tick, text in self._value_ticks.items():
            y = float(self.y(tick))
            canvas.rule((area.left, y), (area.right, y), theme.line)
            canvas.text(text, (area.left - 8, y), TICK, theme.dim, "right")

    def axes(self) -> None:
        canvas, area, theme = self.canvas, self.area, self.canvas.theme
        self.value_axis()
        y = area.bottom + 14
        # A close-up of a long run needs more digits to tell its ticks apart.
        low, high = self.span
        digits = max(3, 2 + math.ceil(math.log10(high / max(high - low, 1))))
        last = f"{compact(high, digits)} {self._unit}" + (" (log)" if self._log else "")
        room = area.right - canvas.text(last, (area.right, y), TICK, theme.dim, "right") - 10
        powers = [10.0**power for power in range(math.ceil(math.log10(high)))]
        taken = -math.inf
        for tick in powers if self._log else ticks(self.span, 5):
            x, text = float(self._across(tick)), compact(tick, digits)
            half = canvas.width(text, TICK) / 2
            if low <= tick and taken < x - half and x + half < room and tick == round(tick):
                canvas.text(text, (x, y), TICK, theme.dim, "centre")
                taken = x + half + 10

    def curve(self, steps: Array, values: Array, colour: Colour, width: float = 1) -> None:
        """Where it is out of range it leaves the plot, and does not run along the edge."""
        points = np.stack([self.x(steps), self.y(values, FAR)], axis=1)
        if len(points) > self.area.width:  # more than can be told apart
            firsts = np.flatnonzero(np.diff(points[:, 0] // 1.5, prepend=-1))
            points = np.add.reduceat(points, firsts) / np.diff(firsts, append=len(points))[:, None]
        if len(points) > 1:
            with self.canvas.clipped(self.area.inflate(4, 4)):
                self.canvas.lines(points, colour, width)
        elif len(points) and self.area.top - 1 <= points[0, 1] <= self.area.bottom + 1:
            self.canvas.circle(tuple(points[0]), 1 + width, colour)

    def below(self, steps: Array, colour: Colour) -> None:
        """Arrowheads on the floor, for values that lie under it."""
        for x in np.unique(self.x(steps).round()).tolist():
            self.canvas.pointer((x, self.area.bottom - 2), (0, 1), 3, colour)

    def band(self, steps: Array, low: Array, high: Array, colour: Colour) -> None:
        if len(steps) < 2:
            return
        xs = self.x(np.concatenate([steps, steps[::-1]]))
        ys = self.y(np.concatenate([low, high[::-1]]))
        # Blending is slow, so the layer is no taller than the band.
        box = FRect(self.area.left, ys.min(), self.area.width, np.ptp(ys) + 1)
        layer = self.canvas.blank(box.size, clear=True)
        layer.polygon(np.stack([xs, ys], axis=1) - box.topleft, colour)
        self.canvas.stamp(layer.surface, box.center, opacity=0.2)

    def level(self, value: float, label: str, colour: Colour, since: int = 0) -> None:
        if not self.values.low <= value <= self.values.high:
            return
        left, y = float(self.x(since)), float(self.y(value))
        self.canvas.rule((left, y), (self.area.right, y), colour, dash=4)
        left = min(left + 3, self.area.right - self.canvas.width(label, NOTE))
        if label:
            self._note(label, left, y - 9, colour)  # above it, since the curves lie below

    def placed_marks(self, marks: Sequence[Marker], worded: bool = True) -> None:
        """Of marks that crowd together, the newest gets the line and the words."""
        area, theme = self.area, self.canvas.theme
        marks = [mark for mark in marks if self.span.low <= mark.place]
        xs = self._across(np.array([mark.place for mark in marks])).tolist()
        drawn = [(xs[newest], marks[newest].text) for newest, *_ in crowds(xs, MARKS_APART)]
        ink = theme.dim if len(drawn) < CROWD else theme.faint
        for x, _ in drawn:
            self.canvas.rule((x, area.top), (x, area.bottom), ink, dash=2.5)
        free_until = [math.inf, math.inf] if worded else []  # for each row of words
        for x, text in drawn:
            width = self.canvas.width(text, NOTE)
            left = x + 5 if x + width + 5 < area.right else max(x - width - 5, area.left)
            for row, until in enumerate(free_until):
                if left + width < until:
                    self._note(text, left, area.bottom - 9 - 15 * row, theme.dim)
                    free_until[row] = left - 8
                    break

    def name_end(self, name: str, step: float, value: float, colour: Colour) -> None:
        name = self.canvas.shortened(name, NOTE, self.area.width / 2)
        left = max(float(self.x(step)) - self.canvas.width(name, NOTE), self.area.left)
        middle = min(float(self.y(value)) + 12, self.area.bottom - 8)
        place = FRect(left, middle - 7, self.canvas.width(name, NOTE), 14)
        if place.collidelist(self._noted) < 0:  # overlapping names could not be read
            self._note(name, left, middle, colour)

    def cursor(self, step: int) -> None:
        x, colour = float(self.x(step)), self.canvas.theme.old
        top, bottom = self.area.top, self.area.bottom
        crossed = [note for note in self._noted if note.left - 5 < x < note.right + 5]
        start = top  # the line passes behind any words
        for note in sorted(crossed, key=lambda note: note.top):
            if start < note.top:
                self.canvas.rule((x, start), (x, note.top), colour)
            start = max(start, note.bottom)
        if start < bottom:
            self.canvas.rule((x, start), (x, bottom), colour)
        if any(note.top < top + 5 for note in crossed):
            self.canvas.pointer((x, bottom), (0, -1), 5, colour)
        else:
            self.canvas.pointer((x, top), (0, 1), 5, colour)

    def _note(self, text: str, left: float, middle: float, colour: Colour) -> None:
        backing = FRect(left - 2, middle - 7, self.canvas.width(text, NOTE) + 4, 14)
        self._noted.append(backing)
        self.canvas.box(backing, self.canvas.theme.panel, 3)
        self.canvas.text(text, (left, middle), NOTE, colour)
