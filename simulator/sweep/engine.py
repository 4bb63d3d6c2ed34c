"""Running a sweep: hand out the trials still to do, and keep each result as it comes."""

from collections.abc import Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from threading import Event

from simulator.common.errors import QscopeError
from simulator.sweep.cluster import on_cluster
from simulator.sweep.local import here_at_first, on_cores
from simulator.sweep.plan import SweepPlan
from simulator.sweep.store import Store
from simulator.sweep.trainer import Result
from simulator.sweep.trial import run_trial


def run_sweep(
    plan: SweepPlan,
    folder: Path | None = None,
    *,
    cancel: Event | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Generator[Result, None, None]:
    """Yields the trials that `folder` already holds, then the others as they finish.

    Trials run in `jobs` other processes (default: one a core), or on a Dask cluster. Given
    neither, a compiled sweep begins in this process. Setting `cancel`, or closing the generator,
    stops the trials under way.
    """
    if jobs is not None and scheduler is not None:
        raise QscopeError("a cluster's workers decide how many trials run at once; leave out jobs")
    if jobs is not None and jobs < 1:
        raise QscopeError(f"jobs must be 1 or more, not {jobs}")
    cancel = cancel or Event()
    store = Store(folder, plan) if folder else None
    to_do = []
    for trial in plan.trials:
        if cancel.is_set():
            return
        if store and (result := store.load(trial)):
            yield result
        else:
            to_do.append(trial)
    if not to_do:
        return
    work = partial(run_trial, plan)
    if scheduler is not None:
        results = on_cluster(work, to_do, cancel, scheduler)
    elif jobs is None and plan.compiled:
        results = here_at_first(work, to_do, cancel)
    else:
        results = on_cores(work, to_do, cancel, jobs)
    with closing(results):
        for result in results:
            if store:
                store.save(result)
            yield result
