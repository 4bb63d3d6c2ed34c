"""Fitting a network to a world and to this computer, without loading torch."""

import sys

import numpy as np

from agents.rule import Array
from simulator.common import optional
from simulator.common.errors import QscopeError
from simulator.worlds.world import World

# Each state is an input of its own, so every batch costs time in proportion to their number.
MOST_STATES = 1024


def objection(world: World) -> str:
    if world.finite and world.finite.model.size > MOST_STATES:
        return f"its network has an input for each state, and takes at most {MOST_STATES:,}"
    return ""


def input_count(world: World) -> int:
    return int(world.features(np.zeros((1, world.state_size), np.float32)).shape[1])


def missing_actions(world: World) -> Array | None:
    """As [state, action], or None if every state has every action."""
    if world.finite and not (allowed := world.finite.allowed).all():
        return ~allowed
    return None


def load_torch(agent: str) -> None:
    """Only when an agent is built, since it takes a second."""
    if why := optional.load("torch"):
        raise QscopeError(f"{agent} cannot run on this computer: {why}")


def loading() -> str:
    return "" if "torch" in sys.modules else "Loading PyTorch…"
