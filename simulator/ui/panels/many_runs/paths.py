"""Where each run would walk now: all their greedy paths together on the map."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from pygame import FRect, Surface

from agents.rule import Array
from simulator.analysis.paths import Paths, never_arriving, scattered
from simulator.common.words import plural
from simulator.sweep.many_runs import Figure
from simulator.ui.context import Context
from simulator.ui.painters.gridworld.camera import GridCamera
from simulator.ui.painters.gridworld.features import WIND_ROW
from simulator.ui.painters.gridworld.plain import draw_plain_map
from simulator.ui.panels.many_runs.shared import Pointed, current_figure, series_colour, watch_run
from simulator.ui.toolkit.canvas import Canvas, Point, inset
from simulator.ui.toolkit.screen import HitArea
from simulator.ui.toolkit.strokes import overlaid
from simulator.ui.toolkit.theme import SMALL, Colour, mix
from simulator.worlds.gridworld.world import Gridworld

NAME = "paths"
HINT = "Click a path or a curve to watch that run, step by step."
SHORT_HINT = "Click a path to watch it."
DOTS = "A dot is where one gets stuck."
LARGEST_CELL = 90
REACH = 9  # layout units from the pointer to a path that it picks out
FAINTEST = 0.14  # the opacity of one path among very many
OUT_OF_DATE = 0.35  # the opacity of paths that are being learned again


class _Layer(NamedTuple):
    """One series' paths, and their picture."""

    key: object
    paths: Paths
    picture: Surface


@dataclass
class _Pictures:
    """Drawn once, and pasted until what they show changes."""

    key: object = None
    board: Surface | None = None
    layers: dict[int, _Layer] = field(default_factory=dict)


def has_paths(context: Context) -> bool:
    return isinstance(context.run.world, Gridworld)


def draw_paths(context: Context, rect: FRect) -> None:
    canvas, view, world = context.canvas, context.snapshot.many_runs, context.run.world
    slips = isinstance(world, Gridworld) and world.slip > 0
    context.ui.card(rect, "Where each run would walk now" + ", if nothing slips" * slips)
    if view is None or not isinstance(world, Gridworld):
        return
    area = inset(rect, 16, 42, 16, 38)
    camera, layers = _draw_board(context, world, area), []
    figure, current = view.latest, current_figure(context)
    # Paths from a map of another size would mean nothing on this one.
    if figure and isinstance(old := figure.world, Gridworld):
        layers = _layers(context, figure, old, camera, area) if _alike(old, world) else []
    for layer in layers:
        layer.picture.set_alpha(255 if current else round(255 * OUT_OF_DATE))
        canvas.paste(layer.picture, area.topleft)
    if current and layers:
        series = [layer.paths for layer in layers]
        _Picker(context, current, series, camera.moved(area.topleft)).draw(area)
        captions = _captions(world, [each.label for each in current.series], series)
        fitting = (each for each in captions if canvas.width(each, SMALL) <= area.width)
        caption = next(fitting, captions[-1])
    else:
        caption = "Learning again: these paths are out of date." if layers else "Learning…"
    caption = canvas.shortened("" if view.problem else caption, SMALL, area.width)
    canvas.text(caption, (rect.centerx, rect.bottom - 20), SMALL, context.theme.dim, "centre")


def _captions(world: Gridworld, labels: list[str], series: list[Paths]) -> list[str]:
    """From the fullest to the shortest."""
    if not (counts := never_arriving(world, labels, series)):
        return [HINT, SHORT_HINT]
    stuck = np.concatenate([each.stuck for each in series])
    total = f"Never arrive: {stuck.sum()} of {len(stuck)}."
    return [f"{counts} {DOTS} {SHORT_HINT}", f"{counts} {DOTS}", counts, total]


def _alike(one: Gridworld, other: Gridworld) -> bool:
    return one.layout.shape == other.layout.shape


