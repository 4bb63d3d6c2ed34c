"""A page that remembers what is on it, and finds the clearest place for each box and curve."""

from typing import NamedTuple

import numpy as np

from agents.rule import Array

CELL = 3  # the side of the squares that are marked as taken
ALONG = np.linspace(0, 1, 49)[:, None]
BEZIER = np.hstack(
    [(1 - ALONG) ** 3, 3 * ALONG * (1 - ALONG) ** 2, 3 * ALONG**2 * (1 - ALONG), ALONG**3]
)
BENDS = np.array([0, 0.12, -0.12, 0.25, -0.25, 0.42, -0.42, 0.65, -0.65])
OPPOSED_BEND = 0.25  # for each of two arrows between the same boxes
TURNS = np.radians([-90, 90, 180, 0, -135, -45, 135, 45])
COMPASS = np.stack([np.cos(TURNS), np.sin(TURNS)], axis=1)  # in order of preference
NEARBY = np.mgrid[-20:21, -20:21].reshape(2, -1).T * 7.0
# What each side of a curve costs. At 1 a label just touches its outside, and at 0 lies across it.
TOUCHING: dict[float, float] = {1: 0, -1: 4, 0: 8}
ASTRIDE: dict[float, float] = {0: 0, 1: 20, -1: 24}
APART: dict[float, float] = {1.7: 0, -1.7: 2, 2.4: 10, -2.4: 12, 3.1: 20, -3.1: 22}
LOOP_REACH, GAP = 62, 2.5


class Box(NamedTuple):
    """A rectangle with rounded corners, about a centre."""

    x: float
    y: float
    width: float
    height: float
    radius: float = 0

    @property
    def centre(self) -> Array:
        return np.array([self.x, self.y])

    def outside(self, points: Array) -> Array:
        """How far outside it each point is."""
        core = np.array([self.width, self.height]) / 2 - self.radius
        beyond = np.maximum(np.abs(points - self.centre) - core, 0)
        return np.asarray(np.hypot(beyond[..., 0], beyond[..., 1]) - self.radius)

    def facing(self, other: "Box") -> Array:
        """Where a line to another box starts: a long box is joined at its nearer end."""
        reach = max(self.width - self.height, 0) / 2
        return np.array([self.x + min(max(other.x - self.x, -reach), reach), self.y])


