"""The stage's tabs that are not a painter's own. Each says which runs it is for."""

from collections.abc import Callable
from typing import NamedTuple

from pygame import FRect

from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.panels.network.view import (
    ABOUT,
    draw_network,
    draw_network_card,
    has_network,
    network_caption,
)


class StageView(NamedTuple):
    """It takes the room of the right column too, and has a card in place of the equation."""

    name: str  # on its tab, and by which a lesson's page asks for it
    about: str
    applies: Callable[[RunView], object]
    # Covers the first rectangle. The second is the header beside the tabs, already cleared.
    draw: Callable[[Context, FRect, FRect], None]
    draw_card: Callable[[Context, FRect], None]  # the whole card under the stage
    caption: Callable[[Context], str] = lambda context: ""
    seconds: float = 0.1  # between redrawings while the run plays
    card_seconds: float = 0.3


STAGE_VIEWS = [
    StageView("Network", ABOUT, has_network, draw_network, draw_network_card, network_caption, 0.2)
]


def stage_views_for(context: Context) -> list[StageView]:
    """None in a race, whose halves are too small, nor while a person steers by the scene."""
    if context.rival or context.snapshot.pilot:
        return []
    return [view for view in STAGE_VIEWS if view.applies(context.run)]


def chosen_stage_view(context: Context) -> StageView | None:
    chosen = painter_of(context).view
    return next((view for view in stage_views_for(context) if view.name == chosen), None)
