"""How a lesson went, and the score that is remembered for the menu."""

import json
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from simulator.common.errors import DAMAGE, QscopeError
from simulator.common.files import written_whole
from simulator.common.folders import data_folder
from simulator.lessons.bookmark import Result
from simulator.lessons.hand_in import digest_of
from simulator.lessons.lesson import Lesson


class Outcome(StrEnum):
    FIRST_TRY = "right at first try"
    SECOND_TRY = "right on second try"
    WRONG = "wrong"
    SKIPPED = "skipped"
    UNCHECKED = "not checked"


class Score(NamedTuple):
    right: int
    asked: int


def outcome_of(result: Result) -> Outcome:
    if result.marked is None or result.marked.right is None:
        return Outcome.SKIPPED if result.guess is None else Outcome.UNCHECKED
    if not result.marked.right:
        return Outcome.WRONG
    return Outcome.SECOND_TRY if result.second_try else Outcome.FIRST_TRY


def progress_file(name: str) -> Path:
    return data_folder() / "progress" / f"{name}.json"


def write_progress(path: Path, data: Any) -> None:
    with suppress(OSError):  # the writing then fails too, and says why
        path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path) as file:
        file.write(json.dumps(data).encode())


def _score_file(lesson: Lesson) -> Path:
    return progress_file(digest_of(replace(lesson, files={})))  # the menu reads no maps


def best_score(lesson: Lesson) -> Score | None:
    """None if it has never been finished."""
    with suppress(OSError, *DAMAGE):
        return Score(*map(int, json.loads(_score_file(lesson).read_bytes())))
    return None


def keep_score(lesson: Lesson, score: Score) -> None:
    """A home that cannot be written costs only the tick; autosave reports it."""
    with suppress(QscopeError):
        write_progress(_score_file(lesson), max(score, best_score(lesson) or score))
