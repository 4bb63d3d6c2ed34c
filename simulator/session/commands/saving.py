"""Commands that save the run."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from simulator.common.files import diverted_note, diverting_if_in_use
from simulator.run.saving import storage
from simulator.session.capture import saved_experiment
from simulator.session.driver import Driver


def save(driver: Driver, path: Path) -> None:
    write = writer(driver, path)

    def job() -> str:
        with diverting_if_in_use() as diverted:
            write()
        return diverted_note(diverted) or f"Saved {path}"

    driver.saver.submit(job)


def writer(driver: Driver, path: Path) -> Callable[[], None]:
    """The slow part of saving what is on the stage, for a worker."""
    pins = driver.runs.pins_of(driver.open_run)
    return partial(storage.write, path, saved_experiment(driver.open_run, pins))
