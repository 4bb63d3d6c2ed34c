"""What every chart over a run shares: the span of steps, the axes and the legend."""

from dataclasses import dataclass

import numpy as np
from pygame import FRect

from simulator.curves import (
    LONG_RUN,
)
from simulator.history import END_STEP
from simulator.ui.canvas import Point
from simulator.ui.context import Context
from simulator.ui.heat import Scale
from simulator.ui.plot import NOTE, Plot
from simulator.ui.theme import Colour

NEWEST_EPISODES = 100
SPANS = {
    "auto": "The whole run; in a very long one, a log scale or the part around the last change.",
    "all": "From the first step to now.",
    "log": "The whole run, with the early steps stretched.",
    "latest": f"The latest {NEWEST_EPISODES} episodes.",
}


@dataclass
class CurveOptions:
    measure: int = 0
    span: str = "auto"


def plot_over_run(context: Context, rect: FRect, values: Scale) -> Plot:
    """Axes over the steps that the user has chosen to see."""
    steps, log = span_of_steps(context)
    plot = Plot(context.canvas, rect, steps, values, log)
    plot.axes()
    return plot


def span_of_steps(context: Context) -> tuple[Scale, bool]:
    """And whether they lie on a log scale."""
    run, span = context.run, context.kept(CurveOptions).span
    episodes, effort = run.record.episodes, run.setup.tuning.effort
    if span == "latest" and len(episodes) > NEWEST_EPISODES:
        return Scale(episodes[-NEWEST_EPISODES - 1, END_STEP], run.steps), False
    if span == "auto" and run.marks and run.end == run.steps > LONG_RUN / 5 * effort:
        changed = run.marks[-1].first_step
        since = max(run.steps - changed, effort / 4, changed / 100)
        if since < changed / 8:
            return Scale(changed - since, run.steps), False
    # An earlier run is followed some way ahead, so that there is something to race.
    ahead = [min(ghost.record.last_step, 3 * (run.steps + effort)) for ghost in run.ghosts]
    last = max(run.end, 20, *ahead)
    # A linear axis would squeeze all the learning of a very long run into its first pixel.
    log = span == "log" or (span == "auto" and not run.marks and last > LONG_RUN * effort)
    return Scale(min(10 ** int(np.log10(effort) - 2), 10) if log else 0, last), log


def draw_legend(context: Context, at: Point, entries: list[tuple[str, Colour]]) -> None:
    left, y = at
    for label, colour in entries:
        context.canvas.box(FRect(left, y - 1.5, 10, 3), colour, 1)
        left += context.canvas.text(label, (left + 14, y), NOTE, context.theme.dim) + 23
