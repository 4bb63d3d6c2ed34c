"""The curve of a bandit run's regret."""

import numpy as np
from pygame import FRect

from simulator.analysis.curves import REGRET, regret_of
from simulator.common.words import brief
from simulator.ui.context import Context
from simulator.ui.parts.charts import first_step_shown, plot_over_run
from simulator.ui.toolkit.screen import HitArea


def draw_regret(context: Context, rect: FRect) -> str:
    if context.hiding:
        context.ui.message(rect, "Answers are hidden.")
        return ""
    run, theme, first = context.run, context.theme, first_step_shown(context)
    racers = [(run.rival, theme.rival), (run, theme.accent if run.rival else theme.error)]
    curves = []
    for racer, colour in racers:
        if racer:
            pulls, regret = regret_of(racer.record)
            shown = pulls >= min(first, pulls[-1])
            curves.append((pulls[shown], regret[shown], colour))
    heights = np.array([0, 1, *(regret[-1] for _, regret, _ in curves)])
    plot = plot_over_run(context, rect, context.steady_range("regret", heights))
    for pulls, regret, colour in curves:
        plot.curve(pulls, regret, colour, 2)
    context.ui.add(HitArea("regret", plot.area, REGRET.about))
    return "fork: " * bool(run.rival) + brief(heights[-1])
