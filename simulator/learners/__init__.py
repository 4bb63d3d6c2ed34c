"""The registry of agents."""

import sys

from numpy.random import Generator

from simulator.common import optional
from simulator.common.errors import QscopeError, unknown
from simulator.common.settings import Values
from simulator.learners.base import AgentKind, Learner
from simulator.learners.dqn import recipes as deep_recipes
from simulator.learners.dqn import settings as deep_settings
from simulator.learners.own_rule.file import RuleFile, is_rule, read_rule
from simulator.learners.own_rule.learner import own_agent
from simulator.learners.planner.learner import planning_agent
from simulator.learners.quadratic.learner import QUADRATIC_Q
from simulator.learners.table.learner import table_agent
from simulator.learners.table.methods import EXPECTED_SARSA, Q_LEARNING, SARSA
from simulator.worlds.base import World


def _deep_learner(world: World, values: Values, rng: Generator) -> Learner:
    if why := optional.load("torch"):  # only now, since it takes a second
        raise QscopeError(f"dqn cannot run on this computer: {why}")
    from simulator.learners.dqn.learner import DeepLearner

    return DeepLearner(world, values, rng)


AGENTS = {
    kind.name: kind
    for kind in (
        table_agent(
            "q-learning",
            "Q-learning",
            "A table that learns the value of acting best, whatever it really does next.",
            Q_LEARNING,
        ),
        table_agent(
            "sarsa",
            "SARSA",
            "A table that learns the value of what it really does next, random moves and all.",
            SARSA,
        ),
        table_agent(
            "expected-sarsa",
            "Expected SARSA",
            "SARSA with the luck taken out: it averages over what it might do next.",
            EXPECTED_SARSA,
        ),
        AgentKind(
            "dqn",
            "DQN",
            "A neural network in place of the table, trained on replayed steps.",
            "network",
            deep_settings.SETTINGS,
            _deep_learner,
            loading=lambda: "" if "torch" in sys.modules else "Loading PyTorch…",
            library="torch",
            variant="recipe",
            differences=deep_recipes.differences,
            objection=deep_settings.objection,
            implied=deep_recipes.implied,
        ),
        planning_agent(
            "value-iteration",
            "Plans from the world's model by repeating Bellman's equation. It never acts.",
            has_policy=False,
        ),
        planning_agent(
            "policy-iteration",
            "Plans from the model: values a policy, makes it greedy, and repeats.",
            has_policy=True,
        ),
        QUADRATIC_Q,
    )
}


def default_agent(world: World | type[World]) -> str:
    """The world's own choice, or a table where this computer cannot run that."""
    return "q-learning" if AGENTS[world.default_agent].unavailable else world.default_agent


def find_agent(name: str) -> AgentKind:
    """A line of the registry, or the path of a rule, whose file is then run."""
    if is_rule(name):
        return own_agent(name if isinstance(name, RuleFile) else read_rule(name))
    if name.lower() not in AGENTS:
        raise unknown("agent", name, AGENTS)
    return AGENTS[name.lower()]
