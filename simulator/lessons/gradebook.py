"""A class's marks as tables: a row for each file, for each question, and for each answer."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from simulator.common.csv_files import write_csv
from simulator.lessons import verdict
from simulator.lessons.lesson import Lesson
from simulator.lessons.marking import Row

JOINERS = "\u200c\u200d"  # unseen, but part of the spelling in some scripts


class Missed(NamedTuple):
    page: int  # from 1
    missed: int  # wrong or unanswered
    unanswered: int
    students: int
    question: str


class Answered(NamedTuple):
    student: str
    page: int  # from 1
    answer: float | str | None
    right: float | str | None
    lowest: float | None  # of the numbers that pass
    highest: float | None
    mark: int | None
    question: str


def as_text(text: str) -> str:
    """Without the controls that could move a terminal's cursor or turn a line around."""
    return "".join(each if each.isprintable() or each in JOINERS else " " for each in text)


def questions_of(lesson: Lesson) -> list[int]:
    return [number for number, page in enumerate(lesson.pages) if page.ask]


def records(lesson: Lesson, rows: Sequence[Row]) -> list[dict[str, Any]]:
    """The gradebook's rows. A cell that was not marked is None, which is not 0."""
    questions = questions_of(lesson)
    return [
        {"student": as_text(row.student)}
        | {f"page {n + 1}": int(row.marks[n]) if n in row.marks else None for n in questions}
        | {
            "total": sum(row.marks.values()) if row.counts else None,
            "status": str(row.status),
            "note": as_text("; ".join(row.notes)),
            "file": as_text(row.file),
        }
        for row in rows
    ]


def most_missed(lesson: Lesson, rows: Sequence[Row]) -> list[Missed]:
    questions = []
    for number in questions_of(lesson):
        marked = [row for row in rows if number in row.marks]
        missed = sum(not row.marks[number] for row in marked)
        unanswered = sum(row.answer(number).guess is None for row in marked)
        ask = lesson.pages[number].ask
        questions.append(Missed(number + 1, missed, unanswered, len(marked), ask))
    return sorted(questions, key=lambda each: -each.missed)


def answers(lesson: Lesson, rows: Sequence[Row]) -> list[Answered]:
    """Each student's beside the right one, for an appeal."""
    return [_answered(lesson, row, n) for row in rows if row.counts for n in questions_of(lesson)]


def _answered(lesson: Lesson, row: Row, number: int) -> Answered:
    page, found, guess = lesson.pages[number], row.keys.get(number), row.answer(number).guess
    right = verdict.right_answer(page, found.value) if found else math.nan
    lowest, highest = (found and verdict.passing(page, found, assignment=True)) or (None, None)
    return Answered(
        as_text(row.student),
        number + 1,
        as_text(guess) if isinstance(guess, str) else guess,
        " or ".join(right) if isinstance(right, list) else right if math.isfinite(right) else None,
        lowest,
        highest,
        int(row.marks[number]) if number in row.marks else None,
        page.ask,
    )


def paths_of(gradebook: Path) -> list[Path]:
    """Its own, then those of the questions missed and of the answers."""
    beside = (gradebook.with_name(f"{gradebook.stem}.{each}.csv") for each in ("missed", "answers"))
    return [gradebook, *beside]


def write_gradebook(
    path: Path,
    table: Sequence[dict[str, Any]],
    missed: Sequence[Missed],
    answered: Sequence[Answered],
) -> None:
    _, missed_path, answers_path = paths_of(path)
    write_csv(path, list(table[0]), (each.values() for each in table))
    write_csv(missed_path, Missed._fields, missed)
    write_csv(answers_path, Answered._fields, answered)
