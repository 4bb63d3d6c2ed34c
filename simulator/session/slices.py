"""Moving a run in slices of a few milliseconds, so that commands and frames never wait long."""

import time
from collections.abc import Callable
from functools import partial

from simulator.common.chunk_sizer import ChunkSizer
from simulator.run.timeline import Timeline

SLICE_SECONDS = 0.002


class Slices:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self.size = timeline, ChunkSizer(SLICE_SECONDS)
        self.step_cost = SLICE_SECONDS / self.size.steps  # in seconds

    def learn_to(self, step: int) -> None:
        self._reach(step, self._timeline.advance)

    def learn_toward(self, step: int, episode: int) -> None:
        """One slice of new learning, which passes neither."""
        run, began = self._timeline.run, time.perf_counter()
        before = run.steps
        self._timeline.learn(min(step - before, self.size.steps), episode)
        self.size.note(run.steps - before, time.perf_counter() - began)

    def replay_toward(self, step: int) -> None:
        """One slice of replay."""
        goal = min(step, self._timeline.run.steps + self.size.steps)
        self._reach(goal, partial(self._timeline.replay_toward, step))

    def check_replay(self, step: int) -> float:
        """One slice of finding out whether a step replays. Returns the share done."""
        began, steps = time.perf_counter(), self.size.steps
        done = self._timeline.check(step, steps)
        if done < 1:
            self.size.note(steps, time.perf_counter() - began)
        return done

    def _reach(self, step: int, move: Callable[[int], None]) -> None:
        """Reach a step in one slice, and size the next slice by how long that took."""
        run = self._timeline.run
        began, steps = time.perf_counter(), step - run.steps
        while run.steps < step:
            move(step - run.steps)
        took = time.perf_counter() - began
        # A short slice is mostly overhead, so it can show only that steps are cheaper than thought.
        if steps and (2 * steps >= self.size.steps or took < steps * self.step_cost):
            self.step_cost = took / steps
        self.size.note(steps, took)
