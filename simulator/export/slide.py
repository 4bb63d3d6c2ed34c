"""The figure of many runs as plain data, which another process can draw without the user's code."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from agents.rule import Array
from simulator.analysis.paths import Paths
from simulator.common.errors import QscopeError
from simulator.common.settings import Setting, Values
from simulator.common.words import plural
from simulator.engine.schedules import fall_in_words, scheduled
from simulator.export.heading import settings_of, world_of
from simulator.learners import AGENTS
from simulator.session.many_runs.starts import Start
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import Comparison, Figure, Series
from simulator.worlds.gridmap import GridMap

Curves = dict[int, tuple[Array, Array]]  # points and means, by the index of their series


class Palette(NamedTuple):
    """The window's colours, as #rrggbb."""

    background: str
    panel: str
    floor: str
    line: str
    text: str
    dim: str
    best: str
    cliff: str
    wall: str
    ring: str
    series: tuple[str, ...]


class MapAxis(NamedTuple):
    title: str
    labels: tuple[str, ...]
    ring: tuple[float, float]  # its first and last cell


class MapPicture(NamedTuple):
    heading: str
    across: MapAxis
    up: MapAxis
    colours: Array  # [up, across, RGBA]; clear where nothing is learned yet
    bar: Array  # the colours from the lowest result to the highest
    ends: tuple[str, str]  # those two results
    better: str  # which way along the bar is
    caption: str


class PathsPicture(NamedTuple):
    layout: GridMap
    series: list[Paths]
    caption: str


def _in_words(settings: Iterable[Setting], values: Values) -> str:
    facts = []
    for each in settings:
        schedule = values.get(f"{each.name}_schedule", "constant")
        falls = ""
        if schedule != "constant":
            falls = f" ({fall_in_words(each.name, values) or f'{schedule} schedule'})"
        facts.append(f"{each.title} = {each.show(values[each.name])}{falls}")
    return ", ".join(facts)


def _settings_in_words(run: RunView, now: Values, comparisons: tuple[Comparison, ...]) -> str:
    """Those that are not on the curves' labels: a line for each agent, unless all share them."""
    varied = {name for each in comparisons for name, _ in each.settings}
    left_out = varied | {f"{name}_schedule" for name in scheduled(now)}
    told = [each for each in settings_of(run) if each.name not in left_out]
    lines = {run.agent.title: _in_words(told, now)}
    start, shared = Start(run.source, run.agent.name, run.chosen), True
    for name in dict.fromkeys(each.agent for each in comparisons):
        if name in AGENTS and name != run.agent.name:
            with suppress(QscopeError):  # its series says what is wrong
                other = start.compared(Comparison(name), run.setup).setup()
                sliders = other.agent.sliders(other.declared, other.values)
                names = dict.fromkeys(each.name for each in (*told, *sliders))
                own = (other.declared[n] for n in names if n in other.declared.keys() - left_out)
                lines[other.agent.title] = _in_words(own, other.values)
        elif name not in (None, run.agent.name):
            shared = False  # a rule of the user's is not loaded just for this
    if shared and len(set(lines.values())) == 1:
        return lines[run.agent.title]
    return "\n".join(f"{title}: {words}" for title, words in lines.items())


@dataclass(frozen=True, eq=False)
class Slide:
    title: str
    settings: str
    measure: str
    summed: bool  # whether the curves are running totals
    unit: str
    length: int
    runs: int  # that were asked for, in each series
    points: Array
    series: tuple[Series, ...]
    earlier: Curves  # from before the latest change
    best: float | None
    best_name: str
    caveat: str
    command: str
    heights: tuple[float, float]  # of the chart's bottom and top
    paths: PathsPicture | None
    settings_map: MapPicture | None
    palette: Palette

    @classmethod
    def of(
        cls,
        figure: Figure,
        earlier: Curves,
        run: RunView,
        settings: Values,
        palette: Palette,
        heights: tuple[float, float],
        paths: PathsPicture | None,
        settings_map: MapPicture | None,
    ) -> Self:
        options = figure.options
        agents = (each.agent for each in options.comparisons)
        alone = all(agent in (None, run.agent.name) for agent in agents)
        labels = [run.agent.title] if alone else [each.label for each in figure.series]
        who = " against ".join(labels) if len(labels) <= 2 else plural(len(labels), "set-up")
        return cls(
            f"{who}: {run.world.title or world_of(run)}",
            _settings_in_words(run, settings, options.comparisons),
            figure.title,
            figure.summed,
            figure.unit,
            options.length,
            options.runs,
            figure.points,
            tuple(replace(each, comparison=Comparison()) for each in figure.series),
            earlier,
            figure.best,
            figure.best_name,
            figure.caveat,
            figure.command,
            heights,
            paths,
            settings_map,
            palette,
        )

    @property
    def count(self) -> str:
        """How many runs are behind each curve, in words."""
        counts = [each.runs for each in self.series]
        if min(counts) == self.runs:
            return plural(self.runs, "run")
        some = " to ".join(f"{each:,}" for each in sorted({min(counts), max(counts)}))
        failed = sum(each.failed for each in self.series)
        return f"{some} of {plural(self.runs, 'run')}" + f" ({failed:,} failed)" * bool(failed)

    @property
    def header(self) -> list[str]:
        return ["series", self.unit, "mean", "low_95", "high_95", "runs", "measure"]

    def rows(self) -> Iterator[list[object]]:
        for each in self.series:
            for numbers in zip(self.points, each.mean, each.low, each.high, strict=True):
                # The last digits of a mean are only rounding error.
                point, *values = numbers
                tidy = (float(f"{value:.12g}") for value in values)
                yield [each.label, point, *tidy, each.runs, self.measure]
