"""The learned quadratic beside the Riccati one: each as its matrix H, and as two slices."""

from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief, fixed
from simulator.ui.context import Context
from simulator.ui.painters.linear.facts import Facts
from simulator.ui.toolkit.canvas import Point, inset
from simulator.ui.toolkit.heat import Scale, SteadyRange
from simulator.ui.toolkit.plot import TICK
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import INK, SMALL, SMALL_NUMBER, STRONG, WHITE
from simulator.worlds.linear.system import State

NAMES = "s₁", "s₂", "a"
REACH, CELLS, BANDS = 1.5, 96, 14
MATRIX_HEIGHT = 122


def _slice(h: Array, state: State, axis: int) -> Array:
    """Q over one number of the state (across) and the action (upward)."""
    along = np.linspace(-REACH, REACH, CELLS)
    z = np.zeros((CELLS, CELLS, 3))
    z[..., :2] = state
    z[..., axis], z[..., 2] = along[None, :], along[::-1, None]
    return np.asarray(((z @ h) * z).sum(axis=2))


def draw_both_q(context: Context, rect: FRect, facts: Facts, state: State) -> Scale:
    canvas, theme = context.canvas, context.theme
    sides = [("Learned", theme.accent, facts.h, facts.gain)]
    sides += [("Riccati", theme.reward, *facts.exact)] if facts.exact else []
    slices = [[_slice(h, state, axis) for axis in (0, 1)] for _, _, h, _ in sides]
    # The exact one sets the range, so that the learned one is seen to grow into it.
    ends = np.array([np.percentile(slices[-1], 5), 0])
    scale = context.kept(SteadyRange, "both q").around(ends, context.run.world)
    half = FRect(rect.topleft, (rect.width / 2 - 10, rect.height))
    for (name, colour, h, gain), maps in zip(sides, slices, strict=True):
        width = canvas.text(name, (half.left + 40, half.top + 10), STRONG, colour)
        about = "Q = z · Hz, with z = (s₁, s₂, a)"
        canvas.text(about, (half.left + 50 + width, half.top + 10), SMALL, theme.dim)
        _draw_matrix(context, inset(half, 40, 24, 0, 0), h, gain)
        height = (half.height - MATRIX_HEIGHT) / 2
        for axis, q in enumerate(maps):
            row = FRect(half.left, half.top + MATRIX_HEIGHT + axis * height, half.width, height)
            area = inset(row, 40, 0, 0, 26)
            _draw_map(context, area, q, scale, axis, state, gain)
            readout = partial(_readout, area, q, axis)
            context.ui.add(HitArea(f"{name} {axis}", area, readout=readout))
        half.right = rect.right
    if not facts.exact:
        text = "Answers are hidden." if context.hiding else "The Riccati equation has no solution."
        context.ui.message(half, text)
    return scale


def _draw_matrix(context: Context, rect: FRect, h: Array, gain: Array) -> None:
    canvas, dim = context.canvas, context.theme.dim
    column = min((rect.width - 30) / 3, 84)
    canvas.text("H", (rect.left, rect.top + 29), SMALL, dim)
    canvas.text("K", (rect.left, rect.top + 76), SMALL, dim)
    for row, values in enumerate([*h, gain]):
        y = rect.top + 10 + 19 * row + 9 * (row == 3)
        for index, value in enumerate(values):
            text = fixed(value, 3 if abs(value) < 1000 else 0)
            at = rect.left + 16 + column * (index + 1), y
            canvas.text(text, at, SMALL_NUMBER.sized(13), align="right")
    for x, side in ((rect.left + 22, 4), (rect.left + 26 + 3 * column, -4)):
        top, bottom = rect.top + 1, rect.top + 57
        canvas.lines([(x + side, top), (x, top), (x, bottom), (x + side, bottom)], dim)


def _draw_map(
    context: Context, rect: FRect, q: Array, scale: Scale, axis: int, state: State, gain: Array
) -> None:
    canvas, theme = context.canvas, context.theme
    band = (scale.high - scale.low) / BANDS  # steps of colour make contours
    canvas.image(scale.colours(np.round(q / band) * band, theme), rect, smooth=True)
    held = state[1 - axis]

    def greedy_point(number: float) -> Point:
        action = np.clip(-gain[axis] * number - gain[1 - axis] * held, -1e3, 1e3)
        x = rect.centerx + number / REACH * rect.width / 2
        return x, rect.centery - float(action) / REACH * rect.height / 2

    with canvas.clipped(rect):
        ridge = [greedy_point(each) for each in np.linspace(-REACH, REACH, 9).tolist()]
        now = greedy_point(min(max(state[axis], -2 * REACH), 2 * REACH))
        canvas.lines(ridge, INK, 3.5)
        canvas.lines(ridge, WHITE, 1.5)
        canvas.circle(now, 6, INK)
        canvas.circle(now, 4.5, WHITE)
    below = rect.bottom + 11
    canvas.text(brief(REACH), (rect.left - 6, rect.top + 6), TICK, theme.dim, "right")
    canvas.text(brief(-REACH), (rect.left - 6, rect.bottom - 6), TICK, theme.dim, "right")
    canvas.text("a", (rect.left - 10, rect.centery), SMALL, theme.dim, "right")
    canvas.text(brief(-REACH), (rect.left, below), TICK, theme.dim)
    canvas.text(brief(REACH), (rect.right, below), TICK, theme.dim, "right")
    label = f"{NAMES[axis]}, with {NAMES[1 - axis]} = {fixed(held, 2)}"
    canvas.text(label, (rect.centerx, below), SMALL, theme.dim, "centre")


def _readout(rect: FRect, q: Array, axis: int, point: Point) -> str:
    shares = (point[1] - rect.top) / rect.height, (point[0] - rect.left) / rect.width
    row, column = (min(max(int(share * CELLS), 0), CELLS - 1) for share in shares)
    along = np.linspace(-REACH, REACH, CELLS)
    where = f"{NAMES[axis]} = {fixed(along[column], 2)}, a = {fixed(-along[row], 2)}"
    return f"Q = {brief(q[row, column])} at {where}.\nThe line is the greedy action."
