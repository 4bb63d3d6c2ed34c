"""The general defaults for real-valued observations follow from what an environment shows."""

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

from simulator import Run


class Puck(gymnasium.Env):
    """Pushed along a line, with inertia. By default it is paid for where it is."""

    action_space = spaces.Discrete(2)

    def __init__(self, pay=1.0, sparse=False, edge=np.inf, fps=30, size=2):
        self.pay, self.sparse, self.edge, self.size = pay, sparse, edge, size
        self.metadata = {"render_fps": fps}
        self.observation_space = spaces.Box(-50, 50, (size,), np.float64)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.v = 0.0, self.np_random.uniform(-0.1, 0.1)
        return self.seen(), {}

    def seen(self):
        return np.resize([self.x, self.v], self.size)

    def move(self, push):
        self.v += 0.001 * push
        self.x += self.v

    def step(self, action):
        self.move(2 * action - 1)
        reward = -0.1 * action if self.sparse else self.pay * np.cos(self.x)
        return self.seen(), reward, abs(self.x) > self.edge, False, {}


class Hopper(Puck):
    """It hops between places, though it gives them as real numbers."""

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.v = 0.0
        return self.seen(), {}

    def move(self, push):
        self.x += 0.1 * push


class Jitter(Puck):
    """Its speed is new at every frame."""

    def move(self, push):
        self.v = self.np_random.normal(0, 0.1)
        super().move(push)


@pytest.mark.parametrize("agent", ["dqn", "q-learning"])
@pytest.mark.parametrize(
    ("env", "limit", "hold"),
    [
        (Puck(), 1000, 4),
        (Puck(sparse=True), 1000, 8),
        (Puck(sparse=True), 100, 2),
        (Puck(sparse=True, fps=4), 1000, 1),
        (Puck(sparse=True, edge=0.5), 1000, 1),
        (Hopper(sparse=True), 1000, 1),
        (Jitter(), 1000, 1),
    ],
    ids=["slow", "no hint", "short", "slow frames", "soon over", "places", "quick"],
)
def test_how_long_an_action_is_held(env, limit, hold, agent):
    settings = Run(wrappers.TimeLimit(env, limit), agent).settings
    assert (settings["hold"], settings["max_steps"]) == (hold, limit / hold)


def test_the_users_own_hold_wins():
    settings = Run(wrappers.TimeLimit(Puck(), 1000), hold=1).settings
    assert (settings["hold"], settings["max_steps"]) == (1, 1000)


@pytest.mark.parametrize(
    ("pay", "scale"), [(0.001, 0.1), (100, 0.1), (500, 0.01), (-5000, 0.001), (1e9, 0.0001)]
)
def test_only_large_rewards_are_scaled_down_further(pay, scale):
    assert Run(Puck(pay)).settings["reward_scale"] == pytest.approx(scale)


@pytest.mark.parametrize(("size", "bins"), [(2, 24), (4, 12), (5, 6), (6, 4), (8, 2)])
def test_bins_are_even_and_fewer_for_more_numbers(size, bins):
    axes = Run(Puck(size=size), "q-learning").world.axes
    assert [axis.bins for axis in axes] == [bins] * size


def test_a_known_environment_keeps_its_own_defaults():
    assert Run("gym:Pendulum-v1").settings["gamma"] == 0.95
    assert Run("gym:Pendulum-v1").settings["hold"] == 2


def test_a_car_paid_only_at_the_top_learns_to_get_there():
    run = Run("gym:MountainCarContinuous-v0")
    run.train(6000)
    env, act = gymnasium.make("MountainCarContinuous-v0"), run.policy()
    observation, _ = env.reset(seed=0)
    terminated = truncated = False
    while not (terminated or truncated):
        observation, _, terminated, truncated, _ = env.step(act(observation))
    assert terminated
