"""Saving from the window: copied at once on the learner's thread, and written on another."""

import re
from collections.abc import Callable
from pathlib import Path

from simulator import storage
from simulator.errors import QscopeError
from simulator.folders import autosave_folder, autosaves, time_stamp
from simulator.live.lane import Lane
from simulator.notes import notes_of, read_notes

AUTOSAVE_SECONDS = 15
MOST_AUTOSAVES = 30


def saving(lane: Lane, path: Path) -> Callable[[], None]:
    """The slow part, for a worker."""
    checkpoint, steps = lane.timeline.checkpoint(), lane.run.steps
    distances = lane.checker.distances
    notes = notes_of(lane.judge.so_far()[0], distances[distances[:, 0] <= steps])
    saved = storage.Saved(lane.run.setup, list(lane.run.log), checkpoint.moment, notes)

    def write() -> None:
        arrays = {name: packed.unpacked() for name, packed in checkpoint.arrays.items()}
        storage.write(path, saved, arrays)

    return write


def take_notes(lane: Lane) -> None:
    """Bring back the curves that a window had drawn. A run is whole without them."""
    verdicts, lane.checker.distances = read_notes(lane.run.notes)
    lane.judge.verdicts = {verdict.step: verdict for verdict in verdicts}


def autosave_path(lane: Lane) -> Path:
    """Each run has its own file, so a new launch never overwrites the last one's."""
    setup = lane.run.setup
    names = Path(setup.world_name).name, setup.agent.title
    what = "+".join(re.sub(r"[^\w.-]+", "-", name[:40]) for name in names)
    return autosave_folder() / f"{time_stamp()} {what}{storage.SUFFIX}"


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
