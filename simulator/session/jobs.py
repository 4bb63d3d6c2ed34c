"""Slow work on frozen copies, kept off both the window's and the learner's thread."""

import os
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

IDLE_SECONDS = 20  # after which the process ends, so none outlives a window that was killed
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


def _step_back() -> None:
    threadpool_limits(1)
    if hasattr(os, "nice"):
        os.nice(3)


class Workers:
    def __init__(self) -> None:
        self.compiler, self.solver = Worker("compiler"), Worker("solver")
        self.exporter, self.trimmer = Worker("exporter"), Worker("trimmer")
        self._process: Any = None

    def in_process(self, job: Callable[[], Result]) -> "Future[Result]":
        """For long work in plain Python, which on a thread would take the GIL from learning."""
        if self._process is None:
            from joblib.externals.loky import ProcessPoolExecutor

            self._process = ProcessPoolExecutor(1, timeout=IDLE_SECONDS, initializer=_step_back)
        future: Future[Result] = self._process.submit(job)
        return future

    def close(self) -> None:
        for worker in (self.compiler, self.solver, self.exporter, self.trimmer):
            worker.close()
        if self._process:
            self._process.shutdown(kill_workers=True)
