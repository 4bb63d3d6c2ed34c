"""Moving a run through time: back by a checkpoint and replay, forward by its own log.

A run that has gone back retraces what happened next, including what the user did, until the user
does something else. That starts a new future.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, NamedTuple, Self

from simulator.common.errors import DAMAGE, LearningStopped, QscopeError
from simulator.engine.loop import NEVER
from simulator.explain.step import Step
from simulator.run.checkpointer import Checkpointer
from simulator.run.checkpoints import Checkpoint, Checkpoints, worth_storing
from simulator.run.replay import follow, recorded_action, redo_events
from simulator.run.run import Run
from simulator.run.state import Event
from simulator.run.stored import StoredStretches

ROUNDS_DIFFERENTLY = (
    "this run was learned on a computer, or by a Qscope, that rounds numbers differently"
)


class RecordedFuture(NamedTuple):
    """Where a run had got to before it went back."""

    end: Checkpoint
    log: list[Event]
    last_step: Step | None


class Timeline:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.future: RecordedFuture | None = None
        self.last_step: Step | None = None  # if it was explained, and nothing has moved since
        self.branches = 0  # how many futures it has dropped
        self._checkpointer = Checkpointer(run)
        earlier = [each for each in run.past.checkpoints if each.step < run.steps]
        stored = [*earlier, run.checkpoint(run.past.latest)]
        if stored[0].step and "rewind" not in run.world.limits.cannot:
            stored.insert(0, Run(run.setup.again()).checkpoint())
        self.stored = StoredStretches(stored, {})

    @property
    def end(self) -> int:
        """The furthest step reached."""
        return self.future.end.step if self.future else self.run.steps

    @property
    def log(self) -> list[Event]:
        """As far as the furthest step."""
        return self.future.log if self.future else self.run.log

    @property
    def checkpoints(self) -> Checkpoints:
        """Those taken here, which thin out with age."""
        return self._checkpointer.taken

    def checkpoint(self) -> Checkpoint:
        return self._checkpointer.take(self.stored.checkpoints)

    @property
    def just_checkpointed(self) -> bool:
        return not self._checkpointer.worked

    def to_store(self, preferred: set[int]) -> list[Checkpoint]:
        """The checkpoints for a file: of this step, the furthest, and if possible `preferred`."""
        now, stored = self.checkpoint(), self.stored.checkpoints
        every = [*stored, *self.checkpoints.kept, self.future.end if self.future else now]
        return worth_storing(every, {now.step, stored[-1].step}, preferred)

    def copy(self) -> Self:
        """Another run at this very step, with the same past and future."""
        self.run.world.limits.insist("rewind")
        run = Run(self.run.setup.again())
        run.restore(self.checkpoint(), self.run.log)
        other = copy(self)
        other.run, other._checkpointer = run, Checkpointer(run, self.checkpoints.kept)
        other.stored = self.stored.up_to((NEVER, NEVER))
        return other

    def branch(self) -> None:
        """Call before doing anything to the run but stepping it."""
        if self.future:
            now = self.run.steps, len(self.run.log)
            self.future, self.stored = None, self.stored.up_to(now)
            self.checkpoints.drop_after(*now)
            self.branches += 1

    def check(self, step: int, most: int) -> float:
        """Spend at most this many steps finding out whether a step replays. The share done."""
        done, checkpoints = self.stored.check(self.run, self.log, step, most)
        if checkpoints:
            self._checkpointer.add(checkpoints)
        return done

    def _replays(self, step: int) -> bool:
        while (replays := self.stored.replays(step)) is None:
            self.check(step, NEVER)
        return replays

    def _needs_no_replay(self, step: int) -> bool:
        return step == self.run.steps or any(each.step == step for each in self.stored.checkpoints)

    def needs_check(self, step: int) -> bool:
        """Whether `reaches` would have to replay to find out."""
        return not self._needs_no_replay(step) and self.stored.replays(step) is None

    def reaches(self, step: int) -> bool:
        """Whether the run can be put back to this step."""
        return self._needs_no_replay(step) or self._replays(step)

    @property
    def steps_to_stored(self) -> int:
        """How far it can go on before it may meet steps that do not replay."""
        step = self.run.steps
        if not (around := self.stored.around(step + 1)):
            return NEVER
        return around[1].step - step if self.stored.replays(step + 1) else 0

    def _require_replay(self, step: int) -> None:
        if not self._replays(step):
            raise QscopeError(f"step {step:,} cannot be taken again here: {ROUNDS_DIFFERENTLY}")

    def step(self, action: Any = None) -> Step:
        if action is None:
            action = recorded_action(self.run, self.log)
        else:
            self.branch()
        with self._moving():
            step = self.last_step = self.run.step(action)
        return step

    def advance(self, steps: int) -> None:
        """By at least one step, and at most this many."""
        with self._moving():
            left = self.end - self.run.steps if self.future else NEVER
            self.last_step = follow(self.run, self.log, min(steps, self.steps_to_stored, left))

    def learn(self, steps: int, last_episode: int) -> None:
        """From the furthest step: this many more, or to the end of that episode."""
        with self._moving():
            self.run.advance(steps, last_episode)

    @contextmanager
    def _moving(self) -> Iterator[None]:
        """Around taking steps. The events that follow them are redone even if learning stops."""
        self._require_replay(self.run.steps + 1)
        self.last_step = None
        try:
            with self._checkpointer.timing(self.stored.checkpoints):
                try:
                    yield
                finally:
                    if redo_events(self.run, self.log):
                        self.last_step = None
        finally:
            self._leave_future_at_its_end()

    def _leave_future_at_its_end(self) -> None:
        if (future := self.future) and self.run.steps >= self.end:
            self.future = None
            # A rule or an environment with randomness of its own does not repeat itself.
            if not future.end.same_as(self.run.checkpoint(future.end)):
                self.checkpoints.drop_after(future.end.step - 1, NEVER)
                self.run.restore(future.end, future.log)
                self.last_step = future.last_step

    def jump_toward(self, step: int) -> None:
        """Jump to the best checkpoint to replay from. `replay_toward` does the rest."""
        run, stored = self.run, self.stored.checkpoints
        run.world.limits.insist("rewind")
        if not self._needs_no_replay(step):
            self._require_replay(step)
        future = self.future or RecordedFuture(self.checkpoint(), list(run.log), self.last_step)
        if step >= future.end.step:
            run.restore(future.end, future.log)
            self.future, self.last_step, self._checkpointer.worked = None, future.last_step, 0.0
            return
        # From just before it if that replays, so that the step itself can be explained.
        start = self._checkpointer.latest(step - 1 if self.stored.replays(step) else step, stored)
        self.future, self.last_step = future, None
        if start.step <= run.steps < step:
            return
        try:
            run.restore(start, future.log, from_file=start in stored)
            redo_events(run, future.log)
        except DAMAGE as error:
            self.jump_toward(future.end.step)
            raise QscopeError(f"the saved state of step {start.step:,} is damaged") from error
        self._checkpointer.worked = 0.0

    def replay_toward(self, step: int, most: int) -> None:
        """Replay at most this many steps toward a step that lies ahead."""
        with suppress(LearningStopped):  # it was reported the first time round
            if (left := step - self.run.steps) > 1:
                self.advance(min(left - 1, most))
            else:
                self.step()
