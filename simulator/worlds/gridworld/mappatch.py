"""The difference between two maps as plain data, so that a log of brush strokes stays small."""

import numpy as np

from simulator.common.settings import Values
from simulator.worlds.base import Array
from simulator.worlds.gridmap import Cell, GridMap, Jump, check_size


def _fitted(array: Array, shape: tuple[int, int]) -> Array:
    fitted = np.zeros(shape, array.dtype)
    rows, columns = np.minimum(shape, array.shape)
    fitted[:rows, :columns] = array[:rows, :columns]
    return fitted


def patch_between(before: GridMap, after: GridMap) -> Values:
    cells, rewards = (_fitted(each, after.shape) for each in (before.cells, before.rewards))
    where = np.flatnonzero((cells != after.cells) | (rewards != after.rewards))
    return {
        "shape": list(after.shape),
        "where": where.tolist(),
        "cells": after.cells.flat[where].tolist(),
        "rewards": after.rewards.flat[where].tolist(),
        "wind": after.wind.tolist() if after.wind.any() else [],
        "jumps": [[*jump.source, *jump.target, jump.reward] for jump in after.jumps],
    }


def patched(before: GridMap, patch: Values) -> GridMap:
    rows, columns = patch["shape"]
    check_size(rows, columns)
    cells, rewards = (_fitted(each, (rows, columns)) for each in (before.cells, before.rewards))
    cells.flat[patch["where"]] = [Cell(each) for each in patch["cells"]]
    rewards.flat[patch["where"]] = patch["rewards"]
    jumps = (Jump((a, b), (c, d), reward) for a, b, c, d, reward in patch["jumps"])
    return GridMap(cells, rewards, np.array(patch["wind"], int), tuple(jumps))
