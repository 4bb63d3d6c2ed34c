"""Moving a run through time: back by a checkpoint and replay, forward by its own log.

A run that has gone back retraces what happened next, the user's doings included, until the user
does something else. That starts a new future.

Steps that were taken elsewhere may replay differently here, since processors and libraries round
differently. So the stretch between two stored checkpoints is first replayed on a copy. If that does
not arrive at the later one, the steps between them are out of reach.
"""

import time
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any, NamedTuple, Self

from simulator.common.errors import DAMAGE, LearningStopped, QscopeError
from simulator.engine.loop import NEVER
from simulator.explain.step import Step
from simulator.run.checkpoints import CHECKPOINT_SECONDS, Checkpoint, Checkpoints, worth_storing
from simulator.run.run import Run
from simulator.run.state import Event

# Where checkpoints are dear they come less often, to cost about a 25th of the time; but this often.
WORK_PER_COST, LONGEST_SECONDS = 25, 0.05
ROUNDS_DIFFERENTLY = (
    "this run was learned on a computer, or by a Qscope, that rounds numbers differently"
)


class Future(NamedTuple):
    """Where a run had got to before it went back."""

    end: Checkpoint
    log: list[Event]
    last_step: Step | None


class Timeline:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.future: Future | None = None
        self.last_step: Step | None = None  # if it was explained, and nothing has moved since
        self.branches = 0  # how many futures it has dropped
        self.checkpoints = Checkpoints()  # those taken here, which thin out with age
        now = Checkpoint.of(run, run.past[-1] if run.past else None)
        # Those that the run came with, from step 0 to the step at which it came.
        self._stored = [*(each for each in run.past if each.step < run.steps), now]
        if self._stored[0].step and "rewind" not in run.world.cannot:
            self._stored.insert(0, Checkpoint.of(Run.of(run.setup.again())))
        self._repeats: dict[int, bool] = {}  # whether a replay arrived, by the stored step
        self._check: Timeline | None = None  # the copy that is being replayed
        self._worked, self._interval = 0.0, CHECKPOINT_SECONDS

    @property
    def end(self) -> int:
        """The furthest step reached."""
        return self.future.end.step if self.future else self.run.steps

    @property
    def log(self) -> list[Event]:
        """As far as the furthest step."""
        return self.future.log if self.future else self.run.log

    def checkpoint(self) -> Checkpoint:
        began = time.thread_time()
        checkpoint = self.checkpoints.take(self.run, self._before(self.run.steps))
        cost = time.thread_time() - began
        self._worked = 0.0
        self._interval = min(max(CHECKPOINT_SECONDS, WORK_PER_COST * cost), LONGEST_SECONDS)
        return checkpoint

    @property
    def just_checkpointed(self) -> bool:
        return not self._worked

    def to_store(self, preferred: set[int]) -> list[Checkpoint]:
        """The checkpoints for a file: of this step, the furthest, and if possible `preferred`."""
        now = self.checkpoint()
        every = [*self._stored, *self.checkpoints.kept, self.future.end if self.future else now]
        return worth_storing(every, {now.step, self._stored[-1].step}, preferred)

    def copy(self) -> Self:
        """Another run at this very moment, with the same past and future."""
        self.run.world.insist("rewind")
        run = Run.of(self.run.setup.again())
        self.checkpoint().restore(run, self.run.log)
        other = copy(self)
        other.run, other.checkpoints, other._check = run, Checkpoints(self.checkpoints.kept), None
        return other

    def branch(self) -> None:
        """Call before doing anything to the run but stepping it."""
        if self.future:
            now = self.run.steps, len(self.run.log)
            self.future, self._check, self.branches = None, None, self.branches + 1
            self.checkpoints.drop_after(*now)
            self._stored = [each for each in self._stored if each.order <= now]

    def _before(self, step: int) -> Checkpoint:
        """The latest at or before a step."""
        every = (*self.checkpoints.kept, *self._stored)
        earlier = (each for each in every if each.step <= step)
        return max(earlier, key=lambda each: each.order, default=self._stored[0])

    def stored_around(self, step: int) -> tuple[Checkpoint, Checkpoint] | None:
        """The ends of the stored stretch that holds this step. None if it was taken here."""
        index = bisect_left(self._stored, step, key=lambda each: each.step)
        within = 0 < index < len(self._stored)
        return (self._stored[index - 1], self._stored[index]) if within else None

    def replays(self, step: int) -> bool | None:
        """Whether taking this step again gives what it gave. None until `check` has found out."""
        around = self.stored_around(step)
        return self._repeats.get(around[1].step) if around else True

    def check(self, step: int, most: int) -> float:
        """Replay at most this many steps of the stretch that holds a step, on a copy.

        Returns the share of the stretch that is done.
        """
        around = self.stored_around(step)
        assert around is not None
        start, end = around
        try:
            if self._check is None or self._check.end != end.step:
                self._check = self._replay_between(start, end)
            check, before = self._check, self._check.run.steps
            with suppress(LearningStopped):
                check._advance(min(most, end.step - before), end.step)
            done = (check.run.steps - start.step) / (end.step - start.step)
            on_course = before < check.run.steps and end.could_follow(check.run)
            if on_course and done < 1:
                return done
            arrived = on_course and end.is_state_of(check.run)
        except DAMAGE:
            arrived = False
        self._repeats[end.step], self._check = arrived, None
        if arrived:
            self.checkpoints.add(check.checkpoints.kept, self.run)
        return 1

    def _replay_between(self, start: Checkpoint, end: Checkpoint) -> "Timeline":
        check = Timeline(Run.of(self.run.setup.again()))
        start.restore_checked(check.run, self.log)
        check._stored, check.future = [start], Future(end, self.log[: end.run_state.events], None)
        check._redo_events()
        return check

    def _repeatable(self, step: int) -> bool:
        while self.replays(step) is None:
            self.check(step, NEVER)
        return bool(self.replays(step))

    def _is_at_hand(self, step: int) -> bool:
        return step == self.run.steps or any(each.step == step for each in self._stored)

    def needs_check(self, step: int) -> bool:
        """Whether `reaches` would have to replay to find out."""
        return not self._is_at_hand(step) and self.replays(step) is None

    def reaches(self, step: int) -> bool:
        """Whether the run can be put back to this step."""
        return self._is_at_hand(step) or self._repeatable(step)

    @property
    def steps_to_stored(self) -> int:
        """How far it can go on before it may meet steps that do not replay."""
        around = self.stored_around(self.run.steps + 1)
        if not around:
            return NEVER
        return around[1].step - self.run.steps if self.replays(self.run.steps + 1) else 0

    def _insist_on(self, step: int) -> None:
        if not self._repeatable(step):
            raise QscopeError(f"step {step:,} cannot be taken again here: {ROUNDS_DIFFERENTLY}")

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
        self._insist_on(self.run.steps + 1)
        try:
            with self._working():
                step = self.last_step = self.run.step(
                    self.recorded_action if action is None else action
                )
        finally:
            self._leave_future_at_its_end()
        return step

    def advance(self, steps: int) -> None:
        """By at least one step, and at most this many."""
        self._insist_on(self.run.steps + 1)
        try:
            self._advance(min(steps, self.steps_to_stored), self.end if self.future else NEVER)
        finally:
            self._leave_future_at_its_end()

    def _advance(self, steps: int, end: int) -> None:
        action, event = self.recorded_action, self._next_event()
        with self._working():
            if action is None:
                self.run.advance(min(steps, (event.step if event else end) - self.run.steps))
            else:
                self.last_step = self.run.step(action)

    @contextmanager
    def _working(self) -> Iterator[None]:
        began, self.last_step = time.perf_counter(), None
        try:
            yield
        finally:
            self._redo_events()
            self._worked += time.perf_counter() - began
        if self._worked > self._interval:
            self.checkpoint()

    def _redo_events(self) -> None:
        """Do again whatever was done between this step and the next."""
        while (
            (event := self._next_event()) and event.step == self.run.steps and event.kind != "act"
        ):
            done = len(self.run.log)
            self.run.redo(event)
            self.run.log[done:] = [event]  # also where it now changes nothing
            if event.kind in ("place", "edit", "recover", "rewrite"):
                self.last_step = None

    def _leave_future_at_its_end(self) -> None:
        if (future := self.future) and self.run.steps >= self.end:
            self.future = None
            # A rule or an environment with randomness of its own does not repeat itself.
            if not future.end.is_state_of(self.run):
                self.checkpoints.drop_after(future.end.step - 1, NEVER)
                future.end.restore(self.run, future.log)
                self.last_step = future.last_step

    def set_out_for(self, step: int) -> None:
        """Jump to the best place to replay from. `approach` does the rest."""
        self.run.world.insist("rewind")
        if not self.reaches(step):
            self._insist_on(step)
        future = self.future or Future(self.checkpoint(), list(self.run.log), self.last_step)
        if step >= future.end.step:
            future.end.restore(self.run, future.log)
            self.future, self.last_step, self._worked = None, future.last_step, 0.0
            return
        # From just before it if that replays, so that the step itself can be explained.
        start = self._before(step - 1 if self.replays(step) else step)
        self.future, self.last_step = future, None
        if start.step <= self.run.steps < step:
            return
        try:
            restore = start.restore_checked if start in self._stored else start.restore
            restore(self.run, future.log)
            self._redo_events()
        except DAMAGE as error:
            self.set_out_for(future.end.step)
            raise QscopeError(f"the saved state of step {start.step:,} is damaged") from error
        self._worked = 0.0

    def approach(self, step: int, most: int) -> None:
        """Replay at most this many steps toward a step that lies ahead."""
        with suppress(LearningStopped):  # it was reported the first time round
            if (left := step - self.run.steps) > 1:
                self.advance(min(left - 1, most))
            else:
                self.step()
