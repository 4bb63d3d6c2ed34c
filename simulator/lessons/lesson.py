"""Reading a lesson's file."""

import inspect
import os
import sys
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, get_origin

import tomlkit

from assets import FOLDER
from simulator.common.errors import QscopeError, unknown
from simulator.common.folders import data_folder
from simulator.common.settings import parse_all
from simulator.learners.own_rule.file import RuleFile, is_rule, read_rule
from simulator.lessons.figure import check_table
from simulator.lessons.figure_answers import FIGURE_ANSWERS, check_figure_answer
from simulator.lessons.measures import MEASURES
from simulator.lessons.syntax_errors import BACKSLASH, syntax_error_in_words
from simulator.run.run import Run
from simulator.run.saving.storage import code_named
from simulator.run.setup import Setup, set_up
from simulator.session.many_runs.options import mappable
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import LENGTH, RUNS, Comparison, Options
from simulator.sweep.measures import measures_for
from simulator.worlds import WORLDS
from simulator.worlds.finite import EXIT
from simulator.worlds.gridworld.mapfile import text_of
from simulator.worlds.gym.env_file import env_file, names_env_file
from simulator.worlds.gym.origin import KIND, PREFIX
from simulator.worlds.source import built_in, env_source, file_source, find_source

SUFFIX = ".toml"
LARGEST_FILE = 200_000
FIXED = "fixed"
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


@dataclass(frozen=True)
class Page:
    """docs/lessons.md says what each field does."""

    text: str
    start: dict[str, Any] = field(default_factory=dict)
    set: dict[str, Any] = field(default_factory=dict)
    race: dict[str, Any] = field(default_factory=dict)
    many_runs: dict[str, Any] = field(default_factory=dict)
    place: str = ""
    speed: float = 0
    view: str = ""
    panel: str = "curve"
    point_at: str = ""
    ask: str = ""
    answer: list[Any] = field(default_factory=list)
    choices: dict[str, Any] = field(default_factory=dict)
    options: list[str] = field(default_factory=list)
    within: float = 0
    hint: str = ""
    ask_after: bool = False
    then: str = ""
    until_set: dict[str, Any] = field(default_factory=dict)
    until_best: list[Any] = field(default_factory=list)
    until_steps: int = 0
    explain: str = ""

    @property
    def action(self) -> str:
        """The one that the student is to take at each of `until_steps`, if any."""
        return self.point_at.removeprefix("act ") if self.point_at.startswith("act ") else ""

    @property
    def setting(self) -> str:
        """The one that is pointed at, if the control is a setting's."""
        return self.point_at.removesuffix(" value")

    @property
    def agents(self) -> tuple[str, ...]:
        """Of the start, of the race, and then of each comparison."""
        tables = self.start, self.race, *self.many_runs.get("comparisons", ())
        return tuple(str(each.get("agent", "")) for each in tables)

    @property
    def asks_about_figure(self) -> bool:
        return bool(self.answer) and str(self.answer[0]) in FIGURE_ANSWERS

    @property
    def asks_for_action(self) -> bool:
        return self.answer[:1] == ["best_actions"]

    @property
    def is_fixed(self) -> bool:
        """Whether the file holds the answer: `answer[1]`, a number or one of the options."""
        return self.answer[:1] == [FIXED]

    @property
    def labels(self) -> list[str]:
        """Of the buttons that the file gives in place of a typed number."""
        return self.options or list(self.choices)

    def settings_left(self, run: Run | RunView) -> dict[str, Any]:
        """Those of `until_set` that the run does not have yet."""
        wanted = parse_all(run.setup.declared, self.until_set)
        return {name: value for name, value in wanted.items() if run.settings[name] != value}


PAGE_KINDS = {each.name: get_origin(each.type) or each.type for each in fields(Page)}


@dataclass(frozen=True)
class Lesson:
    title: str
    about: str
    pages: tuple[Page, ...]
    text: str  # of its file
    files: Mapping[str, str] = field(default_factory=dict)  # its maps and code, by name
    week: int | None = None
    assignment: bool = False
    path: Path | None = field(default=None, compare=False)  # a saved run does not keep it

    def located(self, name: str) -> str:
        """A file that it names: beside it, or else from the folder that Qscope was started in."""
        if self.path is None:
            return name
        file = env_file(name, "").path if names_env_file(name) else name
        beside = self.path.parent / Path(file).expanduser()
        is_elsewhere = os.path.exists(file) and not os.path.exists(beside)  # noqa: PTH110
        return name if is_elsewhere else f"{beside}{name.removeprefix(file)}"

    def agent_named(self, name: str) -> str:
        return RuleFile(name, self.files[name]) if is_rule(name) and name in self.files else name

    def setup_of(self, start: dict[str, Any]) -> Setup:
        settings = dict(start)
        world, agent = settings.pop("world", None), settings.pop("agent", "")
        if not isinstance(world, str) or not isinstance(agent, str):
            raise QscopeError('start needs a world, as in start = { world = "rover" }')
        if world in self.files and names_env_file(world):
            world = env_source(world, self.files[world])
        elif world in self.files:
            world = file_source(world, self.files[world])
        return set_up(world, self.agent_named(agent), settings.pop("seed", 0), settings)

    def options_of(self, page: Page, setup: Setup) -> Options:
        """For the page's figure of many runs."""
        table, comparisons = page.many_runs, []
        for given in table.get("comparisons", ()):
            settings = dict(given)
            agent = self.agent_named(str(settings.pop("agent", "")))
            declared = (_under_agent(setup, agent) if agent else setup).declared
            comparisons.append(
                Comparison(agent or None, tuple(parse_all(declared, settings).items()))
            )
        unit = "step" if "steps" in table else "episode"
        if unit == "episode" and not setup.agent.acts:
            raise QscopeError(f"{setup.agent.title} has no episodes, so many_runs needs steps")
        measures, can_map = measures_for(setup), mappable(setup, setup.values)
        if (measure := table.get("measure", next(iter(measures)))) not in measures:
            raise unknown("measure", measure, measures)
        for name in (mapped := tuple(table.get("map", ()))):
            if name not in can_map:
                raise unknown("setting to map", name, can_map)
        runs, length = RUNS.parse(table.get("runs", RUNS.default)), LENGTH.parse(table[f"{unit}s"])
        return Options(runs, unit, length, measure, tuple(comparisons), mapped)


