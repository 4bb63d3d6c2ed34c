"""The active tiles of a state, as rectangles over a map."""

from collections.abc import Callable

import numpy as np
from pygame import FRect

from agents.features import Features, active_rows, tile_corners
from agents.rule import Array
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import Colour

SMALLEST_OUTLINED = 20  # the shorter side
TINT = 1.6  # the opacities of all the tiles, added up


def tilings_of(context: Context) -> Features | None:
    """None unless there are several."""
    features = context.run.policy.tiles
    return features if features and features.tilings > 1 else None


def rows_in_view(context: Context, features: Features, state: Array) -> Array:
    """Those that the step on the stage updated, or else those of this state."""
    step = context.shown.step
    return (
        np.array(step.tiles.rows) if step and step.tiles else active_rows(features, state[None])[0]
    )


def outline_tiles(
    canvas: Canvas,
    features: Features,
    rows: Array,
    points_of: Callable[[Array], Array],
    ink: Colour,
) -> None:
    """Small ones are only tinted, since their edges would hide the map."""
    lows, highs = tile_corners(features, rows)
    # The outermost tiles also take whatever lies beyond them.
    width = 1 / features.per_unit
    lows -= 2 * width * (lows < features.low + width / 2)
    highs += 2 * width * (highs > features.low + (features.counts - 0.5) * width)
    corners = points_of(lows), points_of(highs)
    is_small = np.abs(corners[1] - corners[0]).min() < SMALLEST_OUTLINED
    edge = max(round(canvas.scale), 1) / canvas.scale  # whole pixels, so that all are alike
    for (left, bottom), (right, top) in zip(*(each.tolist() for each in corners), strict=True):
        if is_small:
            canvas.box(
                FRect(left, top, right - left, bottom - top), ink, 0, min(TINT / len(rows), 0.4)
            )
            continue
        for y in (top, bottom):
            canvas.fill(FRect(left, y, right - left + edge, edge), ink)
        for x in (left, right):
            canvas.fill(FRect(x, top, edge, bottom - top), ink)
