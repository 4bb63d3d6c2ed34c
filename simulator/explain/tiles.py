"""An update as its tiles saw it."""

from typing import NamedTuple


class TileUpdate(NamedTuple):
    """The weights of one action, or of V, that an update moved: one for each tiling."""

    rows: tuple[int, ...]
    action: int | None  # None for V
    before: tuple[float, ...]
    share: float  # that each one moved by

    @property
    def after(self) -> tuple[float, ...]:
        return tuple(weight + self.share for weight in self.before)
