"""Values as colours on paper, safe for colour-blind readers. No value is white or grey."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.patches import Patch
from matplotlib.typing import ColorType

from agents.rule import Array
from simulator.analysis.figures import INK, RULE

UNKNOWN = "#f1f2f5"
HATCH = "////"


class Shades(ScalarMappable):
    """They span `extremes`, and diverge only if those change sign."""

    def __init__(self, extremes: Array) -> None:
        finite = extremes[np.isfinite(extremes)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0, 0)
        if low == high:
            low, high = (min(low, 0), max(high, 0)) if low else (0, 1)
        if low < 0 < high:
            ends = 0.5 + 0.45 * np.array([low, high]) / max(-low, high)
            colours = colormaps["RdYlBu"](np.linspace(ends[0], ends[1], 256))
        else:
            colours = colormaps["YlGnBu"](np.linspace(0.05, 0.8, 256))
        super().__init__(Normalize(low, high), ListedColormap(colours))
        self._low, self._high = low, high

    def of(self, values: Array, known: Array) -> Array:
        """Clear where nothing is known, so that the hatching shows."""
        colours = np.asarray(self.cmap(self.norm(np.clip(values, self._low, self._high))))
        colours[~known] = 0
        return colours

    def add_bar(
        self, axes: Axes | list[Axes], label: str, shown: Array, below: bool = False
    ) -> None:
        """A pointed end says that some of the values `shown` lie beyond it."""
        slack = (self._high - self._low) / 100
        under, over = (shown < self._low - slack).any(), (shown > self._high + slack).any()
        extend = "both" if under and over else "min" if under else "max" if over else "neither"
        figure = (axes[0] if isinstance(axes, list) else axes).figure
        bar = figure.colorbar(
            self, ax=axes, label=label, extend=extend, aspect=40 if below else 24, pad=0.02,
            location="bottom" if below else "right", shrink=0.6 if below else 0.85,
        )  # fmt: skip
        bar.outline.set_visible(False)


def readable_on(colour: Array) -> ColorType:
    clear, brightness = not colour[3], colour[:3] @ (0.299, 0.587, 0.114)
    return INK if clear or brightness > 0.52 else "white"


def hatch(axes: Axes) -> None:
    """The background of a heatmap, which shows wherever the agent has never been."""
    axes.grid(False)
    axes.patch.set(facecolor=UNKNOWN, edgecolor=RULE, hatch=HATCH, linewidth=0)


def hatch_key(label: str) -> Patch:
    return Patch(facecolor=UNKNOWN, edgecolor=RULE, hatch=HATCH, label=label)
