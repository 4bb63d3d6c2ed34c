"""Pictures fit for a report. matplotlib is slow to load, so import this only to draw."""

import logging
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler
from matplotlib.ticker import FuncFormatter, MaxNLocator

from assets import FOLDER
from simulator.common.errors import QscopeError
from simulator.common.files import written_whole
from simulator.common.words import compact

# Okabe and Ito's colours, which colour-blind readers can tell apart. Yellow is faint, so last.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#f0e442")
INK, DIM, RULE, FAINT = "#1b2230", "#5b6578", "#c3c9d4", "#e9ecf1"
FORMATS = ("png", "svg")
STYLE: dict[str, Any] = {
    "font.family": ["Inter", "DejaVu Sans"],
    "font.size": 10,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a map's name is just a $
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.edgecolor": RULE,
    "axes.labelcolor": INK,
    "axes.labelpad": 7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.titlelocation": "left",
    "grid.color": FAINT,
    "xtick.color": RULE,
    "ytick.color": RULE,
    "xtick.labelcolor": DIM,
    "ytick.labelcolor": DIM,
    "lines.linewidth": 1.8,
    "legend.frameon": False,
    "figure.constrained_layout.h_pad": 0.15,
    "figure.constrained_layout.w_pad": 0.15,
    "savefig.dpi": 200,
    "svg.hashsalt": "qscope",  # the same picture gives the same file
}

_lock = threading.RLock()  # matplotlib's style is global


@contextmanager
def report_figure(path: Path, size: tuple[float, float] = (9, 5)) -> Iterator[Figure]:
    """A figure to draw on, `size` inches large. It is then written whole, as its suffix says."""
    kind = path.suffix.lower().removeprefix(".")
    if kind not in FORMATS:
        raise QscopeError(f"{path} must end in .png or .svg")
    with _lock, matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # it shows as a box
        _add_fonts()
        figure = Figure(size, layout="constrained")
        yield figure
        with written_whole(path) as file:
            figure.savefig(file, format=kind, metadata={"Date": None} if kind == "svg" else None)


def add_heading(axes: Axes, title: str, subtitle: str) -> None:
    axes.set_title(title, size=13, weight="semibold", pad=27 + 14 * subtitle.count("\n"))
    axes.annotate(
        subtitle, (0, 1), (0, 10), "axes fraction", "offset points",
        color=DIM, size=9, va="bottom", linespacing=1.2,
    ).set_in_layout(False)  # fmt: skip


def steps_along(axes: Axes, last_step: float, label: str = "Steps") -> None:
    axes.set(xlabel=label, xlim=(0, last_step))
    axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda step, _: compact(step)))


@cache
def _add_fonts() -> None:
    # It would warn that the font for glyphs which Inter lacks has no semibold.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    for font in (FOLDER / "fonts").glob("Inter-*.otf"):
        fontManager.addfont(font)
