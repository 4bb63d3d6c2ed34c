"""A frozen view of a replay buffer and of how training has gone, for agents that have them.

Taking one only copies. Whatever needs a network is worked out when first read, by the reader.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from agents.dqn.replay import Batch
from agents.rule import Array
from simulator.explain.equation import Equation
from simulator.learners.policy import Estimate

STEP, LOSS, MEAN_Q = range(3)  # columns of `Inside.training`


@dataclass(frozen=True, eq=False)
class Inside(ABC):
    """Arrays have a row for each sampled transition, oldest first."""

    target: Estimate | None  # the target network w⁻
    steps: int
    stored: int  # how many transitions the buffer holds now
    capacity: int  # 1 when replay is off
    serials: Array  # the run's first step is 0
    transitions: Batch
    latest_batch: Array  # serial numbers
    log: Array  # a row for each bucket of steps: how many updates fell in it, then their sums

    @property
    def states(self) -> Array:
        """A finite world's have one column: the state's number."""
        return self.transitions.states

    @property
    def actions(self) -> Array:
        return self.transitions.actions

    @cached_property
    def ages(self) -> Array:
        """In steps; the step just taken is 0."""
        return self.steps - 1 - self.serials

    @cached_property
    def in_batch(self) -> Array:
        return np.isin(self.serials, self.latest_batch)

    @cached_property
    def training(self) -> Array:
        """Rows of (step, loss, mean Q). The loss is the optimiser's; Q is in the world's units."""
        used = self.log[self.log[:, 0] > 0]
        means: Array = used[:, 1:] / used[:, :1]
        return means

    @property
    @abstractmethod
    def td_errors(self) -> Array:
        """Target minus Q(s,a) in the world's units, were each drawn now."""

    @abstractmethod
    def explain(self, index: int) -> tuple[str, Equation]:
        """A sampled transition in words, and its target and loss were it drawn now."""
