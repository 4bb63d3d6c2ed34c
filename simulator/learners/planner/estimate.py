"""A planner's frozen values."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from agents.exploration import best_actions
from agents.planning import TIE_TOLERANCE
from agents.rule import Array
from simulator.learners.policy import Policy
from simulator.learners.table.estimate import TableEstimate


@dataclass(frozen=True, eq=False, kw_only=True)
class PlanEstimate(TableEstimate):
    """A planner's table, where a visit is a backup."""

    v: Array
    allowed: Array | None  # policy iteration's present policy
    next_symbol: str = "V(s′)"

    best_action = Policy.best_action  # by `choices`, which need not be the largest Q

    def appraise(self, state: Any, action: Any, after: Any) -> tuple[float, float, tuple[int, ...]]:
        following = np.flatnonzero(self.choices([after])[0])
        return self.q_at(state)[action], self.v[after], tuple(following.tolist())

    def arrays(self) -> dict[str, Array]:
        return {}

    def state_values(self, states: Any) -> Array:
        return np.asarray(self.v[states])

    def choices(self, states: Any) -> Array:
        if self.allowed is None:
            return best_actions(self.q(states), TIE_TOLERANCE)
        return np.asarray(self.allowed[states])
