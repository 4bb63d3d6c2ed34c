"""Q over a continuous action, as the step beside it saw it. A click takes the next action."""

import numpy as np
from pygame import FRect

from simulator.common.words import brief, fixed
from simulator.learners.ranking import ranking_at
from simulator.session.commands import playing
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import Point, inset
from simulator.ui.toolkit.heat import round_range, round_step
from simulator.ui.toolkit.key_names import key_sign
from simulator.ui.toolkit.plot import TICK
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import SMALL

POINTS = 41
REACH = 1.5  # times the range of random moves


def draw_action_curve(context: Context, rect: FRect) -> None:
    canvas, theme, shown = context.canvas, context.theme, context.shown
    world, step = context.run.world, shown.step
    ranking = step and step.before
    context.ui.card(rect, "Choice in this step" if ranking else "Actions now")
    # The scene is the whole state, with the past that an observation leaves out.
    ranking = ranking or ranking_at(context.estimate, world, shown.scenes[1])
    q_over, best = ranking.q_over, ranking.greedy
    assert world.actions.range and q_over
    below, at_best, above = q_over([best - 1, best, best + 1])
    has_peak = at_best > max(below, above)
    note = f"best a = {fixed(best, 2)}" if has_peak else "Q has no peak"
    canvas.text(note, (rect.right - 16, rect.top + 22), SMALL, align="right")

    # The axis widens by round factors until the best action and the one taken are both on it.
    taken = float(step.action[0]) if step else 0.0
    zoom = round_step(max(1, max(abs(best), abs(taken)) / (REACH * world.actions.range[1])))
    ends = np.multiply(world.actions.range, REACH * zoom)
    actions = np.linspace(ends[0], ends[1], POINTS)
    q = q_over(actions.tolist())
    scale = round_range(float(q.min()), max(float(q.max()), 0))
    labels = [brief(end, 2) for end in scale]
    area = inset(rect, 24 + max(26, *(canvas.width(each, TICK) for each in labels)), 42, 18, 28)

    def x_of(action: float) -> float:
        return float(np.interp(action, ends, (area.left, area.right)))

    def point_of(action: float) -> Point:
        value = q_over([action])[0]
        return x_of(action), float(np.interp(value, scale, (area.bottom - 4, area.top + 4)))

    def action_at(point: Point) -> float:
        return round(float(np.interp(point[0], (area.left, area.right), ends)), 2)

    canvas.box(area, theme.background, 4)
    for label, y in zip(labels, (area.bottom - 5, area.top + 5), strict=True):
        canvas.text(label, (area.left - 7, y), TICK, theme.dim, "right")
    canvas.text("Q", (area.left - 7, area.centery), SMALL, theme.dim, "right")
    keys = {float(each.name): key_sign(each.key) for each in world.actions}
    for action in (zoom * each for each in (*world.actions.range, *keys)):
        x = x_of(action)
        canvas.rule((x, area.top), (x, area.bottom - 18 * (action in keys)), theme.line)
        canvas.text(keys.get(action, ""), (x, area.bottom - 9), SMALL, theme.dim, "centre")
        canvas.text(brief(action), (x, area.bottom + 13), TICK, theme.dim, "centre")
    canvas.text("a", (area.right, area.bottom + 13), SMALL, theme.dim, "right")
    heights = np.interp(q, scale, (area.bottom - 4, area.top + 4))
    xs = np.linspace(area.left, area.right, POINTS)
    canvas.lines(np.column_stack([xs, heights]), theme.accent, 2)
    if has_peak:
        canvas.circle(point_of(best), 4.5, theme.text)
    if step:
        canvas.circle(point_of(taken), 7.5, theme.old, 2)

    def readout(point: Point) -> str:
        action = action_at(point)
        value = brief(q_over([action])[0])
        ring = " The ring is the action taken." if step else ""
        return f"Q = {value} at a = {fixed(action, 2)}.{ring} Click to take this one next."

    def take(point: Point) -> None:
        context.playback.watching_best = False
        context.aimed(playing.step, action_at(point))()

    context.ui.add(HitArea("action curve", area, press=take, readout=readout))
