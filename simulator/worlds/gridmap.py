"""The layout of a gridworld."""

from dataclasses import dataclass
from enum import IntEnum

from simulator.worlds.base import Array


class Cell(IntEnum):
    FLOOR = 0
    START = 1
    WALL = 2
    TERMINAL = 3


@dataclass(frozen=True, eq=False)
class GridMap:
    cells: Array  # a `Cell` for each row and column
    rewards: Array  # what each terminal cell pays

    @property
    def shape(self) -> tuple[int, int]:
        return self.cells.shape[0], self.cells.shape[1]
