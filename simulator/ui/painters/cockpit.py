"""What a person at the controls sees: the keys, the agent's advice, and both scores."""

from dataclasses import replace

import numpy as np
from pygame import FRect

from simulator.live import piloting
from simulator.live.snapshot import Pilot
from simulator.ui.context import Context
from simulator.ui.panels.action_bars import ARROWS
from simulator.ui.theme import HEADING, LABEL, NUMBER, SMALL
from simulator.ui.widgets import Choice
from simulator.words import fixed

PACES = {"Real time": 1, "½": 2, "¼": 4}


def draw_cockpit(context: Context, rect: FRect, pilot: Pilot) -> None:
    ui, canvas, theme = context.ui, context.canvas, context.theme
    card = FRect(rect.left + 10, rect.top + 10, 196, 132 + 24 * len(context.run.world.actions))
    canvas.box(card, theme.panel, 10, opacity=0.92)
    left, right, y = card.left + 12, card.right - 12, card.top + 18
    verdict, scores = context.run.verdict, pilot.scores
    yours = f"You, last {len(scores[-5:])}" if len(scores) > 1 else "You"
    for label, score in (
        (yours, float(np.mean(scores[-5:])) if scores else None),
        ("Agent, greedy", verdict.means["score"] if verdict else None),
    ):
        canvas.text(label, (left, y), LABEL.sized(13))
        canvas.text("–" if score is None else fixed(score, 1), (right, y), NUMBER, align="right")
        y += 21
    _draw_keys(context, FRect(left - 4, y - 6, card.width - 16, 24))

    paces = [
        Choice(
            name,
            context.command(piloting.adjust, replace(pilot, slowed=slowed)),
            "",
            slowed == pilot.slowed,
        )
        for name, slowed in PACES.items()
    ]
    ui.tabs(paces, (left - 2, card.bottom - 70), 12)
    canvas.text("It learns from you", (left, card.bottom - 20), SMALL)
    flip = context.command(piloting.adjust, replace(pilot, teaching=not pilot.teaching))
    tip = "On: your steps are part of the run, and the agent learns from them as from its own."
    ui.switch("teaching", (right, card.bottom - 20), pilot.teaching, flip, tip)


def _draw_keys(context: Context, row: FRect) -> None:
    canvas, theme, step, world = (
        context.canvas,
        context.theme,
        context.shown.step,
        context.run.world,
    )
    advised = context.run.estimate.choices([world.state_of(context.shown.state)])[0]
    for number, action in enumerate(world.actions):
        if step and step.action == number and not step.ending:
            canvas.box(row, theme.raised, 5)
        canvas.text(
            ARROWS.get(action.key, action.key.upper()),
            (row.left + 11, row.centery),
            SMALL,
            align="centre",
        )
        canvas.text(action.name, (row.left + 25, row.centery), SMALL)
        if advised[number] and not advised.all():
            canvas.text("◀ ADVISED", (row.right - 5, row.centery), HEADING, theme.reward, "right")
        row = row.move(0, row.height)
