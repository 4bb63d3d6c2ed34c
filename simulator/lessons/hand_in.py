"""What a student hands in: plain data, from which the right answers can be worked out again."""

import hashlib
import json
import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from simulator.common.errors import QscopeError
from simulator.lessons.arithmetic import probe_arithmetic
from simulator.lessons.lesson import Lesson, Page

KIND, FORMAT = "qscope hand-in", 1
SUFFIX = ".handin.json"
LARGEST_FILE = 200_000
LONGEST_NAME = 100
UNSEEN = "Zs", "Zl", "Zp", "Cc", "Cf", "Cs"  # Unicode's kinds of spaces and controls
OF_THE_RUN = "start", "set", "race", "many_runs", "place", "until_set", "until_best", "until_steps"


class NotAHandIn(QscopeError):
    """Some other file, as opposed to a hand-in that is damaged."""


class Answer(NamedTuple):
    guess: float | str | None = None  # None if the question was skipped
    chosen: float | None = None  # where the student left the slider of `until_best`
    figure: float | None = None  # what their own run gave, if that is a number
    figure_of: str | None = None  # the page's `answer` at the time, which may be mended later


@dataclass(frozen=True)
class HandIn:
    student: str
    title: str
    digest: str
    answers: Mapping[int, Answer]  # by page, from 0
    finished: datetime = field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
    arithmetic: Mapping[str, str] = field(default_factory=probe_arithmetic)


def hand_in_for(lesson: Lesson, student: str, answers: Mapping[int, Answer]) -> HandIn:
    """Finished now, on this computer."""
    answers = {
        number: answer._replace(figure_of=key_of(lesson.pages[number]))
        if answer.figure is not None
        else answer
        for number, answer in answers.items()
    }
    return HandIn(checked_name(student), lesson.title, digest_of(lesson), answers)


def key_of(page: Page) -> str:
    return " ".join(map(str, page.answer))


def identity(name: str) -> str:
    """The same for every way of typing one name: case, spaces and width do not count."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return "".join(each for each in folded if unicodedata.category(each) not in UNSEEN)


def checked_name(name: str) -> str:
    if not identity(name):
        raise QscopeError("a name or student number is needed")
    if len(name) > LONGEST_NAME:
        raise QscopeError(f"a name can have at most {LONGEST_NAME} letters")
    return " ".join(name.split())


def seed_for(name: str) -> int:
    return int.from_bytes(hashlib.sha256(identity(name).encode()).digest()[:4])


def digest_of(lesson: Lesson) -> str:
    """Its version: the title, and whatever changes a run or what a stored answer means.

    Wording, right answers and tolerances are left out, so that they can be mended after hand-in.
    """
    pages = [_what_counts(page) for page in lesson.pages]
    files = {name: text.rstrip().splitlines() for name, text in lesson.files.items()}
    content = json.dumps([lesson.title, pages, files], sort_keys=True, default=str)
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def _what_counts(page: Page) -> dict[str, Any]:
    parts = {name: getattr(page, name) for name in OF_THE_RUN} | {
        "action": page.action,
        "slider": page.until_best and page.setting,
        "takes": page.ask
        and ("action" if page.asks_for_action else sorted(page.labels) or "number"),
        "ask_after": page.ask_after,
    }
    return {name: value for name, value in parts.items() if value}


def to_bytes(hand_in: HandIn) -> bytes:
    answers = [
        {"page": number + 1}
        | {name: value for name, value in answer._asdict().items() if _is_plain(value)}
        for number, answer in sorted(hand_in.answers.items())
    ]
    data = {
        "kind": KIND,
        "format": FORMAT,
        "student": hand_in.student,
        "lesson": hand_in.title,
        "digest": hand_in.digest,
        "finished": hand_in.finished.isoformat(),
        "arithmetic": dict(hand_in.arithmetic),
        "answers": answers,
    }
    return f"{json.dumps(data, indent=1)}\n".encode()


def _is_plain(value: object) -> bool:
    """JSON has no infinity."""
    return isinstance(value, str) or (isinstance(value, int | float) and math.isfinite(value))


def read_hand_in(content: bytes) -> HandIn:
    """Anyone can have written it, so all of it is checked."""
    if not content:
        raise QscopeError("it is empty")
    fault = QscopeError if KIND.encode() in content[:200] else NotAHandIn
    if len(content) > LARGEST_FILE:
        raise fault(f"it is over {LARGEST_FILE // 1000} kB, far more than a hand-in")
    try:
        data = json.loads(content)
    except (ValueError, RecursionError) as error:
        if fault is NotAHandIn:
            raise NotAHandIn(_what_else(content)) from error
        raise QscopeError("it is cut short or garbled") from error
    if not isinstance(data, dict) or data.get("kind") != KIND:
        if isinstance(data, dict) and {"digest", "answers"} <= data.keys():
            raise QscopeError("its 'kind' has been altered")
        raise NotAHandIn(_what_else(content))
    if (version := _part(data, "format", int)) != FORMAT:
        newer = "it is from a newer Qscope; update this one to mark it"
        raise QscopeError(newer if version > FORMAT else "its 'format' is unknown")
    listed, arithmetic = _part(data, "answers", list), _part(data, "arithmetic", dict)
    answers = {_part(each, "page", int) - 1: _answer(each) for each in listed}
    if len(answers) < len(listed):
        raise QscopeError("it answers a page twice")
    return HandIn(
        checked_name(_part(data, "student", str)),
        _part(data, "lesson", str),
        _part(data, "digest", str),
        answers,
        _time(_part(data, "finished", str)),
        {name: _part(arithmetic, name, str) for name in arithmetic},
    )


def _what_else(content: bytes) -> str:
    """Qscope's other files are the likeliest to be sent by mistake."""
    wanted = f"not the {SUFFIX} file that Finish writes"
    if b"[[page]]" in content:
        return f"it is a lesson, {wanted}"
    if b'"written_to"' in content:
        return f"it is Qscope's record of a student's progress, {wanted}"
    return f"it is some other kind of file, {wanted}"


def _part(data: Any, name: str, kind: type) -> Any:
    if not isinstance(data, dict) or type(data.get(name)) is not kind:
        raise QscopeError(f"its '{name[:20]}' is missing or of the wrong kind")
    return data[name]


def _answer(data: dict[str, Any]) -> Answer:
    guess = data["guess"] if isinstance(data.get("guess"), str) else _number(data, "guess")
    figure_of = _part(data, "figure_of", str) if "figure_of" in data else None
    return Answer(guess, _number(data, "chosen"), _number(data, "figure"), figure_of)


def _number(data: dict[str, Any], name: str) -> float | None:
    if (value := data.get(name)) is None:
        return None
    if type(value) not in (int, float) or not abs(value) <= 1e308:
        raise QscopeError(f"its '{name}' for page {data['page']} is not a number")
    return float(value)


def _time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError) as error:
        raise QscopeError("its 'finished' is not a time") from error
