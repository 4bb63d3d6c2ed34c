"""Drawing the figure of many runs for a 16:9 slide, with its numbers and its command beside it."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, Rectangle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import FuncFormatter, MaxNLocator

from simulator.analysis.crowding import spread_apart
from simulator.analysis.figures import report_figure, steps_along
from simulator.common import files
from simulator.common.csv_files import write_csv
from simulator.common.words import brief
from simulator.export.shades import HATCH
from simulator.export.slide import MapPicture, PathsPicture, Slide
from simulator.worlds.gridmap import Cell
from simulator.worlds.gridworld.world import CLIFF_REWARD

WIDTH, HEIGHT = 12.8, 7.2  # inches, as are all the boxes
MARGIN, GAP, LOWER_CARDS, MAP_CARD = 0.35, 0.14, 2.5, 5
LABEL_LETTERS, LABEL_HEIGHT = 34, 0.25
Box = tuple[float, float, float, float]  # left, bottom, width, height


def write_slide(slide: Slide, path: Path) -> str:
    """Returns what to tell the user. They were asked only about replacing the picture."""
    table, command = path.with_suffix(".csv"), path.with_suffix(".txt")
    for each in (path, table, command):
        files.check_writable(each)
    with files.diverting_if_in_use() as diverted:
        with report_figure(path, (WIDTH, HEIGHT)) as figure:
            draw_slide(figure, slide)
        kept = [files.keep_earlier(table)]
        write_csv(table, slide.header, slide.rows())
        written = [path, table]
        if slide.command:
            kept.append(files.keep_earlier(command))
            with files.written_whole(command) as file:
                file.write(f"{slide.command}\n".encode(errors="replace"))
            written.append(command)
    names = [diverted.get(each, each).name for each in written]
    said = f"Exported {names[0]} ({slide.count}), with its numbers in {names[1]}"
    if slide.command:
        said += f" and its command in {names[2]} and on the clipboard"
    if earlier := [each.name for each in kept if each]:
        said += f". What was there is kept as {' and '.join(earlier)}"
    return f"{said}. {files.diverted_note(diverted)}".strip()


def draw_slide(figure: Figure, slide: Slide) -> None:
    palette, inches = slide.palette, figure.dpi_scale_trans
    figure.set_layout_engine("none")
    figure.set_facecolor(palette.background)
    title = _shortened(slide.title, 80)
    figure.text(
        MARGIN, 6.68, title, transform=inches, size=20, weight="semibold", color=palette.text
    )
    top = 6.42
    for line in " · ".join(filter(None, (slide.settings, slide.caveat))).split("\n"):
        details = _shortened(line, 160)
        figure.text(MARGIN, top - 0.04, details, transform=inches, size=11, color=palette.dim)
        top -= 0.22

    width, bottom = WIDTH - 2 * MARGIN, MARGIN
    if slide.paths or slide.settings_map:
        bottom += LOWER_CARDS + GAP
    _draw_curves(figure, slide, (MARGIN, bottom, width, top - bottom))
    map_width = (MAP_CARD if slide.paths else width) if slide.settings_map else -GAP
    if slide.paths:
        box = MARGIN, MARGIN, width - map_width - GAP, LOWER_CARDS
        _draw_paths(figure, slide, slide.paths, box)
    if slide.settings_map:
        box = WIDTH - MARGIN - map_width, MARGIN, map_width, LOWER_CARDS
        _draw_map(figure, slide, slide.settings_map, box)


def _shortened(text: str, letters: int) -> str:
    return text if len(text) <= letters else f"{text[: letters - 1]}…"


def _card(figure: Figure, slide: Slide, box: Box, heading: str, margins: Box) -> Axes:
    """The axes on a card, within `margins`: left, bottom, right and top."""
    (left, bottom, width, height), palette, inches = box, slide.palette, figure.dpi_scale_trans
    figure.add_artist(
        FancyBboxPatch(
            (left, bottom), width, height, "round,pad=0,rounding_size=0.1", transform=inches,
            facecolor=palette.panel, linewidth=0, zorder=-1,
        )
    )  # fmt: skip
    heading = _shortened(heading, int(12 * width))
    figure.text(
        left + 0.2, bottom + height - 0.3, heading, transform=inches, size=11, color=palette.dim
    )
    width, height = width - margins[0] - margins[2], height - margins[1] - margins[3]
    place = (left + margins[0]) / WIDTH, (bottom + margins[1]) / HEIGHT
    axes = figure.add_axes((*place, width / WIDTH, height / HEIGHT), facecolor="none")
    axes.spines[:].set_visible(False)
    axes.grid(False)
    axes.tick_params(length=0, pad=6, labelcolor=palette.dim, labelsize=11)
    return axes


def _caption(figure: Figure, slide: Slide, box: Box, text: str) -> None:
    figure.text(
        box[0] + box[2] / 2, box[1] + 0.12, _shortened(text, int(15 * box[2])), ha="center",
        transform=figure.dpi_scale_trans, size=9, color=slide.palette.dim,
    )  # fmt: skip


def _draw_curves(figure: Figure, slide: Slide, box: Box) -> None:
    palette = slide.palette
    ends = [
        (each.final, each.label, colour, "semibold")
        for each, colour in zip(slide.series, palette.series, strict=True)
        if each.runs and np.isfinite(each.final)
    ]
    if slide.best is not None:
        ends.append((slide.best, slide.best_name, palette.best, "normal"))
    labels = [f"{_shortened(name, LABEL_LETTERS)}:  {brief(value)}" for value, name, *_ in ends]
    room = 0.45 + 0.095 * max(map(len, labels), default=0)
    heading = f"{slide.measure}: mean of {slide.count}, with its 95% band."
    heading += " The numbers are means over the last tenth." * (not slide.summed)
    heading += " Faint: before the last change." * bool(slide.earlier)
    axes = _card(figure, slide, box, heading, (0.85, 0.45, max(room, 1.3), 0.55))
    for index, curve in slide.earlier.items():
        axes.plot(*curve, color=palette.series[index], alpha=0.3, linewidth=1.4)
    band = min(0.25, 0.6 / len(slide.series))
    for each, colour in zip(slide.series, palette.series, strict=True):
        axes.fill_between(slide.points, each.low, each.high, color=colour, alpha=band, linewidth=0)
        marker = "o" if len(slide.points) == 1 else ""
        axes.plot(slide.points, each.mean, color=colour, linewidth=2, marker=marker)
    if slide.best is not None:
        axes.axhline(slide.best, color=palette.best, linestyle=(0, (4, 3)), linewidth=1.2)
    steps_along(axes, slide.length, "")
    axes.annotate(
        f"{slide.unit}s", (1, 0), (22, -6), "axes fraction", "offset points", va="top", size=11,
        color=palette.dim,
    )  # fmt: skip
    low, high = slide.heights
    axes.set_ylim(low, high)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: brief(value, 4)))
    axes.grid(True, axis="y", color=palette.line)

    wanted = [(value - low) / (high - low) for value, *_ in ends]
    shares = spread_apart(wanted, LABEL_HEIGHT / (box[3] - 1), 0, 1) if ends else []
    for label, share, (_, _, colour, weight) in zip(labels, shares, ends, strict=True):
        axes.annotate(
            label, (1, share), (9, 0), "axes fraction", "offset points", va="center", size=12,
            color=colour, weight=weight, annotation_clip=False,
        )  # fmt: skip


def _draw_paths(figure: Figure, slide: Slide, paths: PathsPicture, box: Box) -> None:
    palette, cells, (rows, columns) = slide.palette, paths.layout.cells, paths.layout.shape
    foot = 0.35 if paths.caption else 0.15
    axes = _card(figure, slide, box, "Where each run would walk now", (0.2, foot, 0.2, 0.45))
    _caption(figure, slide, box, paths.caption)
    picture = np.tile(to_rgba(palette.floor), (rows, columns, 1))
    picture[cells == Cell.WALL] = to_rgba(palette.wall)
    picture[cells == Cell.CLIFF] = to_rgba(palette.cliff, 0.24)
    ends, rewards = cells == Cell.TERMINAL, paths.layout.rewards
    picture[ends] = to_rgba(palette.cliff, 0.35)
    picture[ends & (rewards >= min(rewards[ends].max(initial=-np.inf), 0))] = to_rgba(
        palette.best, 0.3
    )
    axes.imshow(picture, interpolation="none", extent=(0, columns, rows, 0))
    axes.set_axis_off()
    cell = 72 * min((box[2] - 0.4) / columns, (box[3] - 0.45 - foot) / rows)  # in points
    for count, line in ((rows, axes.axhline), (columns, axes.axvline)) if cell > 8 else ():
        for edge in range(1, count):
            line(edge, color=palette.panel, linewidth=cell / 20, zorder=1)
    for (row, column), name in _names(paths).items() if cell > 16 else ():
        is_cliff = cells[row, column] == Cell.CLIFF
        axes.text(
            column + 0.5, row + (0.5 if is_cliff else 0.84), name, ha="center", va="center",
            size=10 if is_cliff else min(cell / 3.8, 10),
            color=palette.cliff if is_cliff else palette.text,
        )  # fmt: skip
    for each, colour in zip(paths.series, palette.series, strict=True):
        lines = [each.of(run) for run in range(len(each.stuck))]
        alpha, width = max(0.14, 0.9 / np.sqrt(len(lines) or 1)), max(cell / 24, 0.6)
        axes.add_collection(LineCollection(lines, color=colour, alpha=alpha, lw=width), False)
        x, y = each.last_points[each.stuck].T
        axes.scatter(x, y, s=4 * width**2, color=colour, lw=0, zorder=3)


def _names(paths: PathsPicture) -> dict[tuple[int, int], str]:
    cells, names = paths.layout.cells, {}
    ends, cliffs = (np.argwhere(cells == kind) for kind in (Cell.TERMINAL, Cell.CLIFF))
    for row, column in np.argwhere(cells == Cell.START):
        names[row, column] = "start"
    for row, column in ends:
        reward = brief(paths.layout.rewards[row, column], signed=True)
        names[row, column] = "goal" if len(ends) == 1 else reward
    for row, column in cliffs[len(cliffs) // 2 :][:1]:
        names[row, column] = f"cliff  {brief(CLIFF_REWARD)}" if len(cliffs) > 2 else "cliff"
    return names


def _draw_map(figure: Figure, slide: Slide, picture: MapPicture, box: Box) -> None:
    palette, across, up = slide.palette, picture.across, picture.up
    axes = _card(figure, slide, box, picture.heading, (0.85, 0.68, 0.95, 0.45))
    _caption(figure, slide, box, picture.caption)
    axes.patch.set(hatch=HATCH, edgecolor=palette.line, linewidth=0)  # where nothing is learned
    axes.imshow(picture.colours, aspect="auto", origin="lower", interpolation="none")
    sides = (axes.xaxis, across, int(1.2 * box[2]), 2), (axes.yaxis, up, 8, 9)
    for axis, values, most, pad in sides:
        every = -(-len(values.labels) // most)
        axis.set_ticks(range(0, len(values.labels), every), values.labels[::every])
        axis.set_label_text(values.title, color=palette.text, size=10)
        axis.labelpad = pad
    axes.yaxis.label.set(rotation=0 if len(up.title) < 3 else 90, va="center")
    axes.tick_params(labelsize=9, pad=4)
    # As on the screen, a value beyond the map leaves a sliver of the ring at its edge.
    (left, right), (bottom, top) = (
        np.clip(np.add(each.ring, (-0.5, 0.5)), -0.7, len(each.labels) - 0.3)
        for each in (across, up)
    )
    size = right - left, top - bottom
    ring = Rectangle((left, bottom), *size, fill=False, ec=palette.ring, lw=2, clip_on=False)
    ring.set_path_effects([withStroke(linewidth=4, foreground="#222222")])
    axes.add_artist(ring)
    inner = box[2] - 1.8  # inches
    bar = axes.inset_axes((1 + 0.13 / inner, 0, 0.11 / inner, 1))
    bar.imshow(picture.bar[:, None], aspect="auto", origin="lower", extent=(0, 1, 0, 1))
    bar.set_axis_off()
    bar.text(1.6, 0.5, picture.better, va="center", size=9, color=palette.dim)
    for height, words, align in zip((0, 1), picture.ends, ("bottom", "top"), strict=True):
        bar.text(1.6, height, words, va=align, size=9, color=palette.dim)
