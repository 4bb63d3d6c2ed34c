"""Draws every panel that has something new to show, and whatever floats above them."""

from collections.abc import Callable, Hashable
from functools import partial

from pygame import FRect

from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.panels.action_curve import draw_action_curve
from simulator.ui.panels.badge import evaluations_shown
from simulator.ui.panels.equation import draw_equation
from simulator.ui.panels.insets import draw_insets
from simulator.ui.panels.layout import Layout, lay_out
from simulator.ui.panels.learning_curve import draw_learning_curve
from simulator.ui.panels.lesson.card import take_up_lesson
from simulator.ui.panels.notice import draw_notice
from simulator.ui.panels.sidebar import draw_sidebar
from simulator.ui.panels.stage import draw_stage, draw_stage_frame
from simulator.ui.panels.top_bar import draw_top_bar
from simulator.ui.panels.transport import draw_transport
from simulator.ui.parts.action_bars import draw_action_bars
from simulator.ui.parts.setting_rows import settings_as_shown
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.popups import draw_menu, draw_tip
from simulator.ui.toolkit.theme import BODY


def draw_page(context: Context, seconds: float) -> None:
    take_up_lesson(context)
    ui, layout = context.ui, lay_out(context.canvas.rect)
    notice = context.snapshot.notice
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

    def panel(
        draw: Callable[[Context, FRect], None], rect: FRect, key: Hashable, every: float = 0
    ) -> None:
        every = every / (3 if context.ui.held else 1) if snapshot.playing else 0
        context.ui.region(draw.__name__, rect, key, partial(draw, context, rect), every)

    panel(draw_top_bar, layout.top_bar, run and (run.setup, evaluations_shown(run), run.world), 0.2)
    if run is None:
        panel(_draw_waiting, layout.stage, snapshot)
        return
    shown = context.shown
    step = shown.step
    panel(draw_sidebar, layout.sidebar, settings_as_shown(context), 0 if context.ui.held else 0.25)
    panel(draw_stage_frame, layout.stage, (run.setup, snapshot.notice))
    motion = shown.age if shown.moving or (context.rival and context.rival.shown.moving) else None
    panel(
        draw_stage,
        layout.stage,
        (snapshot, motion, context.expecting, context.ui.held and context.ui.pointer),
        painter_of(context).redraw_seconds,
    )
    panel(draw_equation, layout.equation, context.picked or step, 0.07)
    draw_actions = draw_action_curve if run.world.actions.range else draw_action_bars
    sides = (
        ("curve", draw_learning_curve, layout.curve, run, 0.3),
        ("", draw_insets, layout.insets, (run, step), 0.3),
        ("bars", draw_actions, layout.bars, (run, step), 0.07),
    )
    if lesson := context.lesson:
        panel(lesson.draw, layout.lesson, run, 0.2)
        _, draw, _, key, every = next((side for side in sides if side[0] == lesson.panel), sides[1])
        panel(draw, layout.under_lesson, key, every)
    else:
        for _, draw, rect, key, every in sides:
            panel(draw, rect, key, every)
    panel(draw_transport, layout.transport, snapshot, 0.2)


def _draw_waiting(context: Context, rect: FRect) -> None:
    context.ui.card(rect)
    context.canvas.text(context.snapshot.busy, rect.center, BODY, context.theme.dim, "centre")
    if notice := context.snapshot.notice:
        draw_notice(context, inset(rect, 12, 12, 12, 12), notice)
