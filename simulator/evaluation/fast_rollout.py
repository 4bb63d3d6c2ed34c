"""A binned table's greedy episodes through the compiled loop: `Rollout`'s, but far faster."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.bins import Bins, cell_of
from agents.experience import Experience
from agents.exploration import greedy
from agents.rule import Array, Update
from agents.schedule import Schedule
from simulator.engine.fast_loops import fast_loop
from simulator.engine.history import Progress, new_history
from simulator.engine.loop import AGENT_CHOOSES, NEVER, AgentFunctions, LoopConfig, as_it_is
from simulator.evaluation.rollout import finished
from simulator.learners.estimate import TableEstimate
from simulator.worlds.base import Episode, World


class _Player(NamedTuple):
    q: Array
    bins: Bins
    states: Array  # its first `length[0]` rows are those acted from
    length: Array


def _choose(player: _Player, state: Sequence[float], _: float, rng: Generator) -> tuple[int, int]:
    return greedy(player.q[cell_of(player.bins, state)], rng)


def _note(rule: None, player: _Player, seen: Experience, _: float, __: float, rng: Any) -> Update:
    for axis in range(len(seen.state)):
        player.states[player.length[0], axis] = seen.state[axis]
    player.length[0] += 1
    return Update(0.0, 0.0, 0.0, 0.0, 0.0)


def fast_episodes(
    world: World, estimate: TableEstimate, gamma: float, rng: Generator, pause: Callable[[], object]
) -> Callable[[], Episode]:
    """Something that plays the next one. The first call for a kind of world compiles."""
    assert estimate.bins is not None
    dynamics, physics, limit = world.dynamics, world.physics, world.step_limit
    room = np.zeros((limit, world.state_size))
    player = _Player(estimate.values, estimate.bins, room, np.zeros(1, np.int64))
    nothing = Schedule(0.0, 0.0)  # for ε and α
    config = LoopConfig(nothing, nothing, float(gamma), limit, NEVER, 1, AGENT_CHOOSES)
    history = new_history()

    def play() -> Episode:
        pause()
        player.length[0], start = 0, dynamics.restart(physics, rng)
        arguments = physics, None, player, config, history, Progress(), start, rng
        loop = fast_loop(dynamics, AgentFunctions(as_it_is, _choose, _note), arguments)
        progress, _, _, end, _ = loop(*arguments)
        states = player.states[: progress.length].tolist()
        return finished(world, states, progress.total, progress.discounted, progress.score, end)

    return play
