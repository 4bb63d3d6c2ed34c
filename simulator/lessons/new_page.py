"""The page that sets up what is on the screen, and the files that it needs."""

import itertools
from contextlib import suppress
from pathlib import Path
from typing import Any

from simulator.common.errors import QscopeError
from simulator.learners.own_rule.file import is_rule, text_of
from simulator.run.command_line import settings_needed
from simulator.session.many_runs.starts import Start
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import Comparison, Options
from simulator.worlds import WORLDS
from simulator.worlds.gridworld.mapfile import map_text
from simulator.worlds.gym.env_file import env_file
from simulator.worlds.mdp.mdpfile import mdp_text
from simulator.worlds.source import Source, built_in, file_source, find_source

PLACEHOLDER = "Say here what to look at."


class NewPage:
    """For a lesson in `folder`. Nothing is written here."""

    def __init__(
        self, folder: Path, run: RunView, options: Options | None, view: str, panel: str
    ) -> None:
        self._folder = folder
        self.files: dict[str, str] = {}  # the text of each that is not in the folder yet
        first = run.rival or run
        world, source = self._world(first.source)
        start = Start(source, first.agent.name, settings_needed(first.setup, first.chosen, source))
        names = {"world": world, "agent": self._agent(start.agent), "seed": first.setup.seed}
        keys = {
            "start": names | dict(start.chosen),
            "race": run.rival and self._race(start, run, run.rival),
            "many_runs": options and self._many_runs(options),
            "view": "" if options else view,
            "panel": "" if options or panel == "curve" else panel,
            "text": PLACEHOLDER,
        }
        self.keys: dict[str, Any] = {name: value for name, value in keys.items() if value}

    def _world(self, source: Source) -> tuple[str, Source]:
        """Its name in the lesson, and what that name will give."""
        if source.origin or source.options:
            raise QscopeError("a lesson cannot name an environment that was made in Python")
        if source.text:
            file = env_file(source.name, source.text)
            ending = source.name.removeprefix(file.path)
            return self._beside(file.short, file.text) + ending, source
        named = built_in(source.name, WORLDS)
        if not (source.layout or source.mdp) or (named and not source.edited):
            return source.name, named or source
        name = Path(source.name.replace(":", "-") if named else source.name).name
        with suppress(QscopeError):
            there = find_source(self._folder / name, WORLDS, None)
            if _same_world(there, source):
                return name, there
        if source.layout:
            suffix, text = ".txt", map_text(source.layout, source.defaults)
        elif source.mdp:
            suffix, text = ".csv", mdp_text(source.mdp)
        name = self._beside(Path(name).stem + suffix, text)
        return name, file_source(name, text)

    def _agent(self, agent: str) -> str:
        return self._beside(Path(agent).name, text_of(agent)) if is_rule(agent) else agent

    def _beside(self, wanted: str, text: str) -> str:
        """The name of a file with this text: `wanted`, or a numbered one if that is taken."""
        path = self._folder / wanted
        numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
        for each in itertools.chain([path], numbered):
            if not each.exists() and self.files.setdefault(each.name, text) == text:
                break
            with suppress(OSError, UnicodeError):
                if each.read_text("utf-8-sig").splitlines() == text.splitlines():
                    break
        return each.name

    def _race(self, start: Start, fork: RunView, original: RunView) -> dict[str, Any]:
        if fork.setup.seed != original.setup.seed or not _same_world(fork.source, original.source):
            raise QscopeError("in a lesson both racers have one map and one seed, and these differ")
        agent, present, changed = fork.agent.name, start.setup(), dict[str, Any]()
        if agent == start.agent and text_of(agent) != text_of(start.agent):
            raise QscopeError("in a lesson two versions of a rule need a file each")
        given = settings_needed(fork.setup, fork.chosen, start.source)
        wanted = Start(start.source, agent, given).setup().values
        while True:  # one setting may shift the default of another
            values = (
                start.compared(Comparison(agent, tuple(changed.items())), present).setup().values
            )
            if not (shifted := {n: value for n, value in wanted.items() if values[n] != value}):
                break
            changed |= shifted
        return (
            changed if changed and agent == start.agent else {"agent": self._agent(agent)} | changed
        )

    def _many_runs(self, options: Options) -> dict[str, Any]:
        comparisons = [
            ({"agent": self._agent(agent)} if agent else {}) | dict(settings)
            for agent, settings in options.comparisons
        ]
        table = {
            "runs": options.runs,
            f"{options.unit}s": options.length,
            "measure": options.measure,
            "comparisons": comparisons,
            "map": list(options.mapped),
        }
        return {name: value for name, value in table.items() if value}


def _same_world(one: Source, other: Source) -> bool:
    if one.layout and other.layout:
        return one.layout.same_as(other.layout)
    return (one.layout, one.mdp, one.text) == (other.layout, other.mdp, other.text)
