"""The agent's and the world's settings. Three sliders stay in view; the rest scrolls or folds."""

from collections.abc import Sequence
from functools import partial

from pygame import FRect

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting, parse_number
from simulator.learners import AGENTS
from simulator.learners.base import AgentKind
from simulator.learners.exploring import ABOUT, EXPLORATION, TITLES
from simulator.learners.tiles.features import FEATURES
from simulator.run.setup import check_seed
from simulator.session.commands import opening, piloting
from simulator.ui.context import Context
from simulator.ui.panels.layout import is_tight
from simulator.ui.panels.sidebar.argument_rows import draw_argument
from simulator.ui.panels.sidebar.matrices import draw_matrices
from simulator.ui.panels.sidebar.rule_choices import rule_choices
from simulator.ui.parts.setting_rows import draw_choices, draw_setting, label_of
from simulator.ui.toolkit.canvas import Point, inset
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import BODY, LABEL, SMALL
from simulator.ui.toolkit.widgets import Choice
from simulator.worlds.gym.arguments import FOLD, Argument
from simulator.worlds.world import World

FOOT = 56
MORE = "more settings"


def agents_for(world: World) -> dict[str, AgentKind]:
    return {
        name: kind
        for name, kind in AGENTS.items()
        if not (kind.mismatch(world) or kind.objection(world))
    }


def draw_sidebar(context: Context, rect: FRect) -> None:
    ui, setup = context.ui, context.run.setup
    ui.card(rect, "Agent")
    world, switch = context.run.world, opening.switch_agent
    agents = [
        Choice(kind.title, context.aimed(switch, name), kind.about, kind is setup.agent, kind.topic)
        for name, kind in agents_for(world).items()
        if kind.acts or kind is setup.agent or not context.withholding
    ]
    agents += rule_choices(context)
    chooser = FRect(rect.left + 16, rect.top + 38, rect.width - 32, 34)
    variant = setup.declared.get(setup.agent.variant)
    box = inset(chooser, 0, 0, 116 * bool(variant), 0)
    ui.dropdown("agent", setup.agent.title, box, agents, setup.agent.about)
    if variant:
        draw_choices(context, variant, inset(chooser, box.width + 8, 0, 0, 0), variant.help)

    cursor = FRect(chooser.left, chooser.bottom + 14, chooser.width, 0)
    values = context.settings
    sliders, first_row = setup.agent.sliders(setup.declared, values), cursor.topleft
    # With one action there is nothing to explore.
    idle = None if world.has_choices else setup.agent.exploring(values)
    for setting in sliders:
        if not (idle and setting.name == idle.name):
            draw_setting(context, setting, cursor)
    if EXPLORATION.name in values and world.has_choices:
        _draw_ways_of_exploring(context, sliders[0], first_row)

    drawn = {setup.agent.variant, EXPLORATION.name, *(each.name for each in sliders)}
    rest = [
        setting
        for name, setting in setup.declared.items()
        if name not in drawn and setting.applies(values)
        if not isinstance(setting, Argument)
    ]
    of_world, can_pilot = world.settings, world.real_time and not context.snapshot.many_runs
    # Where height is short, the foot scrolls with the rest.
    foot_height, tight = FOOT + 42 * can_pilot, is_tight(context.canvas.rect)
    foot = rect.bottom - (6 if tight else foot_height)
    area = FRect(rect.left, cursor.top, rect.width, foot - cursor.top)
    with ui.scrolling("settings", area) as cursor:
        _draw_agent_section(context, [each for each in rest if each.name not in of_world], cursor)
        _draw_differences(context, cursor)
        line = cursor.top + 8
        context.canvas.rule((cursor.left, line), (cursor.right, line), context.theme.line)
        ui.heading("World", (cursor.left, line + 22))
        cursor.top += 44
        _draw_section(context, [each for each in rest if each.name in of_world], cursor)
        if world.arguments and _draw_fold(context, FOLD, cursor):
            for argument in world.arguments.values():
                draw_argument(context, argument, cursor)
        if tight:
            _draw_foot(context, FRect(cursor.topleft, (cursor.width, foot_height)), can_pilot)
            cursor.top += foot_height
    if not tight:
        _draw_foot(context, FRect(chooser.left, foot, chooser.width, foot_height), can_pilot)


