"""Draws every panel that has something new to show, and whatever floats above them."""

from functools import partial

from pygame import FRect

from simulator.ui.app.many_runs_page import arrange_many_runs
from simulator.ui.app.panel import Panel
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.panels import layout as layouts
from simulator.ui.panels import strip
from simulator.ui.panels.badge import evaluations_shown
from simulator.ui.panels.enlarge import MANY_RUNS_CARDS, STAGE, VIEW_CARD, draw_enlarge_button
from simulator.ui.panels.equation import draw_equation
from simulator.ui.panels.layout import Layout
from simulator.ui.panels.lesson.card import take_up_lesson
from simulator.ui.panels.notice import draw_notice, place_band, place_notice
from simulator.ui.panels.race import is_stacked
from simulator.ui.panels.side import ACTION_PANELS, PANELS, SidePanel
from simulator.ui.panels.sidebar import draw_sidebar
from simulator.ui.panels.stage import draw_stage, draw_stage_frame
from simulator.ui.panels.stage_views import StageView, chosen_stage_view
from simulator.ui.panels.top_bar import draw_top_bar
from simulator.ui.panels.transport import draw_transport
from simulator.ui.parts.setting_rows import settings_as_shown
from simulator.ui.toolkit.popups import draw_menu, draw_tip
from simulator.ui.toolkit.theme import BODY

LOWEST_CHART = 185


def draw_page(context: Context, seconds: float) -> None:
    take_up_lesson(context)
    ui, notice = context.ui, context.snapshot.notice
    panels, notice_rect = _arrange(context)
    context.cards = {each.card: each.rect for each in panels if each.card}
    ui.arrange([(each.draw, each.rect) for each in panels])
    ui.stale |= bool(notice and notice.progress) and ui.every(0.1)
    ui.begin()
    ui.waiting = bool(notice and notice.progress)
    _draw_panels(context, panels)
    if notice and notice_rect:
        draw_notice(context, notice, notice_rect)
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


def _draw_panels(context: Context, panels: list[Panel]) -> None:
    ui, drawn = context.ui, 0
    learning = context.snapshot.playing or context.snapshot.many_runs
    for each in panels:
        every = each.seconds / (3 if ui.held else 1) if learning else 0
        key, every = (drawn, 0) if each.follows else (each.key, every)
        draw = partial(_draw_panel, context, each)
        drawn = ui.region(each.card or each.draw.__name__, each.rect, key, draw, every, each.heavy)


def _draw_panel(context: Context, panel: Panel) -> None:
    panel.draw(context, panel.rect)
    if panel.card:
        draw_enlarge_button(context, panel.card, panel.rect)


def _arrange(context: Context) -> tuple[list[Panel], FRect | None]:
    """The panels in the order of drawing, and where any notice lies."""
    snapshot, run, window = context.snapshot, context.snapshot.run, context.canvas.rect
    view = chosen_stage_view(context) if run else None
    low = bool(run and is_stacked(context) and not context.lesson)
    foot = layouts.TALL_FOOT if view else layouts.LOW_FOOT if low else layouts.FOOT
    layout = layouts.lay_out(window, foot, context.preferences.projector)
    key = run and (run.setup, evaluations_shown(run), run.world)
    top_bar = Panel(draw_top_bar, layout.top_bar, key, 0.2)
    if (context.enlarged in MANY_RUNS_CARDS) != bool(snapshot.many_runs):
        context.enlarged = ""  # it was a card of the other page
    if run and snapshot.many_runs:
        return arrange_many_runs(context, layout, top_bar)
    card, under = layouts.lay_out_enlarged(window)
    corner = layout.under_lesson if context.lesson else layout.column
    notice = None
    if snapshot.notice and context.enlarged:
        notice = place_band(context, snapshot.notice, card)
        card.height -= notice.height + 6
    elif snapshot.notice and view and not context.lesson:
        notice = place_band(context, snapshot.notice, layout.stage.union(layout.column))
        layout.stage.height = layout.column.height = notice.top - layout.gap - layout.stage.top
    elif snapshot.notice:
        notice = place_notice(context, snapshot.notice, corner)

    if run is None:
        return [top_bar, Panel(_draw_waiting, layout.stage, snapshot)], notice
    if context.enlarged:
        cards = _cards(context, layout, view, None)
        chosen = [each for each in cards if each.card == context.enlarged]
        shown = chosen if chosen and context.enlarged != STAGE else _stage(context, card, view)
        shown = [each._replace(rect=card, follows=False) for each in shown]
        return shown + _strip(context, under), notice
    settings = settings_as_shown(context)
    return [
        top_bar,
        Panel(draw_sidebar, layout.sidebar, settings, 0 if context.ui.held else 0.25),
        *_cards(context, layout, view, notice),
        Panel(draw_transport, layout.transport, snapshot, 0.2),
    ], notice


