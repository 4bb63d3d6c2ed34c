"""Frozen preferences over features, read as probabilities."""

from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from agents.exploration import best_actions
from agents.features import Features, active_rows, summed_rows
from agents.rule import Array
from agents.softmax import softmax_chances
from simulator.learners.policy import EpisodePlayer, Policy
from simulator.learners.tiles.player import greedy_player
from simulator.worlds.world import World


@dataclass(frozen=True, eq=False)
class SoftmaxPolicy(Policy):
    features: Features
    preferences: Array
    values: Array
    counts: Array
    has_values: bool

    @property
    def tiles(self) -> Features | None:
        return self.features if len(self.features.counts) else None

    def arrays(self) -> dict[str, Array]:
        return {"preferences": self.preferences, "v": self.values, "visits": self.counts}

    def choices(self, states: Any) -> Array:
        return best_actions(self._at(self.preferences, states))

    def chances(self, states: Any) -> Array:
        return softmax_chances(self._at(self.preferences, states))

    def learned_v(self, states: Any) -> Array | None:
        return self._at(self.values, states)[:, 0] if self.has_values else None

    def visits(self, states: Any) -> Array:
        """The mean over a state's tiles, rounded up."""
        return -(-self._at(self.counts, states) // self.features.tilings)

    def compiled_player(self, world: World, gamma: float, rng: Generator) -> EpisodePlayer | None:
        return greedy_player(self.features, self.preferences, world, gamma, rng)

    def _at(self, weights: Array, states: Any) -> Array:
        return summed_rows(weights, active_rows(self.features, states))
