"""Learning without a window, for a set time or until the world's test is passed."""

import copy
import os
import time
from collections.abc import Callable
from typing import NamedTuple

from simulator.common.chunk_sizer import ChunkSizer
from simulator.common.errors import LearningStopped
from simulator.engine.compiler import WORTH_COMPILING
from simulator.engine.loop import NEVER
from simulator.evaluation.backlog import Backlog
from simulator.evaluation.greedy import HASTY, GreedyTest
from simulator.run.checkpoints import Checkpoint
from simulator.run.past import Past
from simulator.run.run import Run
from simulator.run.setup import Setup

CHUNK_SECONDS = 0.01  # between chunks, the second process is given its next round


class Trained(NamedTuple):
    seconds: float  # of learning, up to the step at which the run is left; tests are not counted
    solved: bool | None  # None if there is no test, or it was stopped


def usual_cap(run: Run) -> int:
    return run.setup.tuning.effort * run.agent.patience


def next_test(run: Run) -> int:
    return run.steps + max(run.setup.tuning.effort // 8, run.steps // 10, 1)


def worth_a_second_process(setup: Setup) -> bool:
    """Whether its tests are slow, and it can go back to the step of one that has passed."""
    world = setup.world
    is_slow = world.scoring.goal and not (world.finite or setup.compilable)
    return bool(is_slow) and not world.limits.cannot and (os.cpu_count() or 1) > 1


class _Learning:
    """Up to a limit, in chunks. After each it asks `go_on`, which may also show progress."""

    def __init__(
        self, run: Run, steps: int | None, episodes: int | None, go_on: Callable[[], bool]
    ) -> None:
        self.run, self.go_on, self.seconds = run, go_on, 0.0
        self._last_step = NEVER if steps is None else run.steps + steps
        self._last_episode = NEVER if episodes is None else run.episodes + episodes
        self._chunk = ChunkSizer(CHUNK_SECONDS)

    @property
    def is_over(self) -> bool:
        run = self.run
        settled = self._last_step == NEVER and run.learner.settled
        return run.steps >= self._last_step or run.episodes >= self._last_episode or settled

    def expect(self, steps: int) -> None:
        """If these are many, compile now: `train` would first take thousands in plain Python."""
        if steps > WORTH_COMPILING and (speed_up := self.run.speed_up()):
            speed_up()

    def learn_a_chunk(self, up_to: int = NEVER) -> None:
        run = self.run
        began, before = time.perf_counter(), run.steps
        steps = min(self._chunk.steps, min(self._last_step, up_to) - before)
        run.train(steps, self._last_episode - run.episodes)
        took = time.perf_counter() - began
        self.seconds += took
        self._chunk.note(run.steps - before, took)

    def result(self) -> Trained:
        return Trained(self.seconds, self.run.solved() if self.go_on() else None)


def train_and_test(
    run: Run, steps: int | None, episodes: int | None, go_on: Callable[[], bool]
) -> Trained:
    learning = _Learning(run, steps, episodes, go_on)
    if steps and episodes is None:
        learning.expect(steps)
    while not learning.is_over and go_on():
        learning.learn_a_chunk()
    return learning.result()


def train_until_solved(
    run: Run,
    steps: int | None = None,
    episodes: int | None = None,
    backlog: Backlog | None = None,
    go_on: Callable[[], bool] = lambda: True,
) -> Trained:
    """Leave the run at the first test that it passes, or else at the cap.

    With a backlog it uses two cores, and ends sooner at the very same step.
    """
    if run.steps and run.solved():
        return Trained(0.0, True)
    cap = usual_cap(run) if steps is None else steps
    learning = _Learning(run, cap, episodes, go_on)
    if episodes is None:
        learning.expect(min(cap, run.setup.tuning.effort))
    passed = _test_in_turn(learning) if backlog is None else _test_alongside(learning, backlog)
    return Trained(learning.seconds, True) if passed else learning.result()


def _test_in_turn(learning: _Learning) -> bool:
    run = learning.run
    due = next_test(run)
    while not learning.is_over and learning.go_on():
        learning.learn_a_chunk(due)
        if run.steps == due:
            if run.solved(HASTY):
                return True
            due = next_test(run)
    return False


def _test_alongside(learning: _Learning, backlog: Backlog) -> bool:
    run = learning.run
    due, world = next_test(run), run.world.clone()
    tested: dict[int, tuple[Checkpoint, Past, float]] = {}  # by step, while its test is undecided
    stopped = None
    while learning.go_on():
        if (step := backlog.first_pass()) is not None:
            checkpoint, run.past, learning.seconds = tested[step]
            run.restore(checkpoint, run.log)
            return True
        is_over = stopped or learning.is_over
        if backlog.needs_help or (is_over and backlog):
            backlog.help()
        elif is_over:
            break
        else:
            try:
                learning.learn_a_chunk(due)
            except LearningStopped as error:
                stopped = error  # it counts only if no earlier policy passes
        if run.steps == due and not stopped:
            tested = dict(list(tested.items())[len(tested) - len(backlog) :])
            tested[due] = run.checkpoint(run.past.latest), copy.copy(run.past), learning.seconds
            policy, gamma = run.learner.policy(), run.settings["gamma"]
            backlog.add(GreedyTest(world, policy, gamma, run.setup.seed, due))
            due = next_test(run)
    if stopped:
        raise stopped
    return False
