"""A hidden layer: every unit as a small heatmap, and one of them enlarged."""

import math
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pygame
from pygame import FRect, Surface

from agents.rule import Array
from simulator.common.words import brief, plural
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.panels.network.columns import NOTE, draw_title
from simulator.ui.panels.network.plane import Plane, SlicePlane
from simulator.ui.panels.network.reading import Reading, question_of
from simulator.ui.panels.network.tiles import ring_state
from simulator.ui.toolkit.canvas import Canvas, Point, inset
from simulator.ui.toolkit.screen import HitArea, on_arrows
from simulator.ui.toolkit.theme import SMALL, SMALL_NUMBER, STRONG, Theme, mix
from simulator.worlds.gym.tabled import NOWHERE

TALLEST_TILE, ONE_COLUMN = 76, 8
# Places in the palette. Shades run to either side of SILENT, and any output but 0 is at least
# WEAKEST away, so that a weak unit never looks silent.
SILENT, WEAKEST, STRONGEST, GAP, WALL = 120, 30, 120, 254, 255
ENLARGED, FACT = (236, 260), 19  # the card, and the height of each of its lines


class Grid(NamedTuple):
    """Where a layer's tiles lie. They are whole pixels, so that the layer is one picture."""

    rect: FRect
    units: int
    columns: int
    tile: tuple[int, int]
    gap: int
    scale: float

    @classmethod
    def within(cls, room: FRect, count: int, aspect: float, scale: float) -> "Grid":
        def pitch(columns: int) -> float:
            down = room.height / math.ceil(count / columns)
            return min(room.width / columns / aspect, down, TALLEST_TILE)

        # A few units stand in one column. A slightly smaller tile is worth a full last row.
        choices = range(1, count + 1) if count > ONE_COLUMN else [1]
        columns = max(choices, key=lambda n: pitch(n) * (0.85 if count % n else 1))
        down = max(int(pitch(columns) * scale), 2)
        across, gap = max(int(down * aspect), 2), min(max(int(down * math.sqrt(aspect) / 7), 1), 6)
        rect = FRect(0, 0, across * columns / scale, down * math.ceil(count / columns) / scale)
        rect.topleft = [round((room.center[n] - rect.size[n] / 2) * scale) / scale for n in (0, 1)]
        return cls(rect, count, columns, (max(across - gap, 1), max(down - gap, 1)), gap, scale)

    def place(self, unit: int) -> FRect:
        (row, column), (width, height) = divmod(unit, self.columns), self.tile
        pixels = column * (width + self.gap), row * (height + self.gap), width, height
        return FRect([each / self.scale for each in pixels]).move(self.rect.topleft)

    def reach(self, unit: int) -> FRect:
        """Its tile and the gaps after it."""
        return inset(self.place(unit), 0, 0, -self.gap / self.scale, -self.gap / self.scale)

    def unit_at(self, point: Point) -> int | None:
        if not self.rect.collidepoint(point):
            return None
        column, row = (
            int((point[n] - self.rect.topleft[n]) * self.scale / (self.tile[n] + self.gap))
            for n in (0, 1)
        )
        return unit if (unit := row * self.columns + column) < self.units else None


@cache
def _palette(theme: Theme) -> list[tuple[int, int, int]]:
    stops = {
        -STRONGEST: theme.heat_low,
        -WEAKEST: theme.heat_below,
        0: theme.control,
        WEAKEST: mix(theme.control, theme.heat_above, 0.8),
        85: theme.heat_high,
        STRONGEST: mix(theme.heat_high, theme.text, 0.8),
    }
    shades = np.arange(GAP) - SILENT
    channels = [np.interp(shades, [*stops], each) for each in np.transpose([*stops.values()])]
    return [*map(tuple, np.transpose(channels).astype(int).tolist()), theme.panel, theme.wall]


@lru_cache(maxsize=32)
def _stretch(cells: int, pixels: int, smooth: bool) -> Array:
    """[pixel, cell]: how much of each cell a pixel shows."""
    at = np.clip((np.arange(pixels) + 0.5) * cells / pixels - 0.5, 0, cells - 1)
    distance = np.abs((at if smooth else np.floor(at + 0.5))[:, None] - np.arange(cells))
    return np.asarray(np.maximum(1 - distance, 0), np.float32)


