"""The mountain car on its hill, over a map of the cost still to come."""

import math
import time
from functools import partial
from typing import cast

import numpy as np
from pygame import FRect, Surface

from agents.rule import Array
from simulator.common.words import fixed
from simulator.evaluation.rollout import viewing_rng
from simulator.evaluation.slices import Slice, slice_through
from simulator.ui.context import Context
from simulator.ui.painters.continuous import DIM, LIGHT, ContinuousPainter
from simulator.ui.painters.scenery import gradient, ridge, stars
from simulator.ui.parts.slice_maps import CONTOURS_APART, draw_ring, has_values
from simulator.ui.parts.slice_tiles import outline_tiles, rows_in_view, tilings_of
from simulator.ui.toolkit.canvas import Canvas, Point, between, inset
from simulator.ui.toolkit.contours import draw_contour_labels, draw_contours
from simulator.ui.toolkit.hatching import hatch, hatch_key
from simulator.ui.toolkit.heat import CostScale
from simulator.ui.toolkit.plot import NOTE, TICK
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import INK, LABEL, WHITE, mix, rgb
from simulator.worlds.mountain_car import FLAG, TOP_SPEED, WALL, MountainCar, State, advance

COST_VIEW = "Scene + cost"
COST_ABOUT = "The world, over the cost to go: −V, about how many more steps it expects to need."
SKY = "#0b1226", "#1b2850", "#4a3f72", "#b8657a", "#f2a56b"
FAR, NEAR, EARTH, ROAD, PINE = map(rgb, ("#6a4a78", "#3a3560", "#141c2e", "#8fa0bf", "#1d2a44"))
BODY, GLASS, GOLD, THRUST = map(rgb, ("#6ea8ff", "#d8ecff", "#ffd166", "#f28e3c"))
CAR, WHEEL = (64, 64), 6  # its wheels touch the middle of the picture
WHEELS, POLE = (19, 45), 44
MARGIN = 46  # left of the wall, and right of the flag
MAP_SHARE, MOST_MAP_SHARE = 0.47, 0.55  # of the height; it takes more of a low stage
ROOMY_MAP = 230
MAP_SECONDS = 0.2  # between redrawings of the map while it learns
MOST_TRAIL, LONGEST_GAP = 400, 20  # frames


def _paint_car(canvas: Canvas) -> None:
    canvas.polygon([(17, 16), (23, 6), (39, 6), (47, 16)], BODY)
    canvas.polygon([(21, 15), (25, 8.5), (30.5, 8.5), (30.5, 15)], GLASS)
    canvas.polygon([(33, 15), (33, 8.5), (38, 8.5), (43, 15)], GLASS)
    canvas.box(FRect(7, 15, 50, 12), mix(BODY, INK, 0.35), 4)
    canvas.box(FRect(7, 15, 50, 8), BODY, 4)
    canvas.box(FRect(53, 17, 4, 3.5), GOLD, 1)
    canvas.box(FRect(7, 17, 3, 3.5), THRUST, 1)
    for x in WHEELS:
        canvas.circle((x, 32 - WHEEL), WHEEL, INK)
        canvas.circle((x, 32 - WHEEL), WHEEL / 2, LIGHT)


