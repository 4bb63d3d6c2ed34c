"""The name, and a tab for each world."""

from pygame import FRect

from simulator.live.driver import Driver
from simulator.ui.context import Context
from simulator.ui.theme import STRONG
from simulator.ui.widgets import Choice
from simulator.worlds import WORLDS


def draw_top_bar(context: Context, rect: FRect) -> None:
    context.canvas.fill(rect, context.theme.panel)
    context.canvas.text("Qscope", (20, rect.centery), STRONG.sized(19))
    current = context.snapshot.run.world.kind if context.snapshot.run else ""
    worlds = [
        Choice(
            kind.title(), context.command(Driver.switch_world, kind), world.about, kind == current
        )
        for kind, world in WORLDS.items()
    ]
    context.ui.tabs(worlds, (120, rect.centery - 17), 14)
