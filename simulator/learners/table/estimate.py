"""A frozen table, and its greedy episodes played through the compiled loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.bins import Bins, cell_of, cells_of
from agents.experience import Experience
from agents.exploration import greedy
from agents.rule import Array
from agents.traces import active_traces, new_traces
from simulator.engine.fast_loops import fast_loop
from simulator.engine.history import Progress, new_history
from simulator.engine.loop import (
    AgentFunctions,
    LoopConfig,
    LoopResult,
)
from simulator.learners.policy import Cells, EpisodePlayer, Estimate
from simulator.worlds.world import World

NO_TRACES = active_traces(new_traces())


@dataclass(frozen=True, eq=False)
class TableEstimate(Estimate):
    values: Array
    counts: Array
    bins: Bins | None = None
    traces: tuple[Array, Array, Array] = NO_TRACES
    next_symbol: str = Estimate.next_symbol
    next_remark: str = ""

    @property
    def table(self) -> Cells:
        return Cells(self.values, self.counts, self.bins, self.traces)

    @property
    def nbytes(self) -> int:
        return self.values.nbytes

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

    def compiled_player(self, world: World, gamma: float, rng: Generator) -> EpisodePlayer | None:
        dynamics, physics, limit = world.dynamics, world.physics, world.step_limit
        if self.bins is None or not dynamics.compilable:
            return None
        states = np.zeros((limit, world.state_size))
        player = _Player(self.values, self.bins, states, np.zeros(1, np.int64))
        config = LoopConfig(float(gamma), limit, last_episode=1)
        history = new_history()

        def play() -> tuple[list[Any], LoopResult]:
            player.length[0], start = 0, dynamics.restart(physics, rng)
            arguments = physics, None, player, config, history, Progress(), start, rng
            loop = fast_loop(dynamics, AgentFunctions(_choose, _record), arguments)
            result = loop(*arguments)
            return states[: result.progress.length].tolist(), result

        return play


class _Player(NamedTuple):
    q: Array
    bins: Bins
    states: Array  # its first `length[0]` rows are those acted from
    length: Array


def _choose(player: _Player, state: Sequence[float], _: Any, rng: Generator) -> tuple[int, int]:
    return greedy(player.q[cell_of(player.bins, state)], rng)


def _record(rule: None, player: _Player, step: Experience, _: Any, rng: Generator) -> bool:
    for axis in range(len(step.state)):
        player.states[player.length[0], axis] = step.state[axis]
    player.length[0] += 1
    return True
