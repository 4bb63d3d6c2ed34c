"""Softmax:  π(a|s) = exp(Q(s,a) / τ) / Σ_b exp(Q(s,b) / τ).

A high temperature τ makes the actions equally likely. A low one leaves only the best.
"""

import math

import numpy as np
from numpy.random import Generator

from agents.exploration import MISSING, SAMPLED, Row, best_value, best_values
from agents.rule import Array


def softmax_chance(values: Row, action: int, temperature: float) -> float:
    # Taking the best value from each changes no chance, and keeps exp from overflowing.
    best = best_value(values)
    return math.exp((values[action] - best) / temperature) / _total(values, best, temperature)


def softmax(values: Row, temperature: float, rng: Generator) -> tuple[int, int]:
    """An action drawn by those chances."""
    best = best_value(values)
    draw, chosen = rng.random() * _total(values, best, temperature), 0
    for action in range(len(values)):
        if draw >= 0 and values[action] != MISSING:
            chosen = action
            draw -= math.exp((values[action] - best) / temperature)
    return chosen, SAMPLED


def softmax_value(values: Row, temperature: float) -> float:
    """Σₐ π(a|s) Q(s,a)."""
    best, weighted = best_value(values), 0.0
    for action in range(len(values)):
        if values[action] != MISSING:
            weighted += math.exp((values[action] - best) / temperature) * values[action]
    return weighted / _total(values, best, temperature)


def _total(values: Row, best: float, temperature: float) -> float:
    total = 0.0
    for action in range(len(values)):
        total += math.exp((values[action] - best) / temperature)
    return total


def softmax_chances(values: Array, temperature: float = 1.0) -> Array:
    """`softmax_chance` of every action, for each row of values."""
    weights = np.exp((values - best_values(values)[..., None]) / temperature)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
