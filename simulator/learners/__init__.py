"""The registry of agents."""

import sys

from numpy.random import Generator

from agents.q_learning import q_learning
from simulator.errors import unknown
from simulator.learners import deep_settings
from simulator.learners.base import AgentKind, Learner
from simulator.learners.tabular import table_agent
from simulator.settings import Values
from simulator.worlds.base import World


def _deep_learner(world: World, values: Values, rng: Generator) -> Learner:
    from simulator.learners.deep import DeepLearner  # torch takes a second to load

    return DeepLearner(world, values, rng)


AGENTS = {
    kind.name: kind
    for kind in (
        table_agent(
            "q-learning",
            "Q-learning",
            "A table that learns the value of acting best, whatever it really does next.",
            q_learning,
            "max Q(s′,a′)",
        ),
        AgentKind(
            "dqn",
            "DQN",
            "A neural network in place of the table, trained on replayed steps.",
            "network",
            deep_settings.SETTINGS,
            _deep_learner,
            loading=lambda: "" if "torch" in sys.modules else "Loading PyTorch…",
        ),
    )
}


def find_agent(name: str) -> AgentKind:
    if name.lower() not in AGENTS:
        raise unknown("agent", name, AGENTS)
    return AGENTS[name.lower()]
