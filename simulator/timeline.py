"""Moving a run through time: back by a checkpoint and replay, forward by its own log.

A run that has gone back retraces what happened next, the user's doings included, until the user
does something else. That starts a new future, and the old one is dropped.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple, Self

from simulator.checkpoints import Checkpoint, Checkpoints
from simulator.errors import LearningStopped
from simulator.moment import Event
from simulator.run import Run
from simulator.step import Step

# A checkpoint follows this much work, which is then the most that going back has to redo.
CHECKPOINT_SECONDS = 0.03
# Where they are dear they come less often, to cost about a 25th of the time; but this often.
WORK_PER_COST, LONGEST_SECONDS = 25, 0.05


class Future(NamedTuple):
    """Where a run had got to before it went back."""

    end: Checkpoint
    log: list[Event]
    last_step: Step | None


class Timeline:
    def __init__(self, run: Run, earlier: list[Checkpoint] | None = None) -> None:
        self.run = run
        self.future: Future | None = None
        self.last_step: Step | None = None  # if it was explained, and nothing has moved since
        if earlier is None:
            begun = (run.steps or run.log) and "rewind" not in run.world.cannot
            earlier = [Checkpoint.of(Run.of(run.setup.again()) if begun else run)]
        self.checkpoints = Checkpoints(earlier)
        self._worked, self._interval = 0.0, CHECKPOINT_SECONDS
        if run.steps:
            self.checkpoint()

    @property
    def end(self) -> int:
        """The furthest step reached."""
        return self.future.end.step if self.future else self.run.steps

    def checkpoint(self) -> Checkpoint:
        began = time.thread_time()
        checkpoint = self.checkpoints.take(self.run)
        cost = time.thread_time() - began
        self._worked = 0.0
        self._interval = min(max(CHECKPOINT_SECONDS, WORK_PER_COST * cost), LONGEST_SECONDS)
        return checkpoint

    def copy(self) -> Self:
        """Another run at this very moment, with the same past and future."""
        self.run.world.insist("rewind")
        run = Run.of(self.run.setup.again())
        self.checkpoint().restore(run, self.run.log)
        twin = type(self)(run, list(self.checkpoints.kept))
        twin.future, twin.last_step = self.future, self.last_step
        return twin

    def branch(self) -> None:
        """Call before doing anything to the run but stepping it."""
        if self.future:
            self.future = None
            self.checkpoints.drop_after(self.run.steps, len(self.run.log))

    def _next_event(self) -> Event | None:
        done = len(self.run.log)
        return self.future.log[done] if self.future and done < len(self.future.log) else None

    @property
    def recorded_action(self) -> Any:
        """The name of the action that the user chose for the next step, the first time round."""
        event = self._next_event()
        return event.arguments[0] if event and event.step == self.run.steps else None

    def step(self, action: Any = None) -> Step:
        if action is not None:
            self.branch()
        with self._working():
            self.last_step = None
            step = self.last_step = self.run.step(
                self.recorded_action if action is None else action
            )
        return step

    def advance(self, steps: int) -> None:
        """By at least one step, and at most this many."""
        if self.recorded_action is not None:
            self.step()
            return
        if self.future:
            event = self._next_event()
            steps = min(steps, (event.step if event else self.end) - self.run.steps)
        with self._working():
            self.last_step = None
            self.run.advance(steps)

    @contextmanager
    def _working(self) -> Iterator[None]:
        began = time.perf_counter()
        try:
            yield
        finally:
            self._catch_up()
            self._worked += time.perf_counter() - began
        if self._worked > self._interval:
            self.checkpoint()

    def _catch_up(self) -> None:
        """Do again whatever was done between this step and the next."""
        while (
            (event := self._next_event()) and event.step == self.run.steps and event.kind != "act"
        ):
            self.run.redo(event)
            if event.kind in ("place", "edit", "recover"):
                self.last_step = None
        if self.future and self.run.steps >= self.end:
            self.future = None

    def set_out_for(self, step: int) -> None:
        """Jump to the best place to replay from. `approach` does the rest."""
        self.run.world.insist("rewind")
        future = self.future or Future(self.checkpoint(), list(self.run.log), self.last_step)
        # From just before it, so that the step itself can be explained.
        start = future.end if step >= future.end.step else self.checkpoints.before(step - 1)
        if start is future.end or not start.step <= self.run.steps < step:
            start.restore(self.run, future.log)
            self._worked = 0.0
        self.future, self.last_step = future, future.last_step if start is future.end else None
        self._catch_up()

    def approach(self, step: int, most: int) -> None:
        """Replay at most this many steps toward a step that lies ahead."""
        with suppress(LearningStopped):  # it was reported the first time round
            if (left := step - self.run.steps) > 1:
                self.advance(min(left - 1, most))
            else:
                self.step()
