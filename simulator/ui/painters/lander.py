"""The lunar lander, painted from numbers: flames, trail and how the flight ended."""

import math
import time
from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import fixed
from simulator.evaluation.slices import VISITED, experienced, slice_through, usual_range
from simulator.ui.painters.continuous import (
    BAD,
    DIM,
    GOOD,
    LIGHT,
    NIGHT,
    VALUE_VIEW,
    ContinuousPainter,
)
from simulator.ui.painters.scenery import gradient, stars
from simulator.ui.toolkit.canvas import Canvas, Point, between
from simulator.ui.toolkit.contours import draw_contours
from simulator.ui.toolkit.hatching import hatch
from simulator.ui.toolkit.theme import INK, LABEL, SMALL, WHITE, mix, rgb
from simulator.worlds.lander import flight
from simulator.worlds.lander.flight import LanderScene, Pose

ROCK, RIM, GOLD, FLAG = map(rgb, ("#2a3040", "#a9b3c9", "#d9a441", "#ffd166"))
FLAME, CORE = rgb("#f79c2d"), rgb("#fff3c4")
VIEW_HEIGHT = flight.HEIGHT + 1.1  # a flight starts on the sky's top edge
HULL = 44  # the sprite's side, in thirtieths of a metre as in Gymnasium
FOOT = 8 / 30  # from a leg's centre
# Where each flame starts, its direction and its size. Pushing left puts it on the right.
NOZZLES = {flight.MAIN: (0, -0.48, 0, -1, 1.25), flight.LEFT: (0.66, 0.33, 1, 0, 0.62)}
NOZZLES[flight.RIGHT] = (-0.66, 0.33, -1, 0, 0.62)
FLAME_OUTLINE = np.array([(0, 0.7), (0.22, 1), (1, 0), (0.22, -1), (0, -0.7)])  # along, across
MOST_TRAIL = 120
VALUE_KEY = "Lines: V, the reward still to come from each place"
KEY = FRect(14, 10, 200, 52)  # from the corner of the scene
CONTOUR, TINT = rgb("#6683ad"), 0.24  # faint, so that the scene is seen first
SKY_SECONDS = 0.3


def _paint_hull(canvas: Canvas) -> None:
    canvas.polygon([(18, 31), (26, 31), (28, 37), (16, 37)], DIM)
    canvas.polygon([(11, 4), (33, 4), (39, 12), (39, 22), (5, 22), (5, 12)], INK)
    canvas.polygon([(11.5, 5), (32.5, 5), (38, 12.4), (38, 22), (6, 22), (6, 12.4)], LIGHT)
    canvas.polygon([(29, 5), (32.5, 5), (38, 12.4), (38, 22), (32, 22)], mix(LIGHT, DIM, 0.5))
    canvas.circle((22, 13), 5.6, INK)
    canvas.circle((22, 13), 4.4, rgb("#2c5fa8"))
    canvas.circle((20.6, 11.6), 1.3, rgb("#bcd8ff"))
    canvas.box(FRect(3.5, 20.5, 37, 12), INK, 2.5)
    canvas.box(FRect(4.5, 21.5, 35, 10), GOLD, 2)
    for x in (13, 22, 31):
        canvas.line((x, 22), (x, 31), mix(GOLD, INK, 0.3), 0.8)
    for x in (2, 38):
        canvas.box(FRect(x, 10, 4, 4.5), DIM, 1)


def _tint(canvas: Canvas, rect: FRect, colours: Array, known: Array, smooth: bool) -> None:
    layer = canvas.blank(rect.size)
    layer.image(np.where(known[..., None], colours, np.array(INK, np.uint8)), layer.rect, smooth)
    canvas.stamp(layer.surface, rect.center, opacity=TINT)


def _blended(start: Pose, end: Pose, share: float) -> Pose:
    x, y, angle = (between(*pair, share) for pair in zip(start, end, strict=True))
    return x, y, angle


