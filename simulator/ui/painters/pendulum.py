"""The pendulum on its cart, with the applied force."""

import math
from functools import partial
from typing import cast

import numpy as np
from pygame import FRect, Surface

from agents.rule import Array
from simulator.common.words import brief, fixed
from simulator.ui.painters.continuous import (
    BAD,
    DIM,
    GOOD,
    LIGHT,
    NIGHT,
    VALUE_VIEW,
    ContinuousPainter,
)
from simulator.ui.painters.scenery import gradient
from simulator.ui.toolkit.canvas import Point, between
from simulator.ui.toolkit.theme import INK, LABEL, SMALL, SMALL_NUMBER, WHITE, mix, rgb
from simulator.worlds.base import TIMED_OUT
from simulator.worlds.pendulum.motion import TRACK, Cart
from simulator.worlds.pendulum.world import Pendulum

WALL, GRID, FLOOR, RAIL = map(rgb, ("#182233", "#1f2b40", "#10151f", "#55617a"))
CART, BOB, FORCE = map(rgb, ("#6ea8ff", "#ffd166", "#f28e3c"))
CART_SIZE = 0.56, 0.2  # metres, for the eye only
VALUE_KEY = "Arc: V, the reward still to come from each angle"
ARC_PIECES, ARC_WIDTH = 45, 7  # odd, so that one piece is upright; to either side of the arc
LABEL_EVERY = 14  # pieces


