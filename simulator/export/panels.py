"""A figure with one picture for each racer."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import SubFigure

from simulator.analysis.figures import report_figure

WIDE = 1.5  # pictures of this shape go one above the other


class Panel(NamedTuple):
    size: tuple[float, float]  # inches
    draw: Callable[[SubFigure], None]


def write_panels(panels: Sequence[Panel], path: Path) -> None:
    width, height = map(max, zip(*(panel.size for panel in panels), strict=True))
    rows, columns = (len(panels), 1) if width > WIDE * height else (1, len(panels))
    with report_figure(path, (width * columns, height * rows)) as figure:
        grid = figure.add_gridspec(rows, columns)
        for index, panel in enumerate(panels):
            panel.draw(figure.add_subfigure(grid[index]))
