"""Judging a frozen policy. Nothing here touches a run or its random numbers."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from agents.exploration import action_probabilities, greedy
from simulator.estimate import Estimate
from simulator.step import Move
from simulator.truth import optimal_q
from simulator.worlds.base import Episode, World
from simulator.worlds.continuous import ContinuousWorld
from simulator.worlds.finite import FiniteWorld

# A finite world is solved when the greedy policy is within this share of the best.
TOLERANCE = 0.01
# Elsewhere a policy whose first episodes fall this far short is failed without the rest.
FIRST_LOOK, HOPELESS = 20, 0.6


class Verdict(NamedTuple):
    """How the greedy policy did at one step of a run."""

    step: int
    means: dict[str, float]  # of the fields of its episodes; on a finite world, exact
    solved: bool | None
    grade: float
    predicted: float  # its own max Q at the start, which the discounted return should match
    tally: Counter[str]

    @property
    def rank(self) -> tuple[bool, float, float]:
        return bool(self.solved), self.grade, self.means["discounted"]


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
        moves = list(greedy_moves(world, lambda: estimate, limit, rng))
        outcomes = [move.outcome for move in moves]
        rewards = np.array([outcome.reward for outcome in outcomes])
        last = outcomes[-1]
        yield Episode(
            [move.state for move in moves],
            float(rewards.sum()),
            float(rewards @ gamma ** np.arange(len(rewards))),
            math.fsum(outcome.score for outcome in outcomes),
            world.ending(last.detail if last.terminated else -1),
        )


def judge(world: World, estimate: Estimate, gamma: float, seed: int, step: int) -> Verdict:
    """Put the greedy policy to the world's test."""
    if isinstance(world, FiniteWorld):
        return _judge_exactly(world, estimate, gamma, step)
    goal = world.goal
    fresh = greedy_episodes(world, estimate, gamma, world.step_limit, viewing_rng(seed, step))
    episodes = list(islice(fresh, FIRST_LOOK))
    if goal and np.mean([goal.grade(each) for each in episodes]) >= HOPELESS * goal.pass_mark:
        episodes += islice(fresh, goal.episodes - len(episodes))
    means = {
        field: float(np.mean([getattr(each, field) for each in episodes]))
        for field in ("total", "discounted", "score", "length")
    }
    grade = math.fsum(map(goal.grade, episodes)) / len(episodes) if goal else means["total"]
    predicted = float(estimate.state_values([each.states[0] for each in episodes]).mean())
    tally = Counter(each.ending for each in episodes)
    return Verdict(step, means, grade >= goal.pass_mark if goal else None, grade, predicted, tally)


def _judge_exactly(world: FiniteWorld, estimate: Estimate, gamma: float, step: int) -> Verdict:
    from simulator import exact  # scipy is slow to load

    model, states = world.model, np.arange(world.model.size)
    best = model.start_value(optimal_q(world, gamma).max(axis=1))
    policy = action_probabilities(estimate.choices(states), epsilon=0)
    values = exact.policy_values(model, policy, gamma)
    reached = model.start_value(values)
    solved = math.isfinite(best) and reached >= best - (TOLERANCE * abs(best) or 1e-12)
    means = {"discounted": model._replace(starts=model.openings).start_value(values)}
    predicted = float(estimate.state_values(model.openings).mean())
    return Verdict(step, means, solved, reached, predicted, Counter())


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
