"""The command that sets up what is on the screen."""

import shlex

from simulator.settings import Values
from simulator.setup import Setup


def command_for(setup: Setup, world: str, chosen: Values) -> str:
    """`chosen` holds what has been set since the start as well."""
    words = ["qscope", world, "--agent", setup.agent.name, "--seed", str(setup.seed)]
    for name, value in chosen.items():
        text = setup.declared[name].show(value) if isinstance(value, bool) else value
        words += ["--set", f"{name}={text}"]
    return shlex.join(words)
