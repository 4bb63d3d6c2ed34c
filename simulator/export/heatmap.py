"""The agent's values and policy, as a figure."""

import math
from pathlib import Path
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from agents.rule import Array
from simulator.analysis.figures import COLOURS, DIM, INK, add_heading
from simulator.evaluation.slices import VISITED, Slice, advantage_range, experienced, usual_range
from simulator.export.board_figure import board_subplot
from simulator.export.cut import held_still, usual_slice
from simulator.export.graph_figure import graph_subplot
from simulator.export.heading import details_of, title_of
from simulator.export.kinds import DRAWN_AS_GRAPHS, Report
from simulator.export.shades import HATCH, Shades, hatch, hatch_key
from simulator.export.subplots import Subplot, write_subplots
from simulator.learners.policy import Policy
from simulator.run.experiment import Experiment
from simulator.run.run import Run
from simulator.worlds.mdp.world import Mdp
from simulator.worlds.world import ContinuousWorld

ACTION_COLOURS = [COLOURS[index] for index in (0, 7, 1, 2, 3, 5, 4, 6)] + ["#9a6bff"]
MOST_IN_A_ROW, ROW_INCHES = 5, 2.2


def write_heatmap(experiment: Experiment, path: Path, report: Report) -> list[str]:
    subplots = []
    for racer, run in experiment.runs.items():
        policy = run.learner.policy()
        if run.world.kind in DRAWN_AS_GRAPHS:
            subplots.append(graph_subplot(run, cast(Mdp, run.world), policy, racer))
        elif run.world.finite:
            subplots.append(board_subplot(run, run.world.finite, policy, racer))
        elif run.world.continuous:
            subplots.append(_slices_subplot(run, run.world.continuous, policy, racer))
    write_subplots(subplots, path)
    return []


def _slices_subplot(run: Run, world: ContinuousWorld, policy: Policy, racer: str) -> Subplot:
    cut = usual_slice(run, world, policy)
    inside = run.learner.inside()
    values, known = cut.values, cut.known.max(axis=2)
    visited = experienced(inside.states, cut, world.slice_axes) >= VISITED if inside else known
    tied, tried = cut.chosen.sum(axis=2) > 1, cut.known & visited[..., None]
    if cut.q is None:
        by_action = 100.0 * (cut.chosen if cut.chances is None else cut.chances)
        relative = Shades(np.array([0, 100]))
        of_v, of_best, of_action = "Learned V", "Likeliest action", "Chance, %"
        about = "π(a|s): the chance that it takes each action"
    else:
        by_action = cut.advantages
        relative = Shades(advantage_range(by_action, tried))
        of_v, of_best, of_action = "V: the best Q", "Best action", "Advantage"
        about = "Advantage: each action's Q, above or below the mean of the actions"
    palette = np.resize(to_rgba_array(ACTION_COLOURS), (len(world.actions), 4))
    best = palette[cut.chosen.argmax(axis=2)]
    best[tied] = to_rgba_array(DIM)
    best[~known] = 0

    keys = [
        Patch(color=tuple(colour), label=action.name)
        for action, colour in zip(world.actions, palette, strict=True)
    ]
    if (tied & known).any():
        keys.append(Patch(color=DIM, label="tied"))
    if not tried.all():
        keys.append(hatch_key("little or no experience" if inside else "never visited"))
    rows = math.ceil(len(world.actions) / MOST_IN_A_ROW)
    columns = math.ceil(len(world.actions) / rows)

    def draw(figure: SubFigure) -> None:
        halves = figure.add_gridspec(2, height_ratios=[5, 0.6 + ROW_INCHES * rows])
        upper, lower = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
        maps = upper.subplots(1, 1 if values is None else 2, squeeze=False)[0]
        left, right = maps[0], maps[-1]
        if values is not None:
            shades = Shades(usual_range(values, visited))
            _draw_map(left, cut, shades.of(values, known), visited)
            _draw_contours(left, cut, values, shades)
            shades.add_bar(left, of_v, values[known])
        _draw_map(right, cut, best, visited)
        for axes in maps:
            axes.set(xlabel=cut.across.title(", "), ylabel=cut.up.title(", "))
        right.legend(
            handles=keys, title=of_best, loc="upper left", bbox_to_anchor=(1.01, 1),
            alignment="left", fontsize=9,
        )  # fmt: skip
        small = [lower.add_subplot(rows, columns, 1 + each) for each in range(len(world.actions))]
        for index, (axes, action) in enumerate(zip(small, world.actions, strict=True)):
            own = by_action[:, :, index]
            _draw_map(axes, cut, relative.of(own, cut.known[:, :, index]), tried[:, :, index])
            _draw_contours(axes, cut, own, relative)
            axes.set_title(action.name, size=10)
            axes.label_outer()
        relative.add_bar(small, of_action, by_action[cut.known])
        lower.suptitle(about, size=11)
        if held := held_still(world, cut):
            figure.supxlabel(f"All maps are for {held}", size=9, color=DIM)
        add_heading(left, title_of(run, racer), details_of(run, 140))

    return Subplot((10.5, 5.8 + ROW_INCHES * rows), draw)


def _extent(cut: Slice) -> tuple[float, float, float, float]:
    return cut.across.low, cut.across.high, cut.up.low, cut.up.high


def _draw_map(axes: Axes, cut: Slice, colours: Array, visited: Array) -> None:
    """A table has no colour where it has not been. A network's guess is striped over."""
    hatch(axes)
    stretch = "none" if cut.binned else "bilinear"
    axes.imshow(colours, extent=_extent(cut), aspect="auto", interpolation=stretch)
    if colours[~visited].any():
        edged = np.pad(~visited * 1.0, 1, "edge")  # so that the stripes reach the frame
        stripes = axes.contourf(
            edged, [0.5, 2], extent=_extent(cut), origin="upper", colors="none", hatches=[HATCH]
        )
        stripes.set(edgecolor=INK, linewidth=0, hatch_linewidth=0.5)
    axes.locator_params("x", integer=cut.across.whole)
    axes.locator_params("y", integer=cut.up.whole)


def _draw_contours(axes: Axes, cut: Slice, values: Array, shades: Shades) -> None:
    if not cut.binned:
        levels = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*shades.get_clim())
        lines = axes.contour(
            values, levels, extent=_extent(cut), origin="upper", colors=INK, linewidths=0.6,
            linestyles="solid",
        )  # fmt: skip
        for label in axes.clabel(lines, fontsize=8):
            label.set_path_effects([withStroke(linewidth=2, foreground="white")])
