"""Exporting from the window: the run is saved, and `qscope export` reads it in another process.

Figures and films take seconds of plain Python, which on a thread would make the window stutter.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import simulator
from simulator.common.errors import QscopeError
from simulator.session.driver import Driver
from simulator.session.notices import Notice, Offer


class Export:
    def __init__(self, driver: Driver, what: str, path: Path, axis: str | None) -> None:
        self._path = path
        self._options = ["--what", what, *(["--axis", axis] if axis else [])]
        self._folder = tempfile.TemporaryDirectory(prefix="qscope-", ignore_cleanup_errors=True)
        self._saved = Path(self._folder.name) / "run.qscope"
        self._save = driver.saving(self._saved)
        self._process: subprocess.Popen[str] | None = None
        self._cancelled = False
        self.done = 0.0

    def work(self) -> str:
        """Returns what to tell the user."""
        with self._folder:
            self._save()
            # Trusted, since whatever code the run names is running in this window already.
            options = ["--progress", "--json", "--trust", "--from-window", *self._options]
            command = [sys.executable, "-P", "-m", "simulator", "export", *options]
            home = str(Path(simulator.__file__).parent.parent)
            search = os.pathsep.join(filter(None, [home, os.environ.get("PYTHONPATH")]))
            with subprocess.Popen(
                [*command, "--", str(self._saved), str(self._path)],
                stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8",
                env=os.environ | {"PYTHONPATH": search, "PYTHONIOENCODING": "utf-8"},
            ) as self._process:  # fmt: skip
                said = self._listen(self._process)
        if self._cancelled:
            return "The export was cancelled."
        if self._process.returncode:
            raise QscopeError(f"Nothing was exported: {said[-1] if said else 'it stopped'}")
        facts = json.loads(said[-1])
        return " ".join([f"Exported {Path(facts['file']).name}.", *facts["notes"]])

    def _listen(self, process: "subprocess.Popen[str]") -> list[str]:
        said = []
        if self._cancelled:
            process.kill()
        for line in process.stdout or ():
            try:
                self.done = float(line)
            except ValueError:
                said.append(line.strip().removeprefix("qscope: "))
        return said

    def cancel(self, driver: Driver) -> None:
        self._cancelled = True
        if self._process:
            self._process.kill()


def export(driver: Driver, what: str, path: Path, axis: str | None = None) -> None:
    job = Export(driver, what, path, axis)
    cancel = Offer("Cancel", job.cancel, "Stop exporting.")
    notice = Notice(f"Exporting {path.name}…", (cancel,), progress=lambda: job.done)
    driver.notices.show(notice)
    future = driver.workers.exporter.submit(job.work)
    driver.saver.watch(future, notice)
