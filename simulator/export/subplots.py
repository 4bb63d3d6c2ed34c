"""A figure with one picture for each racer."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import SubFigure

from simulator.analysis.figures import report_figure

WIDE = 1.5  # pictures of this shape go one above the other


class Subplot(NamedTuple):
    size: tuple[float, float]  # inches
    draw: Callable[[SubFigure], None]


def write_subplots(subplots: Sequence[Subplot], path: Path) -> None:
    width, height = map(max, zip(*(subplot.size for subplot in subplots), strict=True))
    rows, columns = (len(subplots), 1) if width > WIDE * height else (1, len(subplots))
    with report_figure(path, (width * columns, height * rows)) as figure:
        grid = figure.add_gridspec(rows, columns)
        for index, subplot in enumerate(subplots):
            subplot.draw(figure.add_subfigure(grid[index]))
