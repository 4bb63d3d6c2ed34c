"""The command that sets up what is on the screen."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from simulator.common.files import written_whole
from simulator.common.folders import data_folder
from simulator.common.settings import Values
from simulator.common.shell import qscope_command
from simulator.engine.schedules import held
from simulator.learners.own_rule.file import is_rule
from simulator.run.setup import Setup, arguments_in, set_up
from simulator.worlds import WORLDS
from simulator.worlds.gridmap import GridMap
from simulator.worlds.gridworld.mapfile import map_text
from simulator.worlds.gym.origin import KIND
from simulator.worlds.source import Source, find_source


def command_for(setup: Setup, chosen: Values, source: Source | None = None) -> str:
    """`chosen` holds what has been set since the start as well, and `source` the map as it is."""
    world, agent, given = spelled_out(setup, chosen, source)
    words = [world, "--agent", agent, "--seed", setup.seed]
    for name, text in given.items():
        words += ["--set", f"{name}={text}"]
    return qscope_command(*words, anywhere=True)


def spelled_out(
    setup: Setup, chosen: Values, source: Source | None
) -> tuple[str | Path, str | Path, Values]:
    """The world, the agent and the settings, as a command must give them."""
    map_file = _kept_map(source.layout) if source and source.layout and source.edited else ""
    start = source if source and source.text else setup.source
    given = settings_needed(setup, chosen, find_source(map_file or start, WORLDS, None))
    # Files get their whole paths, since the terminal that it is pasted in may be anywhere.
    world, agent = map_file or setup.world_name, setup.agent.name
    is_file = world.partition(":")[0].lower() not in (*WORLDS, KIND) and Path(world).is_file()
    return (
        Path(world).absolute() if is_file or start.text else world,
        Path(agent).absolute() if is_rule(agent) else agent,
        {
            name: setup.declared[name].show(value) if isinstance(value, bool) else value
            for name, value in given.items()
        },
    )


def settings_needed(setup: Setup, chosen: Values, source: Source) -> dict[str, Any]:
    """What a new run in `source` must be given to have the same settings.

    Some defaults follow from the world's settings, so those that would shift are spelled out.
    """
    wanted = setup.defaults | held(chosen, setup.declared) | dict(chosen)
    wanted |= {name: chosen.get(name, each.default) for name, each in arguments_in(source).items()}
    given = dict(chosen)
    while shifted := {
        name: wanted[name]
        for name, value in set_up(source, setup.agent.name, 0, given).values.items()
        if value != wanted[name]
    }:
        given |= shifted
    return given


def _kept_map(layout: GridMap) -> str:
    """A command can name an edited map only as a file, so it gets one in the data folder."""
    text = map_text(layout, {}).encode()
    path = data_folder() / "maps" / f"edited-{hashlib.sha256(text).hexdigest()[:8]}.txt"
    with suppress(OSError):  # the write reports it
        path.parent.mkdir(parents=True, exist_ok=True)
    with written_whole(path) as file:
        file.write(text)
    return str(path)
