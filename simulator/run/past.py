"""The checkpoints that a run is saved with: those from its file, and those taken by `train`.

They let a window go back through the saved run on a computer where its steps do not replay.
"""

from simulator.run.checkpoints import CHECKPOINT_SECONDS, Checkpoint, worth_storing


class Past:
    def __init__(self, checkpoints: list[Checkpoint], position: int = 0) -> None:
        """`position` is the step that was on the screen when these checkpoints were saved."""
        self.checkpoints = checkpoints
        self._loaded_at = checkpoints[-1].order if checkpoints else (0, 0)
        self._position = position
        self._worked = 0.0  # seconds of learning since the latest checkpoint

    @property
    def latest(self) -> Checkpoint | None:
        return self.checkpoints[-1] if self.checkpoints else None

    def position(self, step: int, events: int) -> int:
        """The step to show: the saved one, unless the run has gone on since it was loaded."""
        return self._position if (step, events) == self._loaded_at else step

    def is_due(self, step: int, gap: int, seconds: float) -> bool:
        """Count `seconds` more of learning. Checkpoints are at least `gap` steps apart."""
        self._worked += seconds
        since = step - (self.latest.step if self.latest else 0)
        return since >= gap and self._worked > CHECKPOINT_SECONDS

    def add(self, now: Checkpoint) -> None:
        self.checkpoints, self._worked = self.ending_with(now), 0.0

    def ending_with(self, now: Checkpoint) -> list[Checkpoint]:
        needed = {self.position(*now.order), self._loaded_at[0]}
        return worth_storing([*self.checkpoints, now], needed)
