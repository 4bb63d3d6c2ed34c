"""Small Gymnasium environments whose answers can be worked out by hand."""

import threading

import gymnasium
import numpy as np
from gymnasium import spaces


class Corridor(gymnasium.Env):
    """States 10 to 13. Action −1 goes left and 0 goes right; reaching 13 pays 1 and ends."""

    observation_space = spaces.Discrete(4, start=10)
    action_space = spaces.Discrete(2, start=-1)

    def __init__(self):
        self.fault = None

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        if self.fault == "reset":
            raise OSError("no power")
        self.s = 10
        return self.s, {}

    def step(self, action):
        assert action in (-1, 0)
        if self.fault == "step":
            raise RuntimeError("the motor\nburnt out")
        self.s, reward, ended = self.move(self.s, action)
        state = np.nan if self.fault == "state" else self.s
        return state, np.nan if self.fault == "reward" else reward, ended, False, {}

    @staticmethod
    def move(state, action):
        there = min(max(state + (1 if action == 0 else -1), 10), 13)
        return there, float(there == 13), there == 13


class TabledCorridor(Corridor):
    P = {
        state: {action: [(1.0, *Corridor.move(state, action))] for action in (-1, 0)}
        for state in range(10, 14)
    }


class LockedCorridor(Corridor):
    """It cannot be copied."""

    def __init__(self):
        super().__init__()
        self.lock = threading.Lock()


class Treadmill(gymnasium.Env):
    """One state that pays 1 for ever. It calls time itself after three steps."""

    observation_space = spaces.Discrete(1)
    action_space = spaces.Discrete(1)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time = 0
        return 0, {}

    def step(self, action):
        self.time += 1
        return 0, 1.0, False, self.time == 3, {}


class Wayward(gymnasium.Env):
    """It ignores its seed."""

    observation_space = spaces.Box(0, 1, (1,))
    action_space = spaces.Box(-1, 1, (2,))

    def reset(self, *, seed=None, options=None):
        return np.random.default_rng().random(1, np.float32), {}

    def step(self, action):
        assert action in self.action_space
        return self.reset()[0], 0.0, False, False, {}


def shaped(observations=Corridor.observation_space, actions=Corridor.action_space):
    env = Corridor()
    env.observation_space, env.action_space = observations, actions
    return env
