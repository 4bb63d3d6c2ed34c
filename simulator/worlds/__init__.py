"""The registry of worlds."""

from collections.abc import Callable

import gymnasium
from gymnasium.envs.registration import WrapperSpec

from simulator.common.settings import parse_all
from simulator.worlds.bandit import Bandit
from simulator.worlds.base import with_defaults
from simulator.worlds.gridworld.world import Gridworld
from simulator.worlds.gym import gym_world, origin_named
from simulator.worlds.gym.origin import KIND
from simulator.worlds.helicopter.world import Helicopter
from simulator.worlds.lander.world import Lander
from simulator.worlds.linear.world import Linear
from simulator.worlds.mdp.world import Mdp
from simulator.worlds.mountain_car import MountainCar
from simulator.worlds.pendulum.world import Pendulum
from simulator.worlds.presets import PRESETS
from simulator.worlds.rover import Rover
from simulator.worlds.source import Source, WorldName, find_source, preset_of
from simulator.worlds.world import ContinuousWorld, World

WORLDS: dict[str, type[World]] = {
    world.kind: world
    for world in (
        Rover,
        Gridworld,
        Pendulum,
        Lander,
        Bandit,
        Mdp,
        MountainCar,
        Helicopter,
        Linear,
    )
}


def _build(source: Source) -> World:
    if source.kind == KIND:
        return gym_world(source.origin or origin_named(source.name, source.text, source.options))
    preset = PRESETS.get(source.name)
    build: Callable[..., World] = preset.build if preset and preset.build else WORLDS[source.kind]
    written = source.layout or source.mdp
    return build() if written is None else build(written)


def make_world(name: WorldName) -> World:
    """A kind, preset, map file or Gymnasium id, with its values as the defaults of its settings."""
    source = find_source(name, WORLDS, None)
    world = _build(source)
    world.title, world.preset = source.title, world.preset or preset_of(source)
    own = {name: value for name, value in source.defaults.items() if name in world.settings}
    settings = with_defaults(list(world.settings.values()), parse_all(world.settings, own))
    world.settings = {each.name: each for each in settings}
    world.configure({each.name: each.default for each in settings})
    return world


for _world in WORLDS.values():
    gymnasium.register(
        f"qscope/{_world.__name__}-v0",
        "simulator.gym_env:WorldEnv",
        kwargs={"kind": _world.kind},
        max_episode_steps=_world.frame_limit if issubclass(_world, ContinuousWorld) else 100,
        additional_wrappers=(
            WrapperSpec("ChosenLimit", "simulator.gym_env:with_chosen_limit", {}),
        ),
    )
