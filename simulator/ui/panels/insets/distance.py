"""The curve of the agent's distance from Q*, and the remedy when it stalls."""

import numpy as np
from pygame import FRect

from simulator.common.words import brief
from simulator.session import steering
from simulator.ui.context import Context
from simulator.ui.parts.charts import plot_over_run, span_of_steps
from simulator.ui.toolkit.canvas import inset
from simulator.ui.toolkit.heat import SteadyRange
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.theme import SMALL


def draw_distance(context: Context, rect: FRect) -> str:
    check, canvas, theme = context.run.check, context.canvas, context.theme
    if check is None or not len(check.distances):
        canvas.text(
            "Answers are hidden." if context.hiding else "Solving…",
            rect.center,
            SMALL,
            theme.dim,
            "centre",
        )
        return ""
    if not check.solution.judged.any():
        canvas.text("Every true value is infinite.", rect.center, SMALL, theme.dim, "centre")
        return "∞"
    if stall := check.stall:
        width = context.ui.button_width(stall.remedy) - 4 if stall.remedy else 0
        button = FRect(rect.right - width, rect.bottom - 32, width, 30)
        canvas.paragraph(
            stall.cause, (rect.left + 2, rect.bottom - 34), rect.width - width - 10, SMALL.sized(12)
        )
        if stall.remedy:
            remedy = context.aimed(steering.remedy, stall.settings)
            context.ui.button(stall.remedy, button, remedy, stall.help, primary=True, name="remedy")
        rect = inset(rect, 0, 0, 0, 38)

    steps, sizes = check.distances[check.distances[:, 0] >= span_of_steps(context)[0].low - 10].T
    values = context.kept(SteadyRange, "distance").around(np.append(sizes, 0), context.run.setup)
    plot = plot_over_run(context, rect, values)
    plot.marks(context.run.marks, worded=False)
    if len(steps):
        plot.curve(steps, sizes, theme.error, 2)
    size, scale = check.distances[-1, 1], check.solution.size
    share = f", {brief(100 * size / scale, 2)}% of the largest |Q*|" if scale else ""
    pairs = "every pair that the agent can reach"
    pairs += " and whose Q* is finite" if check.solution.partly_infinite else ""
    tip = f"The largest |Q − Q*| over {pairs}: now {brief(size)}{share}."
    context.ui.add(HitArea("distance", plot.area, f"{tip} {check.solution.caveat}".strip()))
    figure = brief(size) if size > scale * 1e-6 else "0"
    return f"{figure} where finite" if check.solution.partly_infinite else figure
