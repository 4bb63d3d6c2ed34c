"""How each series of runs begins: the present set-up, and what is compared with it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.engine.schedules import FALLING, held
from simulator.learners import find_agent
from simulator.learners.exploring import EXPLORATION, TITLES
from simulator.learners.own_rule.file import text_of
from simulator.learners.table.bins import on_tiles
from simulator.run.setup import Setup, same_task, set_up
from simulator.session.open_run import OpenRun
from simulator.sweep.many_runs import Comparison
from simulator.worlds.source import Source


@dataclass(frozen=True, eq=False)
class Start:
    """All that a run needs but its seed. Unlike a `Setup`, it can be sent to another process."""

    source: Source
    agent: str
    chosen: Values
    defaults: Values = field(default_factory=dict)  # kept from the run on the stage

    @classmethod
    def on_stage(cls, open_run: OpenRun) -> "Start":
        """As starting that run again would have it."""
        open_run.notice_changes()
        run, viewer = open_run.run, open_run.viewer
        defaults = run.setup.defaults_for(viewer.source.layout)
        return cls(viewer.source, run.agent.name, viewer.chosen, defaults)

    def setup(self, seed: int = 0) -> Setup:
        setup = set_up(self.source, self.agent, seed, self.chosen)
        return setup.with_defaults(self.defaults) if self.defaults else setup

    def same_as(self, other: "Start") -> bool:
        ours, theirs = self.source.layout, other.source.layout
        same_map = ours is theirs or bool(ours and theirs and ours.same_as(theirs))
        return same_map and self._besides_map == other._besides_map

    @property
    def _besides_map(self) -> object:
        source = self.source._replace(layout=None)
        return source, self.agent, text_of(self.agent), self.chosen, self.defaults

    def without(self, *names: str) -> "Start":
        """Nor their schedules, since a value that is set is held."""
        dropped = {*names, *held(dict.fromkeys(names), self.chosen)}
        kept = {name: value for name, value in self.chosen.items() if name not in dropped}
        return replace(self, chosen=kept)

    def having(self, settings: Values) -> "Start":
        return replace(self, chosen={**self.without(*settings).chosen, **settings})

    def compared(self, comparison: Comparison, present: Setup) -> "Start":
        """Another agent faces the same task, and keeps the choices if it has the same settings."""
        settings = dict(comparison.settings)
        if comparison.agent in (None, self.agent):
            # Bins and tiles each have defaults of their own.
            alike = on_tiles(present.values | settings) == on_tiles(present.values)
            return (self if alike else replace(self, defaults={})).having(settings)
        agent = find_agent(comparison.agent)
        chosen = agent.inherited(present.agent, present.world, self.chosen)
        alone = Start(self.source, agent.name, chosen).having(settings)
        return alone.having(same_task(alone.setup(), present.values))


def as_they_are(present: Setup, names: Iterable[str]) -> tuple[tuple[str, Any], ...]:
    """These settings as it has them. One that falls brings its schedule, or it would be held."""
    values = present.values
    own = {name: values[name] for name in names if name in values}
    falling = {name: values[name] for name in held(own, values) if values[name] in FALLING}
    return tuple((own | falling).items())


def labels(present: Setup, comparisons: tuple[Comparison, ...]) -> list[str]:
    """For the present set-up and then each comparison. They name only what differs."""
    varied = dict.fromkeys(name for each in comparisons for name, _ in each.settings)
    own = Comparison(None, as_they_are(present, varied))
    several_agents = any(each.agent not in (None, present.agent.name) for each in comparisons)
    return [_label(present, each, several_agents) for each in (own, *comparisons)]


def _label(present: Setup, comparison: Comparison, with_agent: bool) -> str:
    agent = present.agent
    with suppress(QscopeError):  # its series says what is wrong
        agent = find_agent(comparison.agent or agent.name)
    is_known = comparison.agent in (None, agent.name)
    declared = {each.name: each for each in agent.settings} | present.declared
    words = [agent.title if is_known else str(comparison.agent)]
    words = words if with_agent or not comparison.settings else []
    settings = dict(comparison.settings)
    falling = [name for name in settings if settings.get(f"{name}_schedule") in FALLING]
    for name, value in settings.items():
        if name not in falling and name.removesuffix("_schedule") in falling:
            continue
        try:
            setting, link = declared[name], "falling from" if name in falling else "="
            shown = setting.show(setting.parse(value))
            is_way = name == EXPLORATION.name
            words.append(TITLES[shown] if is_way else f"{setting.title} {link} {shown}")
        except (KeyError, QscopeError):
            words.append(f"{name} = {value}")
    return ", ".join(words)
