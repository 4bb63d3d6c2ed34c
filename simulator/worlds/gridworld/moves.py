"""Where each move on a map leads, worked out for all cells at once."""

from typing import NamedTuple

import numpy as np

from simulator.worlds.base import Array
from simulator.worlds.gridmap import Cell, GridMap

DOWN_BY, RIGHT_BY = np.array([-1, 0, 1, 0]), np.array([0, 1, 0, -1])  # up, right, down, left


class Moves(NamedTuple):
    """Indexed [state, direction]."""

    landing: Array
    at_edge: Array  # the edge of the map cut the move short


def moves_on(layout: GridMap) -> Moves:
    """First sideways; then up or down, by the move and the wind of the column left together.

    Walls and edges stop either part. Nothing else does: only the cell landed on counts.
    """
    height, width = layout.shape
    wall = layout.cells == Cell.WALL
    rows = np.arange(height)[:, None]
    # The top and bottom of the unbroken stretch of its column that each cell lies in.
    top = np.maximum.accumulate(np.where(wall, rows + 1, 0))
    bottom = np.minimum.accumulate(np.where(wall, rows - 1, height - 1)[::-1])[::-1]

    rows, columns = rows[:, :, None], np.arange(width)[:, None]
    aimed_column = columns + RIGHT_BY
    column = aimed_column.clip(0, width - 1)
    off_side = column != aimed_column
    column = np.where(wall.take(rows * width + column), columns, column)

    beside = rows * width + column
    aimed_row = rows + DOWN_BY - layout.wind[:, None]
    row = np.minimum(np.maximum(aimed_row, top.take(beside)), bottom.take(beside))
    off_end = ((aimed_row < 0) & (row == 0)) | ((aimed_row >= height) & (row == height - 1))
    return Moves((row * width + column).reshape(-1, 4), (off_side | off_end).reshape(-1, 4))
