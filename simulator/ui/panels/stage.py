"""The world, with its view tabs, colour bar and notices; in a race, both worlds."""

from pygame import FRect

from simulator.analysis.race import Side, differences
from simulator.session.commands import travel
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.painters import painter_of
from simulator.ui.painters.replay_points import REPLAY
from simulator.ui.panels.notice import draw_notice
from simulator.ui.panels.stage_views import chosen_stage_view, stage_views_for
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.theme import SMALL, STRONG, Colour
from simulator.ui.toolkit.widgets import choices_of

HEADER = 56
CAPTION = 30
RACE_TITLE = 64


def _caption(context: Context) -> tuple[str, Colour]:
    snapshot, theme, run = context.snapshot, context.theme, context.run
    if snapshot.remark:
        return snapshot.remark, theme.accent
    if snapshot.pilot:
        text = "Hold an action's key; the first press begins. M hands the controls back."
        return text, theme.accent
    if view := chosen_stage_view(context):
        return view.caption(context), theme.dim
    if context.playback.watching_best and run.best_policy:
        step = run.best_policy.evaluation.step
        return f"Showing the best policy so far, from step {step:,}", theme.reward
    if caption := painter_of(context).caption():
        return caption, theme.text
    if run.settled:
        text = "Converged: no backup changes any value. Change γ or the world to plan again."
        return text, theme.reward
    if context.shown.demonstration:
        text = "Showing the greedy policy in real time, while training goes on behind it"
        return text, theme.reward
    if run.end > run.steps:
        text = f"Gone back from step {run.end:,}. Going on retraces it, until you change something."
        return text, theme.old
    if not run.agent.acts:
        text = "Planning from the model. Yellow is the state in the equation; violet, what it read."
        return text, theme.dim
    if snapshot.playing:
        return "Showing every training step, random moves included", theme.dim
    return painter_of(context).hint, theme.dim


def draw_stage_frame(context: Context, rect: FRect) -> None:
    """What changes seldom."""
    painter, ui = painter_of(context), context.ui
    ui.card(rect)
    views = painter.views()
    if context.rival:
        views = {view: about for view, about in views.items() if painter.fits_in_half(view)}
    views = views | {view.name: view.about for view in stage_views_for(context)}
    if painter.view not in views:
        painter.view = next(iter(views))
    if painter.view != REPLAY:
        context.picked = None
    choices = choices_of(painter, "view", views)
    painter.header_left = ui.tabs(choices, (rect.left + 12, rect.top + 12)).right + 12
    painter.area = inset(rect, 12, HEADER, 12, CAPTION)
    if notice := context.snapshot.notice:
        painter.area = inset(painter.area, 0, draw_notice(context, painter.area, notice) + 8, 0, 0)


def draw_stage(context: Context, rect: FRect) -> None:
    canvas, theme, painter = context.canvas, context.theme, painter_of(context)
    area = painter.area
    header = FRect(painter.header_left, rect.top + 14, rect.right - 16 - painter.header_left, 28)
    canvas.fill(header, theme.panel)
    if context.rival:
        _draw_race(context, context.rival, area)
    elif view := chosen_stage_view(context):
        view.draw(context, area, header)
    else:
        with canvas.clipped(area):
            painter.draw(area)
        painter.draw_colour_bar(header)

    foot = FRect(area.left, area.bottom, area.width, CAPTION - 2)
    canvas.fill(foot, theme.panel)
    caption, ink = _caption(context)
    canvas.text(canvas.shortened(caption, SMALL, foot.width), foot.center, SMALL, ink, "centre")


def _differences(run: RunView, other: RunView) -> str:
    return differences(*(Side(each.setup, each.settings, each.chosen) for each in (run, other)))


def _draw_race(context: Context, rival: Context, area: FRect) -> None:
    canvas, theme, ui = context.canvas, context.theme, context.ui
    painter_of(rival).view = painter_of(context).view
    canvas.fill(area, theme.panel)
    layout = context.run.world.layout
    stacked = layout is not None and layout.shape[1] > 1.8 * layout.shape[0]  # a wide map
    size = (area.width, area.height / 2 - 4) if stacked else (area.width / 2 - 8, area.height)
    half = FRect(area.topleft, size)
    for racer, other, title, colour in (
        (rival, context, "Original", theme.rival),
        (context, rival, "Fork", theme.accent),
    ):
        is_fork, painter = racer is context, painter_of(racer)
        width = canvas.text(title, (half.left + 2, half.top + 14), STRONG, colour) + 10
        about = canvas.shortened(_differences(racer.run, other.run), SMALL, half.width - width - 70)
        canvas.text(about, (half.left + 2 + width, half.top + 14), SMALL)
        keep = context.command(travel.end_race, is_fork)
        tip = "End the race, and go on with this one."
        ui.button("Keep", FRect(half.right - 60, half.top, 60, 28), keep, tip, name=f"keep {title}")
        scene = inset(half, 0, RACE_TITLE - 30 * stacked, 0, 0)
        with canvas.clipped(scene), ui.disabled(not is_fork):
            painter.draw(scene)
        bar = FRect(half.left, half.top + 36, half.width, 20)
        painter.draw_colour_bar(bar.move(-76, -32) if stacked else bar)
        half.bottomright = area.bottomright
