"""Reading a lesson's file, and the files that it names."""

import os
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_origin

import tomlkit

from assets import FOLDER
from simulator.common.errors import QscopeError, unknown
from simulator.common.folders import data_folder
from simulator.learners.own_rule.file import is_rule, read_rule
from simulator.lessons.figure import check_table
from simulator.lessons.lesson import FIXED, Lesson, Page, blaming
from simulator.lessons.syntax_errors import BACKSLASH, syntax_error_in_words
from simulator.worlds import WORLDS
from simulator.worlds.gridworld.mapfile import text_of
from simulator.worlds.gym.origin import PREFIX
from simulator.worlds.source import built_in, find_source

SUFFIX = ".toml"
LARGEST_FILE = 200_000
MOST_OPTIONS = 6
HEADING = {"title": str, "about": str, "week": int, "assignment": bool}
KINDS_IN_WORDS = {
    str: "text in quotes",
    dict: "a table in { }",
    list: "a list in [ ]",
    bool: "true or false, without quotes",
    int: "a whole number, without quotes",
    float: "a number, without quotes",
}
PAGE_KINDS = {each.name: get_origin(each.type) or each.type for each in fields(Page)}
PAGE_KINDS["within"] = float  # None only if it is left out


def lesson_files() -> list[Path]:
    """Qscope's own, then the user's."""
    folders = FOLDER / "lessons", data_folder() / "lessons"
    return [path for folder in folders for path in sorted(folder.glob(f"*{SUFFIX}"))]


def read_lesson(path: Path) -> Lesson:
    try:
        _check_size(path.stat().st_size)
        lesson = parse_lesson(path.read_text("utf-8-sig"))
        _check_slips(lesson)
        return replace(lesson, path=path.absolute())
    except OSError as error:
        raise QscopeError(f"{path} cannot be read: {error.strerror}") from error
    except UnicodeError as error:
        raise QscopeError(f"{path.name} is not UTF-8 text; save it again as UTF-8") from error
    except QscopeError as error:
        raise QscopeError(f"{path.name}: {error}") from error


def _check_slips(lesson: Lesson) -> None:
    """Those that only its writer can mend. The lesson in a saved run opens in spite of them."""
    for number, given in enumerate(tomllib.loads(lesson.text)["page"], start=1):
        with blaming(f"page {number}"):
            if not given.get("within", 0) >= 0:
                raise QscopeError("within must be 0 or more")
            for name, value in given.items():
                # LaTeX's \beta and \frac give these.
                if isinstance(value, str) and set(value) & set("\b\f"):
                    raise QscopeError(f"{name} has a \\b or a \\f in it; {BACKSLASH}")


def _check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise QscopeError(f"it is over {LARGEST_FILE // 1000} kB, far more than a lesson needs")


def parse_lesson(text: str) -> Lesson:
    _check_size(len(text))
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise QscopeError(syntax_error_in_words(text, str(error))) from error
    listed = data.pop("page", [])
    for name in data.keys() & PAGE_KINDS:
        raise QscopeError(f"{name} belongs to a page, so it goes under a line that says [[page]]")
    for name in data.keys() - HEADING:
        raise unknown("key", name, [*HEADING, "page"])
    if not listed or not _is_list_of(listed, dict):
        raise QscopeError("a lesson needs at least one [[page]], with two brackets on each side")
    title, about = str(data.pop("title", "Untitled lesson")), str(data.pop("about", ""))
    _check_kinds(data, HEADING)
    if data.get("week", 0) < 0:
        raise QscopeError("week must be 0 or more")
    pages = []
    for number, given in enumerate(listed, start=1):
        with blaming(f"page {number}"):
            pages.append(_page(given))
            if not pages[0].start:
                raise QscopeError('the first page needs a start, as in start = { world = "rover" }')
    return Lesson(title, about, tuple(pages), text, **data)


def _check_kinds(given: dict[str, Any], kinds: Mapping[str, Any]) -> None:
    for name, value in given.items():
        if name not in kinds:
            raise unknown("key", name, kinds)
        if type(value) is not kinds[name] and (type(value), kinds[name]) != (int, float):
            raise QscopeError(f"{name} must be {KINDS_IN_WORDS[kinds[name]]}")


