"""The curve of the greedy policy's distance from the best one, where the world knows that."""

import math

import numpy as np
from pygame import FRect

from simulator.evaluation.exact_solution import TOLERANCE
from simulator.evaluation.greedy import error_of
from simulator.ui.context import Context
from simulator.ui.parts.charts import first_step_shown, percent, plot_over_run
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.plot import NOTE
from simulator.ui.toolkit.screen import HitArea

DECADES = Scale(-4, 1)  # 0.01% to 1000%


def draw_policy_error(context: Context, rect: FRect) -> str:
    run, theme = context.run, context.theme
    now = error_of(run.world, run.policy)
    if context.hiding or math.isinf(now):
        text = "Answers are hidden." if context.hiding else "There is no best policy to aim for."
        context.ui.message(rect, text)
        return ""
    first = first_step_shown(context)
    labels = {float(power): percent(10.0**power) for power in range(-4, 2)}
    plot = plot_over_run(context, rect, DECADES, labels)
    # Labelled on the right, since the curve crosses it on the left.
    mark, area = float(plot.y(math.log10(TOLERANCE))), plot.area
    context.canvas.rule((area.left, mark), (area.right, mark), theme.reward, dash=4)
    context.canvas.text("solved", (area.right, mark - 9), NOTE, theme.reward, "right")
    racers = [(run.rival, theme.rival), (run, theme.accent)] if run.rival else [(run, theme.error)]
    for racer, colour in racers:
        rows = [(each.step, -each.grade) for each in racer.evaluations if each.step >= first]
        if not context.playback.watching_best:
            rows.append((racer.steps, error_of(racer.world, racer.policy)))
        if rows:
            steps, errors = np.transpose(rows)
            plot.curve(steps, np.log10(np.clip(errors, 10.0**DECADES.low, 1e9)), colour, 2)
    tip = "The distance from the exact answer, as a share of that answer. The scale is logarithmic."
    context.ui.add(HitArea("policy error", plot.area, tip))
    return f"fork: {percent(now)}" if run.rival else percent(now)
