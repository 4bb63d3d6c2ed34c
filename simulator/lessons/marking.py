"""Marking a class: which files count, and what each answer deserves."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from simulator.common.errors import QscopeError
from simulator.common.grouping import grouped
from simulator.common.words import brief
from simulator.lessons import verdict
from simulator.lessons.arithmetic import differs, probe_arithmetic
from simulator.lessons.hand_in import (
    Answer,
    HandIn,
    NotAHandIn,
    digest_of,
    identity,
    key_of,
    read_hand_in,
    seed_for,
)
from simulator.lessons.lesson import Lesson
from simulator.lessons.marking_files import Collected
from simulator.lessons.marking_replays import Replay, replayed
from simulator.lessons.walk import Walked, Walker

FEWEST_SEEDS = 12  # that a student's own figure is compared with


class Status(StrEnum):
    MARKED = "marked"
    REVIEW = "review"  # marked, but the note needs reading
    DUPLICATE = "duplicate"
    OTHER_VERSION = "other version"
    OTHER_LESSON = "other lesson"
    DAMAGED = "damaged"
    FOREIGN = "not a hand-in"


@dataclass
class Row:
    file: str
    status: Status
    notes: list[str] = field(default_factory=list)
    hand_in: HandIn | None = None
    marks: dict[int, bool] = field(default_factory=dict)  # by page, for those that have an answer
    keys: dict[int, verdict.Found] = field(default_factory=dict)  # what each was marked against

    @property
    def counts(self) -> bool:
        return self.status in (Status.MARKED, Status.REVIEW)

    @property
    def student(self) -> str:
        return self.hand_in.student if self.hand_in else ""

    def answer(self, number: int) -> Answer:
        return self.hand_in.answers.get(number, Answer()) if self.hand_in else Answer()

    def flag(self, note: str) -> None:
        self.notes.append(note)
        self.status = Status.REVIEW


Progress = Callable[[Iterable[tuple[int, list[Walked]]], int], Iterable[tuple[int, list[Walked]]]]


def mark_class(
    lesson: Lesson, files: Iterable[Collected], progress: Progress, jobs: int | None = None
) -> list[Row]:
    """A row for each file, by student. `progress` wraps the replays, given how many there are."""
    digest = digest_of(lesson)
    rows = [_sorted_out(each, lesson, digest) for each in files]
    _settle_duplicates([row for row in rows if row.counts])
    counted, walker = [row for row in rows if row.counts], Walker(lesson)
    pages = range(len(lesson.pages))
    replays = [
        Replay(seed_for(row.student), {number: row.answer(number).chosen for number in pages})
        for row in counted
    ]
    walks = dict(progress(replayed(walker, replays, jobs), len(replays)))
    ours = probe_arithmetic()  # only now, since the walks load the libraries that it is about
    elsewhere = [bool(row.hand_in and differs(ours, row.hand_in.arithmetic)) for row in counted]
    usual = list(walks.values())
    if any(elsewhere) and not all(page.same_everywhere for each in usual for page in each):
        more = [Replay(seed, {}) for seed in range(FEWEST_SEEDS - len(usual))]
        usual += [each for _, each in progress(replayed(walker, more, jobs), len(more))]
    for index, row in enumerate(counted):
        _mark(row, walks[index], usual if elsewhere[index] else [])
    return sorted(rows, key=lambda row: (not row.student, identity(row.student), not row.counts))


def _sorted_out(file: Collected, lesson: Lesson, digest: str) -> Row:
    if file.problem:
        return Row(file.name, Status.DAMAGED, [file.problem])
    try:
        hand_in = read_hand_in(file.content)
    except QscopeError as error:
        status = Status.FOREIGN if isinstance(error, NotAHandIn) else Status.DAMAGED
        return Row(file.name, status, [str(error)])
    if hand_in.digest == digest:
        return Row(file.name, Status.MARKED, [], hand_in)
    if hand_in.title != lesson.title:
        return Row(file.name, Status.OTHER_LESSON, [f"it is for “{hand_in.title[:80]}”"], hand_in)
    note = "it is for a version with other runs, maps or kinds of question; mark it with that one"
    return Row(file.name, Status.OTHER_VERSION, [note], hand_in)


def _settle_duplicates(rows: list[Row]) -> None:
    """The one finished last counts, whatever its mark: a second one is meant to replace a first."""
    hand_ins = [(row, row.hand_in) for row in rows if row.hand_in]
    for same in grouped(hand_ins, lambda each: identity(each[1].student)).values():
        kept, latest = max(same, key=lambda each: each[1].finished)
        for row, hand_in in same:
            if row is kept:
                continue
            row.status = Status.DUPLICATE
            if hand_in.answers == latest.answers:
                row.notes.append(f"it has the same answers as {kept.file}, which counts")
                continue
            row.notes.append(f"finished {_when(hand_in)}; {kept.file}, of {_when(latest)}, counts")
            kept.flag(f"it replaces {row.file}, which has other answers")


def _when(hand_in: HandIn) -> str:
    return f"{hand_in.finished:%Y-%m-%d %H:%M:%S} UTC"


def _mark(row: Row, pages: list[Walked], usual: Sequence[list[Walked]]) -> None:
    """`usual` holds other seeds' walks, if the student's arithmetic is not this computer's."""
    unanswered = []
    for walked in (each for each in pages if each.page.ask):
        number, guess = walked.number, row.answer(walked.number).guess
        if found := walked.found:
            if usual and not walked.same_everywhere and not isinstance(found.value, list):
                found = found._replace(value=_fair_figure(row, walked, found.value, usual))
            row.keys[number] = found
        if guess is None:
            row.marks[number] = False
            unanswered.append(str(number + 1))
        elif (cause := _why_unmarkable(walked, guess)) or not found:
            row.flag(f"page {number + 1} could not be marked: {cause}")
        else:
            row.marks[number] = verdict.is_right(
                walked.page, found.value, guess, found.rounding, assignment=True
            )
    for number, answer in row.hand_in.answers.items() if row.hand_in else ():
        if number not in range(len(pages)) or not (pages[number].page.ask or answer.guess is None):
            row.flag(f"the file was altered: it answers page {number + 1}, which has no question")
    if unanswered:
        row.notes.append(f"no answer on page{'s' * (len(unanswered) > 1)} {', '.join(unanswered)}")


