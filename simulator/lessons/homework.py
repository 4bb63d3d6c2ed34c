"""One student's work on one assignment. It is kept apart from any run, so it outlasts them all."""

import json
import os
import re
import time
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import platformdirs

from simulator.common.errors import DAMAGE, QscopeError
from simulator.common.files import keep_earlier, written_whole
from simulator.lessons import hand_in
from simulator.lessons.bookmark import Result, results_from_json, results_to_json
from simulator.lessons.lesson import Lesson
from simulator.lessons.scores import progress_file, write_progress

LONGEST_PART = 60  # bytes of a file's name, for the lesson and for the student
REMINDING_SECONDS = 14 * 24 * 3600


class Begun(NamedTuple):
    """An assignment that someone has worked on, on this computer."""

    title: str
    path: str  # of its file, if that is known
    answered: int
    is_written: bool
    when: float


def begun_assignments(student: str = "") -> list[Begun]:
    """This student's, or everyone's. The latest comes first."""
    pattern, found = progress_file(f"*-{_key_of(student) if student else '*'}"), []
    for file in pattern.parent.glob(pattern.name):
        with suppress(OSError, *DAMAGE):
            data = json.loads(file.read_bytes())
            title, path, answered, is_written = data["summary"]
            when = file.stat().st_mtime
            found.append(Begun(str(title), str(path), int(answered), bool(is_written), when))
    return sorted(found, key=lambda each: each.when, reverse=True)


def latest_by_file() -> dict[Path, Begun]:
    """Those whose files are still there."""
    latest = {each.path: each for each in reversed(begun_assignments())}
    return {Path(path): each for path, each in latest.items() if os.path.isfile(path)}  # noqa: PTH113


def reminder() -> str:
    """Of an assignment that was lately left without an up-to-date hand-in file."""
    for each in latest_by_file().values():
        if not each.is_written and time.time() - each.when < REMINDING_SECONDS:
            return f"Your assignment “{each.title}” is not finished. It is in the Lessons menu."
    return ""


def _key_of(student: str) -> str:
    return f"{hand_in.seed_for(student):08x}"


class Homework:
    def __init__(self, lesson: Lesson, student: str) -> None:
        """As far as this student has got on this computer."""
        self.lesson, self.student = lesson, hand_in.checked_name(student)
        self.number = 0
        self.results: tuple[Result, ...] = ()
        self.written_to = ""  # the latest hand-in file
        self.problem = ""  # with keeping the progress
        self._written: object = None  # the answers in that file
        self._file = progress_file(f"{hand_in.digest_of(lesson)}-{_key_of(student)}")
        self._path = str(lesson.path or "")  # a lesson from a saved run has none
        self.answered_in_other_version = 0
        try:
            data = json.loads(self._file.read_bytes())
            self.results = results_from_json(data, lesson)
            self.number = range(len(lesson.pages)).index(data["number"])
            self.written_to, self._written = str(data["written_to"]), data["written"]
            self._path = self._path or str(data["summary"][1])
        except (FileNotFoundError, NotADirectoryError):
            others = (each for each in begun_assignments(student) if each.title == lesson.title)
            self.answered_in_other_version = max((each.answered for each in others), default=0)
        except (OSError, *DAMAGE):
            self.problem = f"Your earlier answers, in {self._file}, could not be read."
            with suppress(QscopeError):
                keep_earlier(self._file)

    @property
    def _guesses(self) -> list[list[object]]:
        guesses = enumerate(each.guess for each in self.results)
        return [[number, guess] for number, guess in guesses if guess is not None]

    @property
    def answered(self) -> int:
        return len(self._guesses)

    @property
    def is_written(self) -> bool:
        """Whether the latest hand-in file has the answers as they now are."""
        return bool(self.written_to) and self._written == self._guesses

    @property
    def is_outdated(self) -> bool:
        return bool(self.written_to) and not self.is_written

    def keep(self, number: int, results: tuple[Result, ...]) -> None:
        self.number, self.results = number, results
        data: dict[str, object] = {"number": number, "results": results_to_json(results)}
        data |= {"written_to": self.written_to, "written": self._written}
        data["summary"] = [self.lesson.title, self._path, self.answered, self.is_written]
        try:
            write_progress(self._file, data)
            self.problem = ""
        except QscopeError as error:
            self.problem = f"Finish before you quit, since your answers are not kept: {error}."

    @property
    def file_name(self) -> str:
        return "-".join(map(_for_a_file, (self.lesson.title, self.student))) + hand_in.SUFFIX

    def usual_path(self) -> Path:
        """In Documents. It replaces no file but this student's own for this assignment."""
        folder = platformdirs.user_documents_path()
        path = (folder if folder.is_dir() else Path.home()) / self.file_name
        if self.written_to and Path(self.written_to).is_file():
            path = Path(self.written_to)
        if not path.exists() or self._is_own(path):
            return path
        stem = path.name.removesuffix(hand_in.SUFFIX)
        others = (path.with_name(f"{stem}-{each}{hand_in.SUFFIX}") for each in count(2))
        return next(each for each in others if not each.exists())

    def _is_own(self, path: Path) -> bool:
        with suppress(OSError, QscopeError):
            found = hand_in.read_hand_in(path.read_bytes())
            is_theirs = hand_in.identity(found.student) == hand_in.identity(self.student)
            return is_theirs and found.digest == hand_in.digest_of(self.lesson)
        return False

    def write(self, path: Path) -> None:
        given = (hand_in.Answer(each.guess, each.chosen, each.figure) for each in self.results)
        answers = {number: each for number, each in enumerate(given) if each != hand_in.Answer()}
        with written_whole(path) as file:
            file.write(hand_in.to_bytes(hand_in.hand_in_for(self.lesson, self.student, answers)))
        self.written_to, self._written = str(path), self._guesses
        self.keep(self.number, self.results)


def _for_a_file(text: str) -> str:
    """Without what some system forbids in a name. Letters of any script stay."""
    words = re.sub(r"[\x00-/:-@\[-`{-\x7f]+", "-", text)
    return words.encode(errors="ignore")[:LONGEST_PART].decode(errors="ignore").strip("-") or "x"
