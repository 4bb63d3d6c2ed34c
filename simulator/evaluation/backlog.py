"""Tests that another process plays while learning goes on. Who plays a round changes nothing."""

from collections import deque
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

from simulator.common.processes import POLL_SECONDS, WorkerProcess
from simulator.evaluation.greedy import HASTY, GreedyTest, Played, start_up

PROMISING = 2  # a test that needs more rounds than this may well pass


class _Begun:
    def __init__(self, test: GreedyTest) -> None:
        self.test = test
        self.rounds: list[Future[list[Played]]] = []  # those that either process has taken
        self.played: list[Played] = []  # of the first rounds
        self.read = 0  # how many rounds that is

    @property
    def has_rounds_left(self) -> bool:
        return len(self.rounds) < len(self.test.rounds)

    def verdict(self) -> bool | None:
        """Rounds are read in order, so one that was played ahead counts only if it is reached."""
        while self.read < len(self.rounds) and (future := self.rounds[self.read]).done():
            # One that went wrong is played again, so that a dead process loses nothing.
            self.played += self.test.play(self.read) if future.exception() else future.result()
            self.read += 1
            if self.test.is_over(self.played, HASTY):
                return bool(self.test.result(self.played).solved)
        return None


class Backlog:
    """Decides its tests in the order in which they were added."""

    def __init__(self) -> None:
        self._process = WorkerProcess()
        self._tests: deque[_Begun] = deque()
        self._job: Future[Any] = self._process.submit(start_up)

    def close(self) -> None:
        self._process.close()

    def __len__(self) -> int:
        return len(self._tests)

    def add(self, test: GreedyTest) -> None:
        self._tests.append(_Begun(test))

    def first_pass(self) -> int | None:
        """The step of the oldest test, if that has passed. Those that failed are dropped."""
        while self._tests and (solved := self._tests[0].verdict()) is not None:
            step = self._tests.popleft().test.step
            if solved:
                return step
        self._delegate()
        return None

    @property
    def needs_help(self) -> bool:
        """Whether more learning would probably be thrown away, or only add to the backlog."""
        return len(self._tests) > 1 or any(len(each.rounds) > PROMISING for each in self._tests)

    def help(self) -> None:
        """Play a round of the oldest test here, or if none is left, wait a little."""
        oldest = self._tests[0]
        if not oldest.has_rounds_left:
            wait([self._job], POLL_SECONDS)
            return
        number, future = len(oldest.rounds), Future[list[Played]]()
        oldest.rounds.append(future)
        try:
            future.set_result(oldest.test.play(number, self._delegate))
        except Exception as error:
            future.set_exception(error)

    def _delegate(self) -> None:
        if self._job.done() and self._tests and (oldest := self._tests[0]).has_rounds_left:
            self._job = self._process.submit(partial(oldest.test.play, len(oldest.rounds)))
            oldest.rounds.append(self._job)