def _page(given: dict[str, Any]) -> Page:
    for name in given.keys() & HEADING:
        raise QscopeError(f"{name} is for the whole lesson, so it goes above the first [[page]]")
    if type(given.get("answer")) in (str, int, float):
        example = tomlkit.item([FIXED, given["answer"]]).as_string()
        raise QscopeError(f"answer must be a list in [ ]; for one of your own, write {example}")
    _check_kinds(given, PAGE_KINDS)
    if "text" not in given:
        raise QscopeError("it needs a text")
    tidy: dict[str, Any] = {
        name: _one_line(each) if isinstance(each, str) else each for name, each in given.items()
    }
    page = Page(**tidy)
    if "many_runs" in given:
        check_table(page.many_runs)
    if "options" in given:
        page = _with_options_as_text(page)
    _check_question(page)
    _check_page(page)
    return page


def _one_line(text: object) -> str:
    """A paragraph may be broken over lines in the file."""
    return " ".join(str(text).split())


def _with_options_as_text(page: Page) -> Page:
    if page.choices:
        raise QscopeError("a page has options or choices, not both")
    if not all(type(each) in (str, int, float) for each in page.options):
        raise QscopeError('options must be a list such as ["Left", "Right"]')
    options = [_one_line(each) for each in page.options]
    if not 2 <= len(options) <= MOST_OPTIONS:
        raise QscopeError(f"options takes from 2 to {MOST_OPTIONS} answers to choose from")
    for option in options:
        if not option or options.count(option) > 1:
            raise QscopeError(f"the option '{option}' is {'there twice' if option else 'empty'}")
    if not page.is_fixed or len(page.answer) != 2:
        raise QscopeError(f'options need the right one, as in answer = ["fixed", "{options[0]}"]')
    if (right := _one_line(page.answer[1])) not in options:
        listed = ", ".join(f"'{each}'" for each in options)
        raise QscopeError(f"the answer '{right}' is not among the options: {listed}")
    return replace(page, options=options, answer=[FIXED, right])


def _check_question(page: Page) -> None:
    if bool(page.ask) != bool(page.answer):
        raise QscopeError(
            f"ask and answer go together, and it has no {'answer' if page.ask else 'ask'}"
        )
    for name in ("hint", "ask_after"):
        if getattr(page, name) and not page.ask:
            raise QscopeError(f"it has {name} but nothing to ask; add ask and answer")
    if page.is_fixed and not page.options:
        number = page.answer[-1]
        if type(number) not in (int, float) or len(page.answer) != 2:
            raise QscopeError(
                'a fixed answer is one number without quotes, as in ["fixed", 12.5], '
                "or one of the page's options"
            )
        if not abs(number) <= sys.float_info.max:
            raise QscopeError("a fixed answer must be a finite number")
        if page.choices:
            raise QscopeError("a fixed answer takes options, not choices")


def _check_page(page: Page) -> None:
    if len(page.until_best) not in (0, 2):
        raise QscopeError("until_best takes a state and an action")
    if page.many_runs and page.until_steps:
        raise QscopeError("a page with many_runs takes no steps, so it has no until_steps")
    if page.until_steps < 0:
        raise QscopeError("until_steps must be 0 or more")
    if not page.speed >= 0:  # so written that NaN fails too
        raise QscopeError("speed must be above 0")
    for label, ends in page.choices.items():
        if not _is_list_of(ends, int | float) or len(ends) != 2:
            raise QscopeError(
                f"the choice '{label}' needs the range in which it is right, as [low, high]"
            )


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, kind) for each in value)


def with_its_files(lesson: Lesson) -> Lesson:
    """With the text of each map and Python file that it names, so that it can go on anywhere."""
    files: dict[str, str] = {}
    for number, page in enumerate(lesson.pages, start=1):
        with blaming(f"{lesson.title}, page {number}"):
            for agent in filter(is_rule, page.agents):
                files[agent] = read_rule(lesson.located(agent)).text
            if isinstance(name := page.start.get("world"), str) and _is_file(lesson, name):
                source = find_source(path := lesson.located(name), WORLDS, None)
                files[name] = source.text or text_of(Path(path).expanduser())
    return replace(lesson, files=files)


def _is_file(lesson: Lesson, world: str) -> bool:
    if world.lower().startswith(PREFIX) or built_in(world, WORLDS):
        return False
    return bool(set(world) & set("./\\")) or os.path.exists(lesson.located(world))  # noqa: PTH110
