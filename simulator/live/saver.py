"""Saves in the background, and reports how each went."""

import time
from concurrent.futures import Future, wait
from pathlib import Path
from weakref import WeakKeyDictionary

from simulator.errors import QscopeError
from simulator.live.jobs import Worker
from simulator.live.keeping import AUTOSAVE_SECONDS, autosave_path, autosaving, saving
from simulator.live.lane import Lane
from simulator.live.notices import Notices


class Saver:
    def __init__(self, notices: Notices) -> None:
        self._notices, self._worker = notices, Worker("saver")
        self._writing: dict[Future[None], Path | None] = {}  # None marks an autosave
        self._autosaved: WeakKeyDictionary[Lane, tuple[Path, object]] = WeakKeyDictionary()
        self._due = time.monotonic() + AUTOSAVE_SECONDS
        self._complained = False

    @property
    def busy(self) -> bool:
        return bool(self._writing)

    def save(self, lane: Lane, path: Path, announce: bool = True) -> "Future[None]":
        future = self._worker.submit(saving(lane, path))
        if announce:
            self._writing[future] = path
        return future

    def autosave(self, lane: Lane) -> None:
        """If anything is new. A run that has gone back keeps the file of its furthest step."""
        path, saved = self._autosaved.get(lane, (autosave_path(lane), (0, 0)))
        now = lane.run.steps, len(lane.run.log)
        if now != saved and not (lane.timeline.future and lane in self._autosaved):
            self._autosaved[lane] = path, now
            self._writing[self._worker.submit(autosaving(lane, path))] = None

    def update(self, lane: Lane) -> None:
        if time.monotonic() > self._due and not self._writing:
            self._due = time.monotonic() + AUTOSAVE_SECONDS
            self.autosave(lane)
        for future in [each for each in self._writing if each.done()]:
            path = self._writing.pop(future)
            try:
                future.result()
            except QscopeError as error:
                if path:
                    raise
                if not self._complained:
                    self._notices.complain(f"Autosave is not working, so save by hand. {error}")
                self._complained = True
            else:
                if path:
                    self._notices.say(f"Saved {path}")

    def close(self) -> None:
        wait(self._writing)
        self._worker.close()
