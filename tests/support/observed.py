"""Environments with the kinds of observation that people write."""

import gymnasium
import numpy as np
from gymnasium import spaces


class Seek(gymnasium.Env):
    """Walk to a target that lies somewhere new in each episode. Only arriving pays."""

    action_space = spaces.Discrete(4)
    moves = np.array([[0, -1], [1, 0], [0, 1], [-1, 0]])

    def __init__(self, size=10, boxed=True):
        self.size = size
        place = spaces.Box(0, size - 1, (2,), int) if boxed else spaces.MultiDiscrete([size] * 2)
        self.observation_space = spaces.Dict(agent=place, target=place)

    def seen(self):
        return {"agent": self.agent.copy(), "target": self.target.copy()}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        cells = self.np_random.choice(self.size**2, 2, replace=False)
        self.agent, self.target = np.stack(np.divmod(cells, self.size), axis=1)
        return self.seen(), {}

    def step(self, action):
        self.agent = (self.agent + self.moves[action]).clip(0, self.size - 1)
        arrived = bool((self.agent == self.target).all())
        return self.seen(), float(arrived), arrived, False, {}


class Quiz(gymnasium.Env):
    """Shows one of some observations, and pays 1 for its place in the list."""

    def __init__(self, space, *shown):
        self.observation_space, self.shown = space, shown
        self.action_space = spaces.Discrete(len(shown))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.answer = int(self.np_random.integers(len(self.shown)))
        return self.shown[self.answer], {}

    def step(self, action):
        return self.shown[self.answer], float(action == self.answer), True, False, {}


class Stock(gymnasium.Env):
    """Three shelves, declared as bytes. Restocking the emptiest pays. Saved samples name this."""

    observation_space = spaces.Box(0, 255, (3,), np.uint8)
    action_space = spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.shelves = self.np_random.integers(60, size=3).astype(np.uint8)
        return self.shelves.copy(), {}

    def step(self, action):
        reward = float(action == self.shelves.argmin())
        self.shelves[action] += 9
        return self.shelves.copy(), reward, bool(self.shelves.max() > 90), False, {}


class Drift(gymnasium.Env):
    """Steer a number with no bounds, beside one with loose ones. Saved samples name this."""

    observation_space = spaces.Box(np.array([-np.inf, 0]), np.array([np.inf, 500]), dtype=float)
    action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.numbers = self.np_random.random(2)
        return self.numbers.copy(), {}

    def step(self, action):
        self.numbers[0] += action - 0.5
        return self.numbers.copy(), -abs(self.numbers[0]), abs(self.numbers[0]) > 3, False, {}


for _kind in Stock, Drift:
    gymnasium.register(f"{_kind.__name__}-v0", _kind, max_episode_steps=30)
