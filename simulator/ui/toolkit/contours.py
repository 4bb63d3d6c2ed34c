"""Lines of equal value over a heatmap, each with its number."""

from collections.abc import Iterator, Sequence

import numpy as np
from contourpy import contour_generator
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief
from simulator.ui.toolkit.canvas import Canvas, Point, centred
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.plot import TICK, ticks
from simulator.ui.toolkit.theme import Colour

SHORTEST_LABELLED = 5  # points of a line
LABEL_SHARES = 0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1, 0.9  # along it
# Measured lettering is rounded to pixels, which would move the numbers from screen to screen.
DIGIT_WIDTH = 0.6 * TICK.size


def contour_lines(values: Array, levels: Sequence[float], rect: FRect) -> dict[float, list[Array]]:
    """Where `values`, stretched over `rect`, cross each level. NaN leaves a gap."""
    xs = np.linspace(rect.left, rect.right, values.shape[1])
    ys = np.linspace(rect.top, rect.bottom, values.shape[0])
    generator = contour_generator(xs, ys, values, line_type="Separate")
    return {level: [np.asarray(line) for line in generator.lines(level)] for level in levels}


def draw_contours(
    canvas: Canvas,
    rect: FRect,
    values: Array,
    scale: Scale,
    most: int,
    ink: Colour,
    keep_clear: Sequence[FRect] = (),
) -> dict[str, FRect]:
    """At up to about `most` round values. Returns the numbers that it wrote, with their places.

    No number is written over another, or `keep_clear`.
    """
    layer = contour_lines(values, ticks(scale, most), rect)
    for lines in layer.values():
        for line in lines:
            canvas.lines(line, ink)
    labels: dict[str, FRect] = {}
    signed = scale.low < 0 < scale.high
    for level in sorted(layer, key=abs):
        text = brief(level, 5, signed)
        size, taken = (len(text) * DIGIT_WIDTH + 6, 14), [*keep_clear, *labels.values()]
        for label in (centred(size, place) for place in _places_along(layer[level])):
            if rect.contains(label) and label.inflate(14, 10).collidelist(taken) < 0:
                labels[text] = label
                break
    draw_contour_labels(canvas, labels)
    return labels


def draw_contour_labels(canvas: Canvas, labels: dict[str, FRect]) -> None:
    for text, label in labels.items():
        canvas.box(label, canvas.theme.panel, 4, opacity=0.75)
        canvas.text(text, label.center, TICK, canvas.theme.text, "centre")


def _places_along(lines: list[Array]) -> Iterator[Point]:
    """From the middle of the longest outwards, so that a number moves only as its line does."""
    for line in sorted(lines, key=len, reverse=True):
        if len(line) >= SHORTEST_LABELLED:
            yield from (tuple(line[int(share * len(line))]) for share in LABEL_SHARES)
