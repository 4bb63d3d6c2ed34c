"""DQN as the registry knows it, without loading torch."""

from numpy.random import Generator

from simulator.common.settings import Values
from simulator.learners.base import AgentKind, Learner
from simulator.learners.dqn import recipes
from simulator.learners.dqn.defaults import defaults
from simulator.learners.dqn.settings import SETTINGS
from simulator.learners.network.fitting import load_torch, loading, objection
from simulator.worlds.world import World


def _build(world: World, values: Values, rng: Generator) -> Learner:
    load_torch("dqn")
    from simulator.learners.dqn.learner import DeepLearner

    return DeepLearner(world, values, rng)


DQN = AgentKind(
    "dqn",
    "DQN",
    "A neural network in place of the table, trained on steps that it remembers.",
    SETTINGS,
    _build,
    topic="Function approximation",
    objection=objection,
    takes_any_map=False,
    library="torch",
    loading=loading,
    implied=recipes.implied,
    variant="recipe",
    differences=recipes.differences,
    defaults=defaults,
    family="network",
    forgets=True,
    patience=25,
    checkpoint_budget=72 * 2**20,
)