def _draw_ways_of_exploring(context: Context, slider: Setting, row: Point) -> None:
    """The first slider's label opens them."""
    ui, name = context.ui, EXPLORATION.name
    width = context.canvas.width(label_of(slider), LABEL)
    rect = FRect(row[0] - 5, row[1] + 1, width + 25, 24)
    ways = [
        Choice(
            TITLES[way], partial(context.change, {name: way}), tip, way == context.settings[name]
        )
        for way, tip in ABOUT.items()
    ]
    ui.chevron((rect.right - 9, rect.centery))
    tip = f"{slider.help} Click for other ways of exploring."
    ui.control(HitArea(name, rect, tip, partial(ui.open_menu, name, rect, ways)), 5)


def _draw_foot(context: Context, rect: FRect, can_pilot: bool) -> None:
    if can_pilot:
        label = "Hand them back" if context.snapshot.pilot else "Take the controls"
        button = FRect(rect.left, rect.top + 8, rect.width, 34)
        toggle = context.command(piloting.toggle_controls)
        tip = "Play it yourself with the arrow keys, with the agent's advice beside you."
        context.ui.button(label, button, toggle, tip, "M", bool(context.snapshot.pilot), "controls")
    _draw_seed(context, FRect(rect.left, rect.bottom - 46, rect.width, 32))


def _draw_agent_section(context: Context, settings: Sequence[Setting], cursor: FRect) -> None:
    """Many folds go into one, which keeps the world's settings in view."""
    words = {each.fold: each.fold.split()[0].lower() for each in settings if each.fold}
    if FEATURES.name in context.settings:  # its fold is named after the kind in use
        words[FEATURES.fold] = context.settings[FEATURES.name]
    folds = [*dict.fromkeys(words.values())]
    if len(folds) <= 2:
        _draw_section(context, settings, cursor)
    elif _draw_fold(context, ", ".join(folds[:3]).capitalize() + "…", cursor, MORE):
        indented = FRect(cursor.left + 8, cursor.top, cursor.width - 8, 0)
        _draw_section(context, settings, indented)
        cursor.top = indented.top


def _draw_differences(context: Context, cursor: FRect) -> None:
    differences = context.run.setup.agent.differences(context.settings, context.run.world)
    if differences and _draw_fold(context, "Unlike the lectures", cursor):
        canvas, dim = context.canvas, context.theme.dim
        for difference in differences:
            canvas.circle((cursor.left + 4, cursor.top + 9), 1.6, dim)
            at = cursor.left + 17, cursor.top
            cursor.top += canvas.paragraph(difference, at, cursor.width - 17, SMALL, dim) + 4


def _draw_section(context: Context, settings: Sequence[Setting], cursor: FRect) -> None:
    draw_matrices(context, [each for each in settings if each.cell], cursor)
    settings = [each for each in settings if not each.cell]
    for fold in dict.fromkeys(["", *(setting.fold for setting in settings)]):
        if not fold or _draw_fold(context, fold, cursor):
            for setting in (each for each in settings if each.fold == fold):
                draw_setting(context, setting, cursor)


def unfold(context: Context, name: str) -> None:
    """Open whatever hides this setting."""
    if (setting := context.run.setup.declared.get(name)) and setting.fold:
        opened: set[str] = context.kept(set, "open folds")
        opened |= {setting.fold, MORE}


def _draw_fold(context: Context, title: str, cursor: FRect, name: str = "") -> bool:
    """Returns whether it is open."""
    fold = name or title
    ui, theme = context.ui, context.theme
    opened: set[str] = context.kept(set, "open folds")
    row = FRect(cursor.left - 6, cursor.top, cursor.width + 12, 28)
    ui.chevron((cursor.left + 4, row.centery), fold in opened)
    ink = theme.text if ui.is_hot(fold) or fold in opened else theme.dim
    context.canvas.text(title, (cursor.left + 17, row.centery), BODY, ink)
    ui.control(HitArea(fold, row, click=partial(opened.symmetric_difference_update, {fold})), 6)
    cursor.top += 32 if fold in opened else 28
    return fold in opened


def _draw_seed(context: Context, row: FRect) -> None:
    canvas, seed = context.canvas, str(context.run.setup.seed)
    canvas.text("Seed", row.midleft, BODY, context.theme.dim)

    def accept(text: str) -> None:
        number = parse_number(text, whole=True)
        if number is None or not number.is_integer():
            raise QscopeError(f"the seed must be a whole number, not '{text}'")
        context.command(opening.reset, check_seed(int(number)))()

    tip = "It decides every random choice: one seed, one run. Typing another starts learning again."
    context.ui.field("seed", FRect(row.right - 110, row.top, 110, row.height), seed, accept, tip)
