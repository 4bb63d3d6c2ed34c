"""The Q values, or without Q the policy, by which the step beside them chose its action.

Under them are the buttons that take the next one.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief, decimals_for, fixed, percentage
from simulator.explain.step import Ranking, Step
from simulator.explain.wording import worded
from simulator.learners.ranking import ranking_at
from simulator.ui.context import Context
from simulator.ui.panels.action_buttons import draw_action_buttons
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, HEADING, NUMBER, SMALL, STRONG, Colour, Theme, mix
from simulator.worlds.world import World

MOST_ROWS, MOST_PAIRED = 5, 10  # more are in two columns, and more than that stand upright
BUTTON_HEIGHT, EXTRA_COLUMN = 22, 40
FIGURE = NUMBER.sized(12.5)
PICKED = "The equation is of a remembered step."
Figure = Callable[[float], str]


class Bar(NamedTuple):
    action: int
    name: str
    value: float
    known: bool
    best: bool
    taken: bool = False
    after: float | None = None  # what the step's update made of the value
    chance: float | None = None  # that softmax gives it
    bonus: float | None = None  # that UCB adds to its value

    @property
    def extra(self) -> str:
        """What its way of exploring makes of it."""
        if self.bonus is not None:
            return f"+{brief(self.bonus, 2)}"
        return "" if self.chance is None else percentage(self.chance)


def bars_at(world: World, state: Any, ranking: Ranking, step: Step | None = None) -> list[Bar]:
    """One for each action. `step` is the one that was chosen by this ranking, if any was."""
    taken, after = (step.action_index, step.after) if step else (None, None)
    bars = [
        Bar(
            action,
            world.action_name(state, action),
            ranking.values[action],
            ranking.known[action],
            ranking.best[action] and any(ranking.known),
            action == taken,
            after.values[action] if after else None,
            ranking.chances[action] if ranking.chances else None,
            ranking.bonuses[action] if ranking.bonuses else None,
        )
        for action in world.actions_in(state)
    ]
    if world.is_exit(state):  # a network's outputs differ a little, but there is only one action
        only = max(bars, key=lambda bar: (bar.taken, bar.value))
        return [only._replace(best=True, chance=None, bonus=None)]
    return bars


def q_decimals(q: Sequence[float] | Array, change: float = 0) -> int:
    """Enough to tell the best from the rest and to show a change, but at most five digits."""
    q = [value for value in q if math.isfinite(value)] or [0]
    largest = max(map(abs, q)) or abs(change)
    gaps = [abs(change), *(max(q) - value for value in q)]
    wanted = max([decimals_for(largest, 3), *(decimals_for(gap, 1) for gap in gaps if gap)])
    return min(wanted, max(decimals_for(largest, 5), 1), 6)


def draw_action_bars(context: Context, rect: FRect) -> None:
    run, world, step = context.run, context.run.world, context.shown.step
    probe = SliceAxes(context) if world.continuous else None
    probed = probe.probed_state if probe else None
    state: Any
    if step and step.before and not probed:
        state, ranking = world.state_of(step.state), step.before
        heading = "Choice" if run.agent.acts else "Actions"
        where = "in this step"
        if revision := step.revision:  # the equation is about the episode's first move
            state, ranking = step.updated[0] if step.updated else state, revision.before
            step = replace(step, after=revision.after, action_index=revision.action)
            heading, where = "First move", ""
    else:
        state, step = tuple(probed) if probed else world.state_of(context.shown.state), None
        exploring = None if context.shown.demonstration else context.settings
        ranking, heading = ranking_at(run.policy, world, state, exploring), "Actions"
        where = "now"
    if world.finite and world.finite.model.size > 1:
        where = f"at {world.finite.place_name(state)}"
    if not world.has_choices:
        heading = "Value"
    area = inset(rect, 8, 33, 8, 6)
    if probe and probed:
        context.ui.card(rect, "Actions at the probe ◆")
        clear = partial(setattr, probe.options, "probe", None)
        context.ui.chip("clear probe", "clear", (rect.right - 14, rect.top + 22), True, clear, "")
    else:
        heading = "Actions" if context.picked else f"{heading} {where}"
        room = rect.width - (185 if ranking.chances or ranking.bonuses else 150)
        context.ui.card(rect, context.canvas.shortened(heading.upper(), HEADING, room))
    if run.agent.acts and not probed:
        area.height -= BUTTON_HEIGHT + 5
        buttons = FRect(area.left, area.bottom + 3, area.width, BUTTON_HEIGHT)
        draw_action_buttons(context, buttons)
    if context.picked and not probed:
        context.ui.message(area, PICKED)
        return
    bars = bars_at(world, state, ranking, step)
    if step and step is context.quiz.unguessed:
        bars = [bar._replace(after=None) for bar in bars]
    if world.is_exit(state) and not run.estimate:
        bars = [bar._replace(value=1.0, after=None) for bar in bars]
    if bars:
        _draw_bars(context, area, bars, state, labelled=not probed)


def _figures(context: Context, bars: list[Bar], exact: Array) -> tuple[Scale, Figure]:
    """The range that the bars span, and how their numbers are written."""
    moved = [(bar.value, bar.after) for bar in bars if bar.taken and bar.after is not None]
    if not context.run.estimate:
        return Scale(0, 1), "{:.1%}".format if moved else percentage
    ends = [(bar.value, bar.after or 0, bar.value + (bar.bonus or 0)) for bar in bars]
    true = exact[[bar.action for bar in bars]] if len(exact) else exact
    scale = context.steady_range("action bars", np.concatenate([np.ravel(ends), true, [0]]))
    decimals = q_decimals([bar.value for bar in bars], sum(new - old for old, new in moved))
    return scale, partial(fixed, decimals=decimals)


def _draw_bars(context: Context, area: FRect, bars: list[Bar], state: Any, labelled: bool) -> None:
    canvas, theme, run = context.canvas, context.theme, context.run
    exact = run.check.solution.q[state] if run.check and run.estimate else np.zeros(0)
    scale, figure = _figures(context, bars, exact)
    after = [bar.after for bar in bars if bar.after is not None]
    values = [bar.value for bar in bars] + after
    column = max(50, *(canvas.width(figure(value), FIGURE) + 9 for value in values))
    paired = len(bars) > MOST_ROWS
    columns, extra = 2 if after and not paired else 1, EXTRA_COLUMN * bool(bars[0].extra)
    moved = [bar.after for bar in bars if bar.taken and bar.after is not None]
    labels = [worded(run.world, each) for each in ("Q", "new Q", "| Q*")]
    labels = labels if run.estimate else ["chance", "after"]
    y, right = area.top - 11, area.right - 8
    if labelled and paired and moved:  # no room for a column of new values
        canvas.text(f"{labels[1]} {figure(moved[0])}", (right, y), SMALL, theme.old, "right")
    elif labelled:
        for label in reversed(labels[:columns]):
            canvas.text(label, (right, y), SMALL, theme.dim, "right")
            right -= column
        if extra:
            label = "chance" if bars[0].bonus is None else "bonus"
            canvas.text(label, (right, y), SMALL, theme.next, "right")
        elif len(exact):
            canvas.text(labels[2], (right - 2, y), SMALL, theme.dim, "right")
    if len(bars) > MOST_PAIRED and not (context.enlarged and len(bars) <= 3 * MOST_PAIRED):
        _draw_upright(context, area, bars, scale, exact, figure)
        return

    height = min(area.height / math.ceil(len(bars) / (1 + paired)), 90 if context.enlarged else 34)
    width = area.width / (1 + paired)
    for index, bar in enumerate(bars):
        # An odd first action has a line to itself, so that opposites lie side by side.
        line, side = divmod(index + (index > 0) * (len(bars) % 2), 2) if paired else (index, 0)
        row = FRect(area.left + side * width, area.top + line * height, width, height)
        y, right = row.centery, row.right - 8
        ink = theme.old if bar.taken else theme.text if bar.best else theme.dim
        if bar.taken:
            canvas.box(row, mix(theme.panel, theme.old, 0.13), 6)
            canvas.pointer((row.left + 9, y), (1, 0), 4, theme.old)
        numbers = columns * column + extra
        track = FRect(row.left + 82, y - height / 4, width - 90 - numbers, height / 2)
        if paired:  # no room beside the name, so behind it
            track = inset(row, 15, 1.5, 4, 1.5)
        true_value = exact[bar.action] if len(exact) else math.nan
        _draw_track(context, track, bar, scale, true_value, behind_text=paired)
        style = (STRONG if bar.best else BODY).sized(12 if paired else 13.5)
        name = canvas.shortened(bar.name, style, width - numbers - 20 if paired else 62)
        canvas.text(name, (row.left + 18, y), style, ink)
        if columns == 2:
            if bar.after is not None and (bar.taken or bar.after != bar.value):
                colour = theme.text if bar.taken else theme.dim
                canvas.text(figure(bar.after), (right, y), FIGURE, colour, "right")
            right -= column
        text, style = (figure(bar.value), FIGURE) if bar.known or bar.taken else ("untried", SMALL)
        canvas.text(text, (right, y), style, ink, "right")
        canvas.text(bar.extra, (right - column, y), FIGURE.sized(11.5), theme.next, "right")
        context.ui.add(HitArea(f"bar {bar.name}", row, _tip(context, bar, figure)))


def _draw_upright(
    context: Context, area: FRect, bars: list[Bar], scale: Scale, exact: Array, figure: Figure
) -> None:
    """Too many to name: only the one taken, or else the best, is written out."""
    canvas, theme, plot = context.canvas, context.theme, inset(area, 8, 2, 8, 20)
    pitch = plot.width / len(bars)
    for index, bar in enumerate(bars):
        slot = FRect(plot.left + index * pitch, plot.top, pitch - min(pitch / 4, 3), plot.height)
        ends = 0, bar.value, bar.value + (bar.bonus or 0), exact[bar.action] if len(exact) else 0
        zero, end, top, mark = np.interp(ends, scale, (slot.bottom, slot.top)).tolist()
        fill = theme.old if bar.taken else mix(theme.background, theme.accent, 0.42 + bar.best)
        canvas.fill(slot, theme.background)
        canvas.fill(FRect(slot.left, top, slot.width, end - top), _bonus_colour(theme))
        canvas.fill(FRect(slot.left, min(zero, end), slot.width, abs(end - zero) + 1), fill)
        if len(exact):
            canvas.fill(FRect(slot.left, mark - 1, slot.width, 2), theme.text)
        context.ui.add(HitArea(f"bar {bar.name}", slot, _tip(context, bar, figure)))
    bar = max(bars, key=lambda each: (each.taken, each.value))
    name = canvas.shortened(bar.name, SMALL, plot.width / 2)
    text = f"{'taken' if bar.taken else 'highest'}: {name}   {figure(bar.value)}   {bar.extra}"
    canvas.text(text, (plot.left, area.bottom - 9), SMALL, theme.old if bar.taken else theme.text)


def _bonus_colour(theme: Theme) -> Colour:
    return mix(theme.background, theme.next, 0.2)


def _draw_track(
    context: Context, track: FRect, bar: Bar, scale: Scale, exact: float, behind_text: bool
) -> None:
    canvas, theme = context.canvas, context.theme
    after = bar.value if bar.after is None else bar.after
    ends = 0, bar.value, after, bar.value + (bar.bonus or 0), exact
    zero, end, new_end, top, mark = np.interp(ends, scale, (track.left, track.right)).tolist()
    canvas.box(track, theme.background, 4)
    if top > end:
        canvas.box(FRect(end, track.top, top - end, track.height), _bonus_colour(theme), 4)
    strength = (1 if bar.best else 0.42) * (0.45 if behind_text else 1)
    fill = mix(theme.background, theme.accent, strength)
    canvas.box(FRect(min(zero, end), track.top, abs(end - zero), track.height), fill, 4)
    if not behind_text:
        canvas.rule((zero, track.top - 1), (zero, track.bottom + 1), theme.faint)
        if bar.taken and abs(new_end - end) > 14:
            canvas.arrow((end, track.centery), (new_end, track.centery), theme.old, 1.5)
    if math.isfinite(exact):
        top = track.bottom - 3 if behind_text else track.top - 2  # clear of the words
        canvas.box(FRect(mark - 1, top, 2, track.bottom + 2 - top), theme.text, 1)


def _tip(context: Context, bar: Bar, figure: Figure) -> str:
    what = "What it expected to earn by" if context.run.estimate else "Its chance of"
    sentences = [f"{what} “{bar.name}”: {figure(bar.value)}."]
    if bar.taken:
        sentences.append("This is the action in the equation.")
    if bar.after is not None and bar.after != bar.value:
        sentences.append(f"Learning made that {figure(bar.after)}.")
    if bar.chance is not None:
        sentences.append(f"Softmax gives it a chance of {bar.chance:.1%}.")
    if bar.bonus is not None:
        sentences.append(f"UCB adds a bonus of {brief(bar.bonus)}, and takes the largest sum.")
    if context.run.check and context.run.estimate:
        sentences.append(worded(context.run.world, "The thin mark is the true value, Q*."))
    return " ".join(sentences)
