"""The clipping of the latest batch: where its moves' ratios lie on the clipped objective."""

from typing import NamedTuple

import numpy as np
from pygame import FRect

from agents.ppo.objective import clipped_objective
from agents.rule import Array
from simulator.common.words import brief, plural
from simulator.learners.clipping import Clipping, Moves
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import centred, inset
from simulator.ui.toolkit.plot import NOTE, TICK
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, SMALL, STRONG, Colour, mix

ABOUT = (
    "How the latest batch changed the chance of each of its moves. A move stops pushing once its "
    "ratio, new chance ÷ old chance, has left the shaded band in the direction that it wants. "
    "A state's only move, such as an exit, is left out."
)
WORDS = (
    "Bars: moves, by ρ = new ÷ old chance.",
    "Line: the objective that learning climbs,",
    "min(ρ·A, clip(ρ, 1−ε, 1+ε)·A).",
    "On its flat part a move is clipped: it pushes the policy no further.",
)
BARS_IN_EPSILON, BARS_A_SIDE = 5, 14  # so that no bar lies across an edge of the band
WIDEST_BAR = 0.2
GAP, WORDS_WIDTH, ROOM_FOR_WORDS = 26, 256, 880
ROOM_FOR_SHARE, ROOM_FOR_ONE_LINE, ROOM_FOR_WISH = 180, 290, 375  # in the title of one side


class Side(NamedTuple):
    """The moves whose advantage has one sign."""

    sign: int
    title: str
    wish: str


SIDES = Side(1, "Advantage > 0", "make likelier"), Side(-1, "Advantage < 0", "make rarer")


def draw_clipping(context: Context, rect: FRect) -> str:
    """As an inset. Returns the share that is clipped."""
    clipping = context.run.clipping
    assert clipping
    if not clipping.moves:
        _draw_waiting(context, rect, clipping)
        return ""
    _draw_sides(context, inset(rect, 2, 0, 0, 18), clipping.moves)
    key = "Bars: moves, by new ÷ old chance. Line: objective."
    key = context.canvas.shortened(key, NOTE, rect.width)
    context.canvas.text(key, (rect.left + 2, rect.bottom - 7), NOTE, context.theme.dim)
    return f"{clipping.moves.share_clipped:.0%} clipped"


def draw_clipping_card(context: Context, rect: FRect) -> None:
    """As the card under the network."""
    canvas, ui, clipping = context.canvas, context.ui, context.run.clipping
    assert clipping
    ui.card(rect)
    left = rect.left + 30 + ui.heading("Clipping", (rect.left + 16, rect.top + 26))
    body, label = inset(rect, 16, 46, 22, 8), "Next minibatch"
    button = FRect(0, rect.top + 11, ui.button_width(label, "C"), 30).move_to(right=body.right)
    tip = "Go on until the networks have trained once more."
    ui.button(label, button, context.command(playing.next_change), tip, "C", name="next training")
    if not clipping.moves:
        _draw_waiting(context, body, clipping)
        return
    status = canvas.shortened(_status(clipping), SMALL, button.left - left - 12)
    canvas.text(status, (left, button.centery), SMALL, context.theme.dim)
    if rect.width >= ROOM_FOR_WORDS:
        lines = [each for words in WORDS for each in canvas.wrap(words, SMALL, WORDS_WIDTH)]
        for place, text in enumerate(lines):
            canvas.text(text, (body.right - WORDS_WIDTH, body.top + 9 + 17 * place), SMALL)
        body = inset(body, 0, 0, WORDS_WIDTH + GAP, 0)
    _draw_sides(context, body, clipping.moves)


def _status(clipping: Clipping) -> str:
    moves = clipping.moves
    after = f"after {plural(clipping.epochs, 'epoch')}"
    when = f"in epoch {clipping.epoch} of {clipping.epochs}" if clipping.is_learning else after
    return (
        f"{moves.share_clipped:.0%} of the latest batch's {moves.chosen.sum():,} choices are "
        f"clipped, {when}. The next batch comes in {plural(clipping.wait, 'step')}."
    )


def _draw_waiting(context: Context, rect: FRect, clipping: Clipping) -> None:
    done, wait = clipping.collected, clipping.wait
    text = f"It has {plural(done, 'step')}, and learns after {wait:,} more."
    context.ui.message(rect.move(0, -14), text, BODY)
    bar = centred((min(320, rect.width - 40), 4), rect.move(0, 12).center)
    context.ui.progress(bar, done / (done + wait))


def _draw_sides(context: Context, rect: FRect, moves: Moves) -> None:
    beside = rect.width > 2 * rect.height
    for place, side in enumerate(SIDES):
        if beside:
            half = rect.move_to(width=(rect.width - GAP) / 2)
            half.move_ip(place * (half.width + GAP), 0)
        else:
            half = rect.move_to(height=rect.height / 2).move(0, place * rect.height / 2)
        _draw_side(context, half, moves, side)


def bar_edges(clip: float) -> Array:
    """Ratios, evenly spaced about 1, and none below 0."""
    step = min(clip / BARS_IN_EPSILON, WIDEST_BAR)
    edges = 1 + step * np.arange(-BARS_A_SIDE, BARS_A_SIDE + 1)
    return np.asarray(edges[edges > -step / 2])