def shades_of(values: Array, plane: Plane, size: tuple[int, int], most: float) -> Array:
    """[state, unit] values as [unit, row, column] places in the palette."""
    strength = WEAKEST + (STRONGEST - WEAKEST) * np.minimum(np.abs(values) / (most or 1), 1)
    maps = np.take((SILENT + 0.5 + np.sign(values) * strength).T, plane.cells, axis=1)
    maps[:, plane.cells == NOWHERE] = WALL + 0.5
    rows, columns = plane.cells.shape
    down, across = _stretch(rows, size[1], plane.smooth), _stretch(columns, size[0], plane.smooth)
    return np.asarray(down @ maps @ across.T, np.uint8)


def _picture(canvas: Canvas, shades: Array) -> Surface:
    picture = pygame.surfarray.make_surface(shades.T)
    picture.set_palette(_palette(canvas.theme))
    return picture


def _layer_picture(canvas: Canvas, grid: Grid, plane: Plane, values: Array, now: Array) -> Surface:
    (width, height), gap = grid.tile, grid.gap
    rows = math.ceil(grid.units / grid.columns)
    peaks = np.abs(values).max(axis=0)
    # One scale for the layer, so that a weak unit looks weak. The strongest few run off its end.
    most = float(np.percentile(peaks[peaks > 0], 75)) if peaks.any() else 1
    shades = shades_of(values, plane, grid.tile, most)
    shades[(peaks == 0) & (now == 0), 1:-1, 1:-1] = GAP  # hollow
    tiles = np.full((rows * grid.columns, height + gap, width + gap), GAP, np.uint8)
    tiles[: grid.units, :height, :width] = shades
    sheet = tiles.reshape(rows, grid.columns, height + gap, -1).swapaxes(1, 2)
    return _picture(canvas, sheet.reshape(rows * (height + gap), -1))


def draw_layer(context: Context, column: FRect, reading: Reading, layer: int) -> Grid:
    canvas, now, plane = context.canvas, reading.now.hidden[layer][0], reading.plane
    grid = Grid.within(column, len(now), plane.aspect, canvas.scale)
    active = np.flatnonzero(now > 0)
    notes = (
        f"{plural(len(now), 'unit')}, {len(active)} active now",
        f"{len(active)} of {len(now)} active",
    )
    title = "HIDDEN LAYER" if column.width > 110 else "LAYER"
    draw_title(context, column, f"{title} {layer + 1}", *notes)
    picture = painter_of(context).cached(
        f"network layer {layer}",
        (reading, grid.tile, grid.columns),
        lambda: _layer_picture(canvas, grid, plane, reading.over_plane.hidden[layer], now),
    )
    canvas.paste(picture, grid.rect.topleft)
    first = grid.place(0)
    radius = min(max(first.height / 15, 1), 3)
    here = plane.point_of(
        reading.state, first.inflate(-2 * radius, -2 * radius) if plane.smooth else first
    )
    pitch = (np.array(grid.tile) + grid.gap) / grid.scale
    centres = here + np.stack(np.divmod(active, grid.columns)[::-1], axis=1) * pitch
    if first.height > 16:
        canvas.scatter([canvas.dot(radius + 1, context.theme.panel)] * len(active), centres)
    canvas.scatter([canvas.dot(radius, context.theme.text)] * len(active), centres)
    return grid


def pointed_unit(context: Context, grid: Grid, layer: int) -> int | None:
    """Takes the pointer and the arrow keys for a layer. Returns the unit to enlarge, if any."""
    ui, question, name = context.ui, question_of(context), f"network layer {layer + 1}"

    def move(right: int, down: int) -> None:
        question.unit = min(max(question.unit + right + down * grid.columns, 0), grid.units - 1)

    ui.control(HitArea(name, grid.rect.inflate(8, 8), key=on_arrows(move)), 5)
    # The view is drawn again when the pointer enters or leaves a hit area. A thousand of them would
    # be slow, so there is one for each row, and one for the unit pointed at.
    for first in range(0, grid.units, grid.columns):
        last = min(first + grid.columns, grid.units) - 1
        ui.add(HitArea(f"{name} units", grid.reach(first).union(grid.reach(last))))
    if not (ui.held or ui.menu or ui.dialog) and (unit := grid.unit_at(ui.pointer)) is not None:
        ui.add(HitArea(f"{name} unit {unit + 1}", grid.reach(unit).inflate(0.2, 0.2)))
        return unit
    return min(question.unit, grid.units - 1) if ui.focus == name else None


