"""A gridworld's bare map, with no values on it, for paths to be drawn over."""

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief
from simulator.ui.painters.gridworld.board import TILES_FROM, VALUES_FROM
from simulator.ui.painters.gridworld.camera import GridCamera
from simulator.ui.painters.gridworld.features import draw_jump, draw_wind
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import SMALL, mix
from simulator.worlds.gridmap import Cell, GridMap
from simulator.worlds.gridworld.world import CLIFF_REWARD

MOST_NAMED = 40  # starts and ends; more would be a clutter


def draw_plain_map(canvas: Canvas, layout: GridMap, camera: GridCamera) -> None:
    theme, cells, (rows, columns) = canvas.theme, layout.cells, layout.shape
    tiled = camera.size >= TILES_FROM
    tint = 0.22 if tiled else 1  # a tiny cell has only its colour to be known by
    fills = {
        Cell.FLOOR: theme.control,
        Cell.START: mix(theme.control, theme.text, tint**1.7),
        Cell.WALL: mix(theme.wall, theme.faint, 0.5),
        Cell.TERMINAL: mix(theme.control, theme.reward, tint),
        Cell.CLIFF: mix(theme.panel, theme.error, 0.24),
    }
    colours = np.array([fills[kind] for kind in Cell], np.uint8)[cells]
    colours[_pits(layout)] = mix(theme.control, theme.error, tint)
    area = FRect(camera.origin, (columns * camera.size, rows * camera.size))
    if tiled:
        for row, column in np.ndindex(rows, columns):
            tile = camera.cell(row, column).inflate(-camera.gap, -camera.gap)
            canvas.box(tile, tuple(colours[row, column].tolist()), min(camera.size / 12, 5))
    else:
        canvas.image(colours, area, smooth=camera.size * canvas.scale < 1)
        for row, column in _named(layout):
            canvas.circle(camera.cell(row, column).center, 3, tuple(colours[row, column].tolist()))
    if layout.wind.any():
        draw_wind(canvas, layout, camera)
    for jump in layout.jumps if camera.size >= VALUES_FROM else ():
        draw_jump(canvas, jump, camera)
    if camera.size >= VALUES_FROM:
        _name_cells(canvas, layout, camera)


def _pits(layout: GridMap) -> Array:
    """Ends that cost something, unless that is the best that any end does."""
    best = layout.rewards[layout.cells == Cell.TERMINAL].max(initial=-np.inf)
    pits: Array = (layout.rewards < min(best, 0)) & (layout.cells == Cell.TERMINAL)
    return pits


def _named(layout: GridMap) -> list[list[int]]:
    places: list[list[int]] = np.argwhere(
        np.isin(layout.cells, (Cell.START, Cell.TERMINAL))
    ).tolist()
    return places if len(places) <= MOST_NAMED else []


def _name_cells(canvas: Canvas, layout: GridMap, camera: GridCamera) -> None:
    """Names lie low in their cells, clear of the paths."""
    theme, style = canvas.theme, SMALL.sized(min(max(camera.size / 4, 9.5), 12))
    one_end = (layout.cells == Cell.TERMINAL).sum() == 1
    for row, column in _named(layout):
        cell, reward = camera.cell(row, column), layout.rewards[row, column]
        name = "goal" if one_end else brief(reward, signed=True) if reward else "end"
        name = "start" if layout.cells[row, column] == Cell.START else name
        at = cell.centerx, cell.bottom - camera.gap - style.size * 0.6
        canvas.text(name, at, style, theme.dim, "centre")
    # The longest level stretch of cliff carries the name.
    edges = np.diff(np.pad(layout.cells == Cell.CLIFF, ((0, 0), (1, 1))).astype(int))
    (rows, firsts), (_, ends) = np.nonzero(edges > 0), np.nonzero(edges < 0)
    if len(rows):
        longest = (ends - firsts).argmax()
        count, cost = ends[longest] - firsts[longest], brief(CLIFF_REWARD)
        middle = camera.cell(rows[longest], firsts[longest] + (count - 1) / 2).center
        text, style = (f"cliff  {cost}", SMALL) if count * camera.size > 70 else (cost, style)
        canvas.text(text, middle, style, theme.error, "centre")
