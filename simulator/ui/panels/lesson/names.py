"""The names on a page that only the window knows. A student sees the usual in place of a slip."""

from collections.abc import Iterator
from contextlib import closing

import pygame

from simulator.common.errors import QscopeError, unknown
from simulator.lessons.lesson import Page
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.panels.insets import INSETS
from simulator.ui.panels.side import ACTION_PANELS, PANELS
from simulator.ui.panels.stage_views import STAGE_VIEWS
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.theme import load_theme
from simulator.ui.toolkit.widgets import Widgets

BUTTONS = "play", "Back", "Step", "Next change", "Reset"


def unknown_names(context: Context, page: Page) -> Iterator[QscopeError]:
    run = context.run
    views = [*painter_of(context).views(), *(each.name for each in STAGE_VIEWS)]
    panels = dict.fromkeys([each.name for each in (*PANELS, *ACTION_PANELS)])
    panels |= dict.fromkeys(each.name for each in INSETS)
    controls = [*BUTTONS, run.agent.episode_name.capitalize(), *run.setup.declared]
    if page.view and page.view not in views:
        yield unknown("view", page.view, views)
    if page.panel and page.panel not in panels:
        yield unknown("panel", page.panel, panels)
    if page.point_at and not page.action and page.setting not in controls:
        yield unknown("point_at", page.setting, controls)


def unknown_names_off_screen(run: RunView, page: Page) -> list[QscopeError]:
    canvas = Canvas(pygame.Surface((1, 1), 0, 32), 1, load_theme("dark"))
    with closing(Context(None, Widgets(canvas))) as context:
        context.run = run
        return list(unknown_names(context, page))
