"""Saying what came of a move that may go astray."""

import numpy as np

from simulator.worlds.base import Array

DIRECTIONS = {"left": (0, 0, -1), "right": (0, 0, 1), "up": (0, -1, 0), "down": (0, 1, 0)}


def slip(boards: Array, asked: str, state: int, there: int, possible: Array) -> str:
    """Such as "slipped down". Empty if it went as asked, or if the boards do not show how."""
    if asked not in DIRECTIONS or len(set(possible.tolist())) < 2:
        return ""

    def shift(to: int) -> tuple[int, ...]:
        return tuple((np.argwhere(boards == to)[0] - np.argwhere(boards == state)[0]).tolist())

    if there == state:
        return "slipped" if DIRECTIONS[asked] in map(shift, possible) else ""
    went = next((name for name, each in DIRECTIONS.items() if each == shift(there)), asked)
    return "" if went == asked else f"slipped {went}"
