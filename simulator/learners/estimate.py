"""Frozen copies of what an agent believes. Safe on any thread, and free of torch."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from agents.bins import Bins, cell_of, cells_of
from agents.dqn.network import Layers, Shape
from agents.exploration import best_actions, best_values, greedy
from agents.planning import TIE_TOLERANCE
from agents.rule import Array
from agents.traces import active_traces, new_traces

NO_TRACES = active_traces(new_traces())


class Estimate(ABC):
    @property
    def next_symbol(self) -> str:
        """How its agent writes the value of s′, when the next move is greedy."""
        return "max Q(s′,a′)"

    @property
    def next_remark(self) -> str:
        """Why that is the best of the values there, if the symbol does not say."""
        return ""

    @abstractmethod
    def q(self, states: Any) -> Array:
        """A row of Q values, in the world's own reward units, for each state."""

    def arrays(self) -> dict[str, Array]:
        """What its policy rests on. Filling those of a frozen one makes it another policy."""
        return {}

    def visits(self, states: Any) -> Array | None:
        """How often each action was tried in each state, where that is counted."""
        return None

    def known(self, states: Any) -> Array:
        """Which of those Q values rest on anything. A network has an opinion everywhere."""
        return np.ones_like(self.q(states), bool)

    def state_values(self, states: Any) -> Array:
        return best_values(self.q(states))

    def choices(self, states: Any) -> Array:
        """Which actions it would take in each state, given no exploring."""
        return best_actions(self.q(states))

    def best_action(self, state: Any, rng: Generator) -> tuple[int, int]:
        return greedy(self.q_at(state).tolist(), rng)

    def q_over(self, state: Any, actions: Sequence[float]) -> Array:
        """Q of any actions in one state, where actions are continuous."""
        raise NotImplementedError

    def appraise(self, state: Any, action: Any, after: Any) -> tuple[float, float, tuple[int, ...]]:
        """Q of a step, the max of Q after it, and which actions reach that max."""
        here, there = self.q([state, after])
        return here[action], there.max(), tuple(np.flatnonzero(best_actions(there)).tolist())

    def q_at(self, state: Any) -> Array:
        row: Array = self.q([state])[0]
        return row


@dataclass(frozen=True, eq=False)
class TableEstimate(Estimate):
    values: Array
    counts: Array
    bins: Bins | None = None
    traces: tuple[Array, Array, Array] = NO_TRACES  # rows, actions and strengths, oldest first
    greedy_reading: tuple[str, str] = ("max Q(s′,a′)", "")  # its symbol and remark

    @property
    def next_symbol(self) -> str:
        return self.greedy_reading[0]

    @property
    def next_remark(self) -> str:
        return self.greedy_reading[1]

    def arrays(self) -> dict[str, Array]:
        return {"q": self.values, "visits": self.counts}

    def cells(self, states: Any) -> Any:
        if self.bins is None:
            return states
        if isinstance(states, np.ndarray) and states.ndim == 2:  # a whole heatmap, perhaps
            return cells_of(self.bins, states)
        return [cell_of(self.bins, state) for state in states]

    def q(self, states: Any) -> Array:
        return np.asarray(self.values.take(self.cells(states), axis=0))

    def visits(self, states: Any) -> Array:
        return np.asarray(self.counts.take(self.cells(states), axis=0))

    def known(self, states: Any) -> Array:
        return self.visits(states) > 0


@dataclass(frozen=True, eq=False, kw_only=True)
class PlanEstimate(TableEstimate):
    """A planner's table, where a visit is a backup."""

    v: Array
    allowed: Array | None  # policy iteration's present policy

    @property
    def next_symbol(self) -> str:
        return "V(s′)"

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

    def best_action(self, state: Any, rng: Generator) -> tuple[int, int]:
        return greedy(self.choices([state])[0].tolist(), rng)


@dataclass(frozen=True, eq=False)
class NetworkEstimate(Estimate):
    shape: Shape
    layers: Layers
    features: Callable[[Array], Array]
    reward_scale: float
    counts: Array | None = None  # kept on finite worlds

    @property
    def next_symbol(self) -> str:
        return "max Q(s′,a′; w)"

    def arrays(self) -> dict[str, Array]:
        named = {} if self.counts is None else {"visits": self.counts}
        for number, (weights, biases) in enumerate(self.layers):
            named |= {f"weights_{number}": weights, f"biases_{number}": biases}
        return named

    def visits(self, states: Any) -> Array | None:
        return None if self.counts is None else self.counts[states]

    def q(self, states: Any) -> Array:
        rows = np.asarray(states, np.float32)
        rows = rows[:, None] if rows.ndim == 1 else rows  # a finite world's states are numbers
        q: Array = self.shape.q(self.layers, self.features(rows)) / self.reward_scale
        return q.astype(float)
