"""The agent's and the world's settings. ε, γ and α stay in view; the rest scrolls or folds."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from pygame import FRect

from simulator.errors import QscopeError
from simulator.learners import AGENTS
from simulator.live import opening
from simulator.settings import Setting, parse_number
from simulator.setup import check_seed
from simulator.ui.context import Context
from simulator.ui.panels.setting_rows import draw_setting
from simulator.ui.screen import Spot
from simulator.ui.theme import BODY
from simulator.ui.widgets import Choice

ALWAYS_IN_VIEW = ("epsilon", "gamma", "alpha")
FOOT = 56


def draw_sidebar(context: Context, rect: FRect) -> None:
    ui, setup = context.ui, context.run.setup
    ui.card(rect, "Agent")
    agents = [
        Choice(
            kind.title, context.command(opening.switch_agent, name), kind.about, kind is setup.agent
        )
        for name, kind in AGENTS.items()
        if not kind.objection(context.run.world)
    ]
    chooser = FRect(rect.left + 16, rect.top + 38, rect.width - 32, 34)
    ui.dropdown("agent", setup.agent.title, chooser, agents, setup.agent.about)

    cursor = FRect(chooser.left, chooser.bottom + 14, chooser.width, 0)
    for name in filter(setup.declared.__contains__, ALWAYS_IN_VIEW):
        draw_setting(context, setup.declared[name], cursor)

    values = context.settings
    rest = [
        setting
        for name, setting in setup.declared.items()
        if name not in ALWAYS_IN_VIEW and setting.applies(values)
    ]
    of_world = context.run.world.settings
    area = FRect(rect.left, cursor.top, rect.width, rect.bottom - FOOT - cursor.top)
    with ui.scrolling("settings", area) as cursor:
        _draw_section(context, [each for each in rest if each.name not in of_world], cursor)
        line = cursor.top + 8
        context.canvas.rule((cursor.left, line), (cursor.right, line), context.theme.line)
        ui.heading("World", (cursor.left, line + 22))
        cursor.top += 44
        _draw_section(context, [each for each in rest if each.name in of_world], cursor)
    _draw_seed(context, FRect(chooser.left, rect.bottom - 46, chooser.width, 32))


def _draw_section(context: Context, settings: Sequence[Setting], cursor: FRect) -> None:
    order = list(dict.fromkeys(["", *(setting.fold for setting in settings)]))
    in_order = sorted(settings, key=lambda setting: order.index(setting.fold))
    for fold, members in groupby(in_order, key=lambda setting: setting.fold):
        if not fold or _draw_fold(context, fold, cursor):
            for setting in members:
                draw_setting(context, setting, cursor)


def _draw_fold(context: Context, fold: str, cursor: FRect) -> bool:
    """Returns whether it is open."""
    ui, theme = context.ui, context.theme
    opened: set[str] = context.kept(set, "open folds")
    row = FRect(cursor.left - 6, cursor.top, cursor.width + 12, 28)
    ui.chevron((cursor.left + 4, row.centery), fold in opened)
    ink = theme.text if ui.is_hot(fold) or fold in opened else theme.dim
    context.canvas.text(fold, (cursor.left + 17, row.centery), BODY, ink)
    ui.control(Spot(fold, row, click=partial(opened.symmetric_difference_update, {fold})), 6)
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

    tip = "The same seed gives the same run. Typing another starts learning again."
    context.ui.field("seed", FRect(row.right - 110, row.top, 110, row.height), seed, accept, tip)
