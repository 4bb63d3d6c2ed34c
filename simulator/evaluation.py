"""Judging a frozen policy. Nothing here touches a run or its random numbers."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.exploration import action_probabilities, greedy
from simulator.estimate import Estimate
from simulator.step import Move
from simulator.worlds.base import Episode, World
from simulator.worlds.continuous import ContinuousWorld
from simulator.worlds.finite import FiniteWorld

# A finite world is solved when the greedy policy is within this share of the best.
TOLERANCE = 0.01


class Evaluation(NamedTuple):
    episodes: list[Episode]

    def mean(self, field: str) -> float:
        return float(np.mean([getattr(episode, field) for episode in self.episodes]))

    @property
    def tally(self) -> Counter[str]:
        return Counter(episode.ending for episode in self.episodes)


def viewing_rng(*key: int) -> Generator:
    """Random numbers for looking at an agent: a stream that no run learns from."""
    return np.random.default_rng(np.random.SeedSequence(key, spawn_key=(1,)))


def greedy_moves(
    world: World, estimate: Callable[[], Estimate], limit: int, rng: Generator, scenes: bool = False
) -> Iterator[Move]:
    """One episode. `world` is stepped, so give a twin."""
    restart, advance, _ = world.dynamics
    state = restart(world.physics, rng)
    for length in range(1, limit + 1):
        scene = world.scene(state) if scenes else None
        action, choice = greedy(estimate().q_at(state).tolist(), rng)
        outcome = advance(world.physics, state, action, rng)
        yield Move(state, scene, action, choice, outcome, outcome.terminated or length == limit)
        if outcome.terminated:
            return
        state = outcome.state


def greedy_episodes(
    world: World, estimate: Estimate, gamma: float, limit: int, rng: Generator
) -> Iterator[Episode]:
    """Fresh greedy episodes, without end."""
    world = world.twin()
    while True:
        outcomes = [move.outcome for move in greedy_moves(world, lambda: estimate, limit, rng)]
        rewards = np.array([outcome.reward for outcome in outcomes])
        last = outcomes[-1]
        yield Episode(
            [outcome.state for outcome in outcomes],
            float(rewards.sum()),
            float(rewards @ gamma ** np.arange(len(rewards))),
            math.fsum(outcome.score for outcome in outcomes),
            world.ending(last.detail if last.terminated else -1),
        )


def passes_test(world: World, estimate: Estimate, gamma: float, rng: Generator) -> bool | None:
    """Whether the greedy policy solves the world; None if the world has no test."""
    if isinstance(world, FiniteWorld):
        from simulator import exact  # scipy is slow to load

        model = world.model
        best = model.start_value(exact.optimal_q(model, gamma).max(axis=1))
        policy = action_probabilities(estimate.q(np.arange(model.size)), epsilon=0)
        reached = model.start_value(exact.policy_values(model, policy, gamma))
        return math.isfinite(best) and reached >= best - TOLERANCE * abs(best) - 1e-12
    goal = world.goal
    if goal is None or not isinstance(world, ContinuousWorld):
        return None
    episodes = greedy_episodes(world, estimate, gamma, world.step_limit, rng)
    grades = [goal.grade(next(episodes)) for _ in range(goal.episodes)]
    return math.fsum(grades) / len(grades) >= goal.pass_mark


class Policy:
    """The greedy policy for one episode of a stock environment, which asks at every frame."""

    def __init__(self, world: World, estimate: Estimate, rng: Generator) -> None:
        self._state_of, self._estimate, self._rng = world.state_of, estimate, rng
        self._hold = world.hold if isinstance(world, ContinuousWorld) else 1
        self._frames = self._action = 0

    def __call__(self, observation: Any) -> int:
        if self._frames % self._hold == 0:
            self._action, _ = greedy(self._estimate.q_at(self._state_of(observation)), self._rng)
        self._frames += 1
        return self._action
