"""The curve of the agent's distance from Q*, and the remedy when it stalls."""

import numpy as np
from pygame import FRect

from simulator.analysis.stall import Stall
from simulator.common.words import brief
from simulator.explain.wording import worded
from simulator.session.commands import steering
from simulator.ui.context import Context
from simulator.ui.panels.learning_curve import racer_names
from simulator.ui.parts.charts import first_step_shown, plot_over_run
from simulator.ui.toolkit.canvas import inset, line_height
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import SMALL

STYLE = SMALL.sized(12)


def _explanation(context: Context, stall: Stall, solved: bool) -> str:
    """Wrong values off the agent's path are no cause for alarm if that path is as it should be."""
    agent = context.run.agent
    if stall.rarely_tried and solved:
        return "It has the best path. Some rarely tried moves still have wrong values."
    exploring = agent.exploring(context.settings)
    if stall.rarely_tried and agent.on_policy and exploring and context.settings[exploring.name]:
        return f"{agent.title} is expected to prefer a safe path, and rarely tries the rest."
    return stall.cause


def draw_distance(context: Context, rect: FRect) -> str:
    check, canvas, theme = context.run.check, context.canvas, context.theme
    if check is None or not len(check.distances):
        context.ui.message(rect, "Answers are hidden." if context.hiding else "Solving…")
        return ""
    if not check.solution.judged.any():
        context.ui.message(rect, "Every true value is infinite.")
        return "∞"
    if stall := check.stall:
        width = context.ui.button_width(stall.remedy) - 4 if stall.remedy else 0
        button = FRect(rect.right - width, rect.bottom - 32, width, 30)
        solved = bool((tested := context.run.last_evaluation) and tested.solved)
        text, room = _explanation(context, stall, solved), rect.width - width - 10
        height = max(len(canvas.wrap(text, STYLE, room)) * line_height(STYLE), 34)
        canvas.paragraph(text, (rect.left + 2, rect.bottom - height), room, STYLE)
        if stall.remedy:
            remedy = context.aimed(steering.remedy, stall.settings)
            context.ui.button(
                stall.remedy, button, remedy, stall.help, primary=not solved, name="remedy"
            )
        rect = inset(rect, 0, 0, 0, height + 4)

    steps, sizes = check.distances[check.distances[:, 0] >= first_step_shown(context) - 10].T
    plot = plot_over_run(context, rect, context.steady_range("distance", np.append(sizes, 0)))
    if len(steps):
        plot.curve(steps, sizes, theme.error, 2)
    size, scale = check.distances[-1, 1], check.solution.size
    share = f", {brief(100 * size / scale, 2)}% of the largest |Q*|" if scale else ""
    pairs = f"every {'pair' if context.run.world.has_choices else 'state'} that the agent can reach"
    pairs += " and whose Q* is finite" if check.solution.partly_infinite else ""
    tip = f"The largest |Q − Q*| over {pairs}: now {brief(size)}{share}."
    tip = worded(context.run.world, tip)
    context.ui.add(HitArea("distance", plot.area, f"{tip} {check.solution.caveat}".strip()))
    figure = brief(size) if size > scale * 1e-6 else "0"
    if context.run.rival:
        name = racer_names(context.run)[1]
        figure = f"{name if len(name) < 7 else 'fork'}: {figure}"
    return f"{figure} where finite" if check.solution.partly_infinite else figure
