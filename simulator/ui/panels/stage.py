"""The world, with its view tabs, colour bar, task and caption; in a race, both worlds."""

from functools import partial

from pygame import FRect

from simulator.explain.wording import worded
from simulator.ui.context import Context
from simulator.ui.context.playback import playing_caption
from simulator.ui.painters import painter_of
from simulator.ui.painters.base import share_scale
from simulator.ui.painters.replay_points import REPLAY
from simulator.ui.panels.layout import STAGE_CAPTION, STAGE_HEADER
from simulator.ui.panels.race import draw_race
from simulator.ui.panels.stage_views import chosen_stage_view, stage_views_for
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import SMALL, Colour
from simulator.ui.toolkit.widgets import choices_of

TASK_ROW = 19


def _caption(context: Context) -> tuple[str, Colour]:
    snapshot, theme, run = context.snapshot, context.theme, context.run
    if snapshot.remark:
        return snapshot.remark, theme.accent
    if snapshot.pilot:
        aim = "take it" if run.step and not run.step.ending else "begin"
        text = f"You are in control: hold an action's key to {aim}. M hands the controls back."
        return text, theme.accent
    if view := chosen_stage_view(context):
        return view.caption(context), theme.dim
    if context.playback.watching_best and run.best_policy:
        step = run.best_policy.evaluation.step
        return f"Showing the best policy so far, from step {step:,}", theme.reward
    if caption := painter_of(context).caption():
        return caption, theme.text
    if run.settled:
        text = "Finished: no value changes any more. Change γ or the world to plan again."
        return text, theme.reward
    if run.end > run.steps:
        text = f"Rewound from step {run.end:,}. The same steps repeat, unless you change something."
        return text, theme.old
    if text := playing_caption(snapshot, context.playback):
        return text, theme.reward if context.shown.demonstration else theme.text
    if not run.agent.acts:
        text = "Planning from the world's rules. Yellow is being updated, from the violet states."
        return text, theme.dim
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
    choices = choices_of(painter, "view", views, partial(worded, context.run.world))
    painter.header_left = ui.tabs(choices, (rect.left + 12, rect.top + 8)).right + 12
    painter.area = inset(rect, 12, STAGE_HEADER, 12, STAGE_CAPTION)
    if chosen_stage_view(context):  # which shows the agent, not the world, and needs the room
        painter.area = inset(painter.area, 0, -TASK_ROW, 0, 0)


def _draw_task(context: Context, row: FRect) -> None:
    canvas, task = context.canvas, context.run.world.task
    fitted = canvas.shortened(task, SMALL, row.width)
    canvas.fill(row, context.theme.panel)
    canvas.text(fitted, row.midleft, SMALL)
    if fitted != task:
        context.ui.add(HitArea("task", row, task))


def draw_stage(context: Context, rect: FRect) -> None:
    canvas, theme, painter = context.canvas, context.theme, painter_of(context)
    area = painter.area
    header = FRect(painter.header_left, rect.top + 10, rect.right - 24 - painter.header_left, 28)
    canvas.fill(header, theme.panel)
    if view := chosen_stage_view(context):
        view.draw(context, area, header)
    else:
        _draw_task(context, FRect(rect.left + 14, rect.top + 44, rect.width - 28, TASK_ROW))
        if context.rival:
            draw_race(context, context.rival, area)
        else:
            share_scale([painter])  # a race may just have ended
            with canvas.clipped(area):
                painter.draw(area)
        painter.draw_colour_bar(header)

    foot = FRect(area.left, area.bottom, area.width, STAGE_CAPTION - 1)
    canvas.fill(foot, theme.panel)
    caption, ink = _caption(context)
    canvas.text(canvas.shortened(caption, SMALL, foot.width), foot.center, SMALL, ink, "centre")
