"""The name, a tab for each world, its presets, the solved badge, and the menus."""

from collections.abc import Callable

from pygame import FRect

from simulator.common.settings import Effect
from simulator.session.commands import many_runs, opening
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.dialogs.gym import GymDialog
from simulator.ui.dialogs.help import HelpDialog
from simulator.ui.panels import menus
from simulator.ui.panels.badge import WIDTH as BADGE_WIDTH
from simulator.ui.panels.badge import draw_badge
from simulator.ui.panels.layout import is_tight
from simulator.ui.panels.many_runs.header import ABOUT
from simulator.ui.panels.mdp_choices import mdp_choices
from simulator.ui.toolkit.theme import LABEL, STRONG
from simulator.ui.toolkit.widgets import Choice
from simulator.worlds import WORLDS
from simulator.worlds.mdp.world import Mdp
from simulator.worlds.presets import presets_of
from simulator.worlds.topics import FIRST_WORLDS

PRESET_WIDTH = 190


def draw_top_bar(context: Context, rect: FRect) -> None:
    ui, run = context.ui, context.snapshot.run
    context.canvas.fill(rect, context.theme.panel)
    tight = is_tight(context.canvas.rect)
    context.canvas.text("" if tight else "Qscope", (20, rect.centery), STRONG.sized(19))
    current = run.world.kind if run else ""
    switch = opening.switch_kind
    worlds = {
        kind: Choice(
            world.menu_name or kind.replace("-", " ").capitalize(),
            context.command(switch, kind), world.about, kind == current, world.topic,
        )
        for kind, world in WORLDS.items()
    }  # fmt: skip
    first = [worlds.pop(kind) for kind in FIRST_WORLDS]
    ask, brought = GymDialog(context).show, run is not None and current not in WORLDS
    tip = "Any Gymnasium environment, by its id or its file."
    others = [*worlds.values(), Choice("Gymnasium…", ask, tip, brought, "Your own")]
    others += [each._replace(topic="Your own") for each in mdp_choices(context)[:1]]
    chosen = any(each.current for each in others)
    more = Choice("More", _menu(context, "More", lambda _: others), "Other worlds.", chosen)
    tabs = ui.tabs([*first, more], (8 if tight else 108, rect.centery - 17), 14)
    if run is None:
        return
    left = tabs.right + 12
    if presets_of(current):
        _draw_presets(context, run, FRect(left, tabs.top, PRESET_WIDTH, 34))
        left += PRESET_WIDTH + 12
    elif brought:
        name = context.canvas.shortened(run.world.title, LABEL, PRESET_WIDTH - 26)
        box = FRect(left, tabs.top, ui.button_width(name), 34)
        ui.button(name, box, ask, "Choose another Gymnasium environment.", name="environment")
        left = box.right + 12
    elif more.current:
        title = context.canvas.shortened(run.setup.source.title, LABEL, PRESET_WIDTH)
        left += context.canvas.text(title, (left, rect.centery), LABEL) + 14
    right = _draw_buttons(context, FRect(rect.right - 6, tabs.top, 0, 34))
    if context.snapshot.many_runs:
        return
    draw_badge(context, (left, rect.centery))
    button = FRect(0, 0, ui.button_width("Many runs"), 34).move_to(topright=(right, tabs.top))
    if left + (BADGE_WIDTH + 6) * (2 if run.rival else 1) < button.left:
        ui.button("Many runs", button, context.command(many_runs.show, True), ABOUT)


def _draw_presets(context: Context, run: RunView, rect: FRect) -> None:
    name, presets = run.setup.world_name, presets_of(run.world.kind)
    switch = opening.switch_preset
    choices = [
        Choice(each.title, context.aimed(switch, each.name), each.about, each.name == name)
        for each in presets
    ]
    choices += mdp_choices(context) if run.world.kind == Mdp.kind else []
    about = next((each.about for each in presets if each.name == name), name)
    physics = (name for name, each in run.world.settings.items() if each.effect is Effect.PHYSICS)
    altered = any(run.settings[each] != run.setup.declared[each].default for each in physics)
    title = f"Edited: {run.source.title}" if run.edited or altered else run.source.title
    context.ui.dropdown("preset", title, rect, choices, about)


def _menu(
    context: Context, name: str, choices: Callable[[Context], list[Choice]]
) -> Callable[[], None]:
    def open_it() -> None:
        if hit_area := context.ui.find(name):
            context.ui.open_menu(name, hit_area.rect, choices(context))

    return open_it


def _draw_buttons(context: Context, button: FRect) -> float:
    """Returns where the room to their left ends."""
    buttons = [
        (label, _menu(context, label, choices), tip)
        for label, choices, tip in (
            ("Lessons", menus.lessons, "Short guided experiments."),
            (
                "Compare",
                menus.comparisons,
                "Race a copy of this run, keep its curve, or average many runs.",
            ),
            ("File", menus.files, "Open, save and export."),
            ("View", menus.appearance, "Theme, size of type, and full screen."),
        )
    ]
    buttons.append(("?", HelpDialog(context).show, "Keys, mouse, words and notation."))
    widths = [context.ui.button_width(label) for label, _, _ in buttons]
    button.left -= sum(widths) + 6 * len(widths) + 6
    free_until = button.left
    for (label, click, tip), width in zip(buttons, widths, strict=True):
        button = FRect(button.right + 6, button.top, width, button.height)
        context.ui.button(label, button, click, tip)
    return free_until
