"""A student's place in a lesson. The run carries it as plain data, so it is saved with the run."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.lessons.lesson import Lesson, Page
from simulator.lessons.reading import parse_lesson
from simulator.session.driver import Driver
from simulator.session.open_run import OpenRun


class Marked(NamedTuple):
    right: bool | None  # None if it could not be checked
    text: str


class Result(NamedTuple):
    """What a student has made of one page."""

    guess: float | str | None = None
    marked: Marked | None = None
    second_try: bool = False
    ran: bool = False  # the run has reached the step at which the answer is read off it
    # The rest is for an assignment.
    final: bool = False  # the run has been seen, so the prediction stays as it is
    figure: float | None = None  # that the student's own run gave
    chosen: float | None = None  # the setting that the page left to the student


class Outset(NamedTuple):
    """A run as it was when a page had set it up."""

    step: int
    events: int  # the length of its log
    digest: str  # of its set-up and that log
    settings: Values


@dataclass(frozen=True)
class Bookmark:
    lesson: Lesson
    number: int  # of the page that is open, from 0
    staged: int = -1  # the page that the run is set up for; an earlier one while it catches up
    outsets: tuple[Outset, ...] = ()  # of that page, for each racer
    guess: float | str | None = None
    trying: bool = False  # the guess is in and the settings are made, so the steps count
    lost: bool = False  # the run does not go on from the outset
    changed: str = ""  # what the student did that the page did not ask for, in words
    marked: Marked | None = None
    pending: float | str | None = None  # a first try, while it is checked for a hint
    missed: float | str | None = None  # a first try that was wrong
    student: str = ""  # whose assignment it is
    results: tuple[Result, ...] = ()  # by page, as far as there are any

    @property
    def page(self) -> Page:
        return self.lesson.pages[self.number]

    @property
    def ready(self) -> bool:
        return self.staged == self.number

    @property
    def done(self) -> bool:
        return self.ready and (self.marked is not None or not self.page.ask)

    @property
    def first_step(self) -> int:
        return self.outsets[0].step

    @property
    def last_step(self) -> int:
        """The one at which the staged page is marked."""
        return self.first_step + self.lesson.pages[self.staged].until_steps

    def result(self, number: int) -> Result:
        return self.results[number] if number < len(self.results) else Result()

    def with_result(self, result: Result) -> tuple[Result, ...]:
        """Its results, with this one for the open page."""
        pages = range(len(self.lesson.pages))
        return tuple(result if each == self.number else self.result(each) for each in pages)

    def turned_to(self, number: int, staged: int, outsets: tuple[Outset, ...]) -> "Bookmark":
        """A page begins afresh, except that an assignment's answer stands."""
        guess = self.result(number).guess if self.lesson.assignment else None
        return Bookmark(
            self.lesson, number, staged, outsets, guess, student=self.student, results=self.results
        )

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "lesson": {"text": self.lesson.text, "files": dict(self.lesson.files)},
            "outsets": [each._asdict() for each in self.outsets],
            "marked": self.marked and self.marked._asdict(),
            "results": results_to_json(self.results),
        }

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """Files are passed around, so all of it is checked. None of the lesson's code is run."""
        files = _part(_part(data, "lesson", dict), "files", dict)
        lesson = replace(
            parse_lesson(_part(data["lesson"], "text", str)),
            files={name: _part(files, name, str) for name in files},
        )
        bookmark = cls(
            lesson,
            _part(data, "number", int),
            _part(data, "staged", int),
            tuple(map(_outset, _part(data, "outsets", list))),
            _part(data, "guess", float, int, str, None),
            _part(data, "trying", bool),
            _part(data, "lost", bool),
            _part(data, "changed", str),
            _marked(data),
            _part(data, "pending", float, int, str, None),
            _part(data, "missed", float, int, str, None),
            _part(data, "student", str),
            results_from_json(data, lesson),
        )
        if not 0 <= bookmark.staged <= bookmark.number < len(lesson.pages):
            raise QscopeError("it is at a page that it does not have")
        if len(bookmark.outsets) not in (1, 2):
            raise QscopeError("it does not say where its page began")
        for guess in (bookmark.guess, bookmark.pending, bookmark.missed):
            _check_guess(guess, bookmark.page)
        return bookmark


def results_to_json(results: tuple[Result, ...]) -> list[Values]:
    return [each._asdict() | {"marked": each.marked and each.marked._asdict()} for each in results]


def results_from_json(data: Any, lesson: Lesson) -> tuple[Result, ...]:
    """Those under `results` in `data`."""
    listed = zip(_part(data, "results", list), lesson.pages, strict=False)
    return tuple(_result(each, page) for each, page in listed)


def _result(data: Any, page: Page) -> Result:
    _check_guess(guess := _part(data, "guess", float, int, str, None), page)
    return Result(
        guess,
        _marked(data),
        _part(data, "second_try", bool),
        _part(data, "ran", bool),
        _part(data, "final", bool),
        _part(data, "figure", float, int, None),
        _part(data, "chosen", float, int, None),
    )


def _part(data: Any, name: str, *kinds: type | None) -> Any:
    if isinstance(data, dict) and name in data:
        value = data[name]
        if (None if value is None else type(value)) in kinds:
            return value
    raise QscopeError(f"its '{name}' is missing or of the wrong kind")


def _outset(data: Any) -> Outset:
    outset = Outset(*map(_part, [data] * 4, Outset._fields, (int, int, str, dict)))
    if not (0 <= outset.step < 2**63 and outset.events >= 0):
        raise QscopeError("its page began at a step that no run has")
    return outset


def _marked(holder: Any) -> Marked | None:
    if (data := _part(holder, "marked", dict, None)) is None:
        return None
    return Marked(_part(data, "right", bool, None), _part(data, "text", str))


def _check_guess(guess: float | str | None, page: Page) -> None:
    is_label = bool(page.labels) or page.asks_for_action
    fits = is_label if isinstance(guess, str) else not is_label and abs(guess or 0) < 1e300
    if guess is not None and not fits:
        raise QscopeError("its prediction does not fit its question")


def carries(open_run: OpenRun, bookmark: Bookmark) -> bool:
    return open_run.lesson == bookmark.to_json()


def put(driver: Driver, bookmark: Bookmark) -> None:
    """Have the run on the stage carry it, and no other."""
    if not carries(driver.open_run, bookmark):
        remove(driver, bookmark.lesson)
        driver.open_run.set_lesson(bookmark.to_json())


def remove(driver: Driver, lesson: Lesson) -> None:
    driver.player.stop_at(None)
    for open_run in driver.runs:
        match open_run.lesson:
            case {"lesson": {"text": lesson.text}}:
                open_run.set_lesson(None)


def drop(driver: Driver, message: str) -> None:
    """Take a bookmark that cannot be read off the run on the stage, and say why."""
    driver.open_run.set_lesson(None)
    driver.notices.complain(message)
