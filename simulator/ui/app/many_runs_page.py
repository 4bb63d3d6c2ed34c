"""Where the cards of Many runs lie, and when each is redrawn."""

from pygame import FRect

from simulator.ui.app.panel import Panel
from simulator.ui.context import Context
from simulator.ui.panels import layout as layouts
from simulator.ui.panels import strip
from simulator.ui.panels.enlarge import MANY_CURVES, PATHS, SETTINGS_MAP
from simulator.ui.panels.many_runs.chart import CURVES, draw_chart, run_near
from simulator.ui.panels.many_runs.foot import draw_foot
from simulator.ui.panels.many_runs.paths import draw_paths, has_paths
from simulator.ui.panels.many_runs.settings_map import draw_settings_map
from simulator.ui.panels.many_runs.shared import Pointed, current_figure, view_of
from simulator.ui.panels.notice import place_band
from simulator.ui.panels.sidebar import draw_sidebar
from simulator.ui.parts.setting_rows import settings_as_shown

CHART_SHARE, LESSON_SHARE, PATHS_SHARE = 0.575, 0.64, 0.575
UNUSED_MAP = 124  # the height of its card, which only offers to draw it


def arrange_many_runs(
    context: Context, layout: layouts.Layout, top_bar: Panel
) -> tuple[list[Panel], FRect | None]:
    """The panels in the order of drawing, and where any notice lies."""
    room, notice = layout.stage.union(layout.bars), None
    if context.enlarged == PATHS and not has_paths(context):
        context.enlarged = ""
    if context.enlarged:
        room, under = layouts.lay_out_enlarged(context.canvas.rect)
        places, lesson = {context.enlarged: room}, room
    else:
        places, lesson = _places(context, layout, room)
    if context.snapshot.notice:
        # Only the chart makes room. A map that moved would put another cell under the pointer.
        notice = place_band(context, context.snapshot.notice, places.get(MANY_CURVES, room))
        if MANY_CURVES in places:
            places[MANY_CURVES].height -= notice.height + layout.gap
    settings, options = settings_as_shown(context), view_of(context).options
    if context.enlarged:
        sliders, *rest = strip.split_strip(under)
        return [
            *_cards(context, places),
            Panel(strip.draw_sliders, sliders, settings),
            Panel(draw_foot, rest[0].union(rest[1]), options),
        ], notice
    panels = [top_bar, Panel(draw_sidebar, layout.sidebar, settings), *_cards(context, places)]
    if context.lesson:
        panels.append(Panel(context.lesson.draw, lesson, (context.run, view_of(context)), 0.2))
    return [*panels, Panel(draw_foot, layout.transport, options)], notice


def _places(
    context: Context, layout: layouts.Layout, room: FRect
) -> tuple[dict[str, FRect], FRect]:
    """Of the cards, and of any lesson, which lies beside the chart."""

    def side_by_side(rect: FRect, second: float) -> tuple[FRect, FRect]:
        first = FRect(rect.topleft, (rect.width - second - layout.gap, rect.height))
        return first, FRect(rect.right - second, rect.top, second, rect.height)

    share = LESSON_SHARE if context.lesson else CHART_SHARE
    upper = FRect(room.topleft, (room.width, round(room.height * share)))
    if not (context.lesson or has_paths(context) or view_of(context).options.mapped):
        upper.height = max(upper.height, room.height - layout.gap - UNUSED_MAP)
    lower = FRect(room.left, upper.bottom + layout.gap, room.width, 0)
    lower.height = room.bottom - lower.top
    beside, lesson = side_by_side(upper, layout.lesson.width)
    if has_paths(context):
        paths, settings_map = side_by_side(lower, round(room.width * (1 - PATHS_SHARE)))
        chart = beside if context.lesson else upper
        return {MANY_CURVES: chart, PATHS: paths, SETTINGS_MAP: settings_map}, lesson
    if context.lesson:
        chart = side_by_side(room, lesson.width)[0]
        return {MANY_CURVES: chart, SETTINGS_MAP: side_by_side(lower, lesson.width)[1]}, lesson
    return {MANY_CURVES: upper, SETTINGS_MAP: lower}, lesson


def _cards(context: Context, places: dict[str, FRect]) -> list[Panel]:
    ui, view, pointed = context.ui, view_of(context), context.kept(Pointed)
    under = ui.hit_area_at(ui.pointer)
    free = not (ui.menu or ui.dialog or ui.steering)
    pointed_at = (name for name, rect in places.items() if rect.collidepoint(ui.pointer))
    over = next(pointed_at, "") if free else ""
    if under and under.name == CURVES and free:
        pointed.run = run_near(context, ui.pointer)
    elif over != PATHS:
        pointed.run = None
    figures = view.options, current_figure(context), view.latest, view.problem, pointed.run
    settings = view.options, view.settings_map, view.problem, settings_as_shown(context)
    # The lower cards wait for the chart and take turns, so that no frame of a drag is long.
    cards = {
        MANY_CURVES: (
            draw_chart,
            (figures, view.before, bool(ui.held), context.snapshot.busy),
            0.0,
        ),
        PATHS: (draw_paths, (figures, over == PATHS and ui.pointer), 0.03),
        SETTINGS_MAP: (draw_settings_map, (settings, over == SETTINGS_MAP and ui.pointer), 0.06),
    }
    return [
        Panel(draw, places[name], key, seconds, name, heavy=name == MANY_CURVES)
        for name, (draw, key, seconds) in cards.items()
        if name in places
    ]
