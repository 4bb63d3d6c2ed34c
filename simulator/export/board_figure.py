"""A finite world's values, laid over its map. A line of states is a map with one row."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch, Rectangle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from agents.rule import Array
from simulator.analysis.figures import COLOURS, INK, add_heading
from simulator.common.words import brief, decimals_for, fixed, percentage
from simulator.export.heading import details_of, title_of
from simulator.export.learned import learned_in
from simulator.export.shades import Shades, hatch, hatch_key, readable_on
from simulator.export.subplots import Subplot
from simulator.learners.policy import Policy
from simulator.run.run import Run
from simulator.worlds.gridmap import Cell, GridMap
from simulator.worlds.world import FiniteWorld

DIRECTIONS = {"up": (0, -1), "right": (1, 0), "down": (0, 1), "left": (-1, 0)}
WALL, CLIFF, PLAIN, ACCENT = "#2b303b", "#7a5c4b", "#dfe5ee", COLOURS[1]
ROOM, LARGEST_CELL = (11, 7.5), 1.6  # inches
NUMBERED_CELL, ARROWED_CELL = 0.75, 0.17  # the least that have room for these


def board_subplot(run: Run, world: FiniteWorld, policy: Policy, racer: str) -> Subplot:
    board = _Board(world, policy)
    rows, columns = board.shape
    bar_below = columns > 2 * rows
    width = max(columns * board.inches + (0.9 if bar_below else 2), 7)
    details = details_of(run, int(14 * (width - 1)))
    height = max(rows * board.inches, 1) + 1.9 + 0.18 * details.count("\n")
    if bar_below:
        height += 0.75
    if board.windy:
        height += 0.4

    def draw(figure: SubFigure) -> None:
        axes = figure.subplots()
        board.draw(axes)
        if board.learned.has_v:
            label = "Q(s, a)" if board.wedged else "V(s) = max Q(s, a)"
            label = label if board.learned.has_q else "Learned V(s)"
            board.shades.add_bar(axes, label, board.values[board.known], bar_below)
        add_heading(axes, title_of(run, racer), details)
        if board.windy:
            axes.set_xlabel("Column, and the wind in it")
        note = None if board.learned.has_q else "The larger an arrow, the likelier its action."
        figure.legend(
            handles=board.keys(), loc="outside lower center", ncols=6, fontsize=9, title=note,
            title_fontsize=9,
        )  # fmt: skip

    return Subplot((width, height), draw)


def _wind_label(column: int, wind: int) -> str:
    if not wind:
        return str(column)
    return f"{column}\n{'↑' if wind > 0 else '↓'}{abs(wind)}"


class _Board:
    def __init__(self, world: FiniteWorld, policy: Policy) -> None:
        self.world = world
        layout, size = world.layout, world.model.size
        if layout:
            self.shape, self.cells = layout.shape, layout.cells.ravel()
        else:
            self.shape, self.cells = (1, size), np.where(world.terminal, Cell.TERMINAL, Cell.FLOOR)
        self.inches = min(ROOM[0] / self.shape[1], ROOM[1] / self.shape[0], LARGEST_CELL)
        self.numbered, self.arrowed = self.inches >= NUMBERED_CELL, self.inches >= ARROWED_CELL
        self.windy = bool(layout and layout.wind.any() and self.arrowed)
        self.centres = np.stack(np.divmod(np.arange(size), self.shape[1])[::-1], axis=1)
        self.directions = np.array([DIRECTIONS[action.key] for action in world.actions])

        states = np.arange(size)
        self.floor = np.isin(self.cells, (Cell.FLOOR, Cell.START))
        self.learned = learned = learned_in(states, policy)
        self.wedged, v = self.numbered and learned.has_q, learned.v
        tried = learned.known & self.floor[:, None]
        seen = tried.max(axis=1)
        self.arrows = policy.choices(states) & seen[:, None]
        self.values = learned.by_action if self.wedged else v[:, None]
        self.known = tried if self.wedged else seen[:, None]
        # Colours span only best actions and endings: one very bad action would wash out the rest.
        extremes = np.concatenate([v[seen], world.payouts[world.terminal]])
        if self.wedged and extremes.min(initial=np.inf) > 0:
            extremes = np.append(extremes, self.values[self.known].clip(0))
        self.shades = Shades(extremes)
        self.decimals = min(decimals_for(np.abs(extremes).max(initial=0) * 0.999), 3)
        self.colours = self.shades.of(self.values, self.known)
        if not learned.has_v:
            self.colours[self.known] = to_rgba(PLAIN)

    def keys(self) -> list[Patch]:
        keys = [
            Patch(color=colour, label=cell.name.lower())
            for cell, colour in ((Cell.WALL, WALL), (Cell.CLIFF, CLIFF))
            if cell in self.cells
        ]
        if Cell.START in self.cells:
            keys.append(Patch(fill=False, edgecolor=ACCENT, linewidth=2, label="start"))
        if self.world.terminal.any():
            label = "terminal, with its reward" if self.arrowed else "terminal"
            keys.append(Patch(fill=False, edgecolor=INK, linewidth=2, label=label))
        if not self.known[self.floor].all():
            keys.append(hatch_key("never tried" if self.wedged else "never visited"))
        return keys

    def draw(self, axes: Axes) -> None:
        world, terminal = self.world, self.world.terminal
        picture = np.zeros((len(self.cells), 4)) if self.wedged else self.colours[:, 0].copy()
        picture[terminal] = self.shades.of(world.payouts, terminal)[terminal]
        for cell, colour in ((Cell.WALL, WALL), (Cell.CLIFF, CLIFF)):
            picture[self.cells == cell] = to_rgba(colour)
        hatch(axes)
        axes.imshow(picture.reshape(*self.shape, 4), interpolation="none")
        if self.wedged:
            self._draw_wedges(axes)
        if self.arrowed:
            (self._draw_arrows if self.learned.has_q else self._draw_chances)(axes)
            for count, lines in zip(self.shape, (axes.axhline, axes.axvline), strict=True):
                for edge in range(1, count):
                    lines(edge - 0.5, color="white", linewidth=3.2 * self.inches)
        for state in np.flatnonzero(terminal | (self.cells == Cell.START)).tolist():
            self._frame(axes, state, picture[state])
        self._label_axes(axes)
        if world.layout:
            self._draw_features(axes, world.layout)

    def _draw_wedges(self, axes: Axes) -> None:
        wedges, size = [], min(8.7 * self.inches, 11)
        for state, action in np.argwhere(self.known):
            centre, along = self.centres[state], self.directions[action] / 2
            aside, colour = along[::-1], self.colours[state, action]
            # With only left and right, each has half of the cell.
            inner = [centre] if len(self.directions) > 2 else [centre - aside, centre + aside]
            wedges.append([centre + along + aside, centre + along - aside, *inner])
            value = self.values[state, action]
            decimals = min(self.decimals, decimals_for(value * 1.001))
            x, y = centre + along * (0.58, 0.7)
            axes.text(
                x, y, fixed(value, decimals), size=size, color=readable_on(colour),
                ha="center", va="center_baseline",
                weight="semibold" if self.arrows[state, action] else "normal",
            )  # fmt: skip
        colours = self.colours[self.known]
        axes.add_collection(PolyCollection(wedges, fc=colours, ec="white", linewidths=0.6))

    def _draw_arrows(self, axes: Axes) -> None:
        """One for each greedy action, so that ties show."""
        heads, inks = [], []
        for state, action in np.argwhere(self.arrows):
            along, alone = self.directions[action], self.arrows[state].sum() == 1
            size = (0.055 if self.numbered else 0.16) * (1 if alone else 0.65)
            base = self.centres[state] + along * size * (-0.8 if alone else 1)
            aside = along[::-1] * size * 0.9
            heads.append([base + along * size * 1.9, base + aside, base - aside])
            inks.append(INK if self.numbered else readable_on(self.colours[state, 0]))
        edge = 0.7 if self.numbered else 0
        axes.add_collection(PolyCollection(heads, fc=inks, ec="white", linewidths=edge, zorder=3))

    def _draw_chances(self, axes: Axes) -> None:
        """Arrows with areas in proportion to their chances. Large cells have the numbers too."""
        heads, inks = [], []
        style: dict[str, Any] = {"size": min(8 * self.inches, 10), "ha": "center", "va": "center"}
        for state in np.flatnonzero(self.known[:, 0]):
            centre, ink = self.centres[state], readable_on(self.colours[state, 0])
            for along, chance in zip(self.directions, self.learned.by_action[state], strict=True):
                size = (0.08 if self.numbered else 0.18) * chance**0.5
                base, aside = centre + along * 0.05, along[::-1] * size * 0.9
                heads.append([base + along * size * 1.7, base + aside, base - aside])
                inks.append(ink)
                if self.numbered:
                    x, y = centre + along * (0.33, 0.27)
                    axes.text(x, y, percentage(chance), color=ink, **style)
            if self.numbered and self.learned.has_v:
                text = f"V {fixed(self.values[state, 0], self.decimals)}"
                axes.text(centre[0], centre[1] - 0.4, text, color=ink, weight="semibold", **style)
        axes.add_collection(PolyCollection(heads, fc=inks, linewidths=0, zorder=3))

    def _frame(self, axes: Axes, state: int, colour: Array) -> None:
        (x, y), ends = self.centres[state], self.world.terminal[state]
        side = max(0.95, 0.15 / self.inches)  # large enough to find on any map
        frame = Rectangle((x - side / 2, y - side / 2), side, side, fill=False, clip_on=False)
        frame.set(edgecolor=INK if ends else ACCENT, linewidth=1.8, zorder=4)
        if not self.arrowed:
            frame.set(fill=True, facecolor=tuple(colour) if ends else "white")
            frame.set_path_effects([withStroke(linewidth=4.5, foreground="white")])
        axes.add_patch(frame)
        if ends and self.arrowed:
            axes.text(
                x, y, brief(self.world.payouts[state], signed=True), color=readable_on(colour),
                size=min(24 * self.inches, 16), weight="semibold",
                ha="center", va="center_baseline",
            )  # fmt: skip

    def _label_axes(self, axes: Axes) -> None:
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0, pad=5)
        if self.world.layout is None:
            axes.set_xticks(self.world.states, map(self.world.label, self.world.states))
            axes.set(xlabel="State", yticks=[])
            return
        axes.set(xlabel="Column", ylabel="Row")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(
                MaxNLocator(15, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
            )

    def _draw_features(self, axes: Axes, layout: GridMap) -> None:
        if self.windy:
            labels = [_wind_label(column, wind) for column, wind in enumerate(layout.wind.tolist())]
            axes.set_xticks(range(len(labels)), labels)
        for jump in layout.jumps:
            start, end = (np.array(at[::-1]) + 0.3 for at in (jump.source, jump.target))
            style = {"arrowstyle": "-|>", "color": INK, "connectionstyle": "arc3,rad=-0.12"}
            axes.annotate(
                brief(jump.reward, signed=True), tuple(end), tuple(start), arrowprops=style,
                size=8, ha="center", va="center", zorder=5,
                bbox={"boxstyle": "round", "fc": "white", "ec": INK},
            )  # fmt: skip