def _why_unmarkable(walked: Walked, guess: float | str) -> str:
    if not walked.found:
        return walked.problem
    if walked.buttons and guess not in walked.buttons:
        return f"the file was altered, as “{str(guess)[:80]}” is not among its choices"
    if not walked.buttons and isinstance(guess, str):
        return f"the file was altered, as “{guess[:80]}” is text and not a number"
    return "none of its choices is right for this student's run" if walked.answer == [] else ""


def _fair_figure(row: Row, walked: Walked, ours: float, usual: Sequence[list[Walked]]) -> float:
    """The student's own, if another seed might well have given it."""
    number, answer = walked.number, row.answer(walked.number)
    about = f"page {number + 1}: their computer's arithmetic differs"
    if (own := answer.figure) is None or own == ours:
        return ours
    if answer.figure_of != key_of(walked.page):
        row.flag(f"{about}, and the key has changed, so the replay's {brief(ours, 4)} counts")
        return ours
    values = (found.value for each in usual if (found := each[number].found))
    figures = [each for each in values if not isinstance(each, list) and math.isfinite(each)]
    low, high = min(figures, default=ours), max(figures, default=ours)
    margin = (high - low) / 2 + 1e-6 * max(abs(low), abs(high))
    if low - margin <= own <= high + margin:
        row.notes.append(f"{about}, so their run's {brief(own, 4)} counts, not {brief(ours, 4)}")
        return own
    row.flag(
        f"{about}, but their run's {brief(own, 4)} is far from other seeds' "
        f"{brief(low, 4)} to {brief(high, 4)}, so the replay's {brief(ours, 4)} counts"
    )
    return ours
