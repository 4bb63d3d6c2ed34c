"""Frozen copies of what an agent believes. Safe on any thread, and free of torch."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from agents.bins import Bins, cell_of
from agents.network import Layers, Shape
from agents.rule import Array


class Estimate(ABC):
    @abstractmethod
    def q(self, states: Any) -> Array:
        """A row of Q values, in the world's own reward units, for each state."""

    def visits(self, states: Any) -> Array | None:
        """How often each action was tried in each state, where that is counted."""
        return None

    def known(self, states: Any) -> Array:
        """Which of those Q values rest on anything. A network has an opinion everywhere."""
        return np.ones_like(self.q(states), bool)

    def q_at(self, state: Any) -> Array:
        row: Array = self.q([state])[0]
        return row


@dataclass(frozen=True)
class TableEstimate(Estimate):
    values: Array
    counts: Array
    bins: Bins | None = None

    def cells(self, states: Any) -> Any:
        return states if self.bins is None else [cell_of(self.bins, state) for state in states]

    def q(self, states: Any) -> Array:
        return np.asarray(self.values.take(self.cells(states), axis=0))

    def visits(self, states: Any) -> Array:
        return np.asarray(self.counts.take(self.cells(states), axis=0))

    def known(self, states: Any) -> Array:
        return self.visits(states) > 0


@dataclass(frozen=True)
class NetworkEstimate(Estimate):
    shape: Shape
    layers: Layers
    features: Callable[[Array], Array]
    reward_scale: float

    def q(self, states: Any) -> Array:
        rows = np.asarray(states, np.float32).reshape(len(states), -1)
        q: Array = self.shape.q(self.layers, self.features(rows)) / self.reward_scale
        return q.astype(float)
