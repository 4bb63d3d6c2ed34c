"""Learning several set-ups' seeds in turns: here if they are compiled, and else in processes."""

import tempfile
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path

from simulator.common.processes import POLL_SECONDS, WorkerProcess
from simulator.run.setup import Setup
from simulator.session.frame_clock import FEW_CORES, yield_to_drawing, yield_to_frame
from simulator.session.jobs import Worker
from simulator.session.many_runs.starts import Start
from simulator.sweep.batch import Accumulator, Batch, learn_seeds, learn_with
from simulator.sweep.many_runs import MOST_DRAWN, Options
from simulator.sweep.scores import grid_for
from simulator.sweep.trainer import Result, Trainer, Unwanted, message_of

BATCH_SECONDS = 0.03
SHARED_SECONDS = 0.07  # for which two threads go on taking turns in one round
# With few cores a second thread makes frames late, so a figure that can follow a drag has one.
ALONE_SECONDS = 0.1 if FEW_CORES else 0.0
FIRST_BATCH = 4  # seeds, before it is known how long a compiled one takes
MOST_PROCESSES = 8  # each may hold its own copy of torch
DIED = "its worker process died; it may have run out of memory"


class Seeds:
    """The runs of one set-up: those that are in, and those still to learn."""

    def __init__(self, start: Start, options: Options) -> None:
        self.start, self.task = start, (options.unit, options.length, options.measure)
        self.runs, self._points = options.runs, len(grid_for(options.length))
        self.waiting, self.results = deque(range(options.runs)), Accumulator(self._points)
        self.setup: Setup | None = None  # once it is prepared
        self.compiled = False
        self._size = 0  # of a batch

    def serves(self, start: Start, options: Options) -> bool:
        task = options.unit, options.length, options.measure
        return (self.task, self.runs) == (task, options.runs) and self.start.same_as(start)

    @property
    def done(self) -> bool:
        return self.results.runs + self.results.failed >= self.runs

    @cached_property
    def trainer(self) -> Trainer:
        assert self.setup
        return Trainer(self.setup, *self.task)

    def prepare(self, setup: Setup | None = None) -> None:
        """Given its set-up, if that has been made already."""
        if self.setup or self.done:
            return
        try:
            self.setup = setup or self.start.setup()
            # Whether a user's rule compiles is known only by trying.
            self.compiled = self.setup.compilable and bool(self.trainer.compiled)
        except Exception as error:
            self.give_up(message_of(error))
        self._size = FIRST_BATCH if self.compiled else 1

    def give_up(self, why: str, taken: Sequence[int] = ()) -> None:
        failures = [Result((), seed, error=why) for seed in (*taken, *self.waiting)]
        self.results.add(Batch.of(failures, self._points))
        self.waiting.clear()

    def take(self) -> list[int]:
        return [self.waiting.popleft() for _ in range(min(self._size, len(self.waiting)))]

    def add(self, taken: list[int], batch: Batch, seconds: float) -> None:
        """Seeds that were cut short go back to wait."""
        self.results.add(batch)
        self.waiting.extendleft(reversed(taken[len(batch.seeds) :]))
        self._size = max(1, int(len(batch.seeds) * BATCH_SECONDS / max(seconds, 1e-3)))
        if self.done:  # a map of settings would otherwise keep a table for every cell
            vars(self).pop("trainer", None)


class Scheduler:
    def __init__(self) -> None:
        self._processes: list[WorkerProcess] = []
        self._second: Worker | None = None

    def learn(self, all_seeds: Sequence[Seeds], unwanted: Unwanted) -> Iterator[None]:
        """Yields after each round, in which every compiled set-up has had a turn."""
        running: dict[Future[tuple[Batch, float]], tuple[WorkerProcess, Seeds, list[int]]] = {}
        for each in all_seeds:
            each.prepare()
        slow = [each for each in all_seeds if each.waiting and not each.compiled]
        alone_until = time.monotonic() + ALONE_SECONDS
        with ExitStack() as stack:
            # The processes give up once this folder has gone. Killing them would cost a new start.
            wanted = Path(stack.enter_context(tempfile.TemporaryDirectory())) if slow else Path()
            idle = list(self._spare_cores()) if slow else []
            try:
                while not (all(each.done for each in all_seeds) or unwanted()):
                    while idle and (waiting := [each for each in slow if each.waiting]):
                        seeds = max(waiting, key=lambda each: len(each.waiting))
                        process, taken = idle.pop(0), seeds.take()
                        job = partial(_learn_apart, seeds.start, taken, seeds.task, wanted)
                        running[process.submit(job)] = process, seeds, taken
                    quick = [each for each in all_seeds if each.compiled and each.waiting]
                    self._learn_quick(quick, unwanted, alone=time.monotonic() < alone_until)
                    for future in wait(running, 0 if quick else POLL_SECONDS, FIRST_COMPLETED).done:
                        process, seeds, taken = running.pop(future)
                        idle.insert(0, process)
                        if error := future.exception():
                            seeds.give_up(_why(error), taken)
                        else:
                            seeds.add(taken, *future.result())
                    yield
            finally:
                for _, seeds, taken in running.values():
                    seeds.waiting.extendleft(reversed(taken))

    def _learn_quick(self, quick: list[Seeds], unwanted: Unwanted, alone: bool) -> None:
        """The compiled loop holds no GIL, so a second thread is a second core."""
        turns, alone = deque(quick), alone or len(quick) < 2
        # With one turn each, an odd number of set-ups would leave a thread idle for a whole turn.
        until = time.monotonic() + (0 if alone else SHARED_SECONDS)

        def take_turns() -> None:
            while seeds := _next_of(turns):
                _learn_here(seeds, unwanted)
                if seeds.waiting and time.monotonic() < until and not unwanted():
                    turns.append(seeds)

        if alone:
            return take_turns()
        self._second = self._second or Worker("more runs")
        beside = self._second.submit(take_turns)
        take_turns()
        return beside.result()

    def _spare_cores(self) -> list[WorkerProcess]:
        from joblib import cpu_count

        spare = min(max(cpu_count() - 1, 1), MOST_PROCESSES)
        self._processes = self._processes or [WorkerProcess(niceness=5) for _ in range(spare)]
        return self._processes

    def rest(self) -> None:
        for process in self._processes:
            process.close()
        if second := self._second:
            self._second = None
            second.retire()


def _next_of(turns: deque[Seeds]) -> Seeds | None:
    """Safe on two threads at once."""
    with suppress(IndexError):
        return turns.popleft()
    return None


def _why(error: BaseException) -> str:
    died = isinstance(error, BrokenExecutor)
    return message_of(error) if isinstance(error, Exception) and not died else DIED


def _learn_here(seeds: Seeds, unwanted: Unwanted) -> None:
    taken, began = seeds.take(), time.thread_time()
    try:
        are_drawn = seeds.results.runs < MOST_DRAWN
        batch = learn_with(seeds.trainer, taken, partial(_between_frames, unwanted), are_drawn)
    except Exception as error:
        seeds.give_up(message_of(error), taken)
    else:
        seeds.add(taken, batch, time.thread_time() - began)


def _between_frames(unwanted: Unwanted) -> bool:
    yield_to_drawing()
    yield_to_frame()
    return unwanted()


def _learn_apart(
    start: Start, seeds: list[int], task: tuple[str, int, str], wanted: Path
) -> tuple[Batch, float]:
    setup, began = start.setup(), time.process_time()
    batch = learn_seeds(setup, seeds, *task, partial(_between_frames, lambda: not wanted.exists()))
    return batch, time.process_time() - began
