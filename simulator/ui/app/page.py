"""Draws every panel that has something new to show, and whatever floats above them."""

from collections.abc import Callable, Hashable
from functools import partial

from pygame import FRect

from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.panels.badge import evaluations_shown
from simulator.ui.panels.equation import draw_equation
from simulator.ui.panels.layout import Layout, lay_out
from simulator.ui.panels.lesson.card import take_up_lesson
from simulator.ui.panels.notice import draw_notice
from simulator.ui.panels.side import ACTION_PANELS, PANELS, SidePanel
from simulator.ui.panels.sidebar import draw_sidebar
from simulator.ui.panels.stage import draw_stage, draw_stage_frame
from simulator.ui.panels.stage_views import chosen_stage_view
from simulator.ui.panels.top_bar import draw_top_bar
from simulator.ui.panels.transport import draw_transport
from simulator.ui.parts.setting_rows import settings_as_shown
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.popups import draw_menu, draw_tip
from simulator.ui.toolkit.theme import BODY

Draw = Callable[[Context, FRect], None]


def draw_page(context: Context, seconds: float) -> None:
    take_up_lesson(context)
    ui, notice = context.ui, context.snapshot.notice
    view = chosen_stage_view(context) if context.snapshot.run else None
    layout = lay_out(context.canvas.rect, tall_foot=bool(view))
    ui.arrange((view, bool(context.lesson)))
    ui.stale |= bool(notice and notice.progress) and ui.every(0.1)
    ui.begin()
    ui.waiting = bool(notice and notice.progress)
    _draw_panels(context, layout)
    if context.lesson:
        ui.point_at(context.lesson.points_at)
    if ui.dialog:
        ui.dialog()
    draw_menu(ui)
    tip = ui.tip()
    if typing := ui.typing:
        with ui.floating(typing.rect.inflate(8, 8)):
            typing.draw(context.canvas, seconds)
        tip = typing.problem, (typing.rect.left - 14, typing.rect.bottom - 12)
    if tip[0]:
        draw_tip(ui, *tip)
    ui.end((ui.menu, ui.dialog, tip[0] and tip, typing and object()))


def _draw_panels(context: Context, layout: Layout) -> None:
    snapshot, run = context.snapshot, context.snapshot.run

    def panel(draw: Draw, rect: FRect, key: Hashable, every: float = 0, name: str = "") -> None:
        every = every / (3 if context.ui.held else 1) if snapshot.playing else 0
        context.ui.region(name or draw.__name__, rect, key, partial(draw, context, rect), every)

    panel(draw_top_bar, layout.top_bar, run and (run.setup, evaluations_shown(run), run.world), 0.2)
    if run is None:
        panel(_draw_waiting, layout.stage, snapshot)
        return
    shown = context.shown
    step = shown.step
    panel(draw_sidebar, layout.sidebar, settings_as_shown(context), 0 if context.ui.held else 0.25)
    view = chosen_stage_view(context)
    wide = view and not context.lesson
    rect = layout.stage.union(layout.column) if wide else layout.stage
    panel(draw_stage_frame, rect, (run.setup, snapshot.notice))
    motion = shown.age if shown.moving or (context.rival and context.rival.shown.moving) else None
    stage = snapshot, motion, context.expecting, context.ui.held and context.ui.pointer
    panel(draw_stage, rect, stage, view.seconds if view else painter_of(context).redraw_seconds)
    sides = [] if wide else _side_panels(context, layout)
    has_bars = context.lesson or any(rect is layout.bars for _, rect in sides)
    equation = layout.equation if has_bars else layout.equation.union(layout.bars)
    # The view's card would give away the update, and guesses are typed into the equation.
    if view and not context.hiding:
        panel(view.draw_card, equation, stage, view.card_seconds, "view card")
    else:
        panel(draw_equation, equation, context.picked or step, 0.07)
    if context.lesson:
        panel(context.lesson.draw, layout.lesson, run, 0.2)
    for side, rect in sides:
        panel(side.draw, rect, (run, side.shows_step and step), side.seconds, side.name)
    panel(draw_transport, layout.transport, snapshot, 0.2)


def _side_panels(context: Context, layout: Layout) -> list[tuple[SidePanel, FRect]]:
    column = [each for each in PANELS if each.applies(context.run)]
    placed = list(zip(column, layout.rows(len(column)), strict=True))
    placed += [(each, layout.bars) for each in ACTION_PANELS if each.applies(context.run)][:1]
    if not (lesson := context.lesson):
        return placed
    # There is room for one: the one that the page names, or else the insets, or else the first.
    shown = max(placed, key=lambda pair: (pair[0].name == lesson.panel, pair[0].name == "insets"))
    return [(shown[0], layout.under_lesson)]


def _draw_waiting(context: Context, rect: FRect) -> None:
    context.ui.card(rect)
    context.ui.message(rect, context.snapshot.busy, BODY)
    if notice := context.snapshot.notice:
        draw_notice(context, inset(rect, 12, 12, 12, 12), notice)
