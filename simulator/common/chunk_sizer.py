"""Cutting long learning into pieces, between which something else gets a turn."""

FIRST_STEPS = 8


class ChunkSizer:
    """How many steps take from `seconds` to twice that, found by trying."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.steps = FIRST_STEPS

    def note(self, steps: int, took: float) -> None:
        if took > 2 * self._seconds:
            self.steps = max(steps // 2, 1)
        elif took < self._seconds and steps >= self.steps:
            self.steps *= 2

    def start_afresh(self) -> None:
        """For when a step may have become far slower."""
        self.steps = min(self.steps, FIRST_STEPS)
