"""The rover on Mars, with each state's Q values beneath it and the episode's return written out."""

import math
from functools import partial

import numpy as np
import pygame
from pygame import FRect, Surface

from agents.rule import Array
from simulator.common.words import brief, compact, fixed, percentage
from simulator.session.commands import playing
from simulator.ui.painters.activity import draw_trail, flash_box
from simulator.ui.painters.finite import FinitePainter
from simulator.ui.painters.readings import Reading
from simulator.ui.painters.return_sum import draw_credits, draw_return
from simulator.ui.painters.scenery import gradient, ridge, stars
from simulator.ui.parts.setting_rows import type_setting
from simulator.ui.toolkit.canvas import Canvas, Point, inset
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import (
    BOLD_NUMBER,
    INK,
    LABEL,
    NUMBER,
    SMALL,
    STRONG,
    WHITE,
    mix,
    readable_on,
    rgb,
)
from simulator.worlds.finite import EXIT

SIDES = -1.0, 1.0
SUM_HEIGHT, CARDS_HEIGHT = 58, 104
SAND, SHADE, METAL, DARK_METAL, GOLD = map(
    rgb, ("#f3cfa4", "#6e3018", "#e9edf3", "#59627a", "#e0a93f")
)
ROVER_SIZE = (110, 92)
WHEELS = (20, 55, 90)


def _paint_mars(canvas: Canvas) -> None:
    rect = canvas.rect
    horizon = max(min(rect.height * 0.66, rect.height - 70), 10)
    gradient(canvas, FRect(0, 0, rect.width, horizon), ["#1b1630", "#4a2a3f", "#a4553f", "#e39a63"])
    stars(canvas, FRect(0, 0, rect.width, horizon * 0.35), 36, rgb("#2c1d36"))
    sun = rect.width * 0.72, horizon * 0.5
    for radius, opacity in ((44, 0.05), (32, 0.07), (22, 0.12), (13, 0.95)):
        glow = FRect(sun[0] - radius, sun[1] - radius, 2 * radius, 2 * radius)
        canvas.box(glow, rgb("#ffeedd"), radius, opacity)
    ridge(canvas, horizon - 6, rect.height * 0.2, 3, rgb("#a5573f"))
    ridge(canvas, horizon, rect.height * 0.11, 12, rgb("#86402c"))
    ground = FRect(0, horizon, rect.width, rect.height - horizon)
    gradient(canvas, ground, ["#b9633a", "#a9522e", "#7d3a20"])
    for x, y, size in np.random.default_rng(5).random((70, 3)):
        radius = (1 + 3.5 * size**3) * (0.5 + y)
        rock = FRect(x * rect.width, horizon + 3 + y * ground.height, radius * 2.8, radius * 1.5)
        canvas.box(rock.move(1, 1), SHADE, radius)
        canvas.box(rock, rgb("#c9774a"), radius)


def _paint_rover(facing: float, canvas: Canvas) -> None:
    """Without its wheels, which turn."""

    def across(x: float) -> float:
        return 55 + facing * (x - 55)

    def slab(left: float, top: float, width: float, height: float) -> FRect:
        return FRect(min(across(left), across(left + width)), top, width, height)

    rocker = [(across(20), 80), (across(36), 63), (across(62), 58), (across(90), 80)]
    canvas.lines(rocker, DARK_METAL, 4)
    canvas.line((across(36), 63), (across(55), 80), DARK_METAL, 4)
    canvas.line((across(26), 40), (across(20), 20), METAL, 1.6)
    canvas.circle((across(20), 19), 2.6, rgb("#ff8fa3"))
    canvas.box(slab(73, 14, 5, 28), mix(METAL, DARK_METAL, 0.35), 1)
    canvas.box(slab(16, 41, 78, 21), METAL, 5)
    canvas.box(slab(22, 47, 30, 9), GOLD, 2)
    canvas.box(slab(72, 48, 16, 4), DARK_METAL, 2)
    canvas.box(slab(8, 35, 58, 6), rgb("#2c5fa8"), 2)
    canvas.box(slab(63, 2, 29, 16), METAL, 5)
    canvas.circle((across(84), 10), 5.2, INK)
    canvas.circle((across(85), 10), 2.5, rgb("#6ea8ff"))


