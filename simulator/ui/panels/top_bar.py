"""The name, a tab for each world, its presets, the verdict, and the menus."""

from collections.abc import Callable
from functools import partial

from pygame import FRect

from simulator.live import opening, travel
from simulator.live.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.dialogs.sweep import SweepDialog
from simulator.ui.panels.file_actions import ask_to_open, ask_to_save, export_choices
from simulator.ui.panels.verdict import draw_verdict
from simulator.ui.theme import STRONG
from simulator.ui.widgets import Choice
from simulator.worlds import WORLDS
from simulator.worlds.presets import presets_of

TABS = 4  # the first worlds of the registry; the rest are under More
PRESET_WIDTH = 190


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
    more = Choice(
        "More",
        _menu(context, "More", lambda _: worlds[TABS:]),
        "Other worlds.",
        any(each.current for each in worlds[TABS:]),
    )
    tabs = ui.tabs([*worlds[:TABS], *[more] * (len(worlds) > TABS)], (108, rect.centery - 17), 14)
    if run is None:
        return
    left = tabs.right + 12
    if presets_of(current):
        _draw_presets(context, run, FRect(left, tabs.top, PRESET_WIDTH, 34))
        left += PRESET_WIDTH + 12
    draw_verdict(context, (left, rect.centery))
    _draw_buttons(context, FRect(rect.right - 6, tabs.top, 0, 34))


def _draw_presets(context: Context, run: RunView, rect: FRect) -> None:
    name, presets = run.setup.world_name, presets_of(run.world.kind)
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
    title = "Edited: " * run.edited + run.setup.source.title
    context.ui.dropdown("preset", title, rect, choices, about)


def _menu(
    context: Context, name: str, choices: Callable[[Context], list[Choice]]
) -> Callable[[], None]:
    def open_it() -> None:
        if spot := context.ui.find(name):
            context.ui.open_menu(name, spot.rect, choices(context))

    return open_it


def _draw_buttons(context: Context, button: FRect) -> None:
    ui, menu = context.ui, partial(_menu, context)
    buttons = (
        (
            "Compare",
            menu("Compare", _comparisons),
            "Fork and race, pin a curve, or sweep over seeds.",
        ),
        (
            "Open",
            partial(ask_to_open, context),
            "Open a saved run or a map (Ctrl+O), or drop it here.",
        ),
        ("Save", partial(ask_to_save, context), "Save the whole run, to go on later (Ctrl+S)."),
        ("Export", menu("Export", export_choices), "Tables, figures, films, or the command line."),
    )
    left = button.left - sum(ui.button_width(label) + 6 for label, _, _ in buttons)
    for label, click, tip in buttons:
        button = FRect(left, button.top, ui.button_width(label), button.height)
        ui.button(label, button, click, tip)
        left = button.right + 6


def _sweep(context: Context) -> None:
    setup = context.run.setup
    context.kept(
        partial(SweepDialog, context), f"sweep {setup.world_name} {setup.agent.name}"
    ).show()


def _comparisons(context: Context) -> list[Choice]:
    run = context.run
    offered = (
        (not run.rival, "Fork and race (F)", context.command(travel.fork),
         "Copy the run as it is now, change something, and watch both side by side."),
        (run.episodes, "Pin this curve", context.command(travel.pin),
         "Keep it faintly behind later runs in this world."),
        (run.ghosts, "Clear faint curves", context.command(travel.clear_pins), ""),
        (run.champion, "Go back to the best policy", context.command(travel.visit_best),
         "Rewind to where the greedy test was best, to go on from there or save it."),
        (True, "Sweep over seeds…", partial(_sweep, context), "Vary settings, and rank them."),
    )  # fmt: skip
    return [Choice(*choice) for wanted, *choice in offered if wanted]  # type: ignore[arg-type]
