"""A frozen network, evaluated with NumPy."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from agents.network import LEAST_VARIANCE, NUMPY, Layers, Operations, Shape, without_missing
from agents.rule import Array
from simulator.learners.policy import Activations, Network


@dataclass(frozen=True, eq=False)
class FrozenNetwork(Network):
    shape: Shape
    layers: Layers
    features: Callable[[Array], Array]
    reward_scale: float = 1.0  # it has learned its outputs times this
    missing: Array | None = field(default=None, kw_only=True)  # as `without_missing` takes it

    def outputs(self, states: Any) -> Array:
        return self._outputs(states, self.features(_rows(states)), NUMPY)

    def named_layers(self, prefix: str = "") -> dict[str, Array]:
        named: dict[str, Array] = {}
        for number, (weights, biases) in enumerate(self.layers):
            named |= {f"{prefix}weights_{number}": weights, f"{prefix}biases_{number}": biases}
        return named

    @property
    def action_is_input(self) -> bool:
        return self.shape.action_is_input

    @property
    def cost(self) -> int:
        return self.shape.size * (self.shape.actions if self.action_is_input else 1)

    def activations(self, states: Any, action: int) -> Activations:
        inputs, sums, normalised = self.features(_rows(states)), [], {}
        hidden: list[Array] = []
        actions = self.shape.actions
        rows = slice(action, None, actions) if self.action_is_input else slice(None)

        # These two operations overwrite what they are given, so they get copies.
        def recording_norm(signal: Array) -> Any:
            sums.append(signal[rows])
            signal = NUMPY.layer_norm(signal.copy())
            normalised[len(hidden)] = signal[rows]
            return signal

        def recording_relu(signal: Array) -> Any:
            if len(hidden) not in normalised:
                sums.append(signal[rows])
            signal = NUMPY.relu(signal.copy())
            hidden.append(signal[rows])
            return signal

        recording = NUMPY._replace(relu=recording_relu, layer_norm=recording_norm)
        outputs = self._outputs(states, inputs, recording)
        if self.action_is_input:
            one_hot = np.eye(actions, dtype=inputs.dtype)[[action] * len(inputs)]
            inputs = np.hstack([inputs, one_hot])
        return Activations(inputs, sums, normalised, hidden, outputs)

    def contributions(self, state: Any, action: int) -> list[Array]:
        """The signal on a weight, times how far the output moves with the sum that it goes into.

        Layer norm's divisor counts as a fixed number, so that the parts still add up to it.
        """
        seen = self.activations([state], action)
        slope = np.zeros(self.shape.widths[-1], np.float32)
        slope[0 if self.action_is_input else action] = 1 / self.reward_scale
        parts: list[Array] = []
        for layer, signal in reversed([*enumerate([seen.inputs, *seen.hidden])]):
            weights, _ = self.layers[layer]
            if layer in seen.normalised:
                slope = (slope - slope.mean()) / np.sqrt(seen.sums[layer].var() + LEAST_VARIANCE)
            parts.insert(0, signal.T * weights * slope)
            slope = weights.dot(slope) * (signal[0] > 0)
        return parts

    def _outputs(self, states: Any, features: Array, operations: Operations) -> Array:
        outputs = self.shape.outputs(self.layers, features, operations) / self.reward_scale
        return without_missing(outputs.astype(float), states, self.missing)


def _rows(states: Any) -> Array:
    rows = np.asarray(states, np.float32)
    return rows[:, None] if rows.ndim == 1 else rows  # finite states are numbers
