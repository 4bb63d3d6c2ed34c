"""Looking at three dimensions: a level camera, and flat-shaded solids."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from agents.rule import Array
from simulator.ui.toolkit.canvas import Canvas, Point
from simulator.ui.toolkit.theme import Colour

SUN = np.array([-0.35, 0.25, 0.9])
NEAREST = 1.0  # anything closer to the eye is drawn as if it were this far


class Camera(NamedTuple):
    """It looks level at the z axis, so that upright lines stay upright."""

    turn: float  # of its gaze, to the left of the x axis
    distance: float
    height: float
    zoom: float = 1  # layout units a metre, at the origin
    centre: Point = (0, 0)  # where the origin appears

    @property
    def gaze(self) -> Array:
        return np.array([math.cos(self.turn), math.sin(self.turn), 0])

    @property
    def eye(self) -> Array:
        back = -self.distance
        return np.array([back * math.cos(self.turn), back * math.sin(self.turn), self.height])

    def project(self, points: ArrayLike) -> Array:
        """The last axis goes from (x, y, z) to a place on the canvas."""
        turned, eye = _view_from(self.turn, self.distance, self.height)
        seen = np.asarray(points) @ turned - eye
        size = self.zoom * self.distance / np.maximum(seen[..., 2:], NEAREST)
        horizon = self.centre[1] - self.height * self.zoom
        return np.asarray(seen[..., :2] * size + (self.centre[0], horizon))

    def at(self, point: ArrayLike) -> Point:
        x, y = self.project(point).tolist()
        return x, y


@cache
def _view_from(turn: float, distance: float, height: float) -> tuple[Array, Array]:
    """What turns a point into (right, down, ahead), and the eye so turned."""
    sin, cos = math.sin(turn), math.cos(turn)
    turned = np.array([[sin, 0, cos], [-cos, 0, sin], [0, -1, 0]])
    return turned, Camera(turn, distance, height).eye @ turned


def ring(radius: float, height: float = 0, count: int = 40) -> Array:
    """A level circle about the z axis."""
    angles = np.linspace(0, math.tau, count, endpoint=False)
    return np.stack([radius * np.cos(angles), radius * np.sin(angles), np.full(count, height)], 1)


class Solid(NamedTuple):
    faces: Array  # [face, corner, xyz]: four corners, anticlockwise from outside
    normals: Array
    colours: Array

    @classmethod
    def of(cls, faces: Sequence[tuple[ArrayLike, Colour]]) -> "Solid":
        corners = np.array([face for face, _ in faces], float)
        normals = np.cross(corners[:, 2] - corners[:, 0], corners[:, 3] - corners[:, 1])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        return cls(corners, normals, np.array([colour for _, colour in faces]))

    def draw(self, canvas: Canvas, camera: Camera, position: Array, axes: Array) -> None:
        """The faces turned toward the eye, farthest first. `axes` has the body's own as rows."""
        faces, normals = self.faces @ axes + position, self.normals @ axes
        sight = faces.mean(axis=1) - camera.eye
        order = np.argsort(-(sight * sight).sum(axis=1))
        order = order[(sight * normals).sum(axis=1)[order] < 0]
        lit = self.colours[order] * (0.72 + 0.28 * normals[order] @ SUN)[:, None]
        outlines = camera.project(faces[order])
        for outline, colour in zip(outlines, lit.astype(int).tolist(), strict=True):
            canvas.polygon(outline, colour)
