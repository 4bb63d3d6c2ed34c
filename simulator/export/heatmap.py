"""The agent's values and policy, as a figure."""

from pathlib import Path

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from agents.exploration import best_actions
from simulator.analysis.figures import COLOURS, DIM, add_heading
from simulator.evaluation.slices import experienced
from simulator.export.board_figure import board_subplot
from simulator.export.cut import held_still, usual_slice
from simulator.export.heading import details_of, title_of
from simulator.export.kinds import Report
from simulator.export.shades import Shades, hatch, hatch_key
from simulator.export.subplots import Subplot, write_subplots
from simulator.learners.policy import Estimate
from simulator.run.experiment import Experiment
from simulator.run.run import Run
from simulator.worlds.world import ContinuousWorld

ACTION_COLOURS = [COLOURS[index] for index in (0, 7, 1, 2, 3, 5, 4, 6)] + ["#9a6bff"]


def write_heatmap(experiment: Experiment, path: Path, report: Report) -> list[str]:
    subplots, notes = [], []
    for racer, run in experiment.runs.items():
        if (estimate := run.learner.estimate()) is None:
            notes.append(f"{run.agent.title} learns no Q values, so it has no heatmap.")
        elif run.world.finite:
            subplots.append(board_subplot(run, run.world.finite, estimate, racer))
        elif run.world.continuous:
            subplots.append(_slices_subplot(run, run.world.continuous, estimate, racer))
    write_subplots(subplots, path)
    return notes


def _slices_subplot(run: Run, world: ContinuousWorld, estimate: Estimate, racer: str) -> Subplot:
    cut = usual_slice(run, world, estimate)
    assert cut.q is not None
    inside = run.learner.inside()
    values, known = cut.q.max(axis=2), cut.known.max(axis=2)
    shades, best = Shades(values[known]), best_actions(cut.q.reshape(values.size, -1))
    tied = (best.sum(axis=1) > 1).reshape(values.shape)
    palette = np.resize(to_rgba_array(ACTION_COLOURS), (len(world.actions), 4))
    policy = palette[cut.q.argmax(axis=2)]
    policy[tied] = to_rgba_array(DIM)
    opacity = known.astype(float)
    if inside:
        opacity = 0.4 + 0.6 * experienced(inside.states, cut, world.slice_axes)

    keys = [
        Patch(color=tuple(colour), label=action.name)
        for action, colour in zip(world.actions, palette, strict=True)
    ]
    if (tied & known).any():
        keys.append(Patch(color=DIM, label="tied"))
    if opacity.min() < 1:
        keys.append(hatch_key("little or no experience" if inside else "never visited"))
    extent = cut.across.low, cut.across.high, cut.up.low, cut.up.high

    def draw(figure: SubFigure) -> None:
        left, right = figure.subplots(1, 2)
        for axes, colours in ((left, shades.of(values, known)), (right, policy)):
            colours[:, :, 3] = opacity
            hatch(axes)
            axes.imshow(colours, extent=extent, aspect="auto", interpolation="none")
            axes.set(xlabel=cut.across.title(", "), ylabel=cut.up.title(", "))
            axes.locator_params("x", integer=cut.across.whole)
            axes.locator_params("y", integer=cut.up.whole)
        shades.add_bar(left, "V = max Q", values[known])
        right.legend(
            handles=keys, title="Greedy action", loc="upper left", bbox_to_anchor=(1.01, 1),
            alignment="left", fontsize=9,
        )  # fmt: skip
        figure.supxlabel(f"Value and policy where {held_still(world, cut)}", size=9, color=DIM)
        add_heading(left, title_of(run, racer), details_of(run, 140))

    return Subplot((10.5, 5.4), draw)
