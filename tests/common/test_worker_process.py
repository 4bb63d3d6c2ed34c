import os
import sys
import time
from concurrent.futures import BrokenExecutor
from contextlib import closing
from functools import partial

import psutil
import pytest
from processes import until

from simulator.common.processes import WorkerProcess, report_progress


def test_it_starts_again_after_dying_whatever_is_in_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / "random.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [each for each in sys.path if each])
    with closing(WorkerProcess()) as process:
        with pytest.raises(BrokenExecutor):
            process.submit(partial(os._exit, 1)).result()
        assert process.submit(os.getpid).result() != os.getpid()


def test_progress_arrives_during_a_job_and_closing_ends_it():
    def endless():
        report_progress(0.251)
        time.sleep(600)

    with closing(WorkerProcess()) as process:
        pid = process.submit(os.getpid).result()
        process.submit(endless)
        until(lambda: process.progress() == 0.25)
    assert not psutil.pid_exists(pid)
