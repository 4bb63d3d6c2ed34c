"""Writes files in the background, and reports how each went."""

import time
from concurrent.futures import Future, wait
from pathlib import Path
from weakref import WeakKeyDictionary

from simulator.errors import QscopeError
from simulator.live.jobs import Worker
from simulator.live.keeping import AUTOSAVE_SECONDS, autosave_path, autosaving, saving
from simulator.live.lane import Lane
from simulator.live.notices import Notice, Notices


class Saver:
    def __init__(self, notices: Notices) -> None:
        self._notices, self._worker = notices, Worker("saver")
        self._writing: dict[Future[str], Notice | None] = {}  # each ends with something to say
        self._autosaved: WeakKeyDictionary[Lane, tuple[Path, object]] = WeakKeyDictionary()
        self._due = time.monotonic() + AUTOSAVE_SECONDS
        self._autosave_works = True

    @property
    def busy(self) -> bool:
        return bool(self._writing)

    def watch(self, future: "Future[str]", notice: Notice | None = None) -> None:
        """`notice` is taken down when it is done."""
        self._writing[future] = notice

    def save(self, lane: Lane, path: Path) -> None:
        write = saving(lane, path)
        note = (
            ". It holds the fork alone: Keep the original to save that too." if lane.rival else ""
        )

        def job() -> str:
            write()
            return f"Saved {path}" + note

        self.watch(self._worker.submit(job))

    def autosave(self, lane: Lane) -> None:
        """If anything is new. A run that has gone back keeps the file of its furthest step."""
        if lane.rival:
            self.autosave(lane.rival)
        if lane.run.steps < lane.run.setup.tuning.effort / 4 and not lane.run.log:
            return  # a glance must not push a trained run out of the folder
        path, saved = self._autosaved.get(lane, (autosave_path(lane), (0, 0)))
        now = lane.run.steps, len(lane.run.log)
        if "save" in lane.run.world.cannot:
            return
        if now == saved or (lane.timeline.future and lane in self._autosaved):
            return
        self._autosaved[lane], write = (path, now), autosaving(lane, path)

        def job() -> str:
            worked, self._autosave_works = self._autosave_works, False
            try:
                write()
                self._autosave_works = True
            except QscopeError as error:
                if worked:  # said once, not every few seconds
                    raise QscopeError(
                        f"Autosave is not working, so save by hand. {error}"
                    ) from error
            return ""

        self.watch(self._worker.submit(job))

    def update(self, lane: Lane) -> None:
        if time.monotonic() > self._due:
            self._due = time.monotonic() + AUTOSAVE_SECONDS
            self.autosave(lane)
        for future in [each for each in self._writing if each.done()]:
            if self._writing.pop(future) is self._notices.card:
                self._notices.card = None
            if report := future.result():
                self._notices.report(report)

    def close(self) -> None:
        wait(self._writing)
        self._worker.close()