def lesson_files() -> list[Path]:
    """Qscope's own, then the user's."""
    folders = FOLDER / "lessons", data_folder() / "lessons"
    return [path for folder in folders for path in sorted(folder.glob(f"*{SUFFIX}"))]


def read_lesson(path: Path) -> Lesson:
    try:
        _check_size(path.stat().st_size)
        return replace(parse_lesson(path.read_text("utf-8-sig")), path=path.absolute())
    except OSError as error:
        raise QscopeError(f"{path} cannot be read: {error.strerror}") from error
    except UnicodeError as error:
        raise QscopeError(f"{path.name} is not UTF-8 text; save it again as UTF-8") from error
    except QscopeError as error:
        raise QscopeError(f"{path.name}: {error}") from error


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
        with _blaming(f"page {number}"):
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
    for name, value in given.items():
        if isinstance(value, str) and set(value) & set("\b\f"):  # as LaTeX's \beta and \frac give
            raise QscopeError(f"{name} has a \\b or a \\f in it; {BACKSLASH}")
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
    if not page.within >= 0:
        raise QscopeError("within must be 0 or more")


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


def code_in(lesson: Lesson) -> list[str]:
    """Each piece of Python code that it names, in words."""
    return list(dict.fromkeys(each for page in lesson.pages for each in _code_on(page)))


def _code_on(page: Page) -> list[str]:
    name = str(page.start.get("world", ""))
    is_gym = name.lower().startswith(PREFIX) or names_env_file(name)
    world = {"name": name, "kind": KIND if is_gym else ""}
    return [code for agent in page.agents for code in code_named({"agent": agent, "world": world})]


def with_its_files(lesson: Lesson) -> Lesson:
    """With the text of each map and Python file that it names, so that it can go on anywhere."""
    files: dict[str, str] = {}
    for number, page in enumerate(lesson.pages, start=1):
        with _blaming(f"{lesson.title}, page {number}"):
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


@contextmanager
def _blaming(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        raise QscopeError(f"{place}: {error}") from error


def check_lesson(lesson: Lesson, trust: bool = False) -> None:
    """Whether its worlds and settings exist. Slower than reading, as it builds each world.

    Checking a lesson that names Python code would run that code, so it waits for `trust`.
    """
    if code_in(lesson) and not trust:
        return
    for number, page in enumerate(lesson.pages, start=1):
        with _blaming(f"{lesson.title}, page {number}"):
            if page.start:  # as the first page always has
                setup = lesson.setup_of(page.start)
            parse_all(setup.declared, page.set)
            for name, value in page.race.items():  # in the order that they will be made
                if name == "agent":
                    setup = _under_agent(setup, lesson.agent_named(str(value)))
                else:
                    parse_all(setup.declared, {name: value})
            parse_all(setup.declared, page.until_set)
            if page.place:
                setup.world.state_named(page.place)
            if page.action and not (page.action == EXIT and setup.world.finite):
                setup.world.actions.number(page.action)
            if page.until_best:
                state, action = page.until_best
                setup.world.state_of(str(state))
                setup.world.actions.number(action)
                goes_on = number < len(lesson.pages) and not lesson.pages[number].start
                if goes_on and not page.until_set and page.setting not in setup.world.settings:
                    raise QscopeError(
                        "the next page goes on from until_best, so point_at must name the "
                        "setting to change if this page is skipped"
                    )
            if page.many_runs:
                lesson.options_of(page, setup)
            if page.asks_about_figure:
                check_figure_answer(page.many_runs, *page.answer)
            elif page.answer and not page.is_fixed:
                _check_answer(*page.answer)


def _under_agent(setup: Setup, agent: str) -> Setup:
    of_world = {name: value for name, value in setup.chosen.items() if name in setup.world.settings}
    return set_up(setup.source, agent, setup.seed, of_world)


def _check_answer(name: Any, *arguments: Any) -> None:
    if str(name) not in MEASURES:
        if str(name) in FIGURE_ANSWERS:
            raise QscopeError("lead is for a race; for a figure of many runs, use final_lead")
        raise unknown("answer", name, [FIXED, *MEASURES, *FIGURE_ANSWERS])
    inspect.signature(MEASURES[name]).bind(None, *arguments)
    if name == "lead":  # its arguments are another answer
        _check_answer(*arguments)
