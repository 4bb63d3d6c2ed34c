"""The registry of agents."""

from simulator.common.errors import unknown
from simulator.learners.base import AgentKind
from simulator.learners.double_q import DOUBLE_Q
from simulator.learners.dqn.kind import DQN
from simulator.learners.monte_carlo import MONTE_CARLO
from simulator.learners.own_rule.file import RuleFile, is_rule, read_rule
from simulator.learners.own_rule.learner import own_agent
from simulator.learners.planner.learner import POLICY_ITERATION, VALUE_ITERATION
from simulator.learners.policy_gradient.learner import ACTOR_CRITIC, REINFORCE
from simulator.learners.ppo.kind import PPO
from simulator.learners.quadratic.learner import QUADRATIC_Q
from simulator.learners.table import methods
from simulator.learners.table.learner import EXPECTED_SARSA, Q_LEARNING, SARSA
from simulator.learners.tiles.learner import with_tiles
from simulator.worlds.world import World

AGENTS = {
    kind.name: kind
    for kind in (
        with_tiles(Q_LEARNING, methods.Q_LEARNING),
        with_tiles(SARSA, methods.SARSA),
        with_tiles(EXPECTED_SARSA, methods.EXPECTED_SARSA),
        DOUBLE_Q,
        MONTE_CARLO,
        DQN,
        VALUE_ITERATION,
        POLICY_ITERATION,
        QUADRATIC_Q,
        REINFORCE,
        ACTOR_CRITIC,
        PPO,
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