def draw_enlarged(
    context: Context, area: FRect, grid: Grid, reading: Reading, layer: int, unit: int
) -> None:
    """At the end of `area` that is further from the unit's layer, clear of the lines beside it."""
    canvas, theme, place = context.canvas, context.theme, grid.place(unit)
    canvas.outline(place.inflate(6, 6), theme.old, 2, 4)
    card = FRect((0, 0), ENLARGED).move_to(midright=area.midright)
    if grid.rect.centerx > area.centerx:
        card.left = area.left
    card.height = min(card.height, area.height)
    card.clamp_ip(area)
    canvas.box(card, theme.faint, 9)
    canvas.box(card.inflate(-2, -2), theme.background)
    inner = card.inflate(-28, -16)
    canvas.text(f"Layer {layer + 1}, unit {unit + 1}", (inner.left, inner.top + 12), STRONG)
    plane = reading.plane
    if isinstance(plane, SlicePlane):
        plane = SlicePlane(plane.axes, reading.state, reading.enlarged_resolution)
    values = reading.network.activations(plane.states, reading.action).hidden[layer][:, [unit]]
    most, output = float(np.abs(values).max()), float(reading.now.hidden[layer][0, unit])
    word, ink = ("active now", theme.accent) if output > 0 else ("silent now", theme.dim)
    canvas.text(word, (inner.right, inner.top + 12), SMALL, ink, "right")

    action = canvas.shortened(context.run.world.actions[reading.action].name, SMALL, 74)
    facts = {"weighted inputs + bias": brief(float(reading.now.sums[layer][0, unit]), 3, True)}
    if layer in reading.now.normalised:
        facts["after layer norm"] = brief(float(reading.now.normalised[layer][0, unit]), 3, True)
    facts |= {
        "its output": brief(output),
        f"its part of {reading.output_name(action)}": brief(
            reading.part_of_output(layer, unit), 3, True
        ),
        "its outputs on this tile": f"{brief(values.min(), 2)} to {brief(values.max(), 2)}",
    }
    tile = plane.fit(inset(inner, 34, 30, 34, 28 + FACT * len(facts)))
    shades = shades_of(values, plane, canvas.pixels(tile).size, most)[0]
    canvas.paste(_picture(canvas, shades), tile.topleft)
    ring_state(canvas, tile, plane, reading.state)
    if isinstance(plane, SlicePlane):
        _label_axes(canvas, tile, plane)
    if not most:
        canvas.text("silent all over", (tile.centerx, tile.top + 12), NOTE, theme.dim, "centre")
    for row, (label, figure) in enumerate(facts.items()):
        y = inner.bottom + 8 - FACT * (len(facts) - row)
        canvas.text(label, (inner.left, y), SMALL, theme.dim)
        canvas.text(figure, (inner.right, y), SMALL_NUMBER, align="right")


def _label_axes(canvas: Canvas, tile: FRect, plane: SlicePlane) -> None:
    across, up, dim, y = plane.axes.across, plane.axes.up, canvas.theme.dim, tile.bottom + 10
    canvas.text(brief(across.ends[0], 2), (tile.left, y), NOTE, dim)
    canvas.text(canvas.shortened(across.symbol, NOTE, 70), (tile.centerx, y), NOTE, align="centre")
    canvas.text(brief(across.ends[1], 2), (tile.right, y), NOTE, dim, "right")
    x = tile.left - 5
    canvas.text(brief(up.ends[1], 2), (x, tile.top + 6), NOTE, dim, "right")
    canvas.text(canvas.shortened(up.symbol, NOTE, 42), (x, tile.centery), NOTE, align="right")
    canvas.text(brief(up.ends[0], 2), (x, tile.bottom - 6), NOTE, dim, "right")
