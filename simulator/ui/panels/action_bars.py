"""The current state's Q values as bars, or without Q the policy. A click takes that action."""

import math
from functools import partial

import numpy as np
from pygame import FRect

from agents.rule import Array
from simulator.common.words import decimals_for, fixed
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.key_names import key_sign
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, NUMBER, SMALL, STRONG, mix

MOST_ROWS = 5


def _decimals(q: Array) -> int:
    """Enough to tell the values apart, but at most five digits."""
    largest, spread = np.abs(q).max(), float(np.ptp(q)) or float(abs(q[0]))
    wanted = max(decimals_for(spread, 2), decimals_for(largest, 3))
    return min(wanted, max(decimals_for(largest, 5), 1), 6)


def draw_action_bars(context: Context, rect: FRect) -> None:
    canvas, theme, world = context.canvas, context.theme, context.run.world
    state, waiting = world.state_of(context.shown.state), context.shown.between_episodes
    run, only_looking = context.run, not context.run.agent.acts
    where = "at the next start" if waiting else "now"
    if world.finite:
        where = f"{'next, at' if waiting else 'at'} {world.finite.place_name(state)}"
    probe = SliceAxes(context) if world.continuous else None
    if probe and (probed := probe.probed_state):
        state, where, only_looking = tuple(probed), "at the probe ◆", True
    context.ui.card(rect, f"Actions {where}")
    exact = run.check.solution.q[state] if run.check else np.zeros(0)
    note = "| exact Q*" if run.check else "click to act" if run.estimate else "greedy chances"
    if probe and probe.options.probe:
        clear = partial(setattr, probe.options, "probe", None)
        context.ui.chip("clear probe", "clear", (rect.right - 14, rect.top + 22), True, clear, "")
    else:
        canvas.text(note, (rect.right - 16, rect.top + 22), SMALL, theme.dim, "right")

    if run.estimate:
        values, known = run.estimate.q_at(state), run.estimate.known([state])[0]
        scale = context.steady_range("action bars", np.concatenate([values, exact, [0]]))
        figure = partial(fixed, decimals=_decimals(values))
    else:
        values = run.policy.action_probabilities([state])[0]
        known = np.ones(len(values), bool)
        scale, figure = Scale(0, 1), partial("{:.0%}".format)
    # In a terminal state all actions are one, however their estimates differ.
    alike = bool(world.finite and world.finite.terminal[state])
    best = (run.policy.choices([state])[0] | alike) & known.any()
    rows = len(values) if len(values) <= MOST_ROWS else math.ceil(len(values) / 2)
    area = inset(rect, 8, 34, 8, 6) if rows >= MOST_ROWS else inset(rect, 8, 38, 8, 10)
    paired, height = rows < len(values), min(area.height / rows, 36)
    width = area.width / (1 + paired)
    for index, action in enumerate(world.actions):
        # An odd first action has a line to itself, so that opposites lie side by side.
        line, column = divmod(index + (index > 0) * (len(values) % 2), 2) if paired else (index, 0)
        row = FRect(area.left + column * width, area.top + line * height, width, height)
        name, y = action.name, row.centery - 2 * paired
        if context.ui.is_hot(f"act {name}"):
            canvas.box(row, theme.control, 6)
        ink = theme.text if best[index] else theme.dim
        canvas.text(key_sign(action.key), (row.left + 14, y), SMALL, ink, "centre")
        style = (STRONG if best[index] else BODY).sized(12.5 if paired else 14)
        label = canvas.shortened(name, style, width - 96) if paired else name
        canvas.text(label, (row.left + 27, y), style, ink)
        track = FRect(row.left + 96, row.centery - height / 4, row.width - 184, height / 2)
        if paired:  # no room beside the name, so under it
            track = FRect(row.left + 27, y + 8, width - 35, 3)
        canvas.box(track, theme.background, 4)
        zero, end = np.interp([0, values[index]], scale, (track.left, track.right)).tolist()
        fill = theme.accent if best[index] else mix(theme.background, theme.accent, 0.42)
        canvas.box(FRect(min(zero, end), track.top, abs(end - zero), track.height), fill, 4)
        overhang = 1 if paired else 2
        canvas.rule((zero, track.top - overhang), (zero, track.bottom + overhang), theme.faint)
        if len(exact) and np.isfinite(exact[index]):
            mark = float(np.interp(exact[index], scale, (track.left, track.right)))
            canvas.box(FRect(mark - 1, track.top - 3, 2, track.height + 6), theme.text, 1)
        text, style = (figure(values[index]), NUMBER) if known[index] else ("untried", SMALL)
        canvas.text(text, (row.right - 8, y), style.sized(12) if paired else style, ink, "right")
        key = f" (key {key_sign(action.key)})" if action.key else ""
        tip = f"Take this action yourself{key}. The agent learns from it."
        if not only_looking:
            take = context.aimed(playing.step, index)
            context.ui.control(HitArea(f"act {name}", row, tip, take), 6)
