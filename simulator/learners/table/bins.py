"""The settings by which a table cuts a continuous state into bins."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from agents.bins import Bins
from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import brief, plural
from simulator.worlds.continuous import Axis
from simulator.worlds.world import ContinuousWorld

MOST_SET_SINGLY = 16  # numbers in a state
MOST_AXES = 50  # each is a dimension of an array when it is drawn
FOLD = "Bins and tiles"


def on_tiles(values: Values) -> bool:
    return bool(values.get("features") == "tiles")


BINS = Setting(
    "bins", "Bins", 0,
    "How many equal bins a table cuts each real number of the state into. More tell states apart "
    "better, but each must be learned by itself. 0 keeps the world's own choice.",
    high=200, slider=(0, 40), effect=Effect.RESTART, fold=FOLD,
    applies=lambda values: not on_tiles(values),
)  # fmt: skip
BINS_OF_ONE = replace(
    BINS, name="bins_N",
    help="The bins of number N of the state alone, counting from 0. With 1, the table ignores "
    "that number. 0 leaves it to the setting for all.",
)  # fmt: skip


def can_be_cut(axis: Axis) -> bool:
    return not (axis.whole or axis.is_flag)


def bins_settings(axes: Sequence[Axis]) -> list[Setting]:
    cut = {index: axis for index, axis in enumerate(axes) if can_be_cut(axis)}
    singly = [
        replace(
            BINS_OF_ONE, name=f"bins_{index}", label=f"Bins of {axis.symbol}",
            help=f"The bins of {axis.symbol} ({axis.name}) alone. With 1, the table ignores it. "
            "0 leaves it to the setting for all.",
            meaning=partial(_width, axis),
        )
        for index, axis in cut.items()
        if len(axes) <= MOST_SET_SINGLY
    ]  # fmt: skip
    applies = BINS.applies if cut else lambda _: False
    for_all = replace(BINS, meaning=partial(_for_all, axes), applies=applies)
    return [for_all, *singly] if axes else []


def _for_all(axes: Sequence[Axis], bins: int) -> str:
    if bins:
        return f"{plural(bins, 'bin')} for each number"
    return f"the world's own: {plural(math.prod(axis.bins for axis in axes), 'row')}"


def _width(axis: Axis, bins: int) -> str:
    if bins < 2:
        return "ignored" if bins else "as set for all"
    return f"each {brief((axis.high - axis.low) / bins, 2)} wide"


def check_bins(axes: Sequence[Axis], chosen: Values) -> None:
    if chosen.get("bins") and not any(map(can_be_cut, axes)):
        raise QscopeError("there are no bins to set: each whole-number state has a row of its own")


def binned(axes: Sequence[Axis], values: Values) -> list[Axis]:
    """A tile is as wide as a bin."""

    def count(index: int) -> int:
        if on_tiles(values):
            return int(values["tiles"])
        return int(values.get(f"bins_{index}") or values.get("bins") or axes[index].bins)

    return [
        axis._replace(bins=count(index)) if can_be_cut(axis) else axis
        for index, axis in enumerate(axes)
    ]


def bins_of(world: ContinuousWorld) -> Bins:
    return Bins(
        np.array([axis.low for axis in world.axes], float),
        np.array([axis.bins / (axis.high - axis.low) for axis in world.axes]),
        np.array([axis.bins for axis in world.axes]),
    )
