"""Saving from the window: copied at once on the learner's thread, and written on another."""

import re
import shutil
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np
import platformdirs

from agents.rule import Array
from simulator import storage
from simulator.errors import QscopeError
from simulator.evaluation import Verdict
from simulator.live.lane import Lane
from simulator.settings import Values

AUTOSAVE_SECONDS = 15
MOST_AUTOSAVES = 30


def saving(lane: Lane, path: Path) -> Callable[[], None]:
    """The slow part, for a worker."""
    checkpoint, steps = lane.timeline.checkpoint(), lane.run.steps
    notes = {
        "verdicts": [verdict._asdict() for verdict in lane.judge.so_far()[0]],
        "distances": lane.checker.distances[lane.checker.distances[:, 0] <= steps].tolist(),
    }
    saved = storage.Saved(lane.run.setup, list(lane.run.log), checkpoint.moment, notes)

    def write() -> None:
        arrays = {name: packed.unpacked() for name, packed in checkpoint.arrays.items()}
        storage.write(path, saved, arrays)

    return write


def take_notes(lane: Lane) -> None:
    """Bring back the curves that a window had drawn. A run is whole without them."""
    verdicts, lane.checker.distances = read_notes(lane.run.notes)
    lane.judge.verdicts = {verdict.step: verdict for verdict in verdicts}


def read_notes(notes: Values) -> tuple[list[Verdict], Array]:
    """The greedy policy's verdicts and the distances from Q*, as far as they can be read."""
    verdicts, distances = [], np.zeros((0, 2))
    with suppress(KeyError, TypeError, ValueError, AttributeError, OverflowError):
        verdicts = list(map(_verdict, notes["verdicts"]))
        distances = np.nan_to_num(np.array(notes["distances"], float).reshape(-1, 2))
    return verdicts, distances


def _verdict(data: Values) -> Verdict:
    means = {"discounted": float(data["means"]["discounted"])}
    means |= {str(name): float(mean) for name, mean in data["means"].items()}
    tally = Counter({str(ending): int(count) for ending, count in data["tally"].items()})
    return Verdict(
        int(data["step"]),
        means,
        data["solved"],
        float(data["grade"]),
        float(data["predicted"]),
        tally,
    )


def data_folder() -> Path:
    return platformdirs.user_data_path("Qscope", appauthor=False)


def autosave_folder() -> Path:
    return data_folder() / "autosaves"


def autosaves() -> list[Path]:
    """Oldest first."""
    try:
        return sorted(
            autosave_folder().glob(f"*{storage.SUFFIX}"), key=lambda path: path.stat().st_mtime
        )
    except OSError:  # another window is tidying them, or there is no home folder
        return []


def autosave_path(lane: Lane) -> Path:
    """Each run has its own file, so a new launch never overwrites the last one's."""
    setup = lane.run.setup
    names = Path(setup.world_name).name, setup.agent.title
    what = "+".join(re.sub(r"[^\w.-]+", "-", name[:40]) for name in names)
    return autosave_folder() / f"{_stamp()} {what}{storage.SUFFIX}"


def keep_a_copy(path: Path) -> Path | None:
    """Among the autosaves, of a run that is about to be written over."""
    copy = autosave_folder() / f"{_stamp()} replaced-{path.name}"
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    except OSError:
        return None
    return copy


def _stamp() -> str:
    return f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}"[:-4]


def autosaving(lane: Lane, path: Path) -> Callable[[], None]:
    write = saving(lane, path)

    def autosave() -> None:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write()
            for old in autosaves()[:-MOST_AUTOSAVES]:
                old.unlink(missing_ok=True)
        except OSError as error:
            raise QscopeError(f"{path.parent} cannot be written: {error.strerror}") from error

    return autosave
