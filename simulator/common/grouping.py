"""Gathering things under their topics."""

from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def grouped(items: Iterable[Item], topic: Callable[[Item], str]) -> dict[str, list[Item]]:
    """Topics come in the order of their first items."""
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(topic(item), []).append(item)
    return groups
