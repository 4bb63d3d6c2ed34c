"""A frozen view of a batch whose update is clipped, for agents that learn in that way.

Taking one copies nothing large. The ratios are worked out when first read, by the reader.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from agents.ppo.objective import clipped_objective, is_clipped
from agents.ppo.recipe import Recipe
from agents.ppo.rollout import Batch
from agents.rule import Array
from simulator.learners.policy import Policy


@dataclass(frozen=True, eq=False)
class Moves:
    """The latest batch, under the policy as it is now. Arrays have a row for each move."""

    batch: Batch
    policy: Policy
    clip: float
    has_choice: Array | None = None  # for each state of a finite world

    def __len__(self) -> int:
        return len(self.batch.actions)

    @cached_property
    def chosen(self) -> Array:
        """Which moves were choices. A state's only move is certain, whatever the actor says."""
        if self.has_choice is None:
            return np.ones(len(self), bool)
        return np.asarray(self.has_choice[self.batch.states[:, 0].astype(int)])

    @cached_property
    def old_chances(self) -> Array:
        return np.asarray(np.exp(self.batch.log_chances.astype(float)))

    @cached_property
    def chances(self) -> Array:
        chances = self.policy.chances(self.batch.states)
        assert chances is not None
        return np.asarray(chances[np.arange(len(self)), self.batch.actions])

    @cached_property
    def ratios(self) -> Array:
        # A move that you made for it may have had a chance too small for a number to hold.
        old = self.old_chances
        return np.divide(self.chances, old, out=np.ones(len(self)), where=old > 0)

    @cached_property
    def objectives(self) -> Array:
        return np.asarray(clipped_objective(self.ratios, self.batch.advantages, self.clip))

    @cached_property
    def clipped(self) -> Array:
        return np.asarray(is_clipped(self.ratios, self.batch.advantages, self.clip) & self.chosen)

    @property
    def share_clipped(self) -> float:
        """Of the choices."""
        return float(self.clipped.sum() / max(self.chosen.sum(), 1))


class Clipping(NamedTuple):
    moves: Moves  # the same object until the networks change; empty before the first batch
    recipe: Recipe
    collected: int  # steps towards the next batch
    learned: int  # rows of the latest batch, counted again in each epoch
    epochs: int  # that the latest batch gets

    @property
    def epoch(self) -> int:
        """The one that the latest minibatch was in, from 1."""
        return math.ceil(self.learned / len(self.moves))

    @property
    def is_learning(self) -> bool:
        return self.learned < self.epochs * len(self.moves)

    @property
    def wait(self) -> int:
        """How many more steps fill the next batch."""
        return max(self.recipe.rollout - self.collected, 1)
