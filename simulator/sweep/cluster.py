"""Trials on a Dask cluster. Dask itself gives a lost worker's trials to the others."""

import math
import sys
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import partial
from threading import Event
from typing import Any

from simulator.common.errors import QscopeError
from simulator.common.processes import POLL_SECONDS
from simulator.common.shell import install_commands, joined
from simulator.sweep.plan import Trial
from simulator.sweep.trainer import Result
from simulator.sweep.waiting import Timed, Waiting, run_batch

ANSWER_SECONDS = 4
AHEAD = 2  # batches sent for each of the workers' threads, so that none waits for its next


def on_cluster(
    work: Callable[..., Result], trials: Sequence[Trial], cancel: Event, address: str
) -> Generator[Result, None, None]:
    client = _connect_unless(cancel, address)
    if client is None:
        return
    from distributed import KilledWorker, as_completed

    lost = QscopeError(f"lost the scheduler at {address}; run the sweep again to go on")
    with client:  # closing it withdraws the trials that are left
        waiting, arrivals = Waiting(trials), as_completed(loop=client.loop)
        running: dict[Any, list[Trial]] = {}
        threads, counted = 0, -math.inf
        while (waiting or running) and not cancel.is_set():
            if client.status != "running":
                raise lost
            try:
                if waiting and time.monotonic() > counted + 1:  # workers come and go
                    threads, counted = sum(client.nthreads().values()), time.monotonic()
                while waiting and len(running) < AHEAD * threads:
                    batch = waiting.take()
                    future = client.submit(partial(_on_worker, work, batch), pure=False)
                    running[future] = batch
                    arrivals.add(future)
            except Exception as error:  # Dask has no one class for a closed connection
                raise lost from error
            if not arrivals.has_ready():
                time.sleep(POLL_SECONDS)
                continue
            future = next(arrivals)
            try:
                results = waiting.finished(future.result(timeout=POLL_SECONDS))
            except TimeoutError:  # its worker was lost with the result, and it is being redone
                arrivals.add(future)
                continue
            except CancelledError as error:
                raise lost from error
            except KilledWorker:
                results = waiting.lost(running[future])
            except Exception as error:
                message = f"{type(error).__name__}: {error} (has the worker the same Qscope?)"
                results = [Result(*trial, error=message) for trial in running[future]]
            del running[future]
            future.release()
            yield from results


def _on_worker(work: Callable[..., Result], batch: list[Trial]) -> Timed:
    """Dask cannot stop a task, so each trial looks whether it is still wanted."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return run_batch(work, batch, lambda: task.state == "cancelled")


def _connect_unless(cancel: Event, address: str) -> Any:
    """Connects in a thread, so that cancelling need not wait for a silent address."""

    def hang_up(done: Future[Any]) -> None:
        if done.exception() is None:
            done.result().close()

    pool = ThreadPoolExecutor(1)
    connecting = pool.submit(_connect, address)
    pool.shutdown(wait=False)
    while not cancel.is_set():
        if wait([connecting], POLL_SECONDS).done:
            return connecting.result()
    connecting.add_done_callback(hang_up)
    return None


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise QscopeError(
            "a cluster needs Dask, which is not installed; run:"
            + install_commands("dask[distributed]")
        ) from error
    if not address.rpartition(":")[2].isdecimal():
        raise QscopeError(f"a scheduler's address looks like tcp://HOST:8786, not '{address}'")
    try:
        client = Client(address, timeout=ANSWER_SECONDS, set_as_default=False)
    except Exception as error:
        reason = f"within {ANSWER_SECONDS} seconds" if isinstance(error, OSError) else f"({error})"
        raise QscopeError(
            f"no Dask scheduler answered at {address} {reason}; "
            "check the address that `dask scheduler` printed"
        ) from error
    try:
        client.wait_for_workers(1, timeout=ANSWER_SECONDS)
    except TimeoutError as error:
        client.close()
        worker = joined([sys.executable, "-m", "dask", "worker", address])
        raise QscopeError(
            f"the scheduler at {address} has no workers; start one with: {worker}"
        ) from error
    return client
