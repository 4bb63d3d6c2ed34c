"""Exporting from the window: another process writes the file, from a saved run or a slide."""

import tempfile
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, wait
from contextlib import closing
from functools import partial
from pathlib import Path

from simulator.common.errors import QscopeError
from simulator.common.files import check_writable, diverted_note, diverting_if_in_use
from simulator.common.processes import POLL_SECONDS, WorkerProcess, report_progress
from simulator.export.kinds import check_applies, kind_for
from simulator.export.slide import Slide
from simulator.run.experiment import read_experiment
from simulator.session.commands.saving import writer
from simulator.session.driver import Driver
from simulator.session.notices import Notice, Offer
from simulator.ui.exporting.writers import writer_of


def export(driver: Driver, what: str, path: Path, axis: str | None = None) -> None:
    folder = tempfile.TemporaryDirectory(prefix="qscope-", ignore_cleanup_errors=True)
    saved = Path(folder.name) / "run.qscope"
    save = writer(driver, saved)

    def work(job: _ExportJob) -> str:
        with folder:
            save()
            return job.write(partial(_write, saved, what, path, axis))

    _start(driver, path, work)


def export_slide(driver: Driver, slide: Slide, path: Path) -> None:
    _start(driver, path, lambda job: job.write(partial(_write_slide, slide, path)))


def _start(driver: Driver, path: Path, work: "Callable[[_ExportJob], str]") -> None:
    job = _ExportJob()
    cancel = Offer("Cancel", job.cancel, "Stop exporting.")
    notice = Notice(f"Exporting {path.name}…", (cancel,), progress=lambda: job.done)
    driver.notices.show(notice)
    driver.saver.watch(driver.workers.exporter.submit(partial(work, job)), notice)


class _ExportJob:
    def __init__(self) -> None:
        self._cancelled, self.done = False, 0.0

    def cancel(self, driver: Driver) -> None:
        self._cancelled = True

    def write(self, job: Callable[[], str]) -> str:
        """In another process. Returns what to tell the user."""
        with closing(WorkerProcess()) as process:
            future = process.submit(job)
            while not wait([future], POLL_SECONDS).done:
                if self._cancelled:
                    return "The export was cancelled."
                self.done = process.progress()
        if error := future.exception():
            cause = error if isinstance(error, QscopeError) else f"{type(error).__name__}: {error}"
            died = isinstance(error, BrokenExecutor)
            raise QscopeError(f"Nothing was exported: {'it stopped' if died else cause}") from error
        return future.result()


def _write(saved: Path, what: str, path: Path, axis: str | None) -> str:
    """Of the step on the screen. The window has already asked before replacing a file."""
    kind = kind_for(path, what)
    check_writable(path)
    # Trusted, since whatever code the run names is running in the window already.
    experiment = read_experiment(saved, trust=True)
    check_applies(kind, experiment)
    with diverting_if_in_use() as diverted:
        notes = writer_of(kind, axis)(experiment, path, report_progress)
    said = [f"Exported {diverted.get(path, path).name}.", diverted_note(diverted), *notes]
    return " ".join(filter(None, said))


def _write_slide(slide: Slide, path: Path) -> str:
    from simulator.export.slide_figure import write_slide

    return write_slide(slide, path)
