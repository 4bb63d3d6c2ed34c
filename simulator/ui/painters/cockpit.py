"""What a person at the controls sees: both scores, the pace, and the agent's advice."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from pygame import FRect

from simulator.common.words import fixed
from simulator.session.commands import piloting
from simulator.session.snapshot import Pilot
from simulator.ui.context import Context
from simulator.ui.toolkit.key_names import key_sign
from simulator.ui.toolkit.theme import LABEL, SMALL, STRONG
from simulator.ui.toolkit.widgets import Choice

PACES = {"Real time": 1, "½": 2, "¼": 4}
MEAN_OF = 5


def draw_cockpit(context: Context, strip: FRect, pilot: Pilot) -> None:
    ui, canvas, y = context.ui, context.canvas, strip.top + 16

    def adjust(**changed: Any) -> Callable[[], None]:
        return context.command(piloting.adjust, replace(pilot, **changed))

    paces = [
        Choice(name, adjust(slowed=slowed), "The pace.", slowed == pilot.slowed)
        for name, slowed in PACES.items()
    ]
    left = ui.tabs(paces, strip.topleft, 12).right + 14
    left += canvas.text("It learns from you", (left, y), SMALL) + 44
    flip = adjust(teaching=not pilot.teaching)
    tip = "On: your steps are part of the run, and the agent learns from them as from its own."
    ui.switch("teaching", (left, y), pilot.teaching, flip, tip)

    evaluation, scores = context.run.evaluation, pilot.scores[-MEAN_OF:]
    yours = fixed(float(np.mean(scores)), 1) if scores else "–"
    yours += f" (mean of {len(scores)})" * (len(scores) > 1)
    its = fixed(evaluation.means["score"], 1) if evaluation else "–"
    canvas.text(f"You {yours}  ·  Agent {its}", (strip.right - 4, y), LABEL, align="right")


def draw_advice(context: Context, scene: FRect) -> None:
    canvas, theme, world = context.canvas, context.theme, context.run.world
    advised = context.run.policy.choices([world.state_of(context.shown.state)])[0]
    action = world.actions[int(advised.argmax())]
    text = "No advice yet" if advised.all() else f"It advises  {key_sign(action.key)} {action.name}"
    badge = FRect(scene.left + 10, scene.top + 8, 172, 30)
    canvas.box(badge, theme.panel, 15, opacity=0.65)
    canvas.text(text, (badge.left + 14, badge.centery), STRONG, theme.reward)