def _draw_board(context: Context, world: Gridworld, area: FRect) -> GridCamera:
    """Returns where the cells lie, from the corner of `area`."""
    canvas, kept, layout = context.canvas, context.kept(_Pictures), world.layout
    (rows, columns), height = layout.shape, area.height - WIND_ROW * bool(layout.wind.any())
    size = min(area.width / columns, height / rows, LARGEST_CELL)
    if size > 4:  # whole pixels, so that all cells look alike
        size = int(size * canvas.scale) / canvas.scale
    camera = GridCamera(((area.width - columns * size) // 2, (height - rows * size) // 2), size)
    key = layout, area.size, canvas.scale, canvas.theme
    if kept.board is None or kept.key != key:
        board = canvas.blank(area.size)
        board.surface.fill(canvas.theme.panel)
        draw_plain_map(board, layout, camera)
        kept.key, kept.board, kept.layers = key, board.surface, {}
    canvas.paste(kept.board, area.topleft)
    return camera


def _layers(
    context: Context, figure: Figure, world: Gridworld, camera: GridCamera, area: FRect
) -> list[_Layer]:
    kept, count = context.kept(_Pictures).layers, len(figure.series)
    for index, series in enumerate(figure.series):
        key = series.paths, count, world.layout
        if index not in kept or kept[index].key != key:
            paths = scattered(world, series.paths, index, count)
            colour = series_colour(context.theme, index)
            picture = _picture(context.canvas, paths, camera, area, colour)
            kept[index] = _Layer(key, paths, picture)
    return [kept[index] for index in range(count)]


def _placed(points: Array, camera: GridCamera) -> Array:
    placed: Array = points * camera.size + camera.origin
    return placed


def _picture(
    canvas: Canvas, paths: Paths, camera: GridCamera, area: FRect, colour: Colour
) -> Surface:
    starts, ends = (_placed(each, camera) * canvas.scale for each in paths.moves)
    width = max(round(canvas.scale * (2 if camera.size > 12 else 1)), 1)
    opacity = max(FAINTEST, 0.9 / max(len(paths.stuck), 1) ** 0.5)
    picture = overlaid(canvas.pixels(area).size, starts, ends, width, colour, opacity)
    radius, stops = min(max(camera.size / 14, 1.5), 3.5), paths.last_points[paths.stuck]
    # A rim sets each dot off from the paths that pass under it.
    for dot in (canvas.dot(radius + 1.5, canvas.theme.panel), canvas.dot(radius, colour)):
        over = Canvas(picture, canvas.scale, canvas.theme)
        over.scatter([dot] * len(stops), _placed(stops, camera))
    return picture


@dataclass
class _Picker:
    """Picks out the path under the pointer, and opens its run."""

    context: Context
    figure: Figure
    series: list[Paths]
    camera: GridCamera

    def draw(self, area: FRect) -> None:
        ui, pointed = self.context.ui, self.context.kept(Pointed)
        if ui.is_hot(NAME):
            found = self._at(ui.pointer)
            pointed.run = found and (found[0], self.figure.series[found[0]].seeds[found[1]])
        if pointed.run and pointed.run[0] < len(self.series):
            self._pick_out(*pointed.run)
        ui.add(HitArea(NAME, area.copy(), release=self._watch, readout=self._read))

    def _at(self, point: Point) -> tuple[int, int] | None:
        """The index of a series, and of one of its paths."""
        in_cells = np.subtract(point, self.camera.origin) / self.camera.size
        drawn = [(index, each) for index, each in enumerate(self.series) if len(each.run)]
        nearest = ((*each.nearest(in_cells), index) for index, each in drawn)
        distance, run, index = min(nearest, default=(np.inf, 0, 0))
        return (index, run) if distance * self.camera.size <= REACH else None

    def _pick_out(self, index: int, seed: int) -> None:
        canvas, theme, series = self.context.canvas, self.context.theme, self.figure.series[index]
        if seed not in series.seeds[: len(series.paths)]:
            return
        points = _placed(self.series[index].of(series.seeds.index(seed)), self.camera)
        ink = mix(series_colour(theme, index), theme.text, 0.65)
        for colour, width in ((theme.panel, 6), (ink, 2.5)):
            if len(points) > 1:
                canvas.lines(points, colour, width if self.camera.size > 12 else width / 2)
            canvas.circle(tuple(points[-1]), width / 2 + 3, colour)

    def _read(self, point: Point) -> str:
        if (found := self._at(point)) is None:
            return ""
        index, run = found
        series = self.figure.series[index]
        path = series.paths[run]
        steps = "never arrives" if self.series[index].stuck[run] else plural(len(path) - 1, "step")
        alike = f"The path of {series.paths.count(path)} in {plural(len(series.paths), 'run')}"
        return f"{series.label}, seed {series.seeds[run]}: {steps}\n{alike}. Click to watch it."

    def _watch(self, point: Point) -> None:
        if found := self._at(point):
            seed = self.figure.series[found[0]].seeds[found[1]]
            watch_run(self.context, found[0], seed)
