"""The cells of a gridworld: four wedges each, with numbers and arrows where they fit."""

import re
from functools import lru_cache

import numpy as np
import pygame
from pygame import FRect, Surface

from agents.exploration import best_values
from agents.rule import Array
from simulator.common.words import brief, compact, fixed
from simulator.ui.painters.gridworld.camera import GridCamera
from simulator.ui.painters.gridworld.features import draw_jump, draw_wind
from simulator.ui.painters.readings import Reading
from simulator.ui.toolkit.canvas import Canvas, Point
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.theme import (
    BOLD_NUMBER,
    NUMBER,
    SMALL,
    STRONG,
    Colour,
    Style,
    Theme,
    mix,
    readable_on,
    rgb,
)
from simulator.worlds.gridmap import Cell
from simulator.worlds.gridworld.moves import DOWN_BY, RIGHT_BY
from simulator.worlds.gridworld.world import Gridworld

DIRECTIONS: list[Point] = list(zip(RIGHT_BY.tolist(), DOWN_BY.tolist(), strict=True))
# The smallest cells, in layout units, that still get these details.
TILES_FROM, ARROWS_FROM, VALUES_FROM, EXIT_VALUES_FROM, WEDGE_VALUES_FROM = 12, 18, 24, 48, 58
MOST_NUMBERED = 330  # cells in view; more would take too long to write on
LEAST_CHANCE = 0.01  # that gets an arrow
CLIFF, CLIFF_EDGE = rgb("#3d1c26"), rgb("#ff8fa3")


def is_numbered(camera: GridCamera, view: Point, cells: int) -> bool:
    """Whether the cells have room for a number."""
    in_view = min(cells, view[0] * view[1] / camera.size**2)
    return camera.size >= VALUES_FROM and (in_view <= MOST_NUMBERED or camera.size >= 36)


def lift(size: float) -> float:
    """The share of a cell by which its arrow and the agent stand clear of its one number."""
    return 0.06 if size > 70 else 0.19


def wedge(rect: FRect, action: int) -> list[Point]:
    corners = [rect.topleft, rect.topright, rect.bottomright, rect.bottomleft]
    return [corners[action], corners[(action + 1) % 4], rect.center]


@lru_cache(maxsize=4)
def _wedge_numbers(pixels: int) -> Array:
    """For each pixel of a cell, the action whose wedge it lies in."""
    down, across = np.indices((pixels, pixels)) - (pixels - 1) / 2
    upright = np.abs(down) > np.abs(across)
    return np.where(upright, np.where(down < 0, 0, 2), np.where(across > 0, 1, 3))


@lru_cache(maxsize=8)
def _tile(camera: GridCamera, scale: float, theme: Theme, diagonals: bool, edged: bool) -> Surface:
    """What lies over a cell's colours: the gap round it, and the lines between its wedges."""

    def paint(canvas: Canvas) -> None:
        canvas.surface.fill(theme.panel)
        inner = canvas.pixels(canvas.rect.inflate(-camera.gap, -camera.gap))
        radius = round(min(camera.size * 0.06, 7) * canvas.scale)
        pygame.draw.rect(canvas.surface, (*theme.panel, 0), inner, 0, radius)
        if edged:
            pygame.draw.rect(canvas.surface, theme.line, inner, round(canvas.scale), radius)
        for ends in ((inner.topleft, inner.bottomright), (inner.topright, inner.bottomleft)):
            if diagonals:
                width = round(min(camera.size / 40, 2) * canvas.scale)
                pygame.draw.line(canvas.surface, theme.line if edged else theme.panel, *ends, width)

    return Canvas(Surface((1, 1)), scale, theme).sprite((camera.size, camera.size), 1, paint)


