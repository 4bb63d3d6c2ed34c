"""The Q values, or without Q the policy, by which the step beside them chose its action.

Under them are the buttons that take the next one.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import brief, decimals_for, fixed
from simulator.explain.step import Ranking, Step
from simulator.learners.ranking import ranking_at
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.key_names import key_sign
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, NUMBER, SMALL, STRONG, mix
from simulator.worlds.world import World

MOST_ROWS = 5
BUTTON_HEIGHT = 22
FIGURE = NUMBER.sized(12.5)
PICKED = "The equation is of a remembered step."


class Bar(NamedTuple):
    action: int
    name: str
    value: float
    known: bool
    best: bool
    taken: bool = False
    after: float | None = None  # what the step's update made of the value


def bars_at(world: World, state: Any, ranking: Ranking, step: Step | None = None) -> list[Bar]:
    """One for each action. `step` is the one that was chosen by this ranking, if any was."""
    taken, after = (step.action_index, step.after) if step else (None, None)
    bars = [
        Bar(
            action,
            world.action_name(state, action),
            value,
            ranking.known[action],
            ranking.best[action] and any(ranking.known),
            action == taken,
            after.values[action] if after else None,
        )
        for action, value in enumerate(ranking.values)
    ]
    if world.is_exit(state):  # a network's outputs differ a little, but there is only one action
        return [max(bars, key=lambda bar: (bar.taken, bar.value))._replace(best=True)]
    return bars


def q_decimals(q: Sequence[float] | Array, change: float = 0) -> int:
    """Enough to tell the best from the rest and to show a change, but at most five digits."""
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
        where = f"at {world.finite.place_name(state)}" if world.finite else "in this step"
    else:
        state, step = tuple(probed) if probed else world.state_of(context.shown.state), None
        ranking, heading = ranking_at(run.policy, world, state), "Actions"
        where = f"at {world.finite.place_name(state)}" if world.finite else "now"
    area = inset(rect, 8, 33, 8, 6)
    if probe and probed:
        context.ui.card(rect, "Actions at the probe ◆")
        clear = partial(setattr, probe.options, "probe", None)
        context.ui.chip("clear probe", "clear", (rect.right - 14, rect.top + 22), True, clear, "")
    else:
        context.ui.card(rect, "Actions" if context.picked else f"{heading} {where}")
    if run.agent.acts and not probed:
        area.height -= BUTTON_HEIGHT + 5
        _draw_buttons(context, FRect(area.left, area.bottom + 3, area.width, BUTTON_HEIGHT))
    if context.picked and not probed:
        context.ui.message(area, PICKED)
        return
    bars = bars_at(world, state, ranking, step)
    if step and step is context.quiz.unguessed:
        bars = [bar._replace(after=None) for bar in bars]
    _draw_bars(context, area, bars, state, labelled=not probed)


def _draw_bars(context: Context, area: FRect, bars: list[Bar], state: Any, labelled: bool) -> None:
    canvas, theme, run = context.canvas, context.theme, context.run
    exact = run.check.solution.q[state] if run.check else np.zeros(0)
    after = [bar.after for bar in bars if bar.after is not None]
    figure: Callable[[float], str] = "{:.0%}".format
    scale, values = Scale(0, 1), [bar.value for bar in bars] + after
    if run.estimate:
        scale = context.steady_range("action bars", np.concatenate([values, exact, [0]]))
        changes = (bar.after - bar.value for bar in bars if bar.taken and bar.after is not None)
        figure = partial(fixed, decimals=q_decimals([bar.value for bar in bars], sum(changes)))
    column = max(50, *(canvas.width(figure(value), FIGURE) + 9 for value in values))
    paired = len(bars) > MOST_ROWS
    columns = 2 if after and not paired else 1
    moved = [bar.after for bar in bars if bar.taken and bar.after is not None]
    if labelled and paired and moved and run.estimate:  # no room for a column of new values
        note = f"new Q {figure(moved[0])}"
        canvas.text(note, (area.right - 8, area.top - 11), SMALL, theme.old, "right")
    elif labelled:
        labels = ["Q" if run.estimate else "chance", "new Q" if run.estimate else "after"]
        for place, label in enumerate(reversed(labels[:columns])):
            at = area.right - 8 - place * column, area.top - 11
            canvas.text(label, at, SMALL, theme.dim, "right")
        if len(exact):
            at = area.right - 8 - columns * column - 2, area.top - 11
            canvas.text("| Q*", at, SMALL, theme.dim, "right")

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
        track = FRect(row.left + 82, y - height / 4, width - 90 - columns * column, height / 2)
        if paired:  # no room beside the name, so behind it
            track = inset(row, 15, 1.5, 4, 1.5)
        true_value = exact[bar.action] if len(exact) else math.nan
        _draw_track(context, track, bar, scale, true_value, behind_text=paired)
        style = (STRONG if bar.best else BODY).sized(12 if paired else 13.5)
        name = canvas.shortened(bar.name, style, width - column - 26 if paired else 62)
        canvas.text(name, (row.left + 18, y), style, ink)
        if columns == 2:
            if bar.after is not None and (bar.taken or bar.after != bar.value):
                colour = theme.text if bar.taken else theme.dim
                canvas.text(figure(bar.after), (right, y), FIGURE, colour, "right")
            right -= column
        text, style = (figure(bar.value), FIGURE) if bar.known or bar.taken else ("untried", SMALL)
        canvas.text(text, (right, y), style, ink, "right")
        context.ui.add(HitArea(f"bar {bar.name}", row, _tip(context, bar, figure)))


def _draw_track(
    context: Context, track: FRect, bar: Bar, scale: Scale, exact: float, behind_text: bool
) -> None:
    canvas, theme = context.canvas, context.theme
    after = bar.value if bar.after is None else bar.after
    places = np.interp([0, bar.value, after, exact], scale, (track.left, track.right))
    zero, end, new_end, mark = places.tolist()
    canvas.box(track, theme.background, 4)
    strength = (1 if bar.best else 0.42) * (0.45 if behind_text else 1)
    fill = mix(theme.background, theme.accent, strength)
    canvas.box(FRect(min(zero, end), track.top, abs(end - zero), track.height), fill, 4)
    if not behind_text:
        canvas.rule((zero, track.top - 1), (zero, track.bottom + 1), theme.faint)
        if bar.taken and abs(new_end - end) > 14:
            canvas.arrow((end, track.centery), (new_end, track.centery), theme.old, 1.5)
    if math.isfinite(exact):
        canvas.box(FRect(mark - 1, track.top - 2, 2, track.height + 4), theme.text, 1)


def _tip(context: Context, bar: Bar, figure: Callable[[float], str]) -> str:
    what = "What it expected to earn by" if context.run.estimate else "Its chance of"
    sentences = [f"{what} “{bar.name}”: {figure(bar.value)}."]
    if bar.taken:
        sentences.append("This is the action in the equation.")
    if bar.after is not None and bar.after != bar.value:
        sentences.append(f"Learning made that {figure(bar.after)}.")
    if context.run.check:
        sentences.append("The upright mark is the true value, Q*.")
    return " ".join(sentences)


def _draw_buttons(context: Context, rect: FRect) -> None:
    canvas, world, shown = context.canvas, context.run.world, context.shown
    # A button acts on the run, which has moved on from a demonstration or a sampled step.
    state = world.state_of(context.run.state)
    label = "Your move"
    if world.finite and not (shown.demonstration or shown.sampled):
        label = f"Next, from {world.finite.place_name(state)}"
    bars = bars_at(world, state, ranking_at(context.run.policy, world, state))
    left = rect.left + 18 + canvas.width(label, SMALL)
    canvas.text(label, (rect.left + 8, rect.centery), SMALL, context.theme.dim)
    pitch = min((rect.right - 2 - left) / len(bars), 64)
    for index, bar in enumerate(bars):
        key = "" if world.is_exit(state) else key_sign(world.actions[bar.action].key)
        box = FRect(rect.right - 2 - pitch * (len(bars) - index), rect.top, pitch - 3, rect.height)
        tip = f"Take “{bar.name}” yourself{key and f' (key {key})'}. The agent learns from it."
        if context.run.estimate and bar.known:
            tip += f" Its Q there is {brief(bar.value, 4)}."
        take = context.aimed(playing.step, bar.action)
        face = key or canvas.shortened(bar.name, BODY, box.width)
        context.ui.button(face, box, take, tip, name=f"act {bar.name}")
