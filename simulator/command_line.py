"""The command that sets up what is on the screen."""

import shlex

from simulator.learners.schedules import held
from simulator.settings import Values
from simulator.setup import Setup, set_up


def command_for(setup: Setup, chosen: Values) -> str:
    """`chosen` holds what has been set since the start as well."""
    # Some defaults follow from the world's settings, so those that would shift are spelled out.
    wanted = setup.defaults | held(chosen) | dict(chosen)
    given = dict(chosen)
    while shifted := {
        name: wanted[name]
        for name, value in set_up(setup.source, setup.agent.name, 0, given).values.items()
        if value != wanted[name]
    }:
        given |= shifted
    words = ["qscope", setup.world_name, "--agent", setup.agent.name, "--seed", str(setup.seed)]
    for name, value in given.items():
        text = setup.declared[name].show(value) if isinstance(value, bool) else value
        words += ["--set", f"{name}={text}"]
    return shlex.join(words)
