"""Greedy episodes on bins or tiles, played through the compiled loop."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.experience import Experience
from agents.exploration import greedy
from agents.features import Features, action_values, active_tiles
from agents.rule import Array
from simulator.engine.fast_loops import fast_loop
from simulator.engine.history import Progress, new_history
from simulator.engine.loop import AgentFunctions, LoopConfig, LoopResult
from simulator.learners.policy import EpisodePlayer
from simulator.worlds.world import World


class _Player(NamedTuple):
    weights: Array
    features: Features
    values: Array  # scratch, one for each action
    states: Array  # its first `length[0]` rows are those acted from
    length: Array


def greedy_player(
    features: Features, weights: Array, world: World, gamma: float, rng: Generator
) -> EpisodePlayer | None:
    """It takes the action whose weights add up to most, be they Q values or preferences."""
    dynamics, physics, limit = world.dynamics, world.physics, world.step_limit
    if not (world.continuous and dynamics.compilable):
        return None
    # The learner goes on using its own scratch arrays, on another thread.
    features = features._replace(active=features.active.copy(), turn=np.zeros(1, np.int64))
    states = np.zeros((limit, world.state_size))
    player = _Player(weights, features, np.zeros(weights.shape[1]), states, np.zeros(1, np.int64))
    config = LoopConfig(float(gamma), limit, last_episode=1)
    history = new_history()

    def play() -> tuple[list[Any], LoopResult]:
        player.length[0], start = 0, dynamics.restart(physics, rng)
        arguments = physics, None, player, config, history, Progress(), start, rng
        loop = fast_loop(dynamics, AgentFunctions(_choose, _record), arguments)
        result = loop(*arguments)
        return states[: result.progress.length].tolist(), result

    return play


def _choose(player: _Player, state: Sequence[float], _: Any, rng: Generator) -> tuple[int, int]:
    active = active_tiles(player.features, state)
    return greedy(action_values(player.weights, active, player.values), rng)


def _record(rule: None, player: _Player, step: Experience, _: Any, rng: Generator) -> bool:
    for axis in range(len(step.state)):
        player.states[player.length[0], axis] = step.state[axis]
    player.length[0] += 1
    return True
