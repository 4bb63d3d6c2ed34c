"""Trials on this computer: in this process while that is quicker, else in worker processes."""

import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache, partial
from threading import Event

from simulator.common.processes import POLL_SECONDS, WorkerProcess
from simulator.sweep.plan import Trial
from simulator.sweep.trainer import CANCELLED, Result
from simulator.sweep.waiting import Timed, Waiting, run_batch

SECONDS_HERE = 2  # about what it costs to start worker processes


def here_at_first(
    work: Callable[..., Result], trials: Sequence[Trial], cancel: Event
) -> Generator[Result, None, None]:
    """A short sweep ends before a worker would have started. A longer one moves to workers."""
    began = cache(time.monotonic)  # first asked once the compiled loop has loaded

    def unwanted() -> bool:
        return cancel.is_set() or time.monotonic() > began() + SECONDS_HERE

    for done, trial in enumerate(trials):
        if (result := work(trial, unwanted)).error == CANCELLED:
            yield from on_cores(work, trials[done:], cancel, None)
            return
        yield result


def on_cores(
    work: Callable[..., Result], trials: Sequence[Trial], cancel: Event, jobs: int | None
) -> Generator[Result, None, None]:
    from joblib import cpu_count

    waiting = Waiting(trials)
    workers = [WorkerProcess(niceness=5) for _ in range(min(jobs or cpu_count(), len(trials)))]
    idle = list(workers)
    running: dict[Future[Timed], tuple[WorkerProcess, list[Trial]]] = {}
    try:
        while (waiting or running) and not cancel.is_set():
            while waiting and idle and not cancel.is_set():
                worker, batch = idle.pop(), waiting.take()
                running[worker.submit(partial(run_batch, work, batch))] = worker, batch
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                worker, batch = running.pop(future)
                idle.append(worker)
                if future.exception() is None:
                    yield from waiting.finished(future.result())
                else:
                    yield from waiting.lost(batch)
    finally:
        for worker in workers:
            worker.close()
