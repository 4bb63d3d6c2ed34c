"""PPO's frozen actor and critic."""

from dataclasses import dataclass
from typing import Any

from agents.exploration import best_actions
from agents.rule import Array
from agents.softmax import softmax_chances
from simulator.learners.network.frozen import FrozenNetwork
from simulator.learners.policy import Network, Policy


@dataclass(frozen=True, eq=False)
class NetworkPolicy(Policy):
    actor: FrozenNetwork  # its outputs are preferences
    critic: FrozenNetwork

    def choices(self, states: Any) -> Array:
        return best_actions(self.actor.outputs(states))

    def chances(self, states: Any) -> Array:
        return softmax_chances(self.actor.outputs(states))

    def learned_v(self, states: Any) -> Array:
        return self.critic.outputs(states)[:, 0]

    def arrays(self) -> dict[str, Array]:
        return self.actor.named_layers("actor_") | self.critic.named_layers("critic_")

    @property
    def network(self) -> Network:
        return self.actor
