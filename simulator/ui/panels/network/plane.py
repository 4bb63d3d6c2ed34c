"""The states that a tile covers: a slice through a continuous world, or a finite world's map."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.ui.context import Context
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.toolkit.canvas import Point, centred
from simulator.worlds.continuous import Axis
from simulator.worlds.gym.tabled import NOWHERE, TabledGym
from simulator.worlds.world import FiniteWorld

RESOLUTION = 24
SMALLEST_PART = 12  # cells along a side; a map that size is always shown whole
WIDEST_ASPECT = 3


class Plane(ABC):
    states: Array  # as `Estimate.q` takes them
    cells: Array  # [row, column], top row first: an index into `states`, or NOWHERE at a wall
    smooth = False  # whether there are states between the cells
    aspect = 1.0  # a tile's width over its height

    @abstractmethod
    def point_of(self, state: Any, rect: FRect) -> Point:
        """Where a state lies on a tile."""

    def index_at(self, point: Point, rect: FRect) -> int:
        """Which of `states` lies at a point of a tile, or NOWHERE."""
        rows, columns = self.cells.shape
        row = min(max(int((point[1] - rect.top) / rect.height * rows), 0), rows - 1)
        column = min(max(int((point[0] - rect.left) / rect.width * columns), 0), columns - 1)
        return int(self.cells[row, column])

    def fit(self, room: FRect) -> FRect:
        """The largest tile in the middle of `room`."""
        height = min(room.height, room.width / self.aspect)
        return centred((height * self.aspect, height), room.center)


class SlicePlane(Plane):
    """The two chosen numbers vary, and the rest are those of `state`."""

    def __init__(self, axes: SliceAxes, state: Any, resolution: int) -> None:
        self.axes, (across, up) = axes, axes.options.axes
        columns, rows = _centres(axes.across, resolution), _centres(axes.up, resolution)
        states = np.tile(np.asarray(state, float), (len(rows), len(columns), 1))
        states[:, :, across], states[:, :, up] = columns, rows[::-1, None]
        self.states = states.reshape(-1, len(state))
        self.cells = np.arange(len(self.states)).reshape(len(rows), len(columns))
        self.smooth = not (axes.across.whole and axes.up.whole)

    def point_of(self, state: Any, rect: FRect) -> Point:
        x, y = self.axes.points_of(np.asarray(state, float), rect)[0].tolist()
        return x, y


class MapPlane(Plane):
    """The map or, if it is more than `side` cells long, the part that holds `state`."""

    def __init__(self, world: FiniteWorld, state: int, side: int) -> None:
        board = board_of(world, state)
        top, left = np.argwhere(board == state)[0] // side * side
        board = board[top : top + side, left : left + side]
        exists = np.isin(board, world.states)
        self.states = board[exists]
        self.cells = np.where(exists, exists.cumsum().reshape(board.shape) - 1, NOWHERE)
        self.whole = len(self.states) == len(world.states)
        self.aspect = min(max(board.shape[1] / board.shape[0], 1 / WIDEST_ASPECT), WIDEST_ASPECT)

    def cell_of(self, state: int, rect: FRect) -> FRect:
        """The state must be one of `states`."""
        row, column = np.argwhere(self.cells == np.flatnonzero(self.states == state)[0])[0].tolist()
        width, height = rect.width / self.cells.shape[1], rect.height / self.cells.shape[0]
        return FRect(rect.left + column * width, rect.top + row * height, width, height)

    def point_of(self, state: Any, rect: FRect) -> Point:
        return self.cell_of(state, rect).center


def plane_through(context: Context, state: Any, resolution: int = RESOLUTION) -> Plane:
    if world := context.run.world.finite:
        return MapPlane(world, int(state), max(resolution * 4 // 3, SMALLEST_PART))
    return SlicePlane(SliceAxes(context), state, resolution)


def board_of(world: FiniteWorld, state: int) -> Array:
    """State numbers as [row, column], with `state` among them."""
    if isinstance(world, TabledGym):
        return np.asarray(world.boards[np.argwhere(world.boards == state)[0, 0]])
    return np.arange(world.model.size).reshape(world.layout.shape if world.layout else (1, -1))


def _centres(axis: Axis, resolution: int) -> Array:
    count = min(axis.bins, resolution) if axis.whole else resolution
    centres: Array = axis.low + (np.arange(count) + 0.5) * (axis.high - axis.low) / count
    return centres.round() if axis.whole else centres