class LanderPainter(ContinuousPainter):
    hint = "↑ fires the main engine for a step, ← → the side ones, ↓ none. Drag to shove it."
    good_endings = ("landed",)
    scene_name = "Scene only"
    value_about = (
        "The world, under a map of V: the reward still to come for a lander that starts there, "
        "upright and still. Where getting closer pays, V can be highest far from the pad, because "
        "that pay is still ahead."
    )
    _zoom: float
    _origin: Point

    def _at(self, x: float, y: float) -> Point:
        return self._origin[0] + x * self._zoom, self._origin[1] - y * self._zoom

    def _on(self, pose: Pose, x: float, y: float) -> Point:
        """A point fixed to a body."""
        sin, cos = math.sin(pose[2]), math.cos(pose[2])
        return self._at(pose[0] + x * cos - y * sin, pose[1] + x * sin + y * cos)

    def draw_scene(self, rect: FRect) -> None:
        canvas, shown = self.context.canvas, self.context.shown
        before, after = shown.scenes
        self._zoom = min(rect.width / flight.WIDTH, rect.height / VIEW_HEIGHT)
        spare = max(rect.height - VIEW_HEIGHT * self._zoom, 0)
        self._origin = rect.centerx - flight.WIDTH / 2 * self._zoom, rect.bottom - spare / 3
        self._draw_backdrop(rect, after)
        self._draw_troubles(rect, after)
        trail = np.array(after.trail[-MOST_TRAIL:-1]).reshape(-1, 2) * (1, -1) * self._zoom
        canvas.scatter([canvas.dot(1.2, LIGHT)] * len(trail), trail + self._origin)

        hull = _blended(before.hull, after.hull, shown.blend)
        if shown.step and not (shown.step.terminated and shown.blend == 1):
            self._draw_flames(hull, after.fired)
        for index, side in enumerate((1, -1)):
            leg = _blended(before.legs[index], after.legs[index], shown.blend)
            self._draw_leg(hull, leg, side, bool(after.state[6 + index]))
        zoom = self._zoom / 30
        sprite = self.cached("hull", zoom, partial(canvas.sprite, (HULL, HULL), zoom, _paint_hull))
        x, y = self.body = self._at(*hull[:2])
        canvas.stamp(sprite, (x, y), hull[2] or 1e-6)
        if y < rect.top - self._zoom / 2:
            canvas.pointer((x, rect.top + 12), (0, -1), 7, LIGHT)
            canvas.text("above the view", (x, rect.top + 30), SMALL, DIM, "centre")
        if shown.step and shown.step.ending == "crashed":
            self._draw_wreck(hull, shown.age - shown.seconds)

    def _draw_backdrop(self, rect: FRect, scene: LanderScene) -> None:
        context, valued = self.context, self.view == VALUE_VIEW
        moment = time.monotonic() // SKY_SECONDS if context.snapshot.playing else context.run

        def draw() -> None:
            self._draw_sky(rect)
            if valued:
                self._draw_value_layer(rect, scene)
            self._draw_ground(rect, scene)
            if valued:
                self.draw_value_key(
                    (rect.left + KEY.left, rect.top + KEY.top), KEY.width, VALUE_KEY
                )

        self.still("backdrop", (context.run.setup, valued and moment, scene.ground), rect, draw)
        if valued:
            self.scale = self._sky_scale

    def _draw_value_layer(self, rect: FRect, scene: LanderScene) -> None:
        """For a lander at rest, so that the lines move only as the agent learns."""
        context, (across, up), run = self.context, self.world.axes[:2], self.context.run
        canvas = self.night_canvas
        # The observation is linear in metres, so two points fix where the stage's corners lie.
        zero, one = (np.array(self._at(*flight.metres(each, each))) for each in (0, 1))
        low, high = (np.array([rect.bottomleft, rect.topright]) - zero) / (one - zero)
        spans = across._replace(low=low[0], high=high[0]), up._replace(low=low[1], high=high[1])
        cut = slice_through(self.world, run.policy, [0] * len(scene.state), (0, 1), spans)
        assert cut.q is not None
        values, known = cut.q.max(axis=2), cut.known.max(axis=2)
        experience = experienced(run.inside.states, cut, (0, 1)) if run.inside else known * 1.0
        visited = experience >= VISITED
        scale = self.shared(context.steady_range("sky", usual_range(values, visited)))
        _tint(canvas, rect, scale.colours(values, NIGHT), known, not cut.binned)
        hatch(canvas, rect, 1 - experience, not cut.binned, opacity=0.14)
        if not cut.binned:
            highest = min(self._at(*point)[1] for point in scene.ground) - 4
            ground = FRect(rect.left, highest, rect.width, rect.height)
            score = FRect(rect.right - 160, rect.top, 160, 34)
            shown = np.where(visited & (cut.states[:, :, 1] > -0.1), values, np.nan)
            row, column = cut.cell_at(KEY.right / rect.width, KEY.bottom / rect.height)
            shown[: row + 1, : column + 1] = np.nan  # no line runs through the key
            draw_contours(
                canvas, rect, shown, scale, 7, CONTOUR, [ground, score, KEY.move(rect.topleft)]
            )
        self._sky, self._sky_scale = (rect, cut, values), scale

    def scene_readout(self, point: Point) -> str:
        if self.view != VALUE_VIEW or self.context.snapshot.pilot:
            return ""
        rect, cut, values = self._sky
        cell = cut.cell_at((point[0] - rect.left) / rect.width, (point[1] - rect.top) / rect.height)
        if not cut.known[cell].any():
            return "It has never been here, upright and still."
        return f"Starting here at rest, the reward still to come is V = {fixed(values[cell], 1)}"

    def _draw_troubles(self, rect: FRect, scene: LanderScene) -> None:
        canvas, (x, y) = self.context.canvas, (rect.centerx, rect.top + 78)
        if self.context.settings["wind"]:
            canvas.text("wind", (x, y + 15), SMALL, LIGHT, "centre")
            canvas.arrow((x - 2.5 * scene.wind, y), (x + 2.5 * scene.wind, y), LIGHT, 2)
        if scene.failed:
            text = f"{self.world.actions[scene.failed].name} engine failed"
            canvas.text(text, (x, y + 36), LABEL, BAD, "centre")

    def _draw_sky(self, rect: FRect) -> None:
        canvas = self.context.canvas
        gradient(canvas, rect, ["#070a12", "#0d1424", "#1a2742", "#22335a"])
        stars(canvas, rect, 110, rgb("#0d1424"))
        earth, radius = (
            FRect(rect.width * 0.1, max(rect.height * 0.2, 76), 46, 46).move(rect.topleft),
            23,
        )
        canvas.box(earth.inflate(12, 12), rgb("#6ea8ff"), 30, opacity=0.1)
        canvas.circle(earth.center, radius, rgb("#3b7fd4"))
        for x, y, width, height in ((9, 10, 17, 9), (15, 17, 9, 15), (29, 25, 11, 9)):
            canvas.box(FRect(earth.left + x, earth.top + y, width, height), rgb("#6fbf8f"), 5)
        for x, y, width in ((23, 7, 12), (6, 29, 12), (20, 37, 13)):
            canvas.box(FRect(earth.left + x, earth.top + y, width, 3), WHITE, 2, opacity=0.7)

    def _draw_ground(self, rect: FRect, scene: LanderScene) -> None:
        canvas = self.context.canvas
        ground = [self._at(*point) for point in scene.ground]
        rim = [(rect.left, ground[0][1]), *ground, (rect.right, ground[-1][1])]
        canvas.polygon([*rim, rect.bottomright, rect.bottomleft], ROCK)
        for along, depth, size in np.random.default_rng(2).random((14, 3)).tolist():
            x = rect.left + along * rect.width
            top = float(np.interp(x, [at[0] for at in rim], [at[1] for at in rim])) + 22
            if (room := rect.bottom - 42 - top) > 0:
                crater = FRect(x, top + depth * room, 12 + 24 * size, 4 + 5 * size)
                canvas.box(crater, mix(ROCK, INK, 0.3), 5)
        canvas.lines(rim, RIM, 2)
        canvas.line(ground[4], ground[6], GOOD, 4)
        for x, y in (ground[4], ground[6]):
            top = y - 1.15 * self._zoom
            canvas.line((x, y), (x, top), LIGHT, 2)
            canvas.polygon([(x + 1, top), (x + 20, top + 7), (x + 1, top + 14)], FLAG)
        if ground[0][0] > rect.left + 4:
            # Past these it has flown away. They stop short of the numbers in the corner.
            for x, y in (ground[0], ground[-1]):
                canvas.rule((x, rect.centery), (x, y), mix(INK, BAD, 0.45), dash=5)

    def _draw_flames(self, hull: Pose, action: int) -> None:
        flicker = 1 + 0.14 * math.sin(40 * self.context.shown.blend + 9 * hull[1])
        if action not in NOZZLES:
            return
        x, y, dx, dy, size = NOZZLES[action]
        for colour, share in ((FLAME, size), (CORE, size * 0.58)):
            offsets = FLAME_OUTLINE * (share * flicker, share * 0.19)
            flame = [self._on(hull, x + dx * a + dy * b, y + dy * a + dx * b) for a, b in offsets]
            self.context.canvas.polygon(flame, colour)

    def _draw_leg(self, hull: Pose, leg: Pose, side: int, touching: bool) -> None:
        canvas, (x, y), width = self.context.canvas, self._on(leg, 0, -FOOT), self._zoom * 0.07
        canvas.line(self._on(hull, side * 0.5, -0.1), (x, y - 2), LIGHT, width)
        canvas.line(self._on(hull, side * 0.25, -0.3), (x, y - 2), DIM, width / 2)
        pad = self._zoom * 0.17
        canvas.line((x - pad, y - 1), (x + pad, y - 1), GOOD if touching else LIGHT, width * 1.3)

    def _draw_wreck(self, hull: Pose, seconds: float) -> None:
        if 0 < seconds < 0.7:
            for angle, speed in np.random.default_rng(4).random((26, 2)).tolist():
                reach = (1.5 + 4 * speed) * seconds
                x = hull[0] + reach * math.cos(angle * math.pi)
                y = hull[1] + reach * math.sin(angle * math.pi) - 3 * seconds**2
                radius = (2 + 4 * (1 - speed)) * (1 - seconds / 0.7)
                self.context.canvas.circle(self._at(x, y), radius, mix(FLAME, CORE, speed))
