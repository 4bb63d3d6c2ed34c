"""From names and chosen settings to a configured world and a full set of values."""

import operator
from dataclasses import dataclass
from typing import Any

from simulator.errors import QscopeError
from simulator.learners import find_agent
from simulator.learners.base import AgentKind
from simulator.learners.schedules import held
from simulator.settings import Setting, Values, parse_all
from simulator.worlds import make_world
from simulator.worlds.base import Tuning, World, with_defaults

LARGEST_SEED = 2**32 - 1


@dataclass(frozen=True, eq=False)
class Setup:
    """How a run starts."""

    world_name: str
    world: World
    agent: AgentKind
    seed: int
    declared: dict[str, Setting]  # with this world's and agent's defaults
    chosen: dict[str, Any]

    @property
    def tuning(self) -> Tuning:
        return self.world.tuning[self.agent.family]

    @property
    def values(self) -> dict[str, Any]:
        defaults = {name: setting.default for name, setting in self.declared.items()}
        return defaults | held(self.chosen) | self.chosen


def check_seed(seed: Any) -> int:
    if not hasattr(seed, "__index__") or not 0 <= seed <= LARGEST_SEED:
        raise QscopeError(f"the seed must be a whole number from 0 to {LARGEST_SEED:,}, not {seed}")
    return operator.index(seed)


def set_up(world_name: str, agent_name: str | None, seed: int, given: Values) -> Setup:
    world = make_world(world_name)
    agent = find_agent(agent_name or world.default_agent)
    settings = {each.name: each for each in (*world.settings.values(), *agent.settings)}
    chosen = parse_all(settings, given)

    defaults = {name: setting.default for name, setting in settings.items()}
    defaults |= world.tuning[agent.family].defaults
    defaults |= world.implied(defaults | chosen)
    declared = {each.name: each for each in with_defaults(list(settings.values()), defaults)}
    setup = Setup(world_name, world, agent, check_seed(seed), declared, chosen)
    world.configure(setup.values)
    return setup
