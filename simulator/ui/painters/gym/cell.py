"""One state of a board, cut into a piece for each action. Actions are told apart by their keys."""

from functools import lru_cache

import numpy as np
from pygame import FRect, Surface

from agents.rule import Array
from simulator.common.words import compact, fixed
from simulator.ui.painters.readings import Reading
from simulator.ui.toolkit.canvas import Canvas, Point, centred, inset
from simulator.ui.toolkit.theme import SMALL_NUMBER, Colour, Theme, readable_on

Keys = tuple[str, ...]
ARROWS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
ROOMY = 84  # the least width of a cell with a number for every action
STRIP_SHARE = 0.24  # of a cell, for the actions that are not moves


def pieces_of(cell: FRect, keys: Keys) -> list[Array]:
    """Each action's corners: a triangle for each of four moves, and a tile for any other."""
    return [piece + cell.topleft for piece in _pieces_within(cell.size, keys)]


@lru_cache(maxsize=8)
def _pieces_within(size: Point, keys: Keys) -> list[Array]:
    cell = FRect((0, 0), size)
    moves = ARROWS if ARROWS.keys() <= set(keys) else {}
    others = len(keys) - len(moves)
    top = inset(cell, 0, 0, 0, cell.height * (STRIP_SHARE * bool(others) if moves else 1))
    middle, half = np.array(top.center), np.array(top.size) / 2
    columns = others if moves else int(np.ceil(np.sqrt(others / 2)))
    floor = top.bottom if moves else cell.top
    pieces, tiles = [], 0
    for key in keys:
        if key in moves:
            along = np.array(moves[key])
            corners = np.array([along * 0, along + along[::-1], along - along[::-1]])
            pieces.append(middle + half * corners)
            continue
        tile = np.array([cell.width / columns, (cell.bottom - floor) / -(-others // columns)])
        place = np.array(divmod(tiles, columns)[::-1]) + np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
        pieces.append((cell.left, floor) + tile * place)
        tiles += 1
    return pieces


@lru_cache(maxsize=8)
def _measures(size: Point, keys: Keys) -> tuple[Array, float]:
    """The middle of each piece, and the height of the lowest."""
    pieces = _pieces_within(size, keys)
    middles = np.array([piece.mean(axis=0) for piece in pieces])
    return middles, min(np.ptp(piece[:, 1]) for piece in pieces)


@lru_cache(maxsize=8)
def _lattice(size: Point, keys: Keys, scale: float, theme: Theme) -> Surface:
    """The lines between a cell's pieces, with a margin of one unit."""

    def paint(canvas: Canvas) -> None:
        canvas.surface.fill((*theme.panel, 0))
        for piece in pieces_of(FRect((1, 1), size), keys):
            canvas.lines(piece, theme.panel, 1.4, closed=True)

    return Canvas(Surface((1, 1)), scale, theme).sprite((size[0] + 2, size[1] + 2), 1, paint)


def draw_cell(
    canvas: Canvas, cell: FRect, keys: Keys, reading: Reading, state: int, colours: list[Colour]
) -> None:
    pieces, best = pieces_of(cell, keys), np.flatnonzero(reading.arrows[state]).tolist()
    if reading.per_action:
        for piece, colour in zip(pieces, colours, strict=True):
            canvas.polygon(piece, colour)
        canvas.stamp(_lattice(cell.size, keys, canvas.scale, canvas.theme), cell.center)
    else:
        canvas.box(cell, colours[0], 4)
    if not reading.known[state].any():  # or it would hardly show against the panel
        canvas.outline(cell, canvas.theme.line, 1, 2)
    middles, lowest = _measures(cell.size, keys)
    crowded = cell.width < ROOMY or lowest < 12
    numbered = dict(enumerate(middles + cell.topleft))
    if crowded or not reading.per_action:  # one number: the state's, or its best action's
        only = (best or [0])[0] * reading.per_action
        numbered = {only: _hub(pieces, cell)} if cell.width >= 40 else {}
    for index, at in numbered.items():
        if reading.known[state, index]:
            value, ink = reading.values[state, index], readable_on(colours[index])
            decimals = 2 if abs(value) < 9.995 else int(abs(value) < 99.95)
            decimals -= bool(decimals) and cell.width < 56
            text = compact(value) if reading.counts else fixed(value, decimals)
            style = SMALL_NUMBER.sized(min(max(cell.width / 9, 10.5), 13))
            if crowded and reading.per_action:
                backing = centred((canvas.width(text, style) + 4, 14), tuple(at))
                canvas.box(backing, colours[index], 4)
            canvas.text(text, tuple(at), style, ink, "centre")
    for action in best:
        ink = readable_on(colours[action * reading.per_action])
        _mark_best(canvas, pieces[action], keys[action], ink, len(numbered) > 1)
    if reading.wrong is not None and reading.wrong[state]:
        canvas.cross((cell.right - 8, cell.top + 8), 6, canvas.theme.error)


def _mark_best(canvas: Canvas, piece: Array, key: str, ink: Colour, numbered: bool) -> None:
    if len(piece) == 3:
        along, size = np.array(ARROWS[key]), min(max(np.ptp(piece, axis=0).max() / 16, 3), 5)
        at = piece[0] + along * size if numbered else piece[1:].mean(axis=0) - along * (size + 1)
        canvas.pointer(tuple(at), ARROWS[key], size, ink)
    else:
        tile = FRect(tuple(piece[0]), tuple(piece[2] - piece[0]))
        canvas.outline(tile.inflate(-2, -2), ink, 1.5, 3)


def _hub(pieces: list[Array], cell: FRect) -> Array:
    """Where the triangles meet, if there are any."""
    return next((piece[0] for piece in pieces if len(piece) == 3), np.array(cell.center))
