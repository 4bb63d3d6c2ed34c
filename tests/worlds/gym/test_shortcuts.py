"""The quick ways through an outside environment give what the plain ways do."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import Run
from simulator.worlds.gym.observations import Observations
from simulator.worlds.gym.origin import Registered
from simulator.worlds.gym.play import Play
from simulator.worlds.gym.shortcuts import QuickGenerator

ITEMS = st.integers(-9, 9), st.floats(-1, 1), st.sampled_from(["J", "QK"])


@settings(max_examples=40)
@given(st.integers(0, 2**31), st.one_of(st.lists(each, min_size=1) for each in ITEMS))
def test_the_quick_generator_picks_what_numpy_does(seed, items):
    quick, plain = QuickGenerator(np.random.PCG64(seed)), np.random.default_rng(seed)
    for _ in range(3):
        assert repr(quick.choice(items)) == repr(plain.choice(items))
    assert quick.choice(items, size=2).tolist() == plain.choice(items, size=2).tolist()
    assert quick.bit_generator.state == plain.bit_generator.state


@pytest.mark.parametrize("name", ["Blackjack-v1", "CartPole-v1", "Acrobot-v1", "LunarLander-v3"])
def test_episodes_are_those_of_the_stock_environment(name):
    play, stock = Play(Registered(name, {})), gymnasium.make(name)
    for seed in range(10):
        assert play.begin(seed) == tuple(stock.reset(seed=seed)[0])
        for action in (1, seed % 2, 0):
            observation, reward, terminated, *_ = stock.step(action)
            outcome = play.advance(None, action, None)
            assert outcome[:3] == (tuple(observation), reward, terminated)
            if terminated:
                break


def test_an_observation_is_judged_alike_the_second_time():
    pair = Observations(spaces.Tuple([spaces.Discrete(3), spaces.MultiBinary(1)]))
    for _ in range(2):
        assert pair.numbers((2, 1)) == pair.numbers((2, np.ones(1))) == (2.0, 1.0)
        assert pair.numbers((3, 1)) is pair.numbers((2,)) is None


def test_a_vector_is_finite_by_its_numbers_and_not_by_their_sum():
    vector = Observations(spaces.Box(-np.inf, np.inf, (2,), np.float64))
    assert vector.numbers(np.array([1e308, 1e308])) == (1e308, 1e308)
    assert vector.numbers(np.array([0, np.nan])) is vector.numbers(np.zeros(3)) is None


@pytest.mark.parametrize("name", ["Blackjack-v1", "CartPole-v1"])
def test_training_gives_the_numbers_of_single_steps(name):
    trained, stepped = (Run(f"gym:{name}", "sarsa", trace_decay=0.5) for _ in range(2))
    trained.train(150)
    for _ in range(150):
        stepped.step()
    assert trained.progress == stepped.progress
    for part, array in trained.arrays().items():
        assert np.array_equal(array, stepped.arrays()[part]), part
