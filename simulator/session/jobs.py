"""Slow work on frozen copies, kept off both the window's and the learner's thread."""

import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from simulator.common.processes import WorkerProcess

Result = TypeVar("Result")


class Worker:
    """Runs jobs in order. A daemon, unlike an executor's thread, so a crash never waits for it."""

    def __init__(self, name: str) -> None:
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]
        self._jobs = queue.SimpleQueue()
        self._wanted = True
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def submit(self, job: Callable[[], Result]) -> "Future[Result]":
        future: Future[Result] = Future()
        self._jobs.put((future, job))
        return future

    def retire(self) -> None:
        """End after the jobs that it has."""
        self._jobs.put(None)

    def close(self) -> None:
        """Drop the jobs not begun, and wait for any other: scipy cannot be stopped in mid-call."""
        self._wanted = False
        self.retire()
        self._thread.join()

    def _work(self) -> None:
        for future, job in iter(self._jobs.get, None):
            if self._wanted and future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)


class Workers:
    """A thread for each kind of slow job, and a process for long work in plain Python."""

    def __init__(self) -> None:
        self.compiler, self.solver = Worker("compiler"), Worker("solver")
        self.exporter, self.trimmer = Worker("exporter"), Worker("trimmer")
        self._process = WorkerProcess(niceness=3)
        self.in_process = self._process.submit

    def close(self) -> None:
        for worker in (self.compiler, self.solver, self.exporter, self.trimmer, self._process):
            worker.close()
