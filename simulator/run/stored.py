"""The checkpoints that a run came with, and whether the steps between them replay here.

Steps that were taken elsewhere may replay differently, since processors and libraries round
differently. So the stretch between two stored checkpoints is first replayed on a copy. If that does
not arrive at the later one, the steps between them are out of reach.
"""

from bisect import bisect_left
from contextlib import suppress

import numpy as np

from simulator.common.errors import DAMAGE, LearningStopped
from simulator.engine.history import NEWEST
from simulator.run.checkpointer import Checkpointer
from simulator.run.checkpoints import Checkpoint
from simulator.run.replay import follow, redo_events
from simulator.run.run import Run
from simulator.run.state import Event


class StoredStretches:
    def __init__(self, checkpoints: list[Checkpoint], replayed: dict[int, bool]) -> None:
        self.checkpoints = checkpoints  # from step 0 to the step at which the run came
        self._replayed = replayed  # whether a replay arrived, by the step that ends the stretch
        self._check: _ReplayCheck | None = None

    def up_to(self, order: tuple[int, int]) -> "StoredStretches":
        """Without the later ones. What is found out about the rest is shared."""
        kept = [each for each in self.checkpoints if each.order <= order]
        return StoredStretches(kept, self._replayed)

    def around(self, step: int) -> tuple[Checkpoint, Checkpoint] | None:
        """The ends of the stretch that holds this step. None if the step was taken here."""
        stored = self.checkpoints
        index = bisect_left(stored, step, key=lambda each: each.step)
        return (stored[index - 1], stored[index]) if 0 < index < len(stored) else None

    def replays(self, step: int) -> bool | None:
        """Whether taking this step again gives what it gave. None until `check` has found out."""
        around = self.around(step)
        return self._replayed.get(around[1].step) if around else True

    def check(
        self, run: Run, log: list[Event], step: int, most: int
    ) -> tuple[float, list[Checkpoint]]:
        """Replay at most this many steps of the stretch that holds a step, on a copy of the run.

        Returns the share that is done and, once the replay has arrived, its checkpoints.
        """
        around = self.around(step)
        assert around is not None
        start, end = around
        try:
            if self._check is None or self._check.end is not end:
                self._check = _ReplayCheck(Run(run.setup.again()), log, start, end)
            check = self._check
            if (arrived := check.advance(most)) is None:
                return (check.run.steps - start.step) / (end.step - start.step), []
        except DAMAGE:
            arrived = False
        self._replayed[end.step], self._check = arrived, None
        return 1, check.checkpointer.taken.kept if arrived else []


class _ReplayCheck:
    """The replay of one stretch."""

    def __init__(self, run: Run, log: list[Event], start: Checkpoint, end: Checkpoint) -> None:
        self.run, self.end, self.checkpointer = run, end, Checkpointer(run)
        self._start, self._log = start, log[: end.run_state.events]
        run.restore(start, log, from_file=True)
        redo_events(run, self._log)

    def advance(self, most: int) -> bool | None:
        """Whether it has arrived at the end's very state. None while it is still on course."""
        run, end, before = self.run, self.end, self.run.steps
        with suppress(LearningStopped), self.checkpointer.timing([self._start]):
            try:
                follow(run, self._log, min(most, end.step - before))
            finally:
                redo_events(run, self._log)
        if run.steps == before or not self._latest_episode_matches():
            return False
        return None if run.steps < end.step else end.same_as(run.checkpoint(end))

    def _latest_episode_matches(self) -> bool:
        """False if the end has that episode on record, and it went differently."""
        episodes = self.run.episodes
        if episodes <= max(self.end.run_state.progress.episodes - NEWEST, 0):
            return True
        row, recorded = (episodes - 1) % NEWEST, self.end.arrays["episodes"].unpacked()
        return row < len(recorded) and np.array_equal(
            recorded[row], self.run.arrays()["episodes"][row]
        )