class MountainCarPainter(ContinuousPainter):
    hint = "← and → push the car for one step; ↓ lets it coast. Drag in the scene to shove it."
    good_endings = ("reached the flag",)
    _scene: FRect
    _zoom: float

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._trail: dict[int, State] = {}
        self._map_time, self._mapped = 0.0, context.run
        self._labels: dict[str, FRect] = {}

    @property
    def scene_views(self) -> dict[str, str]:
        cost = {COST_VIEW: COST_ABOUT} if has_values(self.context.run) else {}
        return cost | {"Scene": self.scene_about}

    def draw_whole_scene(self, rect: FRect) -> None:
        self._follow()
        if self.view == COST_VIEW:
            share = min(max(ROOMY_MAP / rect.height, MAP_SHARE), MOST_MAP_SHARE)
            scene = inset(rect, 0, 0, 0, round(rect.height * share))
            self._draw_cost(inset(rect, 0, scene.height, 0, 0))
            rect = scene
        super().draw_whole_scene(rect)

    def _follow(self) -> None:
        """Keeps the episode's states by their frame. A few may pass between two drawings."""
        context, trail = self.context, self._trail
        frame = round(-context.episode.score)
        if abs(frame - max(trail, default=0)) > LONGEST_GAP or frame <= self.world.hold:
            trail = {}
        self._trail = {each: at for each, at in trail.items() if 0 < frame - each < MOST_TRAIL}
        self._trail[frame] = context.shown.scenes[0]

    # The hill.

    def _at(self, x: float) -> Point:
        """The road at a position."""
        rect = self._scene
        across = MARGIN + (x - WALL) / (FLAG - WALL) * (rect.width - 2 * MARGIN)
        valley = rect.height - 22 - 22 * self._zoom
        rise = min(valley - 32 - POLE * self._zoom, rect.width * 0.42)
        return rect.left + across, rect.top + valley - rise * (math.sin(3 * x) + 1) / 2

    def draw_scene(self, rect: FRect) -> None:
        shown, canvas, self._scene = self.context.shown, self.context.canvas, rect
        zoom = self._zoom = min(max(min(rect.width / 760, rect.height / 250), 0.6), 1.5)
        canvas.paste(self.cached("land", rect.size, partial(self._land, rect)), rect.topleft)
        x = between(shown.scenes[0][0], shown.scenes[1][0], shown.blend)
        behind, ahead = self._at(x - 0.01), self._at(x + 0.01)
        angle = math.atan2(behind[1] - ahead[1], ahead[0] - behind[0])
        along = np.array([math.cos(angle), -math.sin(angle)]) * zoom
        up, road = np.array([along[1], -along[0]]), np.array(self._at(x))
        self.body = tuple(road + 15 * up)
        if shown.step and (push := shown.step.action - 1):
            for puff in range(3):
                age = (puff + shown.blend) / 3
                centre = road - push * (30 + 22 * age) * along + (8 + 7 * age) * up
                dot = canvas.dot(zoom * round(2.5 + 4 * age), mix(THRUST, LIGHT, age))
                canvas.stamp(dot, tuple(centre), opacity=0.8 * (1 - age))
            tail, head = (road + reach * push * along + 38 * up for reach in (-19, 23))
            canvas.arrow(tuple(tail), tuple(head), THRUST, min(3 * zoom, 4))
        sprite = self.cached("car", zoom, partial(canvas.sprite, CAR, zoom, _paint_car))
        canvas.stamp(sprite, tuple(road + up), angle or 1e-6)

    def _land(self, rect: FRect) -> Surface:
        canvas = self.context.canvas.blank(rect.size)
        (width, height), zoom = rect.size, self._zoom

        def at(x: float) -> Point:
            return self._at(x)[0] - rect.left, self._at(x)[1] - rect.top

        gradient(canvas, FRect(0, 0, width, height * 0.8), SKY)
        stars(canvas, FRect(0, 0, width, height * 0.32), 60, rgb(SKY[1]))
        sun, radius = FRect(width * 0.42, height * 0.6, 0, 0), min(height * 0.09, 30)
        for glow in (4.4, 3.2):
            canvas.box(sun.inflate(glow * radius, glow * radius), GOLD, 200, opacity=0.1)
        canvas.circle(sun.center, radius, mix(GOLD, WHITE, 0.45))
        ridge(canvas, height * 0.72, height * 0.16, 5, FAR)
        ridge(canvas, height * 0.82, height * 0.14, 11, NEAR)
        for x, size in np.random.default_rng(3).random((22, 2)).tolist():
            (across, foot), tall = at(WALL + 0.08 + 1.5 * x), (16 + 20 * size) * zoom
            for tier in (0, 0.3):
                base, half = foot + 6 * zoom - tier * tall * 1.6, tall * (0.34 - tier / 4)
                points = (across - half, base), (across, base - tall), (across + half, base)
                canvas.polygon(points, PINE)
        road = [at(x) for x in np.linspace(WALL - 0.4, FLAG + 0.4, 160)]
        for depth in range(4):
            layer = [(x, y + 26 * depth * (1 + (height - y) / 400)) for x, y in road]
            outline = [*layer, (road[-1][0], 2 * height), (road[0][0], 2 * height)]
            canvas.polygon(outline, mix(mix(EARTH, ROAD, 0.1), INK, 0.22 * depth))
        canvas.lines(road, ROAD, 3)
        x, y = at(WALL - 0.075 * zoom * 760 / width)  # where the car's bumper comes to
        canvas.box(FRect(x - 8 * zoom, y - 34 * zoom, 8 * zoom, 38 * zoom), DIM, 2)
        x, y = at(FLAG)
        canvas.line((x, y), (x, y - POLE * zoom), LIGHT, 2)
        cloth = np.array([(1, -POLE), (26, 9 - POLE), (1, 18 - POLE)])
        canvas.polygon(cloth * zoom + (x, y), GOLD)
        return canvas.surface

    # The map, whose positions lie under the hill's.

    def _draw_cost(self, rect: FRect) -> None:
        context, canvas, theme = self.context, self.context.canvas, self.context.theme
        area, run, shown = inset(rect, MARGIN, 28, MARGIN, 18), context.run, context.shown
        now = time.monotonic()
        stale = now - self._map_time > MAP_SECONDS or self._mapped.setup is not run.setup
        if stale or not context.snapshot.playing:
            self._map_time, self._mapped = now, run
        key = self._mapped.policy, run.world, context.snapshot.playing
        self.still("learned", key, rect, partial(self._draw_map, rect, area))
        self.scale, self.scale_label, self.scale_theme = self._cost_scale, "cost", theme
        points_of, state = partial(_points_of, area), np.array(shown.scenes[0])
        with canvas.clipped(area):
            if features := tilings_of(context):
                rows = rows_in_view(context, features, state)
                outline_tiles(canvas, features, rows, points_of, theme.old)
            if len(self._trail) > 1:
                for colour, width in ((INK, 3.5), (WHITE, 1.6)):
                    canvas.lines(points_of(np.array([*self._trail.values()])), colour, width)
        draw_contour_labels(canvas, self._labels)  # again, over the tiles and the trail
        draw_ring(canvas, tuple(points_of(state)[0]))

    def _draw_map(self, rect: FRect, area: FRect) -> None:
        context, canvas, theme = self.context, self.context.canvas, self.context.theme
        cut = slice_through(self.world, self._mapped.policy, (0, 0), (0, 1))
        assert cut.values is not None
        cost, known = -cut.values, cut.known.max(axis=2) > 0
        own = CostScale(*context.steady_range("cost", cost[known].clip(0)))
        scale = self._cost_scale = self.shared(own)
        colours = scale.colours(cost, theme)
        colours[~known] = theme.panel
        canvas.fill(rect, theme.panel)
        canvas.image(colours, area, not cut.binned)
        hatch(canvas, area, 1.0 - known, not cut.binned)
        canvas.rule(area.midleft, area.midright, theme.dim, dash=4)
        self._labels = {}
        if not cut.binned:
            ink, lined = mix(theme.dim, theme.text, 0.4), np.where(cost > 0, cost, np.nan)
            most = int(np.clip(area.height / CONTOURS_APART, 3, 6))
            self._labels = draw_contours(canvas, area, lined, scale, most, ink)
        y, left = rect.top + 15, area.left
        left += canvas.text("Cost to go", (left, y), LABEL) + 10
        formula = "−max Q" if context.run.estimate else "−V"
        left += canvas.text(formula, (left, y), NOTE, theme.dim) + 16
        if not known.all() and left + 100 < rect.right:
            left += hatch_key(canvas, (left, y), "never visited") + 16
        if not context.snapshot.playing:
            dots = _points_of(area, self._route())
            canvas.scatter([canvas.dot(2, INK)] * len(dots), dots)
            canvas.scatter([canvas.dot(1.3, theme.reward)] * len(dots), dots)
            if left + 110 < rect.right:
                canvas.text("··· its best route", (left, y), NOTE, theme.reward)
        for text, y in (("0.07", area.top + 6), ("v", area.centery), ("−0.07", area.bottom - 6)):
            canvas.text(text, (area.left - 6, y), TICK, theme.dim, "right")
        ticks = ("−1.2", area.left, "left"), ("0.5", area.right, "right")
        for text, x, align in (*ticks, ("position x", area.centerx, "centre")):
            canvas.text(text, (x, area.bottom + 10), TICK, theme.dim, align)
        context.ui.add(HitArea("cost", area, readout=partial(_readout, area, cut)))

    def _route(self) -> Array:
        """Greedily, from the bottom of the valley."""
        world, rng, states = cast(MountainCar, self.world), viewing_rng(0), [(-0.5, 0.0)]
        for _ in range(world.step_limit):
            action = self._mapped.policy.best_action(states[-1], rng)[0]
            outcome = advance(world.physics, states[-1], action, rng)
            states.append(outcome.state)
            if outcome.terminated:
                break
        return np.array(states)


def _points_of(area: FRect, states: Array) -> Array:
    positions, speeds = np.atleast_2d(states).T
    xs = np.interp(positions, (WALL, FLAG), (area.left, area.right))
    return np.stack([xs, np.interp(speeds, (-TOP_SPEED, TOP_SPEED), (area.bottom, area.top))], 1)


def _readout(area: FRect, cut: Slice, point: Point) -> str:
    cell = cut.cell_at((point[0] - area.left) / area.width, (point[1] - area.top) / area.height)
    assert cut.values is not None
    position, speed = cut.states[cell]
    cost = f"cost to go {fixed(-cut.values[cell], 1)}" if cut.known[cell].any() else "never visited"
    return f"x = {fixed(position, 2)}, v = {fixed(speed, 3)}: {cost}"
