"""The panels on the right of the window. Each says which runs it has something to show for."""

from collections.abc import Callable
from typing import NamedTuple

from pygame import FRect

from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.panels.action_bars import draw_action_bars
from simulator.ui.panels.action_curve import draw_action_curve
from simulator.ui.panels.insets import draw_insets, insets_for
from simulator.ui.panels.learning_curve import draw_learning_curve
from simulator.ui.panels.pulls import draw_pulls


class SidePanel(NamedTuple):
    name: str  # by which a lesson's page asks for it
    draw: Callable[[Context, FRect], None]
    applies: Callable[[RunView], object] = lambda run: True
    seconds: float = 0.3  # between redrawings while the run plays
    shows_step: bool = True  # so a demonstration's steps redraw it too


# Those that apply share the height of the stage.
PANELS = [
    SidePanel("curve", draw_learning_curve, shows_step=False),
    SidePanel("insets", draw_insets, insets_for),
]
# The first that applies lies beside the equation.
ACTION_PANELS = [
    SidePanel("bars", draw_pulls, lambda run: run.world.one_step and run.agent.acts, seconds=0.07),
    SidePanel("bars", draw_action_bars, lambda run: not run.world.actions.range, seconds=0.07),
    SidePanel("bars", draw_action_curve, lambda run: run.estimate, seconds=0.07),
]
