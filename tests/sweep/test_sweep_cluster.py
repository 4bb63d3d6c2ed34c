"""Sweeps on a real Dask cluster, started here on loopback with the documented commands."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from threading import Event

import pytest
from processes import ROOT, until

from simulator import QscopeError
from simulator.sweep import cluster, engine, plan_sweep, run_sweep
from simulator.sweep.trial import run_trial

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
VARY = {"agent": ["q-learning", "sarsa"], "alpha": [0.1, 0.5]}
PLAN = plan_sweep("gridworld:cliff", None, {}, VARY, seeds=2, steps=500)
# On Windows, Dask reads the clock until it gets one time five times running, if need be for ever.
needs_a_ticking_clock = pytest.mark.skipif(
    os.name == "nt" and sys.version_info < (3, 13) and len({time.time() for _ in range(1000)}) > 20,
    reason="Wine's GetSystemTimeAsFileTime lacks the coarse ticks that Dask waits for",
)


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address and process, and the two workers' processes by their ids."""

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
        process = stack.enter_context(subprocess.Popen(command, cwd=ROOT, env=environment))
        stack.callback(process.kill)
        return process

    def address():
        with suppress(OSError, ValueError):
            return json.loads(card.read_text())["address"]

    card = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", card)
        until(address)
        workers = [start("worker", address(), "--nthreads", "1", "--no-nanny") for _ in range(2)]
        from distributed import Client

        with Client(address(), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address(), scheduler, {worker.pid: worker for worker in workers}


@needs_a_ticking_clock
def test_a_cluster_equals_this_computer_and_outlives_a_worker(dask, tmp_path, monkeypatch):
    address, scheduler, workers = dask
    local = set(run_sweep(PLAN, jobs=1))
    assert len(local) == 8
    assert not any(each.error for each in local)
    assert set(run_sweep(PLAN, tmp_path / "out", scheduler=address)) == local

    # Cancelling reaches into the trials that are under way.
    def endless(plan, trial, unwanted):
        (mark := tmp_path / f"{os.getpid()}.busy").touch()
        while not unwanted():
            time.sleep(0.02)
        mark.unlink()

    def busy():
        return [int(path.stem) for path in tmp_path.glob("*.busy")]

    monkeypatch.setattr(engine, "run_trial", endless)
    cancel = Event()
    with ThreadPoolExecutor(1) as background:
        results = background.submit(list, run_sweep(PLAN, cancel=cancel, scheduler=address))
        try:
            until(lambda: len(busy()) == 2)
        finally:
            cancel.set()
        assert results.result() == []
    until(lambda: not busy())

    # One worker is killed in mid-trial.
    victim = min(workers)

    def stuck_on_victim(plan, trial, unwanted):
        return (endless if os.getpid() == victim else run_trial)(plan, trial, unwanted)

    monkeypatch.setattr(engine, "run_trial", stuck_on_victim)
    with ThreadPoolExecutor(1) as background:
        results = background.submit(list, run_sweep(PLAN, scheduler=address))
        try:
            until(busy)
        finally:
            workers[victim].kill()
        assert len(results.result()) == 8
        assert set(results.result()) == local

    # And then the scheduler.
    monkeypatch.setattr(engine, "run_trial", endless)
    with ThreadPoolExecutor(1) as background:
        results = background.submit(list, run_sweep(PLAN, scheduler=address))
        try:
            until(lambda: len(busy()) == 2)
        finally:
            scheduler.kill()
        with pytest.raises(QscopeError, match="lost the scheduler"):
            results.result()


@needs_a_ticking_clock
def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr(cluster, "ANSWER_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(QscopeError, match="no Dask scheduler answered"):
            next(run_sweep(PLAN, scheduler=f"127.0.0.1:{closed.getsockname()[1]}"))
    with pytest.raises(QscopeError, match="address looks like"):
        next(run_sweep(PLAN, scheduler=""))


def test_without_dask_the_mend_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(QscopeError, match="pip install"):
        next(run_sweep(PLAN, scheduler=""))
