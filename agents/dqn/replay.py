"""The replay buffer: the newest transitions, from which returns are worked out when sampled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from agents.experience import Experience
from agents.rule import Array

COLUMNS = ("states", "next_states", "actions", "terms", "terminated", "continues")


class Batch(NamedTuple):
    """For each sampled move: the rewards that followed it, and where they led."""

    states: Array
    actions: Array
    rewards: Array  # a column a step; zero past the end of the episode
    lengths: Array  # how many of those columns are real
    next_states: Array
    terminated: Array


class ReplayBuffer:
    """A ring of single steps. Rewards are kept as unweighted terms, so none ever goes stale."""

    def __init__(self, capacity: int, state_size: int, weights: Array) -> None:
        self.capacity = capacity
        self.weights = weights
        self.origin = 0  # the serial number of the first step stored since a clearing or resizing
        self.stored = 0  # since then, so the newest is in row (stored − 1) mod capacity
        self.states = np.zeros((capacity, state_size), np.float32)
        self.next_states = np.zeros((capacity, state_size), np.float32)
        self.actions = np.zeros(capacity, np.int64)
        self.terms = np.zeros((capacity, len(weights)))
        self.terminated = np.zeros(capacity, bool)
        self.continues = np.zeros(capacity, bool)  # the next row is the same episode's next step
        self.episode_open = False

    def __len__(self) -> int:
        return min(self.stored, self.capacity)

    @property
    def newest(self) -> int:
        return (self.stored - 1) % self.capacity

    @property
    def seen(self) -> int:
        """How many steps were ever stored. A step's serial number is how many came before it."""
        return self.origin + self.stored

    def rows(self, serials: Array) -> Array:
        return np.asarray((serials - self.origin) % self.capacity)

    def serials(self, rows: Array) -> Array:
        return np.asarray(self.seen - 1 - (self.newest - rows) % self.capacity)

    def store(self, step: Experience, terms: Sequence[float]) -> None:
        self.continues[self.newest] = self.episode_open
        row = self.stored % self.capacity
        self.states[row] = step.state
        self.next_states[row] = step.next_state
        self.actions[row] = step.action
        self.terms[row] = terms
        self.terminated[row] = step.terminated
        self.continues[row] = False
        self.episode_open = not step.last
        self.stored += 1

    def clear(self) -> None:
        self.origin, self.stored = self.seen, 0
        self.episode_open = False

    def resize(self, capacity: int) -> None:
        """Keep as many of the newest steps as fit."""
        kept = min(len(self), capacity)
        rows = self.rows(np.arange(self.seen - kept, self.seen))
        for name in COLUMNS:
            old = getattr(self, name)
            new = np.zeros((capacity, *old.shape[1:]), old.dtype)
            new[:kept] = old.take(rows, axis=0)
            setattr(self, name, new)
        self.origin, self.stored, self.capacity = self.seen - kept, kept, capacity

    def draw(self, count: int, rng: Generator) -> Array:
        return (rng.random(count) * len(self)).astype(np.int64)

    def batch(self, rows: Array, n_step: int) -> Batch:
        """Follow each row for `n_step` steps, or as far as its episode is stored."""
        rewards = np.zeros((len(rows), n_step))
        rewards[:, 0] = self.terms.take(rows, axis=0) @ self.weights
        lengths = np.ones(len(rows), np.int64)
        ends = rows
        for column in range(1, n_step):
            goes_on = self.continues[ends]
            ends = (ends + goes_on) % self.capacity
            rewards[:, column] = goes_on * (self.terms.take(ends, axis=0) @ self.weights)
            lengths += goes_on
        return Batch(
            self.states.take(rows, axis=0),
            self.actions[rows],
            rewards,
            lengths,
            self.next_states.take(ends, axis=0),
            self.terminated[ends],
        )
