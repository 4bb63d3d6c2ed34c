"""A maze of any size, drawn from a seed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simulator.common.settings import Effect, Setting, Values
from simulator.worlds.gridmap import LARGEST_SIDE, Cell, GridMap
from simulator.worlds.gridworld.world import Gridworld

ROWS = Setting(
    "maze_rows", "Maze rows", 15, "How many cells high the maze is.",
    low=3, high=LARGEST_SIDE, slider=(3, LARGEST_SIDE), scale="log", effect=Effect.RESTART,
    fold="Maze",
)  # fmt: skip
COLUMNS = replace(
    ROWS, name="maze_columns", label="Maze columns", default=21, help="How many cells wide it is."
)
SEED = Setting(
    "maze_seed", "Maze number", 0, "Each number gives another maze, and always the same one.",
    high=2**32 - 1, slider=(0, 100), effect=Effect.RESTART, fold="Maze",
)  # fmt: skip


def random_maze(rows: int, columns: int, seed: int) -> GridMap:
    """Kruskal's maze: rooms at even positions, and a door wherever it joins two separate parts."""
    height, width = (side if side % 2 else side - 1 for side in (rows, columns))
    odd_row, odd_column = np.indices((height, width)) % 2
    cells = np.where(odd_row | odd_column, Cell.WALL, Cell.FLOOR)
    doors = np.flatnonzero(odd_row != odd_column)
    parent = list(range(cells.size))

    def part_of(room: int) -> int:
        while parent[room] != room:
            parent[room] = parent[parent[room]]
            room = parent[room]
        return room

    for door in np.random.default_rng(seed).permutation(doors).tolist():
        reach = width if odd_row.flat[door] else 1
        one, other = part_of(door - reach), part_of(door + reach)
        if one != other:
            parent[one] = other
            cells.flat[door] = Cell.FLOOR
    # Rooms and doors make an odd size; an even one has its last corridor twice as wide.
    cells = np.pad(cells, ((0, rows - height), (0, columns - width)), "edge")
    cells[0, 0], cells[-1, -1] = Cell.START, Cell.TERMINAL
    return GridMap(cells, np.zeros(cells.shape))


class RandomMaze(Gridworld):
    def __init__(self, layout: GridMap | None = None) -> None:
        """Given a layout, such as an edited maze, it draws none."""
        self._draws = layout is None
        self._drawn = ROWS.default, COLUMNS.default, SEED.default
        super().__init__(layout or random_maze(*self._drawn))

    def declare(self) -> Sequence[Setting]:
        return *super().declare(), ROWS, COLUMNS, SEED

    def configure(self, values: Values) -> None:
        asked = values[ROWS.name], values[COLUMNS.name], values[SEED.name]
        if self._draws and asked != self._drawn:  # otherwise the user's edits stay
            self._drawn, self.layout = asked, random_maze(*asked)
        super().configure(values)
