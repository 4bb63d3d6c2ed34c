"""Trials on this computer's cores, in joblib's worker processes."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from typing import Any

from simulator.sweep.plan import Trial
from simulator.sweep.trial import Result

POLL_SECONDS = 0.05
DIED = "its worker process died each time it was tried; it may have run out of memory"
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


def on_cores(
    work: Callable[..., Result], trials: Sequence[Trial], cancel: threading.Event, jobs: int | None
) -> Generator[Result, None, None]:
    from joblib import cpu_count

    waiting, tried_twice = deque(trials), set()
    workers = [_Worker() for _ in range(min(jobs or cpu_count(), len(trials)))]
    idle = list(workers)
    running: dict[Future[Result], tuple[_Worker, Trial]] = {}
    try:
        while (waiting or running) and not cancel.is_set():
            while waiting and idle and not cancel.is_set():
                worker, trial = idle.pop(), waiting.popleft()
                running[worker.submit(work, trial)] = worker, trial
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                worker, trial = running.pop(future)
                idle.append(worker)
                if future.exception() is None:
                    yield future.result()
                    continue
                worker.stop()
                if trial in tried_twice:
                    yield Result(*trial, error=DIED)
                else:
                    tried_twice.add(trial)
                    waiting.append(trial)
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    """A pool of one. In a shared pool, one death would fail every trial under way."""

    def __init__(self) -> None:
        self._pool: Any = None

    def submit(self, work: Callable[..., Result], trial: Trial) -> Future[Result]:
        from joblib.externals.loky import ProcessPoolExecutor

        self._pool = self._pool or ProcessPoolExecutor(
            1, initializer=_serve, initargs=(os.getpid(),), env=ONE_THREAD
        )
        try:
            with _ctrl_c_held():
                future: Future[Result] = self._pool.submit(work, trial)
        except BrokenExecutor:  # it died between trials
            self.stop()
            return self.submit(work, trial)
        return future

    def stop(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = None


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
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # starting it later would undo the mask
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            yield
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, give way to its window, and do not outlive it if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(5)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    if sys.platform == "win32":  # there an orphan keeps its parent's number
        import _winapi

        handle = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, parent)
        _winapi.WaitForSingleObject(handle, _winapi.INFINITE)
    else:
        while os.getppid() == parent:
            time.sleep(0.2)
    os._exit(1)
