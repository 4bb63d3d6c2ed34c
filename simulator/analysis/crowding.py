"""Grouping marks that lie too close together on a plot to be drawn one by one."""

from collections.abc import Sequence

import numpy as np


def crowds(places: Sequence[float], apart: float) -> list[list[int]]:
    """The indices of ascending `places`, in groups that are each narrower than `apart`.

    Groups and their members go from right to left, so a group starts with its newest mark.
    """
    groups: list[list[int]] = []
    for index in reversed(range(len(places))):
        if not groups or places[index] <= places[groups[-1][0]] - apart:
            groups.append([])
        groups[-1].append(index)
    return groups


def spread_apart(wanted: list[float], gap: float, top: float, bottom: float) -> list[float]:
    """Heights near those `wanted`, in the same order, but at least `gap` apart."""
    order, steps = np.argsort(wanted, kind="stable"), gap * np.arange(len(wanted))
    firsts = np.array(wanted)[order] - steps
    pushed_down = np.maximum.accumulate(firsts)
    pushed_up = np.minimum.accumulate(firsts[::-1])[::-1]
    placed = np.empty(len(wanted))
    placed[order] = np.clip((pushed_down + pushed_up) / 2, top, bottom - steps[-1]) + steps
    return list(map(float, placed))
