"""Ranges and bins for the numbers of an observation that nobody has described."""

import numpy as np
from gymnasium import spaces

from simulator.worlds.continuous import Axis
from simulator.worlds.gym.origin import Origin

USUAL_CELLS, MOST_BINS = 5000, 24
LOOSE = 1e4  # a bound beyond this only says that there is none
SPARE = Axis("·", "nothing: the state is one number", -0.5, 0.5, 1, 1, whole=True)


def real(symbol: str, name: str, low: float, high: float, bins: int) -> Axis:
    return Axis(symbol, name, low, high, bins, 2 / (high - low))


def whole(symbol: str, name: str, values: range) -> Axis:
    return real(symbol, name, values[0] - 0.5, values[-1] + 0.5, len(values))._replace(whole=True)


def axes_of(origin: Origin) -> tuple[Axis, ...]:
    observations = origin.observations
    names = [(f"s{index}", f"number {index} of the state") for index in range(observations.size)]
    if observations.size == 1:
        names = [("s", "the state")]
    if observations.ranges:
        pairs = zip(names, observations.ranges, strict=True)
        axes = [whole(*name, values) for name, values in pairs]
    else:
        bins = min(max(int(USUAL_CELLS ** (1 / observations.size)), 2), MOST_BINS)
        axes = [real(*name, *_span(origin, index), bins) for index, name in enumerate(names)]
    return tuple(axes) if len(axes) > 1 else (*axes, SPARE)


def _span(origin: Origin, index: int) -> tuple[float, float]:
    """Its bounds, or where it has none, twice what random play reaches."""
    space = origin.observations.space
    assert isinstance(space, spaces.Box)
    low, high = float(space.low.flat[index]), float(space.high.flat[index])
    if max(-low, high) > LOOSE:
        seen = [each.next_state[index] for each in origin.sample if each.next_state]
        reach = float(f"{2 * np.abs(seen).max(initial=0):.2g}") or 1.0
        low, high = max(low, -reach), min(high, reach)
    return (low, high) if low < high else (low - 1, low + 1)