class Board:
    """One drawing of the cells that the canvas can see."""

    def __init__(
        self, canvas: Canvas, world: Gridworld, camera: GridCamera, reading: Reading, scale: Scale
    ) -> None:
        self.canvas, self.world, self.camera = canvas, world, camera
        self.reading, self.scale = reading, scale
        self.numbered = is_numbered(camera, canvas.rect.size, world.layout.cells.size)
        self.written: list[FRect] = []  # where its numbers lie, so that nothing need hide them
        self._decimals = scale.decimals
        self._whole_letters = max(len(fixed(end, 0)) for end in (scale.low, scale.high))
        rows, columns = world.layout.shape
        top, left = camera.position_at((0, 0))
        bottom, right = camera.position_at(canvas.rect.bottomright)
        self.corner = max(top, 0), max(left, 0)
        numbers = np.arange(rows * columns).reshape(rows, columns)
        in_reach = numbers[: max(bottom + 1, 0), : max(right + 1, 0)]
        self.states = in_reach[self.corner[0] :, self.corner[1] :]

    def draw(self) -> None:
        canvas, size = self.canvas, self.camera.size
        canvas.surface.fill(canvas.theme.panel)
        if not self.states.size:
            return
        colours = self._colours()
        self._paint(colours)
        if size >= TILES_FROM:
            self._lay_tiles()
        if size >= ARROWS_FROM:
            fills_of = colours.reshape(self.states.size, -1, 3).tolist()
            for state, fills in zip(self.states.flat, fills_of, strict=True):
                self._annotate(int(state), [tuple(fill) for fill in fills])
        if np.any(self.world.layout.wind):
            draw_wind(canvas, self.world.layout, self.camera)
        for jump in self.world.layout.jumps:
            draw_jump(canvas, jump, self.camera)

    def _colours(self) -> Array:
        """Indexed [row, column, wedge, channel]."""
        theme, world, reading, states = self.canvas.theme, self.world, self.reading, self.states
        values, known = (each.take(states, axis=0) for each in (reading.values, reading.known))
        if self.camera.size < TILES_FROM:  # one colour a cell: its best value, or its worst error
            most, least = best_values(values), -best_values(-values)
            shown = most if reading.in_reward_units else np.where(most > -least, most, least)
            values = shown[..., None]
            known = best_values(known)[..., None]
        colours = self.scale.colours(values, theme, known)
        ends = world.terminal[states]
        if reading.in_reward_units:
            colours[ends] = self.scale.colours(world.payouts[states[ends]], theme)[:, None]
        else:
            colours[ends] = colours[ends][:, :1]
        if self.camera.size < ARROWS_FROM:  # too small for signs, so they become colours
            if reading.wrong is not None:
                colours[reading.wrong[states]] = theme.error
            colours[world.layout.cells.flat[states] == Cell.START] = theme.text
            costly = world.payouts[states[ends], None, None] < 0
            colours[ends] = np.where(costly, theme.heat_low, theme.reward)
        colours[world.cliff[states]] = CLIFF
        wall = theme.wall if self.numbered else theme.faint
        colours[world.layout.cells.flat[states] == Cell.WALL] = wall
        return colours

    def _paint(self, colours: Array) -> None:
        rows, columns, wedges, _ = colours.shape
        area = self.camera.cell(*self.corner)
        area.size = columns * area.width, rows * area.height
        if wedges == 1:
            self.canvas.image(colours[:, :, 0], area)
            return
        pixels = round(self.camera.size * self.canvas.scale)
        picture = Surface((columns * pixels, rows * pixels), 0, self.canvas.surface)
        packed = pygame.surfarray.map_array(picture, colours).astype(np.uint32)
        spread = packed.take(_wedge_numbers(pixels), axis=2).transpose(0, 2, 1, 3)
        pygame.surfarray.pixels2d(picture).T[:] = spread.reshape(rows * pixels, columns * pixels)
        self.canvas.paste(picture, area.topleft)

    def _lay_tiles(self) -> None:
        canvas, world, states = self.canvas, self.world, self.states.ravel()
        open_floor = world.layout.cells.flat[states] <= Cell.START
        unseen = open_floor & ~self.reading.known[states].any(axis=1)
        camera = GridCamera((0, 0), self.camera.size)
        tiles = [
            _tile(camera, canvas.scale, canvas.theme, floor and self.reading.per_action, edged)
            for floor, edged in ((False, False), (True, False), (True, True))
        ]
        rows, columns = np.divmod(states, world.layout.shape[1])
        corners = (np.stack([columns, rows], 1) * camera.size + self.camera.origin) * canvas.scale
        kinds = (open_floor.astype(int) + unseen).tolist()
        laid = [tiles[kind] for kind in kinds]
        canvas.surface.fblits(zip(laid, corners.round().tolist(), strict=True))

    def _annotate(self, state: int, fills: list[Colour]) -> None:
        kind = self.world.layout.cells.flat[state]
        rect = self.camera.cell(*self.world.position(state))
        if kind == Cell.TERMINAL:
            self._annotate_terminal(state, rect, fills[0])
        elif kind == Cell.CLIFF:
            self._annotate_cliff(rect)
        elif kind != Cell.WALL:
            self._annotate_floor(state, rect, fills)
        if self.reading.wrong is not None and self.reading.wrong[state]:
            radius = min(max(rect.width * 0.09, 4.5), 11)
            corner = rect.inflate(-3 * radius, -3 * radius).topright
            self.canvas.cross(corner, radius, self.canvas.theme.error)
        if kind == Cell.START:
            indent = rect.width * (0.11 if self.reading.per_action else 0.05)
            x = rect.left + self.camera.gap / 2 + indent
            text, size = ("start", 11) if rect.width > 125 else ("S", max(rect.width * 0.17, 9))
            corner = x, rect.top + self.camera.gap / 2 + size * 0.6  # clear of every number
            self.canvas.text(text, corner, STRONG.sized(size), readable_on(fills[0]))

    def _annotate_cliff(self, rect: FRect) -> None:
        size = rect.width
        jags = np.array([(0.15 + 0.7 * step / 6, 0.36 - 0.12 * (step % 2)) for step in range(7)])
        self.canvas.lines(jags * size + rect.topleft, CLIFF_EDGE, 1.5)
        if self.numbered:
            at = rect.centerx, rect.centery + size * 0.13
            self.canvas.text(
                "−100", at, STRONG.sized(max(size * 0.2, min(size / 3, 11))), CLIFF_EDGE, "centre"
            )

    def _annotate_terminal(self, state: int, rect: FRect, fill: Colour) -> None:
        """What it pays; and if it pays on leaving, the value of that under the agent's place."""
        canvas, reading, ink, size = self.canvas, self.reading, readable_on(fill), rect.width
        (x, y), border = rect.center, rect.inflate(-size * 0.12, -size * 0.12)
        payout = self.world.payouts[state]
        if payout > 0:  # beside large costs, a prize's own colour is close to that of nothing
            canvas.outline(border, canvas.theme.reward, max(size / 22, 2), size * 0.04)
        else:
            canvas.outline(border, ink, max(size / 80, 1), size * 0.04)
        text = brief(payout, signed=True) if payout else "end"
        style = STRONG.sized(min(max(size * 0.22, 11), size * 1.2 / len(text)))
        has_value = self.world.pays_on_leaving and reading.symbol and reading.in_reward_units
        if not has_value or size < EXIT_VALUES_FROM:
            self._write(text, rect.center, style, ink)
            return
        self._write(text, (x, y - size * 0.27), style, ink)
        canvas.text("exit", (x, y), SMALL.sized(max(size * 0.09, 10)), ink, "centre")
        known = reading.known[state].any()
        text = fixed(reading.values[state].max(), self.scale.decimals) if known else "?"
        text = f"{reading.symbol} {text}" if size > 80 else text
        style = BOLD_NUMBER.sized(min(max(size * 0.115, 11), size * 1.3 / len(text)))
        self._write(text, (x, y + size * 0.28), style, ink)

    def _annotate_floor(self, state: int, rect: FRect, fills: list[Colour]) -> None:
        canvas, reading, size = self.canvas, self.reading, rect.width
        (x, y), arrows = rect.center, reading.arrows[state]
        ink = readable_on(fills[int(arrows.argmax()) % len(fills)])
        if reading.per_action and size >= WEDGE_VALUES_FROM:
            for action, (dx, dy) in enumerate(DIRECTIONS):
                at = x + dx * size * 0.295, y + dy * size * 0.35
                self._number(state, action, at, size * 0.1, size * 0.36, fills[action])
        elif not (reading.per_action or reading.arrows_only) and self.numbered:
            type_size = max(size * 0.16, min(size * 0.33, 12))
            self._number(state, 0, (x, y + size * 0.25), type_size, size * 0.8, fills[0])
            y -= size * lift(size)
        if reading.chances is not None:
            # Above a number, the arrows have less room.
            room = 1 if reading.arrows_only or not self.numbered else 0.85
            centre = x, rect.centery - (1 - room) * size * 0.8
            self._draw_chances(reading.chances[state], centre, size * room, ink)
            return
        length = max(size * (0.075 if reading.per_action else 0.15), 4)
        out, length = (length * 0.85, length * 0.6) if arrows.sum() > 1 else (0, length)  # a tie
        for action in np.flatnonzero(arrows).tolist():
            dx, dy = DIRECTIONS[action]
            canvas.pointer((x + dx * out, y + dy * out), (dx, dy), length, ink)

    def _draw_chances(self, chances: Array, centre: Point, size: float, ink: Colour) -> None:
        """An arrowhead for each action, whose area is in proportion to its chance."""
        for chance, (dx, dy) in zip(chances.tolist(), DIRECTIONS, strict=True):
            length = round(size * 0.15 * chance**0.5 * 2) / 2  # each size is a picture of its own
            if chance >= LEAST_CHANCE and length >= 1:
                # The likelier it is, the nearer it stands to where a certain action's would.
                out = size * 0.19 * (1 - chance**2)
                at = centre[0] + dx * out, centre[1] + dy * out
                self.canvas.pointer(at, (dx, dy), length, ink)

    def _number(
        self, state: int, column: int, at: Point, size: float, room: float, fill: Colour
    ) -> None:
        canvas, reading, size = self.canvas, self.reading, max(size, 10)
        if not reading.known[state, column]:
            text = "?" if reading.symbol else ""
            canvas.text(text, at, SMALL.sized(size), canvas.theme.faint, "centre")
            return
        value, letters = float(reading.values[state, column]), int((room + 3) / (size * 0.6))
        whole = max(self._whole_letters, len(f"{value:.0f}"))
        text = fixed(value, min(self._decimals, max(letters - whole - 1, 0)))
        if self._decimals and "." not in text and len(fixed(value, 1)) * size * 0.6 <= room + 2:
            text = fixed(value, 1)  # or different values would look tied
        text = compact(float(f"{value:.2g}")) if reading.counts else text
        if len(text) * size * 0.6 > room + 9:
            text = compact(float(f"{value:.1g}"))
        best, ink = not reading.per_action or reading.arrows[state, column], readable_on(fill)
        if reading.per_action and len(text) * size * 0.6 > room:
            text = re.sub(r"\b0\.", ".", text)  # or it would touch its neighbour's
        style = (BOLD_NUMBER if best else NUMBER).sized(size)
        self._write(text, at, style, ink if best else mix(fill, ink, 0.8))

    def _write(self, text: str, at: Point, style: Style, ink: Colour) -> None:
        width = self.canvas.text(text, at, style, ink, "centre")
        self.written.append(FRect(0, 0, width + 2, style.size + 1).move_to(center=at))
