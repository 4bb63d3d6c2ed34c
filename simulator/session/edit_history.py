"""The map editor's undo and redo."""

from collections.abc import Callable

from simulator.worlds.gridmap import GridMap

MOST_UNDOS = 100


class EditHistory:
    def __init__(self) -> None:
        self._done: list[GridMap] = []  # the map as it was before each edit
        self._undone: list[GridMap] = []  # and before each undo

    def record(self, before: GridMap) -> None:
        self._done, self._undone = [*self._done[1 - MOST_UNDOS :], before], []

    def inherit(self, other: "EditHistory", with_redo: bool = False) -> None:
        self._done, self._undone = list(other._done), list(other._undone) if with_redo else []

    def swap(self, redo: bool, now: GridMap, restore: Callable[[GridMap], None]) -> bool:
        """Undo or redo by calling `restore`, which may raise. Returns whether there was an edit."""
        source, sink = (self._undone, self._done) if redo else (self._done, self._undone)
        if not source:
            return False
        restore(source[-1])
        source.pop()
        sink.append(now)
        return True
