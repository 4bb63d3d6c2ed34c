"""The name, a tab for each world, its presets, and files."""

from pathlib import Path

from pygame import FRect

from simulator.live import opening
from simulator.ui.context import Context
from simulator.ui.dialogs.files import FileDialog
from simulator.ui.panels.verdict import draw_verdict
from simulator.ui.theme import STRONG
from simulator.ui.widgets import Choice
from simulator.worlds import WORLDS
from simulator.worlds.presets import presets_of

OPENS = (".txt", ".csv", ".tsv", ".map")


def draw_top_bar(context: Context, rect: FRect) -> None:
    ui, run = context.ui, context.snapshot.run
    context.canvas.fill(rect, context.theme.panel)
    context.canvas.text("Qscope", (20, rect.centery), STRONG.sized(19))
    current = run.world.kind if run else ""
    worlds = [
        Choice(
            kind.title(), context.command(opening.switch_kind, kind), world.about, kind == current
        )
        for kind, world in WORLDS.items()
    ]
    tabs = ui.tabs(worlds, (120, rect.centery - 17), 14)
    if run and (presets := presets_of(current)):
        name = run.setup.world_name
        choices = [
            Choice(
                each.title,
                context.command(opening.switch_preset, each.name),
                each.about,
                each.name == name,
            )
            for each in presets
        ]
        about = next((each.about for each in presets if each.name == name), name)
        ui.dropdown(
            "preset",
            run.setup.source.title,
            FRect(tabs.right + 16, tabs.top, 220, 34),
            choices,
            about,
        )
    if run:
        draw_verdict(context, (tabs.right + (250 if presets_of(current) else 16), rect.centery))
    button = FRect(rect.right - 92, tabs.top, 80, 34)
    ui.button(
        "Open", button, lambda: ask_to_open(context), "Open a map, or drop its file on the window."
    )


def ask_to_open(context: Context) -> None:
    def open_file(path: Path) -> None:
        context.command(opening.open_file, path)()

    FileDialog(context, "Open", OPENS, open_file).show()
