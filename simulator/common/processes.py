"""Work in another process: in plain Python, on a thread, it would hold the GIL."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Outcome = TypeVar("Outcome")

POLL_SECONDS = 0.05  # how often whoever waits for a job looks for a request to cancel
IDLE_SECONDS = 20  # after which the process ends, to free its memory
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
SAFE_PATH = "PYTHONSAFEPATH"  # without it, a random.py in the current folder replaces Python's

# In a worker process: the pipe to its parent, and the share last sent through it.
_to_parent: Any = None
_reported = 0.0


class WorkerProcess:
    """Runs jobs in order. It starts when it has one, also after it has died or been closed.

    If it dies, its jobs fail with `BrokenExecutor`. Several of these take the place of a pool, in
    which one death would fail every job under way.
    """

    def __init__(self, niceness: int = 0) -> None:
        self._niceness, self._progress = niceness, 0.0
        self._pool: Any = None

    def submit(self, job: Callable[[], Outcome]) -> Future[Outcome]:
        if self._pool is None:
            self._start()
        try:
            with _ctrl_c_held():
                future: Future[Outcome] = self._pool.submit(job)
        except BrokenExecutor:
            self.close()
            return self.submit(job)
        return future

    def progress(self) -> float:
        """The latest share that a job gave to `report_progress`."""
        while self._pool and self._from_worker.poll():
            self._progress = self._from_worker.recv()
        return self._progress

    def close(self) -> None:
        """Kill it, even in the middle of a job."""
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = None

    def _start(self) -> None:
        from multiprocessing import Pipe

        from joblib.externals.loky import ProcessPoolExecutor

        _start_resource_trackers()
        self._from_worker, to_parent = Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(
            1, timeout=IDLE_SECONDS, env=ONE_THREAD | {SAFE_PATH: "1"},
            initializer=_set_up_worker, initargs=(os.getpid(), self._niceness, to_parent),
        )  # fmt: skip


def report_progress(share: float) -> None:
    """For a job to call, with the share that it has done. Only whole percents are sent."""
    global _reported
    if (share := round(share, 2)) != _reported:
        _reported = share
        _to_parent.send(share)


@cache
def _start_resource_trackers() -> None:
    """Left to start by themselves, these helpers would lack `SAFE_PATH` and undo `_ctrl_c_held`."""
    from multiprocessing import resource_tracker

    from joblib.externals.loky.backend import resource_tracker as loky_tracker

    before = os.environ.get(SAFE_PATH, "")
    os.environ[SAFE_PATH] = "1"
    loky_tracker.ensure_running()
    if sys.platform != "win32":
        resource_tracker.ensure_running()
    os.environ[SAFE_PATH] = before  # empty means off


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A new process inherits this, and so prints no traceback if Ctrl-C comes as it starts."""
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
    else:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _set_up_worker(parent: int, niceness: int, to_parent: Any) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it if it is killed."""
    global _to_parent
    _to_parent = to_parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(niceness)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    if sys.platform == "win32":  # there an orphan keeps its parent's process id
        import _winapi

        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
        _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(0.2)
    os._exit(1)
