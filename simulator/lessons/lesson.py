"""Reading a lesson's file."""

import inspect
import tomllib
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, get_origin

from assets import FOLDER
from simulator.errors import QscopeError, unknown
from simulator.folders import data_folder
from simulator.lessons.measures import MEASURES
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
    listed = data.get("page", [])
    if not listed or not _is_list_of(listed, dict):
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
    _check_page(page)
    return page


def _check_page(page: Page) -> None:
    if bool(page.ask) != bool(page.answer):
        raise QscopeError("ask and answer go together")
    if len(page.until_best) not in (0, 2):
        raise QscopeError("until_best takes a state and an action")
    if not page.speed >= 0:  # so written that NaN fails too
        raise QscopeError("speed must be above 0")
    for label, ends in page.choices.items():
        if not _is_list_of(ends, int | float) or len(ends) != 2:
            raise QscopeError(
                f"the choice '{label}' needs the range in which it is right, as [low, high]"
            )


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, kind) for each in value)


def check_lesson(lesson: Lesson) -> None:
    """Whether its worlds and settings exist. Slower than reading, as it builds each world."""
    for number, page in enumerate(lesson.pages, start=1):
        try:
            if page.start:  # as the first page always has
                setup = setup_of(page.start)
            parse_all(setup.declared, page.set)
            for name, value in page.race.items():  # in the order that they will be made
                if name == "agent":
                    setup = _under_agent(setup, str(value))
                else:
                    parse_all(setup.declared, {name: value})
            parse_all(setup.declared, page.until_set)
            if page.place:
                setup.world.state_named(page.place)
            if page.until_best:
                state, action = page.until_best
                setup.world.state_of(str(state))
                setup.world.action_number(action)
            if page.answer:
                _check_answer(*page.answer)
        except (ValueError, TypeError) as error:
            raise QscopeError(f"{lesson.title}, page {number}: {error}") from error


def _under_agent(setup: Setup, agent: str) -> Setup:
    of_world = {name: value for name, value in setup.chosen.items() if name in setup.world.settings}
    return set_up(setup.source, agent, setup.seed, of_world)


def _check_answer(name: Any, *arguments: Any) -> None:
    if str(name) not in MEASURES:
        raise unknown("answer", name, MEASURES)
    inspect.signature(MEASURES[name]).bind(None, *arguments)
    if name == "lead":  # its arguments are another answer
        _check_answer(*arguments)
