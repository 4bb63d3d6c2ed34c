"""The cells of the map of settings, and the order in which they are filled."""

import itertools
from typing import Any

import numpy as np

from agents.rule import Array
from simulator.common.settings import Setting

ACROSS, UP = 9, 8
ROUND = (1, 2, 5)
# A share, such as ε or α, matters most where it is small.
SHARES = {
    "alpha": (0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 1.0),
    "epsilon": (0.0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5),
}


def values_of(setting: Setting, count: int) -> tuple[Any, ...]:
    """About that many round values along its slider."""
    low, high = setting.slider or (setting.low, setting.high)
    if setting.name in SHARES and high == 1:
        return SHARES[setting.name]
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
