"""The active tiles of a state, as rectangles over a map."""

from collections.abc import Callable

import numpy as np

from agents.features import Features, active_rows, tile_corners
from agents.rule import Array
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import Colour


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
    lows, highs = (points_of(corners).tolist() for corners in tile_corners(features, rows))
    for (left, bottom), (right, top) in zip(lows, highs, strict=True):
        for y in (top, bottom):
            canvas.rule((left, y), (right + 1, y), ink)
        for x in (left, right):
            canvas.rule((x, top), (x, bottom), ink)
