"""How an agent without a network sees a state: as one row, one bin, or a tile of each tiling."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from agents.features import Features, active_tiles, own_row, state_features, tile_features
from agents.rule import Array
from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import plural
from simulator.learners.table.bins import BINS, FOLD, MOST_AXES, bins_of, can_be_cut, on_tiles
from simulator.worlds.continuous import Axis
from simulator.worlds.world import FiniteWorld, World

MOST_WEIGHTS = 5_000_000  # each takes 16 bytes, and a copy for every checkpoint
USUAL_TILES = 12_000  # in one tiling, at most, unless the user asks for more
USUALLY_TILED = ("mountain-car",)

FEATURES = Setting(
    "features", "Features", "bins",
    "How a state made of real numbers is looked up. With bins it lies in one cell, which learns "
    "alone. With tiles it lies in one tile of each of several shifted grids, and Q is the sum of "
    "their weights, so an update also reaches the states nearby.",
    choices=("bins", "tiles"), effect=Effect.RESTART, fold=FOLD,
    meaning=lambda kind: "neighbours learn too" if kind == "tiles" else "each cell learns alone",
)  # fmt: skip
TILINGS = Setting(
    "tilings", "Tilings", 8,
    "How many grids of tiles are laid over the states, each a little shifted. More tell nearby "
    "states apart more finely. α is the share of the way that a value moves, so each of its "
    "tiles gets α divided by this.",
    low=1, high=64, slider=(1, 32), effect=Effect.RESTART, fold=FOLD, applies=on_tiles,
    meaning=lambda count: f"{plural(count, 'active tile')}, each with α/{count}",
)  # fmt: skip
TILES = Setting(
    "tiles", "Tiles across", 8,
    "How many tiles of one grid span each real number of the state. With fewer, wider tiles an "
    "update spreads further: learning is quicker, and coarser.",
    low=2, high=200, slider=(2, 32), effect=Effect.RESTART, fold=FOLD, applies=on_tiles,
    meaning=lambda count: f"an update reaches 1/{count} of each range",
)  # fmt: skip


def feature_settings(world: World, axes: Sequence[Axis], takes_tiles: bool) -> list[Setting]:
    """None where the state has no real numbers."""
    real = sum(map(can_be_cut, axes))
    if not real:
        return []
    usual = "tiles" if takes_tiles and world.kind in USUALLY_TILED else BINS.name
    across = min(max(int(USUAL_TILES ** (1 / real)) - 1, int(TILES.low)), TILES.default)
    return [replace(FEATURES, default=usual), TILINGS, replace(TILES, default=across)]


def implied_features(chosen: Values) -> Values:
    """Whoever sets only the bins, or only the tiles, means to use them."""
    bins = any(name.partition("_")[0] == BINS.name and value for name, value in chosen.items())
    tiles = TILES.name in chosen or TILINGS.name in chosen
    return {} if bins == tiles else {FEATURES.name: "tiles" if tiles else "bins"}


def features_of(world: World, values: Values) -> tuple[Features, Callable[[Features, Any], Array]]:
    """Its features, and the loop's `encode`, which gives the rows that are active in a state."""
    if not world.continuous:
        return state_features(cast(FiniteWorld, world).model.size), own_row
    real = np.array([can_be_cut(axis) for axis in world.continuous.axes])
    tilings = values[TILINGS.name] if on_tiles(values) else 1
    return tile_features(bins_of(world.continuous), tilings, real), active_tiles


def too_many_tiles(world: World, values: Values) -> str:
    axes, tilings = world.continuous.axes if world.continuous else (), values[TILINGS.name]
    tiles = math.prod(axis.bins + (tilings > 1 and can_be_cut(axis)) for axis in axes)
    if len(axes) <= MOST_AXES and tiles * tilings * len(world.actions) <= MOST_WEIGHTS:
        return ""
    fewer = "set fewer tiles or tilings, or " if values[TILES.name] > TILES.low else ""
    return (
        f"tiles over its {len(axes)} numbers would need more than {MOST_WEIGHTS:,} weights; "
        f"{fewer}try --agent dqn"
    )
