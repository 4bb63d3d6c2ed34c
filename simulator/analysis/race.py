"""The words that tell the two sides of a race apart."""

from typing import NamedTuple

from simulator.common.settings import Values
from simulator.run.setup import Setup


class Side(NamedTuple):
    setup: Setup
    settings: Values
    chosen: Values  # by the user, at the start or since


def differences(side: Side, other: Side) -> str:
    """What sets one racer apart from the other."""
    declared, ours, theirs = side.setup.declared, side.settings, other.settings
    named = [side.setup.agent.title]
    for name in {**side.chosen, **other.chosen}:
        if name in ours and ours[name] != theirs.get(name):
            named.append(f"{declared[name].title} {declared[name].show(ours[name])}")
    if side.setup.seed != other.setup.seed:
        named.append(f"seed {side.setup.seed}")
    return ", ".join(named)