def _stage(context: Context, rect: FRect, view: StageView | None) -> list[Panel]:
    shown, rival, ui = context.shown, context.rival, context.ui
    motion = shown.age if shown.moving or (rival and rival.shown.moving) else None
    key = context.snapshot, motion, context.expecting, ui.held and ui.pointer
    seconds = view.seconds if view else painter_of(context).redraw_seconds
    return [
        Panel(draw_stage_frame, rect, context.run.setup),
        Panel(draw_stage, rect, key, seconds, STAGE),
    ]


def _cards(
    context: Context, layout: Layout, view: StageView | None, notice: FRect | None
) -> list[Panel]:
    """The stage, and what lies under and beside it."""
    run, step, lesson = context.snapshot.run, context.shown.step, context.lesson
    wide = view and not lesson
    panels = _stage(context, layout.stage.union(layout.column) if wide else layout.stage, view)
    is_tall = lesson and lesson.reviewing and not (notice or context.enlarged)
    sides = [] if wide or is_tall else _side_panels(context, layout, notice)
    has_bars = lesson or any(rect is layout.bars for _, rect in sides)
    foot = layout.equation if has_bars else layout.equation.union(layout.bars)
    # A view's card would give away a hidden update, and guesses are typed into the equation.
    if view and not context.hiding:
        panels.append(Panel(view.draw_card, foot, panels[-1].key, view.card_seconds, VIEW_CARD))
    else:
        draw = strip.draw_equation_row if layout.has_low_foot else draw_equation
        panels.append(Panel(draw, foot, (context.picked, step, run), 0.07))
    for side, rect in sorted(sides, key=lambda pair: pair[0] not in ACTION_PANELS):
        key = run, side.shows_step and step
        panels.append(Panel(side.draw, rect, key, side.seconds, side.name, side in ACTION_PANELS))
    if lesson:
        rect = layout.lesson.union(layout.under_lesson) if is_tall else layout.lesson
        panels.append(Panel(lesson.draw, rect, run, 0.2))
    return panels


def _side_panels(
    context: Context, layout: Layout, notice: FRect | None
) -> list[tuple[SidePanel, FRect]]:
    column, room = [each for each in PANELS if each.applies(context.run)], layout.column
    if notice and notice.width == room.width and not context.lesson:
        room = FRect(room.topleft, (room.width, notice.top - layout.gap - room.top))
        column = column[: max(int(room.height // LOWEST_CHART), 1)]
    placed = list(zip(column, layout.rows(room, len(column)), strict=True))
    bars = [each for each in ACTION_PANELS if each.applies(context.run)]
    placed += [(each, layout.bars) for each in bars[: not layout.has_low_foot]]
    if not (lesson := context.lesson):
        return placed
    # There is room for one: the one that the page names, the insets for a chart, or else the first.
    wanted = context.enlarged or lesson.panel
    fallback = "" if wanted == "bars" else "insets"
    shown = max(placed, key=lambda pair: (pair[0].name == wanted, pair[0].name == fallback))
    return [(shown[0], layout.under_lesson)]


def _strip(context: Context, rect: FRect) -> list[Panel]:
    sliders, equation, status = strip.split_strip(rect)
    return [
        Panel(
            strip.draw_sliders, sliders, settings_as_shown(context), 0.25 * (not context.ui.held)
        ),
        Panel(strip.draw_equation_row, equation, context.picked or context.shown.step, 0.07),
        Panel(strip.draw_status, status, context.snapshot, 0.2),
    ]


def _draw_waiting(context: Context, rect: FRect) -> None:
    context.ui.card(rect)
    context.ui.message(rect, context.snapshot.busy, BODY)
