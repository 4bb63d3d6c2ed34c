"""A part of the page that is redrawn by itself."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from pygame import FRect

from simulator.ui.context import Context


class Panel(NamedTuple):
    draw: Callable[[Context, FRect], None]
    rect: FRect
    key: Hashable  # it is redrawn when this changes
    seconds: float = 0  # but no more often than this while something is being learned
    card: str = ""  # its name, if it can be enlarged
    follows: bool = False  # it is redrawn with the panel before it, so the two never disagree
    heavy: bool = False  # those that can wait keep out of a frame in which it is redrawn
