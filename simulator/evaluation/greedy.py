"""Evaluating a frozen policy. Nothing here touches a run or its random numbers."""

import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from simulator.engine.compiler import WORTH_COMPILING
from simulator.evaluation.exact_solution import TOLERANCE
from simulator.evaluation.rollout import Rollout, finished, viewing_rng
from simulator.learners.policy import EpisodePlayer, Policy
from simulator.worlds.base import Episode
from simulator.worlds.world import FiniteWorld, World

# A policy is failed early if its first episodes miss the pass mark by more than this share of it.
FIRST_EPISODES, SHORTFALL = 20, 0.4


class Evaluation(NamedTuple):
    """How the greedy policy did at one step of a run."""

    step: int
    means: dict[str, float]  # of the fields of its episodes; on a finite world, exact
    solved: bool | None
    grade: float
    predicted: float | None  # its V at the start, if it has one, to compare with the return
    tally: Counter[str]  # how its episodes ended
    lost: bool = False  # on a finite world: its value would pass, but it does not arrive
    basis: str = ""  # the test and the world that it was about, where a window has noted them

    @property
    def rank(self) -> tuple[bool, float, float]:
        return bool(self.solved), self.grade, self.means["discounted"]


def evaluate_policy(
    world: World,
    policy: Policy,
    gamma: float,
    seed: int,
    step: int,
    pause: Callable[[], object] = lambda: None,
) -> Evaluation:
    """Put the greedy policy to the world's test. While it plays, it calls `pause` often."""
    if world.finite:
        return _evaluate_exactly(world.finite, policy, gamma, step)
    goal = world.scoring.goal
    rng = viewing_rng(seed, step)
    if step > WORTH_COMPILING and (player := policy.compiled_player(world, gamma, rng)):
        play = partial(_compiled_episode, world, player, pause)
    else:
        play = partial(Rollout(world, gamma, world.step_limit, rng).episode, policy, pause)
    count = FIRST_EPISODES if goal else world.scoring.episodes
    episodes = [play() for _ in range(count)]
    if goal and np.mean([goal.grade(each) for each in episodes]) >= _least_grade(goal.pass_mark):
        episodes += [play() for _ in range(goal.episodes - FIRST_EPISODES)]
    means = {
        field: float(np.mean([getattr(each, field) for each in episodes]))
        for field in ("total", "discounted", "score", "length")
    }
    grade = math.fsum(map(goal.grade, episodes)) / len(episodes) if goal else means["total"]
    predicted = _mean_value(policy, [each.states[0] for each in episodes])
    tally = Counter(each.ending for each in episodes)
    if world.scoring.exact_test:
        error = error_of(world, policy)
        return Evaluation(step, means, error <= TOLERANCE, -error, predicted, tally)
    solved = grade >= goal.pass_mark if goal else None
    return Evaluation(step, means, solved, grade, predicted, tally)


def error_of(world: World, policy: Policy) -> float:
    """How far the greedy policy is from the best, in a world that has an `exact_test`."""
    rng = viewing_rng(0)
    return world.scoring.policy_error(lambda state: policy.best_action(state, rng)[0])


def _compiled_episode(world: World, player: EpisodePlayer, pause: Callable[[], object]) -> Episode:
    pause()
    states, result = player()
    sums = result.progress
    return finished(world, states, sums.total, sums.discounted, sums.score, result.outcome)


def _mean_value(policy: Policy, states: Any) -> float | None:
    return float(policy.estimate.state_values(states).mean()) if policy.estimate else None


def _least_grade(pass_mark: float) -> float:
    return pass_mark - SHORTFALL * abs(pass_mark)


def _evaluate_exactly(world: FiniteWorld, policy: Policy, gamma: float, step: int) -> Evaluation:
    from simulator.evaluation.standard import standard_of  # scipy is slow to load

    model = world.model
    probabilities = policy.action_probabilities(np.arange(model.size))
    values, solved, lost = standard_of(model, gamma).test(probabilities)
    means = {"discounted": model._replace(starts=model.openings).start_value(values)}
    predicted = _mean_value(policy, model.openings)
    return Evaluation(step, means, solved, model.start_value(values), predicted, Counter(), lost)


class EnvPolicy:
    """The greedy policy for one episode of a stock environment, which asks at every frame."""

    def __init__(self, world: World, policy: Policy, rng: Generator) -> None:
        self._world, self._policy, self._rng = world, policy, rng
        self._frames = self._action = 0

    def __call__(self, observation: Any) -> Any:
        if self._frames % self._world.hold == 0:
            self._action, _ = self._policy.best_action(self._world.state_of(observation), self._rng)
        self._frames += 1
        return self._world.actions.own(self._action)
