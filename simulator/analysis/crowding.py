"""Grouping marks that lie too close together on a plot to be drawn one by one."""

from collections.abc import Sequence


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
