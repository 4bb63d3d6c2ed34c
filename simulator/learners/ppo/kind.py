"""PPO as the registry knows it, without loading torch."""

from numpy.random import Generator

from simulator.common.settings import Values
from simulator.learners.base import AgentKind, Learner
from simulator.learners.network.fitting import load_torch, loading, objection
from simulator.learners.ppo.defaults import defaults
from simulator.learners.ppo.settings import SETTINGS
from simulator.worlds.world import World


def _build(world: World, values: Values, rng: Generator) -> Learner:
    load_torch("ppo")
    from simulator.learners.ppo.learner import ProximalLearner

    return ProximalLearner(world, values, rng)


PPO = AgentKind(
    "ppo",
    "PPO",
    "A network learns the chance of each action, in batches that may each change it only a little.",
    SETTINGS,
    _build,
    topic="Policy gradients",
    objection=objection,
    takes_any_map=False,
    library="torch",
    loading=loading,
    defaults=defaults,
    explores_by=("entropy",),
    learns_q=False,
    forgets=True,
    patience=25,
)