def _paint_wheel(canvas: Canvas) -> None:
    canvas.circle((12, 12), 12, rgb("#23262f"))
    canvas.circle((12, 12), 8, DARK_METAL)
    for spoke in range(5):
        angle = spoke * math.tau / 5
        canvas.line((12, 12), (12 + 8 * math.cos(angle), 12 + 8 * math.sin(angle)), METAL, 1.4)
    canvas.circle((12, 12), 2.6, METAL)


def _chances_label(canvas: Canvas, chances: Array, room: float) -> str:
    """Both if they fit, or else the likelier."""
    left, right = f"← {percentage(chances[0])}", f"{percentage(chances[1])} →"
    likelier = left if chances[0] >= chances[1] else right
    labels = f"{left}   {right}", f"{left} {right}", likelier, likelier.replace(" ", "")
    return next((each for each in labels if canvas.width(each, SMALL) <= room), "")


class RoverPainter(FinitePainter):
    hint = "← and → drive the rover. Drag it to any state, or click a flag to change its reward."
    _scene: FRect
    _cards: float  # their height

    @property
    def _pitch(self) -> float:
        return self._scene.width / self.world.model.size

    def centre(self, state: int) -> Point:
        scene = self._scene
        return scene.left + (state + 0.5) * self._pitch, scene.bottom - 52 - 42 * self._zoom

    @property
    def _zoom(self) -> float:
        return min(max(min(self._pitch / 118, self._scene.height / 210), 0.45), 1.3)

    def pair_area(self, state: int, action: int) -> FRect:
        return self._cell(state, action).inflate(-10, -10)

    def state_at(self, point: Point) -> int | None:
        state = math.floor((point[0] - self._scene.left) / self._pitch)
        return state if 0 <= state < self.world.model.size else None

    def draw_states(self, rect: FRect, reading: Reading) -> None:
        canvas, theme = self.context.canvas, self.context.theme
        has_cards = not self.context.world_only
        self._cards = min(max(rect.height * 0.24, 64), CARDS_HEIGHT) * has_cards
        self._scene = scene = inset(rect, 0, 0, 0, SUM_HEIGHT + self._cards + 8)
        canvas.paste(self.cached("mars", scene.size, self._backdrop), scene.topleft)
        below = FRect(rect.left, scene.bottom, rect.width, rect.bottom - scene.bottom)
        canvas.fill(below, theme.panel)
        board = inset(rect, 0, scene.height - 52, 0, SUM_HEIGHT)
        self.context.ui.add(HitArea("board", board, readout=self.readout))
        for state in range(self.world.model.size):
            self._draw_site(state, reading)
            if has_cards:
                self._draw_card(state, reading)
        for state, action, brightness in self.flashes():
            cell = self._cell(state, action if reading.per_action else None)
            flash_box(canvas, cell, brightness, 7)
        track = scene.bottom - 47
        draw_trail(self.context, lambda state: (self.centre(state)[0], track), self._pitch, 5)
        for state, action, colour in self.highlights():
            canvas.outline(self._cell(state, action if reading.per_action else None), colour, 3, 7)
        if worst := reading.worst:
            canvas.outline(self._cell(worst.state, worst.action), theme.error, 3, 7)
        for state, action, strength in self.traces():
            cell = self._cell(state, action if reading.per_action else None)
            canvas.circle(cell.inflate(-22, -22).topright, 7 * strength**0.5, theme.old)
        self._draw_credits(reading)
        if self.path and len(set(self.path.states)) > 1:
            ends = [(self.centre(self.path.states[end])[0], scene.bottom - 45) for end in (0, -1)]
            canvas.arrow(ends[0], ends[1], rgb("#7ee0a3"), 3)
        if self.has_agent:
            with canvas.clipped(scene):
                self._draw_rover()
            draw_return(self.context, inset(rect, 0, rect.height - SUM_HEIGHT, 0, 0))

    def _backdrop(self) -> Surface:
        canvas = self.context.canvas.blank(self._scene.size)
        _paint_mars(canvas)
        canvas.round_off(canvas.rect, canvas.theme.panel)
        return canvas.surface

    def _draw_site(self, state: int, reading: Reading) -> None:
        """Its number on the ground, with the policy's arrow or the flag of its reward."""
        canvas, x, y = self.context.canvas, self.centre(state)[0], self._scene.bottom - 24
        radius = min(14, self._pitch * 0.42)
        canvas.circle((x, y), radius, SHADE)
        canvas.text(self.world.label(state), (x, y), STRONG.sized(radius * 1.1), SAND, "centre")
        if reading.wrong is not None and reading.wrong[state]:
            canvas.cross((x + radius, y - radius), 7, rgb("#ff8fa3"))
        if self.world.terminal[state]:
            self._draw_flag(state, x)
        elif self._pitch > 70:
            shares = (reading.arrows if reading.chances is None else reading.chances)[state]
            for side, share in zip(SIDES, shares.tolist(), strict=True):
                reach = 18 + (min(self._pitch * 0.42, 50) - 18) * share
                canvas.arrow((x + side * 18, y), (x + side * reach, y), WHITE, 1.5 + 2 * share)

    def _draw_credits(self, reading: Reading) -> None:
        """Each move's return, on the edge of its card. A whole card shows its earliest move's."""
        tags = {}
        for state, action, value in self.credits():
            is_lower = reading.per_action and action and not self.world.is_exit(state)
            card = self._cell(state, None)
            tags[card.centerx, card.bottom + 6 if is_lower else card.top - 6] = value
        draw_credits(self.context.canvas, list(tags.items()), self._pitch - 4)

    def _draw_flag(self, state: int, x: float) -> None:
        context, canvas, scene = self.context, self.context.canvas, self._scene
        setting = context.run.setup.declared["right_reward" if state else "left_reward"]
        text, style = setting.show(context.settings[setting.name]), STRONG.sized(22)
        flag = FRect(0, scene.bottom - 110 - 92 * self._zoom, canvas.width(text, style) + 28, 38)
        flag.centerx = x
        flag.clamp_ip(scene.inflate(-12, -12))
        canvas.line((x, flag.bottom), (x, scene.bottom - 52), SAND, 2.5)
        hot = context.ui.is_hot(f"{setting.name} flag")
        canvas.box(flag, mix(rgb("#7ee0a3"), WHITE, 0.35 * hot), 7)
        canvas.text(text, flag.center, style, INK, "centre")
        box = flag.inflate(max(84 - flag.width, 0), 0).clamp(scene)
        edit, tip = partial(type_setting, context, setting, box), "Click to type another reward."
        context.ui.control(HitArea(f"{setting.name} flag", flag, tip, edit))

    def _cell(self, state: int, action: int | None) -> FRect:
        gap = min(6, self._pitch * 0.08)
        left, top = self._scene.left + state * self._pitch + gap / 2, self._scene.bottom + 8
        if action is None:
            return FRect(left, top, self._pitch - gap, self._cards)
        half = self._cards / 2
        return FRect(left, top + action * (half + 1.5), self._pitch - gap, half - 1.5)

    def _draw_card(self, state: int, reading: Reading) -> None:
        context, canvas, theme = self.context, self.context.canvas, self.context.theme
        assert self.scale is not None
        decimals = min(self.scale.decimals + 2, 4)
        values, is_exit = reading.values[state], self.world.is_exit(state)
        blank = theme.control if reading.arrows_only else theme.unknown
        for column in [int(values.argmax())] if is_exit else range(len(values)):
            value = values[column]
            cell = self._cell(state, column if reading.per_action and not is_exit else None)
            known = reading.known[state, column]
            fill = self.scale.colour(value, theme) if known else blank
            canvas.box(cell, fill, 7)
            ink = readable_on(fill) if known or reading.arrows_only else theme.faint
            alike = not reading.per_action or self.world.terminal[state]
            best = alike or reading.arrows[state, column]
            ink = ink if best or not known else mix(fill, ink, 0.75)
            text = compact(value) if reading.counts else fixed(value, decimals)
            text = text if known else "?"
            size = min(19, cell.height * 0.45, (cell.width - 8) / len(text) / 0.6)
            if size < 11:
                shorter = brief(value, 2), brief(value, 1), fixed(value, 2), fixed(value, 1)
                fitting = (each for each in shorter if len(each) * 6.6 < cell.width)
                text, size = next(fitting, "") if known else "?", 11
            (x, y), style = cell.center, (BOLD_NUMBER if best else NUMBER).sized(size)
            arrows = [column] if reading.per_action else np.flatnonzero(reading.arrows[state])
            roomy = cell.width > 90 and not (reading.arrows_only and len(arrows) > 1)
            names = ("← left", "right →") if roomy else ("←", "→")
            label = EXIT if is_exit else "  ".join(names[each] for each in arrows)
            if reading.chances is not None and not self.world.terminal[state]:
                label = _chances_label(canvas, reading.chances[state], cell.width - 8)
            if reading.arrows_only:
                canvas.text(label or "end", cell.center, SMALL, ink, "centre")
            else:
                canvas.text(text, (x, y + min(cell.height * 0.18, 9)), style, ink, "centre")
                canvas.text(label, (x, y - min(cell.height * 0.28, 13)), SMALL, ink, "centre")
            pick = partial(self.pick, state, column)
            hit_area = HitArea(f"card {state} {column}", cell, click=pick, readout=self.readout)
            hit_area.key = partial(self._key, state)
            context.ui.control(hit_area, 7)

    def _key(self, state: int, code: int) -> bool:
        if code == pygame.K_p:
            self.context.aimed(playing.place, state)()
        return code == pygame.K_p

    def _draw_rover(self) -> None:
        canvas, step, zoom = self.context.canvas, self.context.shown.move, self._zoom
        (x, y), opacity = self.agent_pose()
        facing = SIDES[step.action] if step else 1.0
        paint = partial(canvas.sprite, ROVER_SIZE, zoom, partial(_paint_rover, facing))
        wheel = self.cached("wheel", zoom, partial(canvas.sprite, (24, 24), zoom, _paint_wheel))
        shadow = FRect(x - 50 * zoom, y + 41 * zoom, 100 * zoom, 9 * zoom)
        canvas.box(shadow, SHADE, 5, round(0.55 * opacity, 1))
        canvas.stamp(self.cached(f"rover {facing}", zoom, paint), (x, y), opacity=opacity)
        for axle in WHEELS:
            canvas.stamp(wheel, (x + (axle - 55) * zoom, y + 34 * zoom), -x / (12 * zoom), opacity)
        self.make_draggable(FRect(x - 55 * zoom, y - 46 * zoom, 110 * zoom, 92 * zoom))
        if step and step.detail and not self.world.terminal[step.state]:
            # Both moves: the one intended, and the slip that happened.
            start, top = self.centre(step.state)[0], y - 62 * zoom
            moves = (facing, "chose", "#ffd166"), (-facing, "slipped", "#ffb3c0")
            for side, word, colour in moves:
                canvas.arrow((start + side * 6, top), (start + side * 66, top), rgb(colour), 3)
                canvas.text(word, (start + side * 34, top - 16), LABEL, rgb(colour), "centre")
