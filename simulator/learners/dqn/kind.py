"""DQN as the registry knows it, without loading torch."""

import sys

from numpy.random import Generator

from simulator.common import optional
from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.learners.base import AgentKind, Learner
from simulator.learners.dqn import recipes
from simulator.learners.dqn.defaults import defaults
from simulator.learners.dqn.settings import SETTINGS, objection
from simulator.worlds.world import World


def _build(world: World, values: Values, rng: Generator) -> Learner:
    if why := optional.load("torch"):  # only now, since it takes a second
        raise QscopeError(f"dqn cannot run on this computer: {why}")
    from simulator.learners.dqn.learner import DeepLearner

    return DeepLearner(world, values, rng)


DQN = AgentKind(
    "dqn",
    "DQN",
    "A neural network in place of the table, trained on steps that it remembers.",
    SETTINGS,
    _build,
    objection=objection,
    takes_any_map=False,
    library="torch",
    loading=lambda: "" if "torch" in sys.modules else "Loading PyTorch…",
    implied=recipes.implied,
    variant="recipe",
    differences=recipes.differences,
    defaults=defaults,
    family="network",
    forgets=True,
    patience=25,
    checkpoint_budget=72 * 2**20,
)
