"""A lesson and its pages."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from simulator.common.errors import QscopeError, unknown
from simulator.common.settings import parse_all
from simulator.learners.own_rule.file import RuleFile, is_rule
from simulator.lessons.figure_answers import FIGURE_ANSWERS
from simulator.run.run import Run
from simulator.run.setup import Setup, set_up
from simulator.session.many_runs.options import mappable
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import LENGTH, RUNS, Comparison, Options
from simulator.sweep.measures import measures_for
from simulator.worlds.gym.env_file import env_file, names_env_file
from simulator.worlds.source import env_source, file_source

FIXED = "fixed"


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
    within: float | None = None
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
            declared = (under_agent(setup, agent) if agent else setup).declared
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


def under_agent(setup: Setup, agent: str) -> Setup:
    of_world = {name: value for name, value in setup.chosen.items() if name in setup.world.settings}
    return set_up(setup.source, agent, setup.seed, of_world)


@contextmanager
def blaming(place: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError) as error:
        raise QscopeError(f"{place}: {error}") from error
