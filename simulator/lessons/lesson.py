"""Reading a lesson's file."""

import inspect
import math
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_origin

from assets import FOLDER
from simulator.errors import QscopeError, unknown
from simulator.lessons.measures import MEASURES
from simulator.live.keeping import data_folder
from simulator.settings import parse_all
from simulator.setup import Setup, set_up

SUFFIX = ".toml"
LARGEST_FILE = 200_000


@dataclass(frozen=True)
class Page:
    """docs/lessons.md says what each field does."""

    text: str
    start: dict[str, Any] = field(default_factory=dict)
    set: dict[str, Any] = field(default_factory=dict)
    race: dict[str, Any] = field(default_factory=dict)
    place: str = ""
    speed: float = 0
    view: str = ""
    panel: str = "curve"
    point_at: str = ""
    ask: str = ""
    answer: list[Any] = field(default_factory=list)
    choices: dict[str, Any] = field(default_factory=dict)
    within: float = 0
    then: str = ""
    until_set: dict[str, Any] = field(default_factory=dict)
    until_best: list[Any] = field(default_factory=list)
    until_steps: int = 0
    explain: str = ""


@dataclass(frozen=True)
class Lesson:
    title: str
    about: str
    pages: tuple[Page, ...]


def setup_of(start: dict[str, Any]) -> Setup:
    settings = {
        name: value for name, value in start.items() if name not in ("world", "agent", "seed")
    }
    if not isinstance(start.get("world"), str) or not isinstance(start.get("agent", ""), str):
        raise QscopeError('start needs a world, as in start = { world = "rover" }')
    return set_up(start["world"], start.get("agent"), start.get("seed", 0), settings)


def lesson_files() -> list[Path]:
    """Qscope's own, then the user's."""
    folders = FOLDER / "lessons", data_folder() / "lessons"
    return [path for folder in folders for path in sorted(folder.glob(f"*{SUFFIX}"))]


def read_lesson(path: Path) -> Lesson:
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise QscopeError(f"it is over {LARGEST_FILE // 1000} kB, far more than a lesson needs")
        return _lesson(tomllib.loads(path.read_text("utf-8-sig")))
    except OSError as error:
        raise QscopeError(f"{path} cannot be read: {error.strerror}") from error
    except UnicodeError as error:
        raise QscopeError(f"{path.name} is not UTF-8 text; save it again as UTF-8") from error
    except (QscopeError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise QscopeError(f"{path.name}: {error}") from error


def _lesson(data: dict[str, Any]) -> Lesson:
    for key in data.keys() - {"title", "about", "page"}:
        raise unknown("key", key, ("title", "about", "page"))
    listed = data.get("page")
    if (
        not listed
        or not isinstance(listed, list)
        or not all(isinstance(each, dict) for each in listed)
    ):
        raise QscopeError("a lesson needs at least one [[page]]")
    pages = []
    for number, given in enumerate(listed, start=1):
        try:
            pages.append(_page(given))
            if not pages[0].start:
                raise QscopeError("the first page needs a start")
        except QscopeError as error:
            raise QscopeError(f"page {number}: {error}") from error
    return Lesson(
        str(data.get("title", "Untitled lesson")), str(data.get("about", "")), tuple(pages)
    )


def _page(given: dict[str, Any]) -> Page:
    kinds: dict[str, Any] = {each.name: get_origin(each.type) or each.type for each in fields(Page)}
    for name, value in given.items():
        if name not in kinds:
            raise unknown("key", name, kinds)
        if not isinstance(value, int | float if kinds[name] is float else kinds[name]):
            wanted = {str: "text in quotes", dict: "a table in { }", list: "a list in [ ]"}
            raise QscopeError(f"{name} must be {wanted.get(kinds[name], 'a number')}")
    if "text" not in given:
        raise QscopeError("it needs a text")
    # A paragraph may be broken over lines in the file.
    tidy: dict[str, Any] = {
        name: " ".join(each.split()) if isinstance(each, str) else each
        for name, each in given.items()
    }
    page = Page(**tidy)
    if bool(page.ask) != bool(page.answer):
        raise QscopeError("ask and answer go together")
    if page.answer and str(page.answer[0]) not in MEASURES:
        raise unknown("answer", page.answer[0], MEASURES)
    if len(page.until_best) not in (0, 2) or not 0 <= page.speed <= math.inf:
        raise QscopeError("until_best takes a state and an action, and speed is above 0")
    for label, ends in page.choices.items():
        if (
            not isinstance(ends, list)
            or len(ends) != 2
            or not all(isinstance(end, int | float) for end in ends)
        ):
            raise QscopeError(
                f"the choice '{label}' needs the range in which it is right, as [low, high]"
            )
    return page


def check_lesson(lesson: Lesson) -> None:
    """Whether its worlds and settings exist. Slower than reading, as it builds each world."""
    for number, page in enumerate(lesson.pages, start=1):
        try:
            if page.start:  # as the first page always has
                setup = setup_of(page.start)
            if "agent" not in page.race:
                parse_all(setup.declared, page.set | page.race | page.until_set)
            if page.answer:
                inspect.signature(MEASURES[page.answer[0]]).bind(None, *page.answer[1:])
        except (QscopeError, TypeError) as error:
            raise QscopeError(f"{lesson.title}, page {number}: {error}") from error
