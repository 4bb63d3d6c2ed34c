"""One update on tiles: how far it spreads, and a value as the sum of the weights that it moved."""

from functools import partial

import numpy as np
from pygame import FRect

from agents.features import Features, active_rows, tile_corners
from agents.rule import Array
from simulator.common.words import brief, decimals_for, fixed
from simulator.explain.tiles import TileUpdate
from simulator.ui.context import Context
from simulator.ui.parts.slice_maps import POLICY, VALUE, SliceMaps, draw_ring
from simulator.ui.parts.slice_tiles import outline_tiles, rows_in_view
from simulator.ui.toolkit.canvas import Point, inset
from simulator.ui.toolkit.plot import NOTE, TICK
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import LABEL, SMALL, SMALL_NUMBER, mix, readable_on

TILES = "Tiles"
TILES_VIEW = {TILES: "The tiles that a state lies in, and how one update reaches its neighbours."}
TILES_CAPTION = "The active tiles are yellow. The more a state shares, the more it moves."
SUM_HEIGHT, LEGIBLE_CELL = 78, 11


def draw_tile_view(context: Context, features: Features, rect: FRect) -> None:
    maps, canvas, step = SliceMaps(context), context.canvas, context.shown.step
    # While the update is being guessed, it is not given away.
    update = step.tiles if step and step is not context.quiz.unguessed else None
    foot = FRect(rect.left, rect.bottom - SUM_HEIGHT, rect.width, SUM_HEIGHT)
    upper = inset(rect, 0, 26, 0, 28 + SUM_HEIGHT * bool(update or context.run.estimate))
    half = rect.width / 2
    whole = FRect(upper.left + 46, upper.top, half - 56, upper.height)
    has_values = maps.cut.values is not None
    canvas.text("V over all states" if has_values else "Policy", (whole.left, rect.top + 12), LABEL)
    maps.draw_map(whole, VALUE if has_values else POLICY)
    maps.draw_axes(whole)
    if has_values:
        maps.draw_value_bar(FRect(whole.left + 124, rect.top + 4, whole.width - 124, 16))
    _draw_spread(maps, features, update, whole.move(half + 6, 0))
    if update:
        _draw_sum(context, update, foot)
    elif context.run.estimate:
        context.ui.message(foot, "Pause and press Step to see an update move these weights.", SMALL)


def _draw_spread(
    maps: SliceMaps, features: Features, update: TileUpdate | None, rect: FRect
) -> None:
    """Close up. Each cell is as fine as the tilings tell states apart."""
    context, canvas, theme = maps.context, maps.context.canvas, maps.context.theme
    rows, count = rows_in_view(context, features, maps.live), features.tilings
    (lows, highs), axes = tile_corners(features, rows), list(maps.options.axes)
    centre = (lows.max(axis=0) + highs.min(axis=0)) / 2
    offsets = np.arange(-count, count + 1)[:, None] / count / features.per_unit[axes]
    states = np.tile(centre, (len(offsets), len(offsets), 1))
    states[:, :, axes[0]] += offsets[:, 0]
    states[:, :, axes[1]] += offsets[::-1, 1, None]
    active = active_rows(features, states.reshape(-1, len(centre)))
    shared = (active == rows).sum(axis=1).reshape(states.shape[:2])
    reach = offsets[-1] * (1 + 0.5 / count)

    def points_of(these: Array) -> Array:
        shares = (np.atleast_2d(these)[:, axes] - centre[axes]) / reach
        return np.asarray(rect.center + shares * (rect.width / 2, -rect.height / 2))

    change = update.share * count if update else 1.0
    full = theme.heat_low if change < 0 else theme.heat_high
    shades = [mix(theme.background, full, each / count * bool(change)) for each in range(count + 1)]
    canvas.image(np.array(shades, np.uint8)[shared], rect)
    with canvas.clipped(rect):
        outline_tiles(canvas, features, rows, points_of, mix(theme.old, theme.background, 0.25))
        cell = np.divide(rect.size, len(offsets))
        style = TICK.sized(min(TICK.size, int(min(cell)) - 2))
        for row, column in np.argwhere(shared).tolist() if min(cell) >= LEGIBLE_CELL else ():
            at, tiles = rect.topleft + cell * (column + 0.5, row + 0.5), shared[row, column]
            canvas.text(str(tiles), tuple(at), style, readable_on(shades[tiles]), "centre")
        draw_ring(canvas, tuple(points_of(centre)[0]), 10)

    title = "Tiles shared with this state"
    if update:
        moved = "V" if update.action is None else f"Q({maps.world.actions[update.action].name})"
        title = f"What this update did to {moved}"
    canvas.text(canvas.shortened(title, LABEL, rect.width), (rect.left, rect.top - 14), LABEL)
    key = "An update here reaches all of these states"
    if update:
        key = f"{brief(update.share, 3, signed=True)} for each tile shared, of {count}"
    canvas.text(key, (rect.centerx, rect.bottom + 13), NOTE, theme.dim, "centre")
    readout = partial(_readout, rect, shared, count, update)
    context.ui.add(HitArea("spread", rect, readout=readout))


def _readout(
    rect: FRect, shared: Array, count: int, update: TileUpdate | None, point: Point
) -> str:
    place = np.subtract(point, rect.topleft) / rect.size * len(shared)
    column, row = place.astype(int).clip(0, len(shared) - 1)
    tiles = int(shared[row, column])
    moved = f", so its value moved by {brief(tiles * update.share, 3, True)}" if update else ""
    return f"A state here shares {tiles} of the {count} tiles{moved}."


def _draw_sum(context: Context, update: TileUpdate, rect: FRect) -> None:
    """As many weights as there is room for; the rest are added into one last column."""
    canvas, theme = context.canvas, context.theme
    decimals = min(max(decimals_for(update.share, 1), 2), 6) if update.share else 2
    lines = {"before": update.before, "after": update.after}
    numbers = (each for weights in lines.values() for each in (*weights, sum(weights)))
    widest = max(canvas.width(fixed(each, decimals), SMALL_NUMBER) for each in numbers)
    count, room = len(update.rows), rect.width - 130
    columns = min(count, max(int(room // (widest + 18)), 2))
    names = [f"tile {number + 1}" for number in range(columns)]
    if columns < count:
        names[-1] = f"{count - columns + 1} more"
    width = room / columns
    xs = [rect.left + 56 + width * (column + 0.5) for column in range(columns)]
    canvas.box(rect, theme.background, 6)
    total = "V(s)" if update.action is None else "Q(s,a)"
    for x, name in zip([*xs, rect.right - 36], [*names, total], strict=True):
        canvas.text(name, (x, rect.top + 16), NOTE, theme.dim, "centre")
    for row, (name, weights) in enumerate(lines.items()):
        y, ink = rect.top + 38 + 22 * row, theme.text if row else theme.old
        canvas.text(name, (rect.left + 10, y), SMALL, ink)
        shown = *weights[: columns - 1], sum(weights[columns - 1 :])
        for x, weight, sign in zip(xs, shown, "+" * (columns - 1) + "=", strict=True):
            canvas.text(fixed(weight, decimals), (x, y), SMALL_NUMBER, ink, "centre")
            canvas.text(sign, (x + width / 2, y), NOTE, theme.dim, "centre")
        canvas.text(
            fixed(sum(weights), decimals), (rect.right - 36, y), SMALL_NUMBER, ink, "centre"
        )
