"""The registry of worlds."""

import gymnasium

from simulator.errors import unknown
from simulator.worlds.base import World
from simulator.worlds.continuous import ContinuousWorld
from simulator.worlds.gridworld import Gridworld
from simulator.worlds.lander import Lander
from simulator.worlds.pendulum import Pendulum
from simulator.worlds.rover import Rover

WORLDS: dict[str, type[World]] = {
    world.kind: world for world in (Rover, Gridworld, Pendulum, Lander)
}


def make_world(name: str) -> World:
    if name.lower() not in WORLDS:
        raise unknown("world", name, WORLDS)
    return WORLDS[name.lower()]()


for _world in WORLDS.values():
    gymnasium.register(
        f"qscope/{_world.__name__}-v0",
        f"{_world.__module__}:{_world.__name__}",
        max_episode_steps=_world.frame_limit if issubclass(_world, ContinuousWorld) else 100,
    )
