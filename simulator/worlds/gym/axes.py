"""Ranges, bins and scales for the numbers of an observation that nobody has described."""

import math
from collections.abc import Sequence

import numpy as np

from simulator.worlds.base import Array
from simulator.worlds.continuous import Axis
from simulator.worlds.gym.observations import Number
from simulator.worlds.gym.origin import Origin

USUAL_CELLS, MOST_BINS = 25_000, 24
MOST_ONE_HOT = 1024  # inputs of a network
LOOSE = 1e4  # a bound beyond this only says that there is none
FAR_WIDER = 50  # than what is seen: so do bounds that are this many times wider
MARGIN = 1.25  # a learned policy may go further than random play
SPARE = Axis("·", "nothing: the state is one number", -0.5, 0.5, 1, 1, whole=True, one_hot=True)


def real(symbol: str, name: str, low: float, high: float, bins: int) -> Axis:
    return Axis(symbol, name, low, high, bins, 2 / (high - low), centre=(low + high) / 2)


def whole(symbol: str, name: str, values: range) -> Axis:
    """Whole numbers may be mere names, so each value is an input of its own."""
    count = values.stop - values.start
    middle = (values[0] + values[-1]) / 2
    return Axis(
        symbol, name, values[0] - 0.5, values[-1] + 0.5, count, 2 / count,
        whole=True, one_hot=True, centre=middle,
    )  # fmt: skip


def axes_of(origin: Origin) -> tuple[Axis, ...]:
    declared = origin.observations.declared
    bins = _usual_bins(sum(not each.whole for each in declared))
    names_fit = sum(each.high - each.low + 1 for each in declared if not each.boxed) < MOST_ONE_HOT
    axes = []
    for index, number in enumerate(declared):
        if not number.boxed and names_fit:
            axes.append(_whole(number))
        else:
            axes.append(_measured(number, origin.survey[:, index], bins))
    return _paired(axes)


def _paired(axes: Sequence[Axis]) -> tuple[Axis, ...]:
    return tuple(axes) if len(axes) > 1 else (*axes, SPARE._replace(one_hot=axes[0].one_hot))


def _usual_bins(numbers: int) -> int:
    """An even count, so that the middle of a range, where the sign often changes, is an edge."""
    return min(max(int(USUAL_CELLS ** (1 / max(numbers, 1))) // 2 * 2, 2), MOST_BINS)


def _whole(number: Number) -> Axis:
    return whole(number.symbol, number.name, range(int(number.low), int(number.high) + 1))


def _measured(number: Number, seen: Array, bins: int) -> Axis:
    """What random play reaches comes to a network as −1 to 1, whatever bounds were declared."""
    start = min(max(0.0, number.low), number.high)
    least, most = (float(seen.min()), float(seen.max())) if len(seen) else (start, start)
    centre, reach = (least + most) / 2, (most - least) / 2
    varies = reach > 1e-6 * max(abs(centre), 1e-6)  # by more than rounding
    if number.whole:
        axis = _whole(number)._replace(one_hot=False, seen=(least, most))
        return axis._replace(centre=centre, scale=1 / reach if varies else 1.0)
    if not varies:  # so its bounds are all that there is to go by
        is_bounded = max(-number.low, number.high) <= LOOSE and number.low < number.high
        reach = (number.high - number.low) / 2 if is_bounded else max(abs(centre), 1.0)
    axis = real(number.symbol, number.name, *_span(number, centre, reach), bins)
    return axis._replace(centre=centre, scale=1 / reach)


def _span(number: Number, centre: float, reach: float) -> tuple[float, float]:
    """Its bounds, or where they say little, somewhat more than random play reaches."""
    low, high = number.low, number.high
    if max(-low, high) > LOOSE or high - low > FAR_WIDER * 2 * reach:
        if abs(centre) < reach:  # the sign usually matters, so 0 goes in the middle
            centre, reach = 0.0, abs(centre) + reach
        digits = 1 - math.floor(math.log10(MARGIN * reach))
        low = max(low, round(centre - MARGIN * reach, digits))
        high = min(high, round(centre + MARGIN * reach, digits))
    return (low, high) if low < high else (centre - reach, centre + reach)


def declared_axes(origin: Origin) -> tuple[Axis, ...]:
    """Those of a run saved in format 1, which binned every Box and scaled it by its bounds."""
    declared = origin.observations.declared
    if not any(each.boxed for each in declared):
        axes = _paired([_whole(each) for each in declared])
        one_hot = sum(axis.bins for axis in axes) <= MOST_ONE_HOT
        return tuple(axis._replace(one_hot=one_hot) for axis in axes)
    bins, axes = min(max(int(5000 ** (1 / len(declared))), 2), 24), ()
    for index, number in enumerate(declared):
        low, high = float(number.low), float(number.high)
        if max(-low, high) > 1e4:
            seen = [each.next_state[index] for each in origin.sample if each.next_state]
            reach = float(f"{2 * np.abs(seen).max(initial=0):.2g}") or 1.0
            low, high = max(low, -reach), min(high, reach)
        span = (low, high) if low < high else (low - 1, low + 1)
        axes += (real(number.symbol, number.name, *span, bins),)
    return _paired(axes)
