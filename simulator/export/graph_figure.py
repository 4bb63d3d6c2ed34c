"""A small MDP's graph on paper, with the agent's values in its states and actions."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import SubFigure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from agents.exploration import best_values
from agents.rule import Array
from simulator.analysis.figures import DIM, INK, RULE, add_heading
from simulator.analysis.graph.detail import LABEL_HEIGHT, Arrow, shortened
from simulator.analysis.graph.layout import Layout
from simulator.analysis.graph.sheet import Box
from simulator.common.words import decimals_for, fixed, percentage
from simulator.export.heading import details_of, title_of
from simulator.export.learned import learned_in
from simulator.export.shades import UNKNOWN, Shades, readable_on
from simulator.export.subplots import Subplot
from simulator.learners.policy import Policy
from simulator.run.run import Run
from simulator.worlds.mdp.world import Mdp

PAGES = (800, 520), (1100, 760)  # the larger is for a graph that the smaller would crowd
UNITS_AN_INCH, LETTER, TYPE = 90, 6.2, 9.5  # type is in points
REWARD = "#0f7a45"
PLAIN, GREY = np.array(to_rgba("white")), np.array(to_rgba(UNKNOWN))


def graph_subplot(run: Run, world: Mdp, policy: Policy, racer: str) -> Subplot:
    graph = _Graph(world, policy)
    width, height = (graph.high - graph.low) / UNITS_AN_INCH
    page = max(width + 0.4, 7)
    details = details_of(run, int(14 * (page - 1)))

    def draw(figure: SubFigure) -> None:
        axes = figure.subplots()
        graph.draw(axes)
        if graph.learned.has_v:
            label = "V(s) and Q(s, a)" if graph.shows_q and world.has_choices else "V(s)"
            graph.shades.add_bar(axes, label, graph.shown, below=True)
        add_heading(axes, title_of(run, racer), details)
        figure.supxlabel(graph.key, size=9, color=DIM)

    return Subplot((page, height + 2.1 + 0.18 * details.count("\n")), draw)


class _Graph:
    def __init__(self, world: Mdp, policy: Policy) -> None:
        for page in PAGES:
            self.layout = Layout(world, page, with_close_up=False)
            if not self.layout.crowded:
                break
        self.world, self.detail, states = world, self.layout.whole, world.states
        self.learned = learned = learned_in(states, policy)
        self.v, self.shows_q = learned.v, learned.has_q and not self.layout.crowded
        self.tried = learned.known & world.allowed & ~world.terminal[:, None]
        self.seen = best_values(self.tried)
        self.best = policy.choices(states) & self.seen[:, None]
        self.shown = learned.by_action[self.tried] if self.shows_q else self.v[self.seen]
        self.shades = Shades(np.append(self.v[self.seen], 0))
        self.decimals = min(decimals_for(np.abs(self.v[self.seen]).max(initial=0) * 0.999), 3)

        arrows = self.detail.arrows.values()
        boxes = [box for _, box in (*self.detail.nodes, *self.detail.notes)]
        boxes += [*self.detail.actions.values(), *(each.label for each in arrows if each.label)]
        corners = [box.centre + np.outer([-0.5, 0.5], (box.width, box.height)) for box in boxes]
        points = np.vstack([*corners, *(each.curve for each in arrows)])
        self.low, self.high = points.min(axis=0) - 10, points.max(axis=0) + 10

    @property
    def key(self) -> str:
        if self.layout.crowded:
            table = "Q table" if self.learned.has_q else "probabilities"
            return f"Too many actions to draw. Export the {table} for their values."
        best = " Bold lines lead to the best actions." * self.world.has_choices
        if not self.learned.has_q:
            best = " Each action shows how often it is chosen."
        all_tried = (self.tried == self.world.allowed)[~self.world.terminal].all()
        untried = "" if all_tried else " Grey was never tried."
        return f"Arrows show their chance and reward.{best}{untried}"

    def draw(self, axes: Axes) -> None:
        axes.set(xlim=(self.low[0], self.high[0]), ylim=(self.high[1], self.low[1]), aspect=1)
        axes.set_axis_off()
        for line in self.layout.link_lines:
            axes.plot(*line.T, color=RULE, linewidth=0.7, zorder=0)
        for pair, stem in self.detail.stems.items():
            best = self.best[pair]
            axes.plot(*stem.T, color=INK if best else DIM, linewidth=2.2 if best else 0.8, zorder=0)
        for arrow in self.detail.arrows.values():
            _draw_arrow(axes, arrow)
        for note, box in self.detail.notes:
            axes.text(box.x, box.y, note, size=TYPE, color=DIM, ha="center", va="center")
        for state, box in self.detail.nodes:
            ends, name = self.world.terminal[state], self.world.label(state)
            if ends or not self.learned.has_v:
                _draw_box(axes, box, name, "", PLAIN, edge=2 if ends else 0.7)
            else:
                _draw_box(axes, box, name, *self._shaded(self.v[state], self.seen[state]))
        for pair, box in self.detail.actions.items():
            name, value = self.world.actions[pair[1]].name, self.learned.by_action[pair]
            if self.learned.has_q:
                _draw_box(axes, box, name, *self._shaded(value, self.tried[pair]))
            else:
                _draw_box(axes, box, name, percentage(value), PLAIN if self.tried[pair] else GREY)

    def _shaded(self, value: float, known: bool) -> tuple[str, Array]:
        fill = self.shades.of(np.array([value]), np.array([True]))[0] if known else GREY
        return fixed(value, self.decimals), fill


def _draw_box(axes: Axes, box: Box, name: str, number: str, fill: Array, edge: float = 0.7) -> None:
    corner = box.x - box.width / 2, box.y - box.height / 2
    shape = FancyBboxPatch(corner, box.width, box.height, f"round,pad=0,rounding_size={box.radius}")
    shape.set(facecolor=tuple(fill), edgecolor=INK, linewidth=edge)
    axes.add_patch(shape)
    one_line = box.height < 30
    room = box.width - (60 if one_line else 8)
    name = shortened(name, max(int(room / LETTER), 3))
    text = ("  " if one_line else "\n").join([name, number])
    axes.text(
        box.x, box.y, text.strip(), size=TYPE, color=readable_on(fill), ha="center",
        va="center", parse_math=False,
    )  # fmt: skip


def _draw_arrow(axes: Axes, arrow: Arrow) -> None:
    path = Path(np.vstack([arrow.curve[:-3], arrow.curve[-1]]))
    axes.add_patch(
        FancyArrowPatch(path=path, arrowstyle="-|>", mutation_scale=11, color=DIM, lw=0.8)
    )
    if label := arrow.label:
        text = ("\n" if label.height > LABEL_HEIGHT else " ").join([arrow.chance, arrow.reward])
        axes.text(
            label.x, label.y, text.strip(), size=TYPE - 0.5, color=REWARD if arrow.reward else DIM,
            ha="center", va="center", linespacing=1.7,
            path_effects=[withStroke(linewidth=2.5, foreground="white")],
        )  # fmt: skip
