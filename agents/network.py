"""A neural network: a small perceptron whose weights lie in one flat array.

The forward pass is written once over three operations, so that torch can differentiate it and
NumPy, which costs far less a call, can act with it and draw it.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.exploration import MISSING
from agents.rule import Array

Layers = Sequence[tuple[Any, Any]]
LEAST_VARIANCE = 1e-5  # added to a layer's, so that nothing is divided by 0
# NumPy takes longer to convert a plain number than to apply it to a row.
_ZERO, _LEAST_VARIANCE = np.array(0, np.float32), np.array(LEAST_VARIANCE, np.float32)


class Operations(NamedTuple):
    affine: Callable[[Any, Any, Any], Any]  # (bias, inputs, weights)
    relu: Callable[[Any], Any]
    layer_norm: Callable[[Any], Any]  # gives each row a mean of 0 and a standard deviation of 1


@cache
def _averaging(count: int) -> Array:
    """Multiplying by this takes each row's mean, several times faster than `mean` does."""
    return np.full((count, 1), 1 / count, np.float32)


def _affine(bias: Array, inputs: Array, weights: Array) -> Array:
    sums: Array = inputs.dot(weights)
    sums += bias
    return sums


def _layer_norm(sums: Array) -> Array:
    mean = _averaging(sums.shape[1])
    sums -= sums.dot(mean)
    sums /= np.sqrt(np.square(sums).dot(mean) + _LEAST_VARIANCE)
    return sums


NUMPY = Operations(_affine, lambda sums: np.maximum(sums, _ZERO, out=sums), _layer_norm)


class Shape(NamedTuple):
    features: int
    hidden: tuple[int, ...]
    actions: int
    action_is_input: bool = False  # (state, one-hot action) → one Q, not state → all Qs
    layer_norm: bool = False  # on the last hidden layer, so that no state can make Q huge

    @property
    def widths(self) -> tuple[int, ...]:
        if self.action_is_input:
            return (self.features + self.actions, *self.hidden, 1)
        return (self.features, *self.hidden, self.actions)

    @property
    def size(self) -> int:
        return sum((inputs + 1) * outputs for inputs, outputs in pairwise(self.widths))

    def initial_weights(self, rng: Generator) -> Array:
        parts = [
            rng.uniform(-1, 1, (inputs + 1) * outputs) / np.sqrt(inputs)
            for inputs, outputs in pairwise(self.widths)
        ]
        return np.concatenate(parts, dtype=np.float32)

    def remapped(
        self, weights: Array, old_rows: Array, new_rows: Array, size: int, rng: Generator
    ) -> tuple["Shape", Array]:
        """With `size` inputs, of which `old_rows` have become `new_rows`. The rest start afresh."""
        shape = self._replace(features=size)
        fresh = shape.initial_weights(rng)
        first, old_first = shape.layers(fresh)[0][0], self.layers(weights)[0][0]
        first[new_rows] = old_first[old_rows]
        fresh[first[:size].size :] = weights[old_first[: self.features].size :]
        return shape, fresh

    def layers(self, flat: Any) -> Layers:
        """Each layer's weights and biases, as views of a flat array or tensor."""
        layers, start = [], 0
        for inputs, outputs in pairwise(self.widths):
            block = flat[start : start + (inputs + 1) * outputs].reshape(inputs + 1, outputs)
            layers.append((block[:-1], block[-1]))
            start += (inputs + 1) * outputs
        return layers

    def outputs(self, layers: Layers, features: Any, operations: Operations = NUMPY) -> Any:
        """One row of outputs, such as Q values, for each row of features."""
        weights, bias = layers[0]
        if self.action_is_input:
            # A one-hot action just adds its own row of weights, so pair each state with each row.
            of_state = operations.affine(bias, features, weights[: self.features])
            signal = (of_state[:, None] + weights[self.features :]).reshape(-1, len(bias))
        else:
            signal = operations.affine(bias, features, weights)
        for number, (weights, bias) in enumerate(layers[1:], 1):
            if self.layer_norm and number == len(self.hidden):
                signal = operations.layer_norm(signal)
            signal = operations.affine(bias, operations.relu(signal), weights)
        return signal.reshape(-1, self.actions) if self.action_is_input else signal


def lacked(states: Any, missing: Array) -> Array:
    """The rows of `missing`, which is [state, action], for these numbered states."""
    return missing.take(np.asarray(states, np.int64).reshape(-1), axis=0)


def without_missing(outputs: Array, states: Any, missing: Array | None) -> Array:
    """A network has an output for every action, but those that a state lacks must not count."""
    if missing is not None:
        outputs[lacked(states, missing)] = MISSING
    return outputs
