"""Walking one lesson for a whole class: here while that is quicker, and then on every core."""

import time
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import partial
from typing import NamedTuple

from simulator.common.errors import QscopeError
from simulator.common.processes import POLL_SECONDS, WorkerProcess
from simulator.lessons.walk import Walked, Walker

WORTH_SHARING_SECONDS = 4  # of work left; starting the processes costs about half of that
BATCH_SECONDS = 0.3
MOST_PROCESSES = 8  # each may hold its own copy of torch


class Replay(NamedTuple):
    seed: int
    chosen: Mapping[int, float | None]


Walks = list[tuple[int, list[Walked]]]


def replayed(
    walker: Walker, replays: Sequence[Replay], jobs: int | None = None
) -> Iterator[tuple[int, list[Walked]]]:
    """Each one's index and pages, in any order."""
    from joblib import cpu_count

    waiting, seconds = deque(enumerate(replays)), deque[float](maxlen=3)
    cores = min(jobs or cpu_count(), jobs or MOST_PROCESSES)
    # The first walks also compile and learn the figures, and the processes reuse both.
    while waiting:
        began = time.monotonic()
        yield from _walk_all(walker, [waiting.popleft()])
        seconds.append(time.monotonic() - began)
        if cores > 1 and len(seconds) > 2 and min(seconds) * len(waiting) > WORTH_SHARING_SECONDS:
            yield from _on_cores(walker, waiting, cores, int(BATCH_SECONDS / min(seconds)) + 1)


def _walk_all(walker: Walker, batch: list[tuple[int, Replay]]) -> Walks:
    return [(index, list(walker.walk(*replay))) for index, replay in batch]


def _on_cores(
    walker: Walker, waiting: deque[tuple[int, Replay]], cores: int, size: int
) -> Iterator[tuple[int, list[Walked]]]:
    processes = [WorkerProcess() for _ in range(cores)]
    idle = list(processes)
    running: dict[Future[Walks], WorkerProcess] = {}
    try:
        while waiting or running:
            while waiting and idle:
                batch = [waiting.popleft() for _ in range(min(size, len(waiting)))]
                process = idle.pop()
                running[process.submit(partial(_walk_all, walker, batch))] = process
            for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                idle.append(running.pop(future))
                yield from future.result()
    except BrokenExecutor as error:
        raise QscopeError("a worker process died, perhaps for memory; try --jobs 1") from error
    finally:
        for process in processes:
            process.close()
