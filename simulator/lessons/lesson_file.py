"""Following a lesson's file while it is being written."""

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from assets import FOLDER
from simulator.learners.own_rule.file import is_rule
from simulator.lessons.bookmark import Bookmark, put
from simulator.lessons.lesson import Lesson, Page
from simulator.session.commands.reloading import LOOK_SECONDS
from simulator.session.driver import Driver
from simulator.worlds.gym.env_file import names_env_file


class LessonFile:
    def __init__(self, path: Path, lesson: Lesson, is_edited: bool = False) -> None:
        self.path, self.lesson = path.absolute(), lesson  # its last good version
        self.is_edited, self.has_mistake = is_edited, False
        self.checked_page: Page | None = None  # for the names that only the window knows
        self.news = ""  # for its author, once its page is set up
        # A rule or an environment is loaded into the run, which keeps what it has learned.
        worlds = (name for name in lesson.files if not (is_rule(name) or names_env_file(name)))
        self._watched = self.path, *(Path(lesson.located(name)) for name in worlds)
        self._last_seen = self._dealt_with = self._stamps()
        self._due = 0.0

    @property
    def takes_pages(self) -> bool:
        """A student's stray click must not change the assignment that they are to hand in."""
        is_built_in = self.path.is_relative_to(FOLDER)
        return self.is_edited or not (is_built_in or self.lesson.assignment)

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        stamps = {}
        for path in self._watched:
            with suppress(OSError):
                status = path.stat()
                stamps[path] = status.st_mtime_ns, status.st_size
        return stamps

    def was_saved(self) -> bool:
        """True once for each save. A missing file is no fault, since the run holds the lesson."""
        if time.monotonic() < self._due:
            return False
        self._due, seen = time.monotonic() + LOOK_SECONDS, self._stamps()
        # An editor may write a file in pieces, so it must look the same twice.
        steady, self._last_seen = seen == self._last_seen, seen
        if not steady or seen == self._dealt_with or self.path not in seen:
            return False
        self._dealt_with = seen
        return True


def pages_alike(old: Lesson, new: Lesson) -> int:
    """How many, from the first on, set up the same run and ask the same of it."""
    if (old.files, old.assignment) != (new.files, new.assignment):
        return 0
    alike = [_unworded(a) == _unworded(b) for a, b in zip(old.pages, new.pages, strict=False)]
    return [*alike, False].index(False)


def _unworded(page: Page) -> Page:
    return replace(page, text="", then="", explain="")


def reword(driver: Driver, old: Lesson, new: Lesson) -> None:
    """Leave the run on the stage as it is, at the same place in the new version."""
    if (carried := driver.open_run.lesson) and (now := Bookmark.from_json(carried)).lesson == old:
        put(driver, replace(now, lesson=new, results=now.results[: pages_alike(old, new)]))
