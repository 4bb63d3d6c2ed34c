"""The layout of a gridworld. Editing one gives a new one, so undo is a list of them."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from simulator.common.errors import QscopeError
from simulator.worlds.base import Array
from simulator.worlds.finite import LARGEST_REWARD

LARGEST_SIDE = 300

Position = tuple[int, int]  # row and column, from 0 at the top left


class Cell(IntEnum):
    FLOOR = 0
    START = 1
    WALL = 2
    TERMINAL = 3
    CLIFF = 4


class Jump(NamedTuple):
    """Any action at `source` leads to `target` and pays `reward`."""

    source: Position
    target: Position
    reward: float


def check_size(rows: int, columns: int) -> None:
    if not (1 <= rows <= LARGEST_SIDE and 1 <= columns <= LARGEST_SIDE):
        raise QscopeError(
            f"a map has 1 to {LARGEST_SIDE} rows and columns (the limit is "
            f"{LARGEST_SIDE}×{LARGEST_SIDE}), not {rows:,}×{columns:,}"
        )


def check_rewards(rewards: Array | float) -> None:
    if not np.all(np.abs(rewards) <= LARGEST_REWARD):
        raise QscopeError(f"a reward must be a finite number within ±{LARGEST_REWARD:,}")


def jump_fault(cells: Array, jump: Jump) -> str:
    """Why a jump makes no sense among these cells; empty if it does."""
    for row, column in (jump.source, jump.target):
        if not (0 <= row < cells.shape[0] and 0 <= column < cells.shape[1]):
            return f"a jump names ({row},{column}), which is off the map; count from 0"
    if cells[jump.source] not in (Cell.FLOOR, Cell.START):
        return "a jump must leave from a floor or start cell"
    if cells[jump.target] in (Cell.WALL, Cell.CLIFF):
        return "a jump cannot land on a wall or a cliff"
    return ""


@dataclass(frozen=True, eq=False)
class GridMap:
    cells: Array  # a `Cell` for each row and column
    rewards: Array  # what each terminal cell pays
    # How far each column pushes up; below zero, down. Left out, there is no wind.
    wind: Array = field(default_factory=lambda: np.zeros(0, int))
    jumps: tuple[Jump, ...] = ()
    reading: str = ""  # how its file was read, where there was a choice

    def __post_init__(self) -> None:
        check_size(*np.shape(self.cells))
        cells = np.array(self.cells, np.int8)
        if np.any(np.abs(self.wind) > LARGEST_SIDE):
            raise QscopeError(f"wind must be within ±{LARGEST_SIDE}")
        wind = np.array(self.wind, int) if len(self.wind) else np.zeros(cells.shape[1], int)
        rewards = np.where(cells == Cell.TERMINAL, self.rewards, 0.0)
        for name, array in (("cells", cells), ("rewards", rewards), ("wind", wind)):
            array.flags.writeable = False
            object.__setattr__(self, name, array)
        object.__setattr__(self, "jumps", tuple(sorted(self.jumps)))
        self._check()

    def _check(self) -> None:
        if not (self.cells == Cell.START).any():
            raise QscopeError("the map has no start; it needs at least one cell S")
        if len(self.wind) != self.shape[1]:
            raise QscopeError(
                f"wind needs a number for each of the {self.shape[1]} columns, not {len(self.wind)}"
            )
        check_rewards(np.append(self.rewards, [jump.reward for jump in self.jumps]))
        for jump in self.jumps:
            if fault := jump_fault(self.cells, jump):
                raise QscopeError(fault)
        if len({jump.source for jump in self.jumps}) < len(self.jumps):
            raise QscopeError("two jumps leave from the same cell; keep one")

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[0], self.cells.shape[1]

    def painted(self, positions: Iterable[Position], cell: Cell, reward: float = 0.0) -> Self:
        """Positions off the map are passed over. Covering the last start is refused."""
        cells, rewards = self.cells.copy(), self.rewards.copy()
        rows, columns = self.shape
        for row, column in positions:
            if 0 <= row < rows and 0 <= column < columns:
                cells[row, column], rewards[row, column] = cell, reward
        return self._with(cells, rewards, self.wind)

    def with_wind(self, column: int, strength: int) -> Self:
        wind = self.wind.copy()
        wind[column] = strength
        return replace(self, wind=wind, reading="")

    def resized(self, rows: int, columns: int) -> Self:
        """Keeps the top left. If no start is left, the nearest floor cell becomes one."""
        check_size(rows, columns)
        more = (0, max(rows - self.shape[0], 0)), (0, max(columns - self.shape[1], 0))
        cells, rewards = (
            np.pad(each, more)[:rows, :columns] for each in (self.cells, self.rewards)
        )
        if not (cells == Cell.START).any():
            was = np.argwhere(self.cells == Cell.START)[0]
            distance = np.abs(np.indices(cells.shape) - was[:, None, None]).sum(axis=0)
            distance[cells != Cell.FLOOR] += 2 * LARGEST_SIDE  # farther than any floor
            cells.flat[distance.argmin()] = Cell.START
        return self._with(cells, rewards, np.pad(self.wind, more[1])[:columns])

    def same_as(self, other: "GridMap") -> bool:
        return (
            np.array_equal(self.cells, other.cells)
            and np.array_equal(self.rewards, other.rewards)
            and np.array_equal(self.wind, other.wind)
            and self.jumps == other.jumps
        )

    def surviving(self, after: "GridMap") -> tuple[Array, Array]:
        """The cells whose values still mean something after an edit: states here, and there."""
        shared = tuple(slice(side) for side in np.minimum(self.shape, after.shape))
        was, now = (each.cells[shared] for each in (self, after))
        was, now = (np.where(each == Cell.START, Cell.FLOOR, each) for each in (was, now))
        rows, columns = np.nonzero((was == now) & (now != Cell.WALL))
        return rows * self.shape[1] + columns, rows * after.shape[1] + columns

    def _with(self, cells: Array, rewards: Array, wind: Array) -> Self:
        jumps = tuple(jump for jump in self.jumps if not jump_fault(cells, jump))
        return type(self)(cells, rewards, wind, jumps)
