"""The figure of many runs as plain data, which another process can draw without the user's code."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from agents.rule import Array
from simulator.common.words import plural
from simulator.export.heading import settings_of, world_of
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import Comparison, Figure, Series, SettingsMap
from simulator.worlds.gridmap import GridMap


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
    heat: tuple[str, ...]  # from the worst result to the best


class MapAxis(NamedTuple):
    title: str
    labels: tuple[str, ...]
    at: float | None  # the cell in which the slider is


class MapPicture(NamedTuple):
    across: MapAxis
    up: MapAxis
    results: Array
    rough: bool  # some cells are still borrowed from coarser ones

    @classmethod
    def of(cls, settings_map: SettingsMap, run: RunView) -> Self:
        axes = []
        for name, values in zip(
            settings_map.names, (settings_map.across, settings_map.up), strict=True
        ):
            setting, now = run.setup.declared[name], run.settings[name]
            at = values.index(now) if now in values else None
            if at is None and not isinstance(now, str) and min(values) < now < max(values):
                at = min(range(len(values)), key=lambda index: abs(values[index] - now))
            axes.append(MapAxis(setting.title, tuple(map(setting.show, values)), at))
        return cls(axes[0], axes[1], settings_map.results, not settings_map.runs.all())


@dataclass(frozen=True, eq=False)
class Slide:
    title: str
    settings: str
    measure: str
    unit: str
    length: int
    runs: int  # that were asked for, in each series
    points: Array
    series: tuple[Series, ...]
    best: float | None
    caveat: str
    command: str
    layout: GridMap | None  # if the paths are shown
    settings_map: MapPicture | None
    palette: Palette

    @classmethod
    def of(
        cls,
        figure: Figure,
        run: RunView,
        palette: Palette,
        paths: bool,
        settings_map: SettingsMap | None,
    ) -> Self:
        options, labels = figure.options, [each.label for each in figure.series]
        agents = " against ".join(labels) if len(labels) == 2 else run.setup.agent.title
        return cls(
            f"{agents}{' and others' * (len(labels) > 2)} on {world_of(run)}",
            ", ".join(settings_of(run)),
            figure.title,
            options.unit,
            options.length,
            options.runs,
            figure.points,
            tuple(replace(each, comparison=Comparison()) for each in figure.series),
            figure.best,
            figure.caveat,
            figure.command,
            figure.world.layout if paths else None,
            settings_map and MapPicture.of(settings_map, run),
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
        return ["series", self.unit, "mean", "low_95", "high_95", "runs"]

    def rows(self) -> Iterator[list[object]]:
        for each in self.series:
            for numbers in zip(self.points, each.mean, each.low, each.high, strict=True):
                yield [each.label, *numbers, each.runs]
