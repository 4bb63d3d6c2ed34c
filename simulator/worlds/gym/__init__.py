"""Any Gymnasium environment as a world."""

from collections.abc import Collection

from simulator.common.settings import Values
from simulator.worlds.gym.arguments import Argument, arguments_of
from simulator.worlds.gym.env_file import env_file, names_env_file
from simulator.worlds.gym.from_file import FromFile, maker_in
from simulator.worlds.gym.origin import Origin, Registered, id_in, registered_maker
from simulator.worlds.gym.stepped import SteppedGym
from simulator.worlds.gym.table import read_table
from simulator.worlds.gym.tabled import TabledGym
from simulator.worlds.gym.world import GymWorld
from simulator.worlds.world import World

# Names that no constructor's argument can have as a setting.
RESERVED = (
    "agent", "bins", "features", "gamma", "hold", "max_steps", "random_starts", "seed", "tiles",
    "tilings", "world",
)  # fmt: skip


def origin_named(name: str, text: str, options: Values) -> Origin:
    """`text` is that of the file, if the name is a file's."""
    if names_env_file(name):
        return FromFile(env_file(name, text), options)
    return Registered(id_in(name), options)


def arguments_named(
    name: str, text: str, options: Values, taken: Collection[str]
) -> dict[str, Argument]:
    is_file = names_env_file(name)
    found = maker_in(env_file(name, text)) if is_file else registered_maker(id_in(name))
    if found is None:
        return {}
    maker, fixed = found
    title = maker.__name__ if is_file else id_in(name)
    return arguments_of(maker, {**fixed, **options}, title, {*RESERVED, *taken})


def gym_world(origin: Origin) -> GymWorld:
    """A finite world if the environment publishes its table; otherwise it is stepped itself."""
    model = read_table(origin)
    return SteppedGym(origin) if model is None else TabledGym(origin, model)


def as_gym(world: World) -> GymWorld | None:
    """For what only a Gymnasium environment has, such as its origin."""
    return world if isinstance(world, GymWorld) else None
