"""The steps that PPO collects, and the batch that they become. Each is used once."""

import math
from typing import NamedTuple

import numpy as np

from agents.experience import Experience
from agents.rule import Array

LONGEST = 4096  # steps in a rollout
COLUMNS = "states", "next_states", "actions", "log_chances", "rewards", "terminated", "last"


def log_chance(preferences: list[float], action: int) -> float:
    """The logarithm of the action's softmax, which is a number even where that rounds to 0."""
    best = max(preferences)
    return preferences[action] - best - math.log(sum(math.exp(each - best) for each in preferences))


class Rollout:
    """The steps since the latest batch was made, in order."""

    def __init__(self, state_size: int) -> None:
        self.length = 0
        self.states = np.zeros((LONGEST, state_size), np.float32)
        self.next_states = np.zeros((LONGEST, state_size), np.float32)
        self.actions = np.zeros(LONGEST, np.int64)
        self.log_chances = np.zeros(LONGEST, np.float32)  # log π(a|s), as the action was chosen
        self.rewards = np.zeros(LONGEST)
        self.terminated = np.zeros(LONGEST, bool)
        self.last = np.zeros(LONGEST, bool)  # the next row does not follow from it

    def store(self, step: Experience, preferences: list[float]) -> None:
        row = self.length
        self.states[row], self.next_states[row] = step.state, step.next_state
        self.actions[row], self.log_chances[row] = step.action, log_chance(preferences, step.action)
        self.rewards[row] = step.reward
        self.terminated[row], self.last[row] = step.terminated, step.last
        self.length += 1

    def columns(self) -> dict[str, Array]:
        """Views of the rows in use."""
        return {name: getattr(self, name)[: self.length] for name in COLUMNS}


class Batch(NamedTuple):
    """A finished rollout, as it is learned from. It is never changed."""

    states: Array
    actions: Array
    log_chances: Array  # log π_old(a|s)
    advantages: Array  # as the objective takes them: normalised, if that is switched on
    returns: Array  # the critic's targets, V(s) + A, in the world's units

    @classmethod
    def zeros(cls, rows: int, state_size: int) -> "Batch":
        states, numbers = np.zeros((rows, state_size), np.float32), np.zeros((3, rows), np.float32)
        return cls(states, np.zeros(rows, np.int64), *numbers)