class PendulumPainter(ContinuousPainter):
    hint = (
        "← and → push the cart for one step; ↓ lets it roll. Drag in the scene to shove the pole."
    )
    good_endings = (TIMED_OUT,)
    value_about = "The world, with the reward that the agent expects at each angle of the pole."
    _zoom: float
    _origin: Point

    def _at(self, x: float, y: float) -> Point:
        return self._origin[0] + x * self._zoom, self._origin[1] - y * self._zoom

    def draw_scene(self, rect: FRect) -> None:
        shown, world = self.context.shown, cast(Pendulum, self.world)
        cart, (before, after) = world.physics, shown.scenes
        x = between(before[0], after[0], shown.blend)
        theta = before[2] + shown.blend * math.remainder(after[2] - before[2], math.tau)
        # A pendulum that cannot fall needs room below the track too.
        pole, track = (0.5, 0.7) if world.fallen_angle else (0.37, 0.46)
        self._zoom = min(rect.height, rect.width * 0.85) * pole / max(cart.length, 0.8)
        # The camera drifts with the cart, just enough to bring the track's ends into view.
        drift = max(1 - (rect.width / 2 / self._zoom - 0.95) / TRACK, 0)
        self._origin = rect.centerx - x * drift * self._zoom, rect.top + rect.height * track
        room = self.cached("room", rect.size, partial(self._room, rect))
        self.context.canvas.paste(room, rect.topleft)
        self._draw_track(rect, floored=bool(world.fallen_angle))
        self._draw_guides(x, math.remainder(theta, math.tau), cart)
        if self.view == VALUE_VIEW:
            self._draw_value_arc(x, cart)
            self.draw_value_key(
                (rect.left + 14, rect.top + 10), min(170, rect.width * 0.4), VALUE_KEY
            )
        self._draw_cart(x, theta, cart)
        if shown.step:
            self._draw_force(x, (shown.step.action - 1) * cart.force)

    def _room(self, rect: FRect) -> Surface:
        canvas = self.context.canvas.blank(rect.size)
        gradient(canvas, canvas.rect, ["#111826", "#182233", "#1e2b42", "#1e2b42"])
        return canvas.surface

    def _draw_track(self, rect: FRect, floored: bool) -> None:
        canvas, ground = self.context.canvas, self._at(0, -0.19)[1]
        marks = np.arange(-5, 5.1, 0.5).tolist()
        for metres in marks:
            x = self._at(metres, 0)[0]
            colour = mix(GRID, DIM, 0.04 if metres % 1 else 0.12)
            canvas.rule((x, rect.top), (x, rect.bottom), colour)
        if floored:
            canvas.fill(FRect(rect.left, ground, rect.width, rect.bottom - ground + 1), FLOOR)
        left, right = (self._at(side * (TRACK + CART_SIZE[0] / 2), 0)[0] for side in (-1, 1))
        canvas.box(FRect(left, ground, right - left, 7), RAIL, 3)
        for x in (left - 10, right):
            canvas.box(FRect(x, ground - 0.24 * self._zoom, 10, 0.24 * self._zoom + 7), BAD, 3)
        for metres in (each for each in marks if abs(each) < TRACK):
            x = self._at(metres, 0)[0]
            canvas.rule((x, ground + 7), (x, ground + 14), RAIL)
            if not metres % 1 and rect.left + 24 < x < rect.right - 24:
                canvas.text(f"{brief(metres)} m", (x, ground + 26), SMALL_NUMBER, DIM, "centre")

    def _tip(self, x: float, theta: float, length: float) -> Point:
        return self._at(x + length * math.sin(theta), length * math.cos(theta))

    def _draw_guides(self, x: float, theta: float, cart: Cart) -> None:
        """Upright, the angles that matter on either side, and θ."""
        canvas, length, falls = self.context.canvas, cart.length, math.isfinite(cart.fallen)
        limit, colour = (cart.fallen, BAD) if falls else (cart.upright, GOOD)
        canvas.rule(self._at(x, 1.15 * length), self._at(x, 0), RAIL, dash=4)
        tip = partial(self._tip, x)
        for angle in (-limit, limit):
            canvas.line(tip(angle, 0.9 * length), tip(angle, 1.12 * length), colour, 2)
            if falls:
                canvas.text("fallen", tip(angle, 1.2 * length), SMALL, BAD, "centre")
        canvas.lines([tip(angle, length) for angle in np.linspace(-limit, limit, 24)], RAIL)
        canvas.lines([tip(angle, 0.62 * length) for angle in np.linspace(0, theta, 24)], BOB, 2)
        # On the side that the pole is not.
        across, down = self._at(x, 0.62 * length)
        at, align = ((across - 12, down), "right") if theta > 0 else ((across + 12, down), "left")
        # The step's own angle, as in the numbers below, and not one from half way through it.
        reached = math.remainder(self.context.shown.scenes[1][2], math.tau)
        canvas.text(f"θ = {fixed(reached, 2, True)}", at, LABEL, BOB, align)

    def _values_at(self, edges: Array) -> tuple[Array, Array]:
        """V between these angles, with all else at rest, and whether the agent has been there."""
        estimate, inside = self.context.estimate, self.context.run.inside
        states = np.zeros((len(edges) - 1, len(self.world.axes)))
        states[:, 2] = (edges[:-1] + edges[1:]) / 2
        visited: Array = estimate.known(states).max(axis=1)
        if inside:
            visited = np.histogram(inside.states[:, 2], len(states), (edges[0], edges[-1]))[0] > 0
        return estimate.q(states).max(axis=1), visited

    def _draw_value_arc(self, x: float, cart: Cart) -> None:
        """Along the path of the bob. Pieces never visited are stripes, with no colour."""
        context, canvas, limit = self.context, self.context.canvas, min(cart.fallen, math.pi)
        edges = np.linspace(-limit, limit, ARC_PIECES + 1)
        values, visited = self.cached("arc", context.run, partial(self._values_at, edges))
        self.scale = self.shared(context.steady_range("arc", values[visited]))
        inner, outer = (
            [self._tip(x, angle, cart.length + side * ARC_WIDTH / self._zoom) for angle in edges]
            for side in (-1, 1)
        )
        for piece, colour in enumerate(self.scale.colours(values, NIGHT).tolist()):
            if visited[piece]:
                canvas.polygon([*inner[piece : piece + 2], outer[piece + 1], outer[piece]], colour)
            else:
                canvas.line(inner[piece], outer[piece + 1], RAIL)
        for edge in (inner, outer):
            canvas.lines(edge, RAIL)
        if context.shown.step and context.shown.step.ending:
            return  # the badge that says how it ended would half cover the numbers
        # A whole circle fills the scene, so its numbers go inside.
        radius = cart.length + (32 if limit < math.pi else -26) / self._zoom
        for piece in range(ARC_PIECES // 2 % LABEL_EVERY, ARC_PIECES, LABEL_EVERY):
            if visited[piece]:
                at = self._tip(x, edges[piece : piece + 2].mean(), radius)
                canvas.text(brief(values[piece], 2), at, SMALL_NUMBER, LIGHT, "centre")

    def _draw_cart(self, x: float, theta: float, cart: Cart) -> None:
        canvas, zoom, pivot = self.context.canvas, self._zoom, self._at(x, 0)
        width, height = CART_SIZE
        body = FRect(self._at(x - width / 2, height * 0.3), (width * zoom, height * zoom))
        canvas.box(body, mix(CART, INK, 0.35), 0.04 * zoom)
        canvas.box(FRect(body.topleft, (body.width, body.height * 0.72)), CART, 0.04 * zoom)
        radius = 0.062 * zoom
        for side in (-1, 1):
            hub = self._at(x + side * 0.17, -0.128)
            canvas.circle(hub, radius, INK)
            canvas.circle(hub, radius, DIM, 2.5)
            for turn in (x / 0.062, x / 0.062 + math.pi / 2):
                dx, dy = 0.8 * radius * math.cos(turn), 0.8 * radius * math.sin(turn)
                canvas.line((hub[0] - dx, hub[1] - dy), (hub[0] + dx, hub[1] + dy), DIM, 1.5)
        tip, bob = self._tip(x, theta, cart.length), 0.16 * cart.pole_mass ** (1 / 3) * zoom
        self.body = tip
        canvas.line(pivot, tip, LIGHT, 0.022 * zoom)
        canvas.circle(tip, bob, BOB)
        canvas.circle((tip[0] - bob * 0.3, tip[1] - bob * 0.3), bob * 0.28, mix(BOB, WHITE, 0.6))
        canvas.circle(pivot, 0.034 * zoom, INK)
        canvas.circle(pivot, 0.018 * zoom, LIGHT)

    def _draw_force(self, x: float, force: float) -> None:
        if force:
            side = -math.copysign(1, force)  # it pushes from behind
            tail, head = (self._at(x + side * reach, -0.04) for reach in (0.66, 0.3))
            self.context.canvas.arrow(tail, head, FORCE, 6)
            label = f"F = {brief(force, signed=True)} N"
            self.context.canvas.text(label, self._at(x + side * 0.5, 0.07), LABEL, FORCE, "centre")
