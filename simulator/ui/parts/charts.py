"""What every chart over a run shares: the span of steps, the axes and the legend."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pygame import FRect

from simulator.analysis.axis import RunAxis, axis_of, placed
from simulator.analysis.curves import LONG_RUN
from simulator.common.words import brief
from simulator.engine.history import END_STEP
from simulator.session.snapshot import RunView
from simulator.ui.context import Context
from simulator.ui.toolkit.canvas import Point
from simulator.ui.toolkit.heat import Scale
from simulator.ui.toolkit.plot import NOTE, Plot
from simulator.ui.toolkit.theme import Colour

NEWEST_EPISODES = 100
FEWEST_EPISODES = 5  # on an axis
SPANS = {
    "auto": "The whole run; in a very long one, a log scale or the part around the last change.",
    "all": "From the first step to now.",
    "log": "The whole run, on a log scale, which stretches the early steps.",
    "latest": f"The latest {NEWEST_EPISODES} episodes.",
}


@dataclass
class CurveOptions:
    measure: str = ""
    span: str = "auto"
    axis: str = "steps"


class Extent(NamedTuple):
    """The horizontal axis that the user has chosen."""

    span: Scale
    log: bool
    axis: RunAxis

    def plot(
        self, context: Context, rect: FRect, values: Scale, labels: dict[float, str] | None = None
    ) -> Plot:
        span, log, axis = self
        plot = Plot(context.canvas, rect, axis.unit, span, values, log, labels, axis.place)
        plot.axes()
        return plot


def plot_over_run(
    context: Context, rect: FRect, values: Scale, labels: dict[float, str] | None = None
) -> Plot:
    """Axes over the part of the run that the user has chosen to see, with its changes marked."""
    extent = extent_of(context)
    plot = extent.plot(context, rect, values, labels)
    plot.placed_marks(placed(context.run.marks, extent.axis), worded=False)
    return plot


def extent_of(context: Context) -> Extent:
    run, (steps, log) = context.run, _chosen_steps(context)
    if run.world.one_step and run.agent.acts:
        return Extent(steps, log, RunAxis(f"{run.world.noun('step')}s"))
    if context.kept(CurveOptions).axis == "steps":
        return Extent(steps, log, axis_of(run.record, False))
    axes = [_episode_axis(each) for each in (run, run.rival) if each]
    ahead = [axis_of(each.record, True).place(steps.high) for each in run.reference_curves]
    low = 1 if log else min(int(axis.place(steps.low)) for axis in axes)
    high = np.max([*(axis.place(steps.high) for axis in axes), *ahead, low + FEWEST_EPISODES])
    return Extent(Scale(low, int(np.ceil(high))), log, axes[0])


def _episode_axis(run: RunView) -> RunAxis:
    """A run that has gone back keeps its future as its last reference curve."""
    gone_back = run.end > run.steps and run.reference_curves
    record = run.reference_curves[-1].record if gone_back else run.record
    return axis_of(record, True, not run.agent.acts)


def first_step_shown(context: Context) -> int:
    extent = extent_of(context)
    return extent.axis.step(extent.span.low)


def _chosen_steps(context: Context) -> tuple[Scale, bool]:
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
    ahead = [min(each.record.last_step, 3 * (run.steps + effort)) for each in run.reference_curves]
    last = max(run.end, 20, *ahead)
    # A linear axis would squeeze all the learning of a very long run into its first pixel.
    log = span == "log" or (span == "auto" and not run.marks and last > LONG_RUN * effort)
    return Scale(min(10 ** int(np.log10(effort) - 2), 10) if log else 0, last), log


def draw_legend(context: Context, at: Point, entries: list[tuple[str, Colour]]) -> None:
    left, y = at
    for label, colour in entries:
        context.canvas.box(FRect(left, y - 1.5, 10, 3), colour, 1)
        left += context.canvas.text(label, (left + 14, y), NOTE, context.theme.dim) + 23


def percent(share: float) -> str:
    return "<0.01%" if share < 1e-4 else f"{brief(100 * share, 2)}%"
