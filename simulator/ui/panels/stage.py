"""The world, with its view tabs, colour bar and notices."""

from functools import partial

from pygame import FRect

from simulator.ui.canvas import inset
from simulator.ui.context import Context
from simulator.ui.heat import colour_bar
from simulator.ui.painters import PAINTERS
from simulator.ui.painters.base import Painter
from simulator.ui.painters.replay_points import REPLAY
from simulator.ui.panels.notice import draw_notice
from simulator.ui.theme import SMALL, Colour
from simulator.ui.widgets import Choice

HEADER = 56
CAPTION = 30


def painter_of(context: Context) -> Painter:
    return context.kept(partial(PAINTERS[context.run.world.kind], context), "painter")


def _caption(context: Context) -> tuple[str, Colour]:
    snapshot, theme = context.snapshot, context.theme
    if snapshot.remark:
        return snapshot.remark, theme.accent
    if snapshot.pilot:
        return (
            "Hold the arrow keys; the first press begins. M hands the controls back.",
            theme.accent,
        )
    if context.playback.watching_best and (champion := context.run.champion):
        return f"Showing the best policy so far, from step {champion.verdict.step:,}", theme.reward
    if caption := painter_of(context).caption():
        return caption, theme.text
    if context.run.settled:
        return (
            "Converged: no backup changes any value. Change γ or the world to plan again.",
            theme.reward,
        )
    if context.shown.demonstration:
        return (
            "Showing the greedy policy in real time, while training goes on behind it",
            theme.reward,
        )
    if context.run.setup.agent.plans:
        return (
            "Planning from the model. Yellow is the state in the equation; violet, what it read.",
            theme.dim,
        )
    if snapshot.playing:
        return "Showing every training step, random moves included", theme.dim
    return painter_of(context).hint, theme.dim


def draw_stage_frame(context: Context, rect: FRect) -> None:
    """What changes seldom."""
    painter, ui = painter_of(context), context.ui
    ui.card(rect)
    views = painter.views()
    if painter.view not in views:
        painter.view = next(iter(views))
    if painter.view != REPLAY:
        context.picked = None
    choices = [
        Choice(view, partial(setattr, painter, "view", view), about, view == painter.view)
        for view, about in views.items()
    ]
    painter.header_left = ui.tabs(choices, (rect.left + 12, rect.top + 12)).right + 12
    painter.area = inset(rect, 12, HEADER, 12, CAPTION)
    if notice := context.snapshot.notice:
        painter.area = inset(painter.area, 0, draw_notice(context, painter.area, notice) + 8, 0, 0)


def draw_stage(context: Context, rect: FRect) -> None:
    canvas, theme, painter = context.canvas, context.theme, painter_of(context)
    area = painter.area
    with canvas.clipped(area):
        painter.draw(area)

    header = FRect(painter.header_left, rect.top + 14, rect.right - 16 - painter.header_left, 28)
    canvas.fill(header, theme.panel)
    if painter.scale:
        colour_bar(canvas, header, painter.scale, painter.scale_label)

    foot = FRect(area.left, area.bottom, area.width, CAPTION - 2)
    canvas.fill(foot, theme.panel)
    caption, ink = _caption(context)
    canvas.text(canvas.shortened(caption, SMALL, foot.width), foot.center, SMALL, ink, "centre")
