"""The current state's Q values as bars. Each is also a button that takes its action."""

from functools import partial

import numpy as np
from pygame import FRect

from simulator.live.driver import Driver
from simulator.ui.canvas import inset
from simulator.ui.context import Context
from simulator.ui.heat import SteadyRange
from simulator.ui.panels.slice_maps import SliceAxes
from simulator.ui.screen import Spot
from simulator.ui.theme import BODY, NUMBER, SMALL, STRONG, mix
from simulator.words import decimals_for, fixed
from simulator.worlds.base import Action
from simulator.worlds.continuous import ContinuousWorld
from simulator.worlds.finite import FiniteWorld

ARROWS = {"up": "↑", "right": "→", "down": "↓", "left": "←"}


def key_sign(action: Action) -> str:
    return ARROWS.get(action.key, action.key.upper())


def draw_action_bars(context: Context, rect: FRect) -> None:
    canvas, theme, world = context.canvas, context.theme, context.run.world
    state, step = world.state_of(context.shown.state), context.shown.step
    run, only_looking = context.run, context.run.setup.agent.plans
    waiting = step and step.ending and not context.shown.demonstration
    where = "at the next start" if waiting else "now"
    if isinstance(world, FiniteWorld):
        where = f"{where + ',' if waiting else 'at'} {world.place_name(state)}"
    probe = SliceAxes(context) if isinstance(world, ContinuousWorld) else None
    if probe and (probed := probe.probed_state):
        state, where, only_looking = tuple(probed), "at the probe ◆", True
    context.ui.card(rect, f"Actions {where}")
    exact = run.check.truth.q[state] if run.check else np.zeros(0)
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
    area = inset(rect, 8, 38, 8, 10)
    height = min(area.height / len(q), 36)
    for index, action in enumerate(world.actions):
        row, name = FRect(area.left, area.top + index * height, area.width, height), action.name
        if context.ui.is_hot(f"act {name}"):
            canvas.box(row, theme.control, 6)
        ink = theme.text if best[index] else theme.dim
        canvas.text(key_sign(action), (row.left + 14, row.centery), SMALL, ink, "centre")
        canvas.text(name, (row.left + 27, row.centery), STRONG if best[index] else BODY, ink)
        track = FRect(row.left + 96, row.centery - height / 4, row.width - 184, height / 2)
        canvas.box(track, theme.background, 4)
        zero, end = np.interp([0, q[index]], scale, (track.left, track.right)).tolist()
        fill = theme.accent if best[index] else mix(theme.background, theme.accent, 0.42)
        canvas.box(FRect(min(zero, end), track.top, abs(end - zero), track.height), fill, 4)
        canvas.rule((zero, track.top - 2), (zero, track.bottom + 2), theme.faint)
        if len(exact) and np.isfinite(exact[index]):
            mark = float(np.interp(exact[index], scale, (track.left, track.right)))
            canvas.box(FRect(mark - 1, track.top - 3, 2, track.height + 6), theme.text, 1)
        text, style = (fixed(q[index], decimals), NUMBER) if known[index] else ("untried", SMALL)
        canvas.text(text, (row.right - 8, row.centery), style, ink, "right")
        tip = f"Take this action yourself ({action.key} arrow). The agent learns from it."
        if not only_looking:
            context.ui.control(
                Spot(f"act {name}", row, tip, context.command(Driver.step, index)), 6
            )
