"""The current state's Q values as bars. Each is also a button that takes its action."""

import math
from functools import partial

import numpy as np
from pygame import FRect

from simulator.common.words import decimals_for, fixed
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.heat import SteadyRange
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, NUMBER, SMALL, STRONG, mix
from simulator.worlds.base import Action
from simulator.worlds.world import ContinuousWorld, FiniteWorld

ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}
MOST_ROWS = 5


def key_sign(action: Action) -> str:
    return ARROWS.get(action.key, action.key.upper())


def draw_action_bars(context: Context, rect: FRect) -> None:
    canvas, theme, world = context.canvas, context.theme, context.run.world
    state, waiting = world.state_of(context.shown.state), context.shown.between_episodes
    run, only_looking = context.run, context.run.setup.agent.plans
    where = "at the next start" if waiting else "now"
    if isinstance(world, FiniteWorld):
        where = f"{'next, at' if waiting else 'at'} {world.place_name(state)}"
    probe = SliceAxes(context) if isinstance(world, ContinuousWorld) else None
    if probe and (probed := probe.probed_state):
        state, where, only_looking = tuple(probed), "at the probe ◆", True
    context.ui.card(rect, f"Actions {where}")
    exact = run.check.solution.q[state] if run.check else np.zeros(0)
    note = "| exact Q*" if run.check else "click to act"
    if probe and probe.options.probe:
        clear = partial(setattr, probe.options, "probe", None)
        context.ui.chip("clear probe", "clear", (rect.right - 14, rect.top + 22), True, clear, "")
    else:
        canvas.text(note, (rect.right - 16, rect.top + 22), SMALL, theme.dim, "right")

    q, known = run.estimate.q_at(state), run.estimate.known([state])[0]
    steady = context.kept(SteadyRange, "action bars")
    scale = steady.around(np.concatenate([q, exact, [0]]), run.setup)
    spread = float(np.ptp(q)) or float(abs(q[0]))
    decimals = min(
        max(decimals_for(spread, 2), decimals_for(np.abs(q).max(), 3)),
        max(decimals_for(np.abs(q).max(), 5), 1),
        6,
    )
    # In a terminal state all actions are one, however their estimates differ.
    alike = isinstance(world, FiniteWorld) and world.terminal[state]
    best = (run.estimate.choices([state])[0] | alike) & known.any()
    rows = len(q) if len(q) <= MOST_ROWS else math.ceil(len(q) / 2)
    area = inset(rect, 8, 34, 8, 6) if rows >= MOST_ROWS else inset(rect, 8, 38, 8, 10)
    paired, height = rows < len(q), min(area.height / rows, 36)
    width = area.width / (1 + paired)
    for index, action in enumerate(world.actions):
        # An odd first action has a line to itself, so that opposites lie side by side.
        line, column = divmod(index + (index > 0) * (len(q) % 2), 2) if paired else (index, 0)
        row = FRect(area.left + column * width, area.top + line * height, width, height)
        name, y = action.name, row.centery - 2 * paired
        if context.ui.is_hot(f"act {name}"):
            canvas.box(row, theme.control, 6)
        ink = theme.text if best[index] else theme.dim
        canvas.text(key_sign(action), (row.left + 14, y), SMALL, ink, "centre")
        style = (STRONG if best[index] else BODY).sized(12.5 if paired else 14)
        label = canvas.shortened(name, style, width - 96) if paired else name
        canvas.text(label, (row.left + 27, y), style, ink)
        track = FRect(row.left + 96, row.centery - height / 4, row.width - 184, height / 2)
        if paired:  # no room beside the name, so under it
            track = FRect(row.left + 27, y + 8, width - 35, 3)
        canvas.box(track, theme.background, 4)
        zero, end = np.interp([0, q[index]], scale, (track.left, track.right)).tolist()
        fill = theme.accent if best[index] else mix(theme.background, theme.accent, 0.42)
        canvas.box(FRect(min(zero, end), track.top, abs(end - zero), track.height), fill, 4)
        overhang = 1 if paired else 2
        canvas.rule((zero, track.top - overhang), (zero, track.bottom + overhang), theme.faint)
        if len(exact) and np.isfinite(exact[index]):
            mark = float(np.interp(exact[index], scale, (track.left, track.right)))
            canvas.box(FRect(mark - 1, track.top - 3, 2, track.height + 6), theme.text, 1)
        text, style = (fixed(q[index], decimals), NUMBER) if known[index] else ("untried", SMALL)
        canvas.text(text, (row.right - 8, y), style.sized(12) if paired else style, ink, "right")
        key = f" (key {key_sign(action)})" if action.key else ""
        tip = f"Take this action yourself{key}. The agent learns from it."
        if not only_looking:
            context.ui.control(
                HitArea(f"act {name}", row, tip, context.aimed(playing.step, index)), 6
            )
