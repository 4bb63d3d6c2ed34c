import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from agents.network import Shape
from agents.ppo.advantage import advantages, normalised, td_errors
from agents.ppo.agent import PPO
from agents.ppo.objective import clipped_objective, is_clipped
from agents.ppo.recipe import Recipe
from agents.ppo.rollout import Batch, log_chance


@pytest.mark.parametrize(
    ("ratio", "advantage", "objective", "clipped"),
    [
        (1.1, 2, 2.2, False),
        (1.5, 2, 2.4, True),
        (0.5, 2, 1.0, False),
        (0.9, -2, -1.8, False),
        (0.5, -2, -1.6, True),
        (1.5, -2, -3.0, False),
    ],
)
def test_the_objective_by_hand(ratio, advantage, objective, clipped):
    given = np.array([ratio]), np.array([advantage]), 0.2
    assert clipped_objective(*given) == pytest.approx([objective])
    assert is_clipped(*given).tolist() == [clipped]


def test_advantages_by_hand():
    """An episode that terminates, one cut off by the time limit, and one that goes on."""
    rewards, values = np.array([1.0, 2, 0, 3, 1]), np.array([2.0, 4, 1, 2, 6])
    next_values = np.array([4.0, 99, 2, 8, 2])
    terminated, last = np.array([[0, 1, 0, 0, 0], [0, 1, 0, 1, 0]], bool)
    errors = td_errors(rewards, values, next_values, terminated, gamma=0.5)
    assert errors.tolist() == [1, -2, 0, 5, -4]
    assert advantages(errors, last, 0.5, lam=0.5).tolist() == [0.5, -2, 1.25, 5, -4]
    assert advantages(errors, last, 0.5, lam=0).tolist() == errors.tolist()
    assert (values + advantages(errors, last, 0.5, lam=1)).tolist() == [2, 2, 3.5, 7, 2]
    assert_allclose(normalised(np.array([1.0, 5])), [-1, 1])


def test_a_chance_too_small_to_hold_still_has_a_logarithm():
    assert log_chance([math.log(3), 0, -math.inf], 1) == pytest.approx(math.log(1 / 4))
    assert log_chance([0, -2000], 1) == -2000


def one_hot(states):
    return np.eye(3, dtype=np.float32)[states[:, 0].astype(int)]


def test_the_gradient_equals_finite_differences_of_a_loss_written_apart():
    rng, rows = np.random.default_rng(1), 24
    actor, critic = Shape(3, (5,), 3), Shape(3, (5,), 1)
    weights = np.concatenate([actor.initial_weights(rng), critic.initial_weights(rng)])
    recipe = Recipe(0.9, 0.9, 0.2, 0.3, rows, 1, rows, True, 0.5)
    agent = PPO(actor, critic, weights, one_hot, 1, recipe)
    agent.missing = np.array([[0, 0, 0], [0, 0, 1], [0, 0, 0]], bool)
    states, actions = rng.integers(3, size=rows), rng.integers(2, size=rows)
    old, gains, returns = rng.uniform(0.2, 0.6, rows), *rng.normal(size=(2, rows))

    def outputs(shape, flat):
        (first, bias), (second, last_bias) = shape.layers(flat)
        return np.maximum(first[states] + bias, 0) @ second + last_bias

    def terms(flat):
        chances = np.exp(outputs(actor, flat)) * ~agent.missing[states]
        chances /= chances.sum(axis=1, keepdims=True)
        ratios = chances[range(rows), actions] / old
        held = np.where(gains > 0, np.minimum(ratios, 1.2), np.maximum(ratios, 0.8))
        entropy = -(chances * np.log(chances + 1e-300)).sum(axis=1)
        errors = outputs(critic, flat[actor.size :])[:, 0] - 0.5 * returns
        return (errors**2 - held * gains - 0.3 * entropy).mean(), held != ratios

    exact = weights.astype(float)
    loss, clipped = terms(exact)
    assert 0 < clipped.sum() < rows
    nudges = 1e-6 * np.eye(len(exact))
    slopes = [(terms(exact + each)[0] - terms(exact - each)[0]) / 2e-6 for each in nudges]
    single = (each.astype(np.float32) for each in (np.log(old), gains, returns))
    found = agent.loss(Batch(states[:, None].astype(np.float32), actions, *single))
    assert agent.optimiser.lower(found, alpha=0.01)
    assert found.item() == pytest.approx(loss, rel=1e-5)
    assert_allclose(agent.optimiser.gradient, slopes, atol=1e-5)
