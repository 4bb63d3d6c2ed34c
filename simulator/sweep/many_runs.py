"""What the Many runs view asks for, and what it is given. Nothing here changes afterwards."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from agents.rule import Array
from simulator.analysis.curves import Measure
from simulator.common.settings import Setting
from simulator.worlds.world import World

MOST_COMPARISONS = 6
MOST_DRAWN = 100  # runs of a series whose own curves and paths are kept
RUNS = Setting("runs", "Runs", 100, "How many seeds each curve is the mean of.", 1, 10_000)
LENGTH = Setting("length", "Length", 500, "How long each run learns.", 1, 10**9)


class Comparison(NamedTuple):
    """How a series differs from the present set-up."""

    agent: str | None = None
    settings: tuple[tuple[str, Any], ...] = ()


class Options(NamedTuple):
    runs: int = 100
    unit: str = "episode"  # or "step"
    length: int = 500
    measure: str = "return"
    comparisons: tuple[Comparison, ...] = ()
    mapped: tuple[str, ...] = ()  # the map's two settings: across, then up


@dataclass(frozen=True, eq=False)
class Series:
    label: str  # in plain words
    comparison: Comparison
    runs: int  # that are in the mean
    failed: int
    error: str  # the first failure's
    mean: Array  # at each of the figure's points
    low: Array  # the ends of the mean's 95% confidence interval
    high: Array
    final: float  # the mean over the last tenth
    seeds: tuple[int, ...]  # of the runs that are drawn one by one
    curves: Array  # a row for each of those seeds
    paths: tuple[tuple[int, ...], ...]  # their greedy paths, as states; empty unless on a grid


@dataclass(frozen=True, eq=False)
class Figure:
    options: Options
    world: World  # a clone
    title: str  # of the measure
    points: Array  # the episode or step of each point
    series: tuple[Series, ...]  # the present set-up's, then one for each comparison
    best: float | None  # the best that the measure can be, where that is known
    caveat: str  # why the series may not be comparable
    spell_command: Callable[[], str]
    summed: bool = False  # whether the curves are running totals, so that `final` is their end

    @property
    def unit(self) -> str:
        """In the world's own word."""
        return self.world.noun(self.options.unit)

    @property
    def best_name(self) -> str:
        return "best possible" if self.world.has_choices else "expected"

    @cached_property
    def command(self) -> str:
        """The sweep that gives the same numbers. Spelling it is slow, and only Export needs it."""
        return self.spell_command()

    @property
    def done(self) -> bool:
        return all(each.runs + each.failed >= self.options.runs for each in self.series)


@dataclass(frozen=True, eq=False)
class SettingsMap:
    names: tuple[str, ...]  # across, then up
    across: tuple[Any, ...]
    up: tuple[Any, ...]
    results: Array  # [up, across]: the measure's mean over whole runs, or NaN
    runs: Array  # behind each result; 0 where it is borrowed from a coarser cell


@dataclass(frozen=True, eq=False)
class ManyRunsView:
    options: Options
    figure: Figure | None  # of exactly the present set-up, with the runs that are in so far
    latest: Figure | None  # the newest there is; out of date unless it is `figure`
    before: Figure | None  # from before the latest drag or change
    settings_map: SettingsMap | None  # of the present set-up only
    problem: str = ""
    mappable: tuple[str, ...] = ()  # the settings that the map can show
    measures: Mapping[str, Measure] = field(default_factory=dict)  # those on offer
