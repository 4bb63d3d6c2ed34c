"""A frozen network, evaluated with NumPy."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from agents.dqn.network import Layers, Shape
from agents.rule import Array
from simulator.learners.policy import Estimate


@dataclass(frozen=True, eq=False)
class NetworkEstimate(Estimate):
    shape: Shape
    layers: Layers
    features: Callable[[Array], Array]
    reward_scale: float
    counts: Array | None = None  # kept on finite worlds

    next_symbol = "max Q(s′,a′; w)"

    def arrays(self) -> dict[str, Array]:
        named = {} if self.counts is None else {"visits": self.counts}
        for number, (weights, biases) in enumerate(self.layers):
            named |= {f"weights_{number}": weights, f"biases_{number}": biases}
        return named

    def visits(self, states: Any) -> Array | None:
        return None if self.counts is None else self.counts[states]

    def q(self, states: Any) -> Array:
        rows = np.asarray(states, np.float32)
        rows = rows[:, None] if rows.ndim == 1 else rows  # a finite world's states are numbers
        q: Array = self.shape.q(self.layers, self.features(rows)) / self.reward_scale
        return q.astype(float)
