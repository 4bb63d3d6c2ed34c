"""The tabbed panel under the learning curve. Each tab says which runs it has something to show."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from pygame import FRect

from simulator.curves import EPISODE_LENGTH
from simulator.live.snapshot import RunView
from simulator.ui.canvas import inset
from simulator.ui.context import Context
from simulator.ui.panels.distance import draw_distance
from simulator.ui.panels.learning_curve import draw_measure
from simulator.ui.panels.slice_maps import POLICY, VALUE, draw_one_slice
from simulator.ui.theme import NUMBER
from simulator.ui.widgets import Choice
from simulator.worlds.continuous import ContinuousWorld


class Inset(NamedTuple):
    name: str
    about: str
    applies: Callable[[RunView], bool]
    draw: Callable[[Context, FRect], str | None]  # may return a figure for the heading


def _continuous(run: RunView) -> bool:
    return isinstance(run.world, ContinuousWorld)


INSETS = (
    Inset(
        "Distance from Q*", "The largest error of any Q value.", lambda run: not _continuous(run),
        draw_distance,
    ),
    Inset(
        "Policy slice", "The greedy action as two numbers of the state vary. The ring is now.",
        _continuous, partial(draw_one_slice, POLICY),
    ),
    Inset("V slice", "The best Q over the slice.", _continuous, partial(draw_one_slice, VALUE)),
    Inset("Q slice", "One action's Q over the slice.", _continuous, partial(draw_one_slice, None)),
    Inset(
        "Length", EPISODE_LENGTH.about,
        lambda run: not (_continuous(run) or run.setup.agent.plans),
        partial(draw_measure, measure=EPISODE_LENGTH),
    ),
)  # fmt: skip


@dataclass
class InsetOptions:
    chosen: str = ""


def draw_insets(context: Context, rect: FRect) -> None:
    options = context.kept(InsetOptions)
    offered = [each for each in INSETS if each.applies(context.run)]
    shown = next((each for each in offered if each.name == options.chosen), offered[0])
    context.ui.card(rect, shown.name if len(offered) == 1 else "")
    if len(offered) > 1:
        choices = [
            Choice(
                each.name, partial(setattr, options, "chosen", each.name), each.about, each is shown
            )
            for each in offered
        ]
        context.ui.tabs(choices, (rect.left + 12, rect.top + 10), 12.5)
    figure = shown.draw(context, inset(rect, 14, 52, 16, 10)) or ""
    context.canvas.text(figure, (rect.right - 16, rect.top + 26), NUMBER, align="right")
