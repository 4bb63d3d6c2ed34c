"""Where a gridworld's cells lie on the stage, zoomed and panned."""

import math
from dataclasses import dataclass

from pygame import FRect

from simulator.ui.toolkit.canvas import Point

LARGEST_CELL = 220


@dataclass(frozen=True)
class GridCamera:
    """A cell is a whole number of pixels, so that all look alike."""

    origin: Point
    size: float

    def cell(self, row: float, column: float) -> FRect:
        left, top = self.origin[0] + column * self.size, self.origin[1] + row * self.size
        return FRect(left, top, self.size, self.size)

    def position_at(self, point: Point) -> tuple[int, int]:
        x, y = (point[0] - self.origin[0]) / self.size, (point[1] - self.origin[1]) / self.size
        return math.floor(y), math.floor(x)

    def moved(self, by: Point) -> "GridCamera":
        return GridCamera((self.origin[0] + by[0], self.origin[1] + by[1]), self.size)

    @property
    def gap(self) -> float:
        return min(max(self.size * 0.035, 1), 6)


class Viewport:
    """The user's zoom, and the point of the map, in cells, that lies at the middle of the view."""

    def __init__(self) -> None:
        self.fit()
        self._size = 1.0

    def fit(self) -> None:
        self.zoom, self._middle = 1.0, (0.0, 0.0)

    def camera(self, view: Point, shape: tuple[int, int], scale: float) -> GridCamera:
        """Measured from the corner of a view of this size."""
        cells = shape[1], shape[0]
        fitting = min(view[0] / cells[0], view[1] / cells[1], LARGEST_CELL)
        self._most_zoom = max(LARGEST_CELL / 1.5 / fitting, 1)
        self.zoom = min(self.zoom, self._most_zoom)
        size = self._size = max(math.floor(fitting * self.zoom * scale), 1) / scale
        middle, corner = [], []
        for at, count, room in zip(self._middle, cells, view, strict=True):
            half = room / 2 / size
            middle.append(count / 2 if count * size <= room else min(max(at, half), count - half))
            corner.append(round((room / 2 - middle[-1] * size) * scale) / scale)
        self._middle = middle[0], middle[1]
        return GridCamera((corner[0], corner[1]), size)

    def pan(self, by: Point) -> None:
        self._middle = self._middle[0] - by[0] / self._size, self._middle[1] - by[1] / self._size

    def zoom_by(self, turns: float, about: Point = (0, 0)) -> None:
        """`about` is measured from the middle of the view, and stays where it is."""
        zoom = min(max(self.zoom * 1.3**turns, 1), self._most_zoom)
        shift = self.zoom / zoom - 1
        self.pan((about[0] * shift, about[1] * shift))
        self._size *= zoom / self.zoom
        self.zoom = zoom
