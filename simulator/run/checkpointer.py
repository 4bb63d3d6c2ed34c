"""Taking checkpoints while a run works, often enough to go back quickly and within a budget."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from simulator.run.checkpoints import CHECKPOINT_SECONDS, Checkpoint, Checkpoints
from simulator.run.run import Run

# Where checkpoints are costly they come less often, to take about a 25th of the time.
WORK_PER_COST, LONGEST_SECONDS = 25, 0.05


class Checkpointer:
    def __init__(self, run: Run, taken: Iterable[Checkpoint] = ()) -> None:
        self._run, self.taken = run, Checkpoints(taken)
        self.worked = 0.0  # seconds since the run was at a checkpoint
        self._interval = CHECKPOINT_SECONDS

    def latest(self, step: int, stored: list[Checkpoint]) -> Checkpoint:
        """At or before a step, among those taken here and those that the run came with."""
        earlier = (each for each in (*self.taken.kept, *stored) if each.step <= step)
        return max(earlier, key=lambda each: each.order, default=stored[0])

    def take(self, stored: list[Checkpoint]) -> Checkpoint:
        began = time.thread_time()
        checkpoint = self._run.checkpoint(self.latest(self._run.steps, stored))
        self.add([checkpoint])
        interval = WORK_PER_COST * (time.thread_time() - began)
        self.worked, self._interval = 0.0, min(max(CHECKPOINT_SECONDS, interval), LONGEST_SECONDS)
        return checkpoint

    def add(self, checkpoints: list[Checkpoint]) -> None:
        for checkpoint in checkpoints:
            self.taken.insert(checkpoint)
        self.taken.thin(self._run.steps, self._run.setup.agent.checkpoint_budget)

    @contextmanager
    def timing(self, stored: list[Checkpoint]) -> Iterator[None]:
        """Around some work on the run. A checkpoint follows it if one is due."""
        began = time.perf_counter()
        try:
            yield
        finally:
            self.worked += time.perf_counter() - began
        if self.worked > self._interval:
            self.take(stored)
