"""The cells of the map of settings, and the order in which they are filled."""

import itertools
from collections.abc import Mapping
from typing import Any

import numpy as np

from agents.rule import Array
from simulator.common.settings import Setting
from simulator.session.many_runs.scheduler import Seeds
from simulator.session.many_runs.starts import Start
from simulator.sweep.many_runs import Options, SettingsMap

ACROSS, UP = 9, 8
MOST_RUNS = 20  # in a cell, which has a fifth of the figure's
ROUND = (1, 2, 5)
# These matter most where they are small. Each is for a slider that ends at the number beside it.
CROWDED: dict[tuple[str, float], tuple[Any, ...]] = {
    ("n_step", 16): (1, 2, 3, 4, 6, 8, 12, 16),
    ("alpha", 1): (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1.0),
    # Held near 1, its long episodes would take most of the map's time and most of its colours.
    ("epsilon", 1): (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
}


class Cells:
    def __init__(self, start: Start, options: Options, declared: Mapping[str, Setting]) -> None:
        self._start, self._options = start.without(*options.mapped), _for_a_cell(options)
        across, up = options.mapped
        self._across, self._up = values_of(declared[across], ACROSS), values_of(declared[up], UP)
        self._cells = {
            (row, column): Seeds(
                start.having({across: self._across[column], up: self._up[row]}), self._options
            )
            for row, column in coarse_to_fine(len(self._up), len(self._across))
        }
        self.show()

    def serve(self, start: Start, options: Options) -> bool:
        """Whether these differ from its own in nothing but the two settings that it shows."""
        same_options = _for_a_cell(options) == self._options
        return same_options and self._start.same_as(start.without(*options.mapped))

    @property
    def waiting(self) -> list[Seeds]:
        return [each for each in self._cells.values() if not each.done]

    def show(self) -> SettingsMap:
        shape = len(self._up), len(self._across)
        results, runs, known = np.full(shape, np.nan), np.zeros(shape, int), np.zeros(shape, bool)
        for cell, each in self._cells.items():
            if each.done:
                results[cell], runs[cell] = each.results.whole_run, each.results.runs
                known[cell] = True
        names, results = self._options.mapped, filled_in(results, known)
        self.shown = SettingsMap(names, self._across, self._up, results, runs)
        return self.shown


def _for_a_cell(options: Options) -> Options:
    return options._replace(runs=min(max(options.runs // 5, 1), MOST_RUNS), comparisons=())


def values_of(setting: Setting, count: int) -> tuple[Any, ...]:
    """About that many round values along its slider."""
    low, high = setting.slider or (setting.low, setting.high)
    if (setting.name, high) in CROWDED:
        return CROWDED[setting.name, high]
    if setting.scale == "horizon":
        values = [round(setting.at(each), 2) for each in np.linspace(0, 1, count)]
    elif setting.scale == "log":
        values = _round_numbers(low, high)
        values = values[:: -(-len(values) // (count + 2))]
    else:
        least = (high - low) / (count + 2)
        gap = _round_numbers(max(least, setting.is_whole), 10 * max(least, 1))[0]
        multiples = range(int(np.ceil(low / gap)), int(high / gap + 1e-9) + 1)
        values = [round(each * gap, 10) for each in multiples]
    kind = type(setting.default)
    return tuple(sorted({kind(each) for each in values if low <= kind(each) <= high}))


def _round_numbers(low: float, high: float) -> list[float]:
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    numbers = (float(f"{digit}e{power}") for power in powers for digit in ROUND)
    return [each for each in numbers if low <= each <= high]


def coarse_to_fine(rows: int, columns: int) -> list[tuple[int, int]]:
    """Every fourth cell each way, then every second, then the rest."""
    cells = itertools.product(range(rows), range(columns))
    return sorted(cells, key=lambda cell: -np.gcd(np.gcd(*cell), 4))


def filled_in(results: Array, known: Array) -> Array:
    """A cell that is not yet learned borrows from the nearest that is."""
    if not known.any():
        return results
    cells, sources = np.argwhere(np.ones_like(known)), np.argwhere(known)
    nearest = sources[((cells[:, None] - sources) ** 2).sum(axis=2).argmin(axis=1)]
    return np.reshape(results[tuple(nearest.T)], results.shape)
