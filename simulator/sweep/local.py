"""Trials on this computer's cores, each in a worker process."""

from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import partial
from threading import Event

from simulator.common.processes import POLL_SECONDS, WorkerProcess
from simulator.sweep.plan import Trial
from simulator.sweep.trainer import Result

DIED = "its worker process died each time it was tried; it may have run out of memory"


def on_cores(
    work: Callable[..., Result], trials: Sequence[Trial], cancel: Event, jobs: int | None
) -> Generator[Result, None, None]:
    from joblib import cpu_count

    waiting, tried_twice = deque(trials), set()
    workers = [WorkerProcess(niceness=5) for _ in range(min(jobs or cpu_count(), len(trials)))]
    idle = list(workers)
    running: dict[Future[Result], tuple[WorkerProcess, Trial]] = {}
    try:
        while (waiting or running) and not cancel.is_set():
            while waiting and idle and not cancel.is_set():
                worker, trial = idle.pop(), waiting.popleft()
                running[worker.submit(partial(work, trial))] = worker, trial
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                worker, trial = running.pop(future)
                idle.append(worker)
                if future.exception() is None:
                    yield future.result()
                elif trial in tried_twice:
                    yield Result(*trial, error=DIED)
                else:
                    tried_twice.add(trial)
                    waiting.append(trial)
    finally:
        for worker in workers:
            worker.close()