def _draw_side(context: Context, rect: FRect, moves: Moves, side: Side) -> None:
    canvas, theme, clip = context.canvas, context.theme, moves.clip
    rows = np.flatnonzero((np.sign(moves.batch.advantages) == side.sign) & moves.chosen)
    colour = theme.accent if side.sign > 0 else theme.heat_low
    area, edges = (
        inset(rect, 0, _draw_title(context, rect, moves, rows, side, colour), 0, 18),
        bar_edges(clip),
    )

    def x(ratios: Array | float) -> Array:
        return np.asarray(np.interp(ratios, edges[[0, -1]], (area.left, area.right)))

    low, high = float(x(1 - clip)), float(x(1 + clip))
    canvas.fill(FRect(low, area.top, high - low, area.height), theme.control)
    canvas.rule(area.bottomleft, area.bottomright, theme.faint)
    taken: list[FRect] = []
    for ratio in 1, 1 - clip, 1 + clip:
        label = centred(
            (canvas.width(brief(ratio), TICK) + 4, 14), (float(x(ratio)), area.bottom + 10)
        )
        if edges[0] <= ratio <= edges[-1] and label.collidelist(taken) < 0:
            canvas.rule((label.centerx, area.top), (label.centerx, area.bottom), theme.faint, 2.5)
            canvas.text(brief(ratio), label.center, TICK, theme.dim, "centre")
            taken.append(label)
    if (at := FRect(area.right - 12, area.bottom + 3, 12, 14)).collidelist(taken) < 0:
        canvas.text("ρ", at.midright, NOTE, theme.dim, "right")

    # The outermost bars also hold whatever lies beyond them.
    bars = np.digitize(moves.ratios[rows], edges[1:-1])
    tallest = np.bincount(bars, minlength=1).max()
    for bar in np.unique(bars).tolist():
        inside, (left, right) = rows[bars == bar], x(edges[bar : bar + 2]).tolist()
        height = max(area.height * len(inside) / tallest, 1.5)
        ink = theme.faint if moves.clipped[inside].all() else mix(theme.panel, colour, 0.8)
        canvas.fill(FRect(left, area.bottom - height, right - left - 1, height), ink)
        column = FRect(left, area.top, right - left, area.height)
        context.ui.add(HitArea(f"{side.title} bar {bar}", column, _example(context, moves, inside)))

    corners = np.clip([edges[0], 1 - clip, 1 + clip, edges[-1]], edges[0], edges[-1])
    objective = clipped_objective(corners, side.sign, clip)
    ys = np.interp(objective, (objective.min(), objective.max()), (area.bottom - 3, area.top + 3))
    canvas.lines(np.stack([x(corners), ys], axis=1), theme.text, 1.6)
    flat = area.right - high if side.sign > 0 else low - area.left
    if flat > canvas.width("clipped", NOTE) + 8 and area.height > 30:
        at_end = (
            (area.right - 2, area.top + 14) if side.sign > 0 else (area.left + 2, area.top + 14)
        )
        canvas.text("clipped", at_end, NOTE, theme.dim, "right" if side.sign > 0 else "left")


def _draw_title(
    context: Context, rect: FRect, moves: Moves, rows: Array, side: Side, colour: Colour
) -> float:
    """Returns its height."""
    canvas, style, y = context.canvas, STRONG.sized(12.5), rect.top + 9
    figures, small = "no moves", SMALL.sized(11.5)
    if len(rows):
        figures = f"π {moves.old_chances[rows].mean():.1%} → {moves.chances[rows].mean():.1%}"
        figures += f", {moves.clipped[rows].mean():.0%} clipped" * (rect.width >= ROOM_FOR_SHARE)
    title = f"{side.title}: {side.wish}" if rect.width >= ROOM_FOR_WISH else side.title
    one_line = rect.width >= ROOM_FOR_ONE_LINE
    height = 22 if one_line else 38
    canvas.text(title, (rect.left, y), style, colour)
    if one_line:
        canvas.text(figures, (rect.right, y), SMALL, align="right")
    else:
        canvas.text(figures, (rect.left, y + 16), small)
    tip = (
        f"{plural(len(rows), 'move')} turned out {'better' if side.sign > 0 else 'worse'} than "
        "usual. π is their mean chance: as they were taken, and now. Other moves share the "
        "network, so some go past the band or the wrong way."
    )
    context.ui.add(HitArea(side.title, rect.move_to(height=height), tip))
    return height


def _example(context: Context, moves: Moves, rows: Array) -> str:
    """One move of a bar, in its real numbers."""
    row, world, clip = int(rows[0]), context.run.world, moves.clip
    ratio, advantage = float(moves.ratios[row]), float(moves.batch.advantages[row])
    state = int(moves.batch.states[row, 0]) if world.finite else None
    name = world.action_name(state, int(moves.batch.actions[row]))
    held = min(max(ratio, 1 - clip), 1 + clip)
    products = (f"{each:.3f} · {brief(advantage)}" for each in (ratio, held))
    return (
        f"{plural(len(rows), 'move')}, such as one “{name}” whose chance went from "
        f"{moves.old_chances[row]:.1%} to {moves.chances[row]:.1%}. So ρ = {ratio:.3f}, and its "
        f"objective is min({', '.join(products)}) = {brief(float(moves.objectives[row]))}. "
        + ("It is clipped, and pushes no more." if moves.clipped[row] else "It still pushes.")
    )
