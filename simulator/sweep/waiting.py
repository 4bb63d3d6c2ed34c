"""The trials still to do, handed to workers in batches, since each job sent has a cost."""

import time
from collections import deque
from collections.abc import Callable, Iterable

from simulator.sweep.plan import Trial
from simulator.sweep.trainer import Combination, Result, Unwanted

BATCH_SECONDS = 0.2
DIED = "its worker process died each time it was tried; it may have run out of memory"

Timed = list[tuple[Result, float]]  # each with all the seconds that it took


def run_batch(work: Callable[..., Result], batch: list[Trial], *unwanted: Unwanted) -> Timed:
    timed = []
    for trial in batch:
        began = time.perf_counter()
        timed.append((work(trial, *unwanted), time.perf_counter() - began))
    return timed


class Waiting:
    def __init__(self, trials: Iterable[Trial]) -> None:
        self._trials = deque(trials)
        self._seconds: dict[Combination, float] = {}  # of each one's latest trial
        self._retried: set[Trial] = set()

    def __len__(self) -> int:
        return len(self._trials)

    def take(self) -> list[Trial]:
        """A trial goes alone if it is slow, or may be, or if a worker has died with it."""
        batch = [self._trials.popleft()]
        seconds = self._cost(batch[0])
        while self._trials and (seconds := seconds + self._cost(self._trials[0])) < BATCH_SECONDS:
            batch.append(self._trials.popleft())
        return batch

    def finished(self, timed: Timed) -> list[Result]:
        self._seconds |= {result.combination: seconds for result, seconds in timed}
        return [result for result, _ in timed]

    def lost(self, batch: list[Trial]) -> list[Result]:
        """Its worker died. A trial fails only when that happens a second time."""
        if batch[0] in self._retried:
            return [Result(*batch[0], error=DIED)]
        self._retried.update(batch)
        self._trials.extend(batch)
        return []

    def _cost(self, trial: Trial) -> float:
        if trial in self._retried:
            return BATCH_SECONDS
        return self._seconds.get(trial.combination, BATCH_SECONDS)