class Sheet:
    def __init__(self, size: tuple[float, float]) -> None:
        self.size = np.array(size)
        self._shape = (self.size // CELL).astype(int) + 1
        self._boxes, self._lines = np.zeros(self._shape), np.zeros(self._shape)

    def _cells(self, points: Array) -> Array:
        return np.asarray(np.clip(points // CELL, 0, self._shape - 1), int)

    def add(self, box: Box, firmly: bool = True) -> Box:
        """A box that is not there `firmly` may be covered, as a line may."""
        half = np.array([box.width, box.height]) / 2
        (left, top), (right, bottom) = self._cells(box.centre + np.array([-half, half]))
        (self._boxes if firmly else self._lines)[left : right + 1, top : bottom + 1] = 1
        return box

    def _covered(self, marks: Array, centres: Array, size: Array) -> Array:
        sums = np.pad(marks.cumsum(axis=0).cumsum(axis=1), (1, 0))
        (x0, y0), (x1, y1) = (
            self._cells(centres - size / 2).T,
            self._cells(centres + size / 2).T + 1,
        )
        return np.asarray(sums[x1, y1] - sums[x0, y1] - sums[x1, y0] + sums[x0, y0])

    def place(self, like: Box, centres: Array, costs: Array, margin: float = 0) -> Box | None:
        """At the cheapest of these centres that is clear of other boxes, if any is."""
        size = np.array([like.width, like.height])
        on_page = ((centres >= size / 2) & (centres <= self.size - size / 2)).all(axis=1)
        clear = on_page & (self._covered(self._boxes, centres, size + 2 * margin) == 0)
        if not clear.any():
            return None
        costs = costs + self._covered(self._lines, centres, size)
        x, y = centres[np.where(clear, costs, np.inf).argmin()].tolist()
        return self.add(like._replace(x=x, y=y))

    def place_near(self, like: Box, margin: float) -> Box | None:
        return self.place(like, like.centre + NEARBY, np.hypot(*NEARBY.T), margin)

    def place_beside(self, like: Box, curve: Array, sides: dict[float, float]) -> Box | None:
        """For a label: near the middle of a curve, and on the cheapest of these `sides` of it."""
        shares = np.array([0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.1])
        index = (shares * (len(curve) - 1)).astype(int)
        along = curve[index + 1] - curve[index]
        normal = along[:, ::-1] * (1, -1) / (np.hypot(*along.T)[:, None] + 1e-9)
        bulge = (curve[len(curve) // 2] - (curve[0] + curve[-1]) / 2) @ normal[0]
        # The outside of a straight line is the one away from the middle of the page, or above it.
        is_low = curve[:, 1].mean() > self.size[1] / 2 + 20
        normal *= np.sign(bulge) if abs(bulge) > 2 else 1 if (normal[0, 1] > 0) == is_low else -1
        aside = normal * (np.abs(normal) @ (like.width, like.height) / 2 + 2 * CELL)[:, None]
        centres = np.concatenate([curve[index] + aside * side for side in sides])
        costs = np.add.outer(list(sides.values()), 20 * np.abs(shares - 0.5)).ravel()
        return self.place(like, centres, costs)

    def join(self, start: Box, end: Box, opposed: bool = False) -> Array:
        """A curve from the edge of one box to the edge of another, or round to the same."""
        first, last = start.facing(end), end.facing(start)
        if start == end:
            out, aside = COMPASS * (start.height / 2 + LOOP_REACH), COMPASS[:, ::-1] * (-42, 42)
            inner = first + out - aside, first + out + aside
            around = self._covered(self._lines, first + 0.8 * out, np.array([60, 60]))
            costs = 0.3 * (np.arange(len(COMPASS)) + around)
        else:
            along = last - first
            span = np.hypot(*along) + 1e-9
            aside = BENDS[:, None] * along[::-1] * (1, -1) * min(1, 260 / span)
            inner = first + along / 4 + aside, last - along / 4 + aside
            costs = 14 * np.abs(BENDS - OPPOSED_BEND * opposed)
        ends = (np.broadcast_to(each, inner[0].shape) for each in (first, last))
        curves = BEZIER @ np.stack([next(ends), *inner, next(ends)], axis=1)
        clearance = np.minimum(start.outside(curves), end.outside(curves))
        x, y = np.moveaxis(self._cells(curves), 2, 0)
        off_page = ((curves < 0) | (curves > self.size)).any(axis=2)
        trouble = 6 * (self._boxes[x, y] + off_page) + self._lines[x, y]
        best = int(((trouble * (clearance > 3 * CELL)).sum(axis=1) + costs).argmin())
        curve = _trimmed(curves[best], clearance[best] - GAP)
        marked = self._cells(np.linspace(curve[:-1], curve[1:], 4).reshape(-1, 2))
        self._lines[marked[:, 0], marked[:, 1]] = 1
        return curve


def _trimmed(curve: Array, clearance: Array) -> Array:
    """The part that is clear of the boxes at its ends, in even steps."""
    clear = np.flatnonzero(clearance > 0)
    if not len(clear):
        return np.asarray(curve[len(curve) // 2 - 1 :][:3])
    first, last = clear[0], clear[-1]
    start = first - clearance[first] / (clearance[first] - clearance[first - 1])
    end = last + clearance[last] / (clearance[last] - clearance[last + 1])
    lengths = np.append(0, np.hypot(*np.diff(curve, axis=0).T).cumsum())
    ends = np.interp([start, end], np.arange(len(curve)), lengths)
    wanted = np.linspace(ends[0], ends[1], 21)
    return np.stack([np.interp(wanted, lengths, each) for each in curve.T], axis=1)
