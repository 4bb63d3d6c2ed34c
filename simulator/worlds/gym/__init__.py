"""Any Gymnasium environment as a world."""

from simulator.worlds.base import World
from simulator.worlds.gym.origin import Origin
from simulator.worlds.gym.stepped import SteppedGym
from simulator.worlds.gym.table import read_table
from simulator.worlds.gym.tabled import TabledGym


def gym_world(origin: Origin) -> World:
    """A finite world if the environment publishes its table; otherwise it is stepped itself."""
    model = read_table(origin)
    return SteppedGym(origin) if model is None else TabledGym(origin, model)
