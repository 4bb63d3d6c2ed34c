"""The helicopter in perspective, over its pad, with its trail and the gusts."""

import math
from collections import deque
from functools import partial

import numpy as np
from pygame import FRect, Surface

from agents.rule import Array
from simulator.common.words import brief
from simulator.explain.step import Step
from simulator.ui.context import Context
from simulator.ui.painters.continuous import BAD, DIM, GOOD, LIGHT, ContinuousPainter
from simulator.ui.painters.helicopter import instruments
from simulator.ui.painters.helicopter.body import draw_helicopter, draw_shadow
from simulator.ui.painters.helicopter.field import GROUND, MARKING, draw_box, draw_field
from simulator.ui.painters.helicopter.perspective import Camera
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.theme import LABEL, SMALL, Colour, mix, rgb
from simulator.worlds.base import TIMED_OUT
from simulator.worlds.helicopter import motion

# From behind and to the right, so that the arrow keys move it the way they point.
CAMERA = Camera(turn=0.62, distance=17, height=3.6)
TRAIL_STEPS, GUST_STEPS = 50, 6
ROTOR_TURN = 2.3  # radians a step: slow enough for the eye to follow
AIR, HAZE = rgb("#bfe6ff"), rgb("#24324f")
STREAKS = np.random.default_rng(5).uniform(-1, 1, (9, 3)) * (1.3, 1.3, 0.9)


class HelicopterPainter(ContinuousPainter):
    hint = "Arrows tilt it, W and S climb and sink, A and D turn, X does nothing. Drag to shove it."
    good_endings = (TIMED_OUT,)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._recent: deque[Step] = deque(maxlen=TRAIL_STEPS)

    def draw_scene(self, rect: FRect) -> None:
        canvas, shown = self.context.canvas, self.context.shown
        before, after = map(np.array, shown.scenes)
        change = after - before
        change[5] = math.remainder(change[5], math.tau)
        state = before + shown.blend * change
        position, axes = state[:3], np.array(motion.body_axes(*state[3:6]))
        self._remember(shown.step)
        colour = GOOD if motion.fate(tuple(state)) == motion.HOVERING else BAD
        camera = self._draw_backdrop(rect, position, colour)
        self.body = camera.at(position)

        draw_shadow(canvas, camera, position, axes, GROUND)
        canvas.rule(self.body, (self.body[0], camera.at((*state[:2], GROUND))[1]), DIM, dash=3)
        self._draw_trail(camera, position)
        steps = len(shown.step.rewards) + shown.blend if shown.step else 1
        draw_helicopter(canvas, camera, position, axes, ROTOR_TURN * steps)
        self._draw_air(rect, camera, position)
        if rect.width > 5 * instruments.WIDTH:
            sticks = motion.STICKS[shown.step.action if shown.step else self.world.idle_action]
            room = inset(rect, 10, 44, 0, 58)
            read = partial(instruments.picture, canvas, room.height, after, sticks, colour)
            picture = self.cached("instruments", (room.height, shown.scenes, sticks, colour), read)
            canvas.paste(picture.surface, (room.left, room.bottom - picture.rect.height))

    def _remember(self, step: Step | None) -> None:
        """The steps seen of this flight, as far as this one."""
        recent = self._recent
        self.on_change("flight", self.context.run.setup, recent.clear)
        if recent and step and step.scenes == recent[-1].scenes:
            return
        earlier = step.rewards[:-1] if step else ()
        goes_on = recent and step and step.scenes[0] == recent[-1].scenes[1]
        while recent and not goes_on and earlier[: len(recent[-1].rewards)] != recent[-1].rewards:
            recent.pop()
        if step:
            recent.append(step)

    def _draw_backdrop(self, rect: FRect, position: Array, box: Colour) -> Camera:
        """The view slides over a larger picture when the helicopter nears an edge."""
        margin, zoom = round(max(rect.size) / 2), min((rect.height - 44) / 7.9, rect.width / 7)
        x, y = rect.width / 2, (rect.height - 44) / 2 - 1.25 * zoom
        camera = CAMERA._replace(zoom=zoom, centre=(margin + x, margin + y))
        field = self.cached(f"{box}", rect.size, partial(self._field, rect, margin, camera, box))
        seen = camera.project(position) - margin
        clear = np.array([min(2.2 * zoom + instruments.WIDTH, 0.35 * rect.width), 1.6 * zoom])
        kept = np.clip(seen, clear, rect.size - clear - (0, 44))
        left, top = np.clip(kept - seen, -margin, margin).round() + rect.topleft
        self.context.canvas.paste(field, (left - margin, top - margin))
        return camera._replace(centre=(left + x, top + y))

    def _field(self, rect: FRect, margin: float, camera: Camera, box: Colour) -> Surface:
        canvas = self.context.canvas.blank(rect.inflate(2 * margin, 2 * margin).size)
        draw_field(canvas, camera)
        draw_box(canvas, camera, box)
        return canvas.surface

    def _draw_trail(self, camera: Camera, position: Array) -> None:
        path = camera.project([*(step.scenes[0][:3] for step in self._recent), position])[::-1]
        for age in range(0, len(path) - 1, 10):
            colour = mix(MARKING, HAZE, age / TRAIL_STEPS)
            self.context.canvas.lines(path[age : age + 11], colour)

    def _draw_air(self, rect: FRect, camera: Camera, position: Array) -> None:
        """A gust is over in a step, so its streaks blow on for long enough to be seen."""
        canvas, shown = self.context.canvas, self.context.shown
        if wind := self.context.settings["wind"]:
            text = f"wind {brief(abs(wind))} m/s {'→' if wind > 0 else '←'}"
            canvas.text(text, (rect.right - 22, rect.bottom - 86), SMALL, LIGHT, "right")
        newest = None
        for step in list(self._recent)[-GUST_STEPS:]:
            if not (shown.step and (gust := motion.gust_of(step.detail))):
                continue
            age = (len(shown.step.rewards) - len(step.rewards) + shown.blend) / GUST_STEPS
            if age < 1:
                toward, colour = np.array([*motion.bearing(gust), 0]), mix(AIR, HAZE, age * age)
                heads = position + STREAKS + toward * (4 * age - 1.2)
                for streak in camera.project(np.stack([heads - 0.9 * toward, heads], axis=1)):
                    canvas.lines(streak, colour)
                newest = toward, colour
        if newest:  # several arrows would bury the helicopter
            toward, colour = newest
            tail, head = (camera.at(position - toward * reach) for reach in (3.3, 2.1))
            canvas.arrow(tail, head, colour, 3)
            away = 14 if tail[1] > head[1] + 8 else -16
            canvas.text("gust", (tail[0], tail[1] + away), LABEL, colour, "centre")
