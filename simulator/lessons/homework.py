"""One student's work on one assignment. It is kept apart from any run, so it outlasts them all."""

import json
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

import platformdirs

from simulator.common.errors import DAMAGE, QscopeError
from simulator.common.files import keep_earlier, written_whole
from simulator.lessons import hand_in
from simulator.lessons.bookmark import Result, results_from_json, results_to_json
from simulator.lessons.lesson import Lesson
from simulator.lessons.scores import progress_file, write_progress

LONGEST_PART = 60  # bytes of a file's name, for the lesson and for the student


class Homework:
    def __init__(self, lesson: Lesson, student: str) -> None:
        """As far as this student has got on this computer."""
        self.lesson, self.student = lesson, hand_in.checked_name(student)
        self.number = 0
        self.results: tuple[Result, ...] = ()
        self.written_to = ""  # the latest hand-in file
        self.problem = ""  # with keeping the progress
        self._written: object = None  # the answers in that file
        self._file = progress_file(f"{hand_in.digest_of(lesson)}-{hand_in.seed_for(student):08x}")
        try:
            data = json.loads(self._file.read_bytes())
            self.results = results_from_json(data, lesson)
            self.number = range(len(lesson.pages)).index(data["number"])
            self.written_to, self._written = str(data["written_to"]), data["written"]
        except (FileNotFoundError, NotADirectoryError):
            pass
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

    def keep(self, number: int, results: tuple[Result, ...]) -> None:
        self.number, self.results = number, results
        data = {"number": number, "results": results_to_json(results)}
        data |= {"written_to": self.written_to, "written": self._written}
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
        answers = {
            number: hand_in.Answer(each.guess, each.chosen, each.figure)
            for number, each in enumerate(self.results)
            if each != Result()
        }
        with written_whole(path) as file:
            file.write(hand_in.to_bytes(hand_in.hand_in_for(self.lesson, self.student, answers)))
        self.written_to, self._written = str(path), self._guesses
        self.keep(self.number, self.results)


def _for_a_file(text: str) -> str:
    """Without what some system forbids in a name. Letters of any script stay."""
    words = re.sub(r"[\x00-/:-@\[-`{-\x7f]+", "-", text)
    return words.encode(errors="ignore")[:LONGEST_PART].decode(errors="ignore").strip("-") or "x"
