"""What the agent believes, as a figure."""

from pathlib import Path

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.patches import Patch

from agents.exploration import best_actions
from simulator.export.board_figure import write_board
from simulator.export.cut import held_still, usual_slice
from simulator.export.heading import details_of, title_of
from simulator.export.kinds import Report
from simulator.export.shades import Shades, hatch, hatch_key
from simulator.figures import COLOURS, DIM, add_heading, report_figure
from simulator.run import Run
from simulator.slices import experienced
from simulator.worlds.continuous import ContinuousWorld
from simulator.worlds.finite import FiniteWorld

ACTION_COLOURS = [COLOURS[index] for index in (0, 7, 1, 2, 3, 5, 4, 6)] + ["#9a6bff"]


def write_heatmap(run: Run, path: Path, report: Report) -> list[str]:
    if isinstance(run.world, FiniteWorld):
        write_board(run, run.world, path)
    else:
        assert isinstance(run.world, ContinuousWorld)
        _write_slices(run, run.world, path)
    return []


def _write_slices(run: Run, world: ContinuousWorld, path: Path) -> None:
    cut = usual_slice(run, world, run.learner.estimate())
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
    with report_figure(path, (10.5, 5.4)) as figure:
        left, right = figure.subplots(1, 2)
        for axes, colours in ((left, shades.of(values, known)), (right, policy)):
            colours[:, :, 3] = opacity
            hatch(axes)
            axes.imshow(colours, extent=extent, aspect="auto", interpolation="none")
            across, up = (f"{axis.symbol}, {axis.name}" for axis in (cut.across, cut.up))
            axes.set(xlabel=across, ylabel=up)
        shades.add_bar(left, "V = max Q", values[known])
        right.legend(
            handles=keys, title="Greedy action", loc="upper left", bbox_to_anchor=(1.01, 1),
            alignment="left", fontsize=9,
        )  # fmt: skip
        figure.supxlabel(f"Value and policy where {held_still(world, cut)}", size=9, color=DIM)
        add_heading(left, title_of(run), details_of(run, 140))
