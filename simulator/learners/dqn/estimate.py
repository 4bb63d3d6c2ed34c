"""DQN's frozen network, as Q values."""

from dataclasses import dataclass
from typing import Any

from agents.rule import Array
from simulator.learners.network.frozen import FrozenNetwork
from simulator.learners.policy import Estimate, Network


@dataclass(frozen=True, eq=False)
class NetworkEstimate(Estimate, FrozenNetwork):
    counts: Array | None = None  # kept on finite worlds

    def arrays(self) -> dict[str, Array]:
        return ({} if self.counts is None else {"visits": self.counts}) | self.named_layers()

    def visits(self, states: Any) -> Array | None:
        return None if self.counts is None else self.counts[states]

    def q(self, states: Any) -> Array:
        return self.outputs(states)

    @property
    def network(self) -> Network:
        return self
