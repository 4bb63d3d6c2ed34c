"""Keeps a file of every run that the window can still reach.

A file is rewritten only with more of the same experiment, and only by the window that made it.
"""

import os
import time
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

from simulator.common.errors import QscopeError
from simulator.run.saving import storage
from simulator.run.saving.autosaves import Minor, autosave_folder, autosave_path, new_stamp, tidy
from simulator.run.state import Event
from simulator.session.capture import saved_experiment
from simulator.session.open_run import OpenRun
from simulator.session.recent_runs import RecentRuns
from simulator.session.saver import Saver

BUSY_SECONDS, RESTING_SECONDS = 15, 2  # between autosaves while it changes, and after it stops
MANY_STEPS, MANY_EVENTS = 200, 10


def is_much_work(steps: int, events: list[Event]) -> bool:
    written = any(event.kind in ("edit", "revise", "rewrite") for event in events)
    return written or steps >= MANY_STEPS or len(events) >= MANY_EVENTS


@dataclass
class _File:
    stamp: str = field(default_factory=new_stamp)
    content: object = None  # what it holds, or will once `writing` is done
    path: Path | None = None
    is_ours: bool = False
    writing: "Future[str] | None" = None

    @property
    def exists(self) -> bool:
        pending = self.writing is not None and not self.writing.done()
        return pending or (self.path is not None and os.path.exists(self.path))  # noqa: PTH110


class Autosaver:
    def __init__(self, saver: Saver, runs: RecentRuns) -> None:
        self._saver, self._runs = saver, runs
        self._files: WeakKeyDictionary[OpenRun, _File] = WeakKeyDictionary()
        self._seen: object = None
        self._changed = self._saved = time.monotonic()
        self._works = True

    def update(self) -> None:
        now, current = time.monotonic(), self._runs.current
        seen = current.run.steps, len(current.run.log), current.timeline.branches, current.lesson
        if seen != self._seen:
            self._seen, self._changed = seen, now
        rested = self._saved < self._changed + RESTING_SECONDS < now
        if (rested or now > self._saved + BUSY_SECONDS) and not self._saver.busy:
            self._saved = now
            self.save_all()

    def save_all(self) -> None:
        for open_run in self._runs.others:
            if open_run not in self._files or not self._files[open_run].exists:
                self.save(open_run)
        self.save(self._runs.current)

    def save(self, open_run: OpenRun) -> None:
        """If anything is new, or its file has gone."""
        if not open_run.holds_work or "save" in open_run.run.world.limits.cannot:
            return
        file, content = self._files.setdefault(open_run, _File()), self._content(open_run)
        if content != file.content or not file.exists:
            file.content = content
            self._write(open_run, file, _minor(open_run))

    def save_dropped_steps(self, open_run: OpenRun) -> None:
        """In a file of their own, before a short future is dropped."""
        if "save" not in open_run.run.world.limits.cannot:
            self._write(open_run, _File(), Minor.DROPPED)

    def hand_over(self, open_run: OpenRun, successor: OpenRun) -> None:
        """The successor holds all that the run's file does. The run will get a new one."""
        if file := self._files.pop(open_run, None):
            self._files[successor] = file

    def opened(self, open_run: OpenRun, path: Path) -> None:
        """An autosave that is only looked at needs no second copy."""
        if path.resolve().parent == autosave_folder().resolve():
            self._files[open_run] = _File(content=self._content(open_run), path=path)

    def make_latest(self, open_run: OpenRun) -> None:
        """Make its file the newest, so that the next launch offers it."""

        def touch(file: _File) -> str:
            with suppress(OSError):
                if file.path:
                    os.utime(file.path, ns=(time.time_ns(),) * 2)
            return ""

        if file := self._files.get(open_run):
            self._saver.submit(lambda: touch(file))

    def _content(self, open_run: OpenRun) -> object:
        """Differs whenever the file would."""
        racers, pins = open_run.racers, self._runs.pins_of(open_run)
        curves = *pins, *(each for racer in racers for each in racer.reference_curves)
        return (
            [(each.run.steps, each.timeline.end, len(each.timeline.log)) for each in racers],
            [(each.timeline.branches, list(each.evaluator.evaluations)) for each in racers],
            [(each.name, each.record.count, each.record.last_step) for each in curves],
            open_run.lesson,
            open_run.many_runs,
        )

    def _write(self, open_run: OpenRun, file: _File, minor: Minor | None) -> None:
        saved = saved_experiment(open_run, self._runs.pins_of(open_run))
        agent = open_run.run.setup.agent.title + (" race" if open_run.rival else "")
        path = autosave_path(file.stamp, open_run.run.setup.world_name, agent, minor)
        files = [*self._files.values(), file]

        def write() -> str:
            try:
                with suppress(OSError):  # the write reports it
                    path.parent.mkdir(parents=True, exist_ok=True)
                storage.write(path, saved)
            except QscopeError as error:
                file.content, worked, self._works = None, self._works, False
                if worked:  # said once, not every few seconds
                    message = f"Autosave is not working, so save by hand. {error}"
                    raise QscopeError(message) from error
                return ""
            with suppress(OSError):
                if file.is_ours and file.path and file.path != path:
                    file.path.unlink()
            file.path, file.is_ours, self._works = path, True, True
            tidy({each.path for each in files if each.path})
            return ""

        file.writing = self._saver.submit(write)


def _minor(open_run: OpenRun) -> Minor | None:
    timeline = open_run.timeline
    if open_run.rival or open_run.viewer.source.edited:
        return None
    untouched = not (timeline.log or open_run.lesson or open_run.run.saved)
    if untouched and timeline.end < open_run.run.setup.tuning.effort / 4:
        return Minor.WATCHED
    return None if is_much_work(timeline.end, timeline.log) else Minor.SHORT
