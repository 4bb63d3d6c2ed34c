"""Evaluating a frozen policy. Nothing here touches a run or its random numbers."""

import math
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from simulator.engine.compiler import WORTH_COMPILING
from simulator.evaluation.exact_solution import TOLERANCE
from simulator.evaluation.rollout import Rollout, finished, side_by_side, viewing_rng
from simulator.learners.policy import EpisodePlayer, Policy
from simulator.worlds.base import Episode
from simulator.worlds.gym import as_gym
from simulator.worlds.world import FiniteWorld, World

FIRST_ROUNDS, ROUND = (4, 6), 10  # the episodes in each round of a test


class Patience(NamedTuple):
    """When a test gives up on a policy. It never passes one before its last episode."""

    least: int  # episodes that are always played
    errors: float  # the standard errors by which it must then be short of the pass mark


USUAL = Patience(10, 2.5)
# For when a better policy is soon to come. Whatever passes this way passes the usual way too.
HASTY = Patience(4, 1.0)


class Evaluation(NamedTuple):
    """How the greedy policy did at one step of a run."""

    step: int
    means: dict[str, float]  # of the fields of its episodes; on a finite world, exact
    solved: bool | None  # None if the world has no test, or this one was not played to a verdict
    grade: float
    predicted: float | None  # its V at the start, if it has one, to compare with the return
    tally: Counter[str]  # how its episodes ended
    lost: bool = False  # on a finite world: its value would pass, but it does not arrive
    basis: str = ""  # the test and the world that it was about, where a window has noted them

    @property
    def rank(self) -> tuple[bool, float, float]:
        return bool(self.solved), self.grade, self.means["discounted"]


def latest_verdict(evaluations: Sequence[Evaluation], world: World) -> Evaluation | None:
    """The latest, passing over any that were not played far enough to tell."""
    told = (each for each in evaluations[::-1] if each.solved is not None or not world.scoring.goal)
    return next(told, None)


class Played(NamedTuple):
    """What a test keeps of an episode."""

    total: float
    discounted: float
    score: float
    length: int
    grade: float
    ending: str
    start: Any


@dataclass(frozen=True, eq=False)
class GreedyTest:
    """A policy's test, where episodes are played and not worked out.

    It is in rounds. Each has its own random numbers, so they can be played in any process.
    """

    world: World
    policy: Policy
    gamma: float
    seed: int
    step: int
    _rollouts: list[Rollout] = field(default_factory=list, init=False)  # kept for later rounds

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process makes its own copies of the world."""
        return GreedyTest, (self.world, self.policy, self.gamma, self.seed, self.step)

    @property
    def rounds(self) -> list[int]:
        """How many episodes each has."""
        scoring = self.world.scoring
        count = scoring.goal.episodes if scoring.goal else scoring.episodes
        ends = [*accumulate(FIRST_ROUNDS), *range(sum(FIRST_ROUNDS) + ROUND, count, ROUND)]
        edges = 0, *(end for end in ends if end < count), count
        return [end - start for start, end in pairwise(edges)]

    def play(self, number: int, pause: Callable[[], object] = lambda: None) -> list[Played]:
        """One round, during which it calls `pause` often."""
        world, policy, gamma, count = self.world, self.policy, self.gamma, self.rounds[number]
        rng = viewing_rng(self.seed, self.step, number)
        if self.step > WORTH_COMPILING and (player := policy.compiled_player(world, gamma, rng)):
            episodes = [_compiled_episode(world, player, pause) for _ in range(count)]
        elif policy.network and (world.preset or not as_gym(world)):  # or it may be dear to copy
            episodes = side_by_side(self._begun(count, rng), policy, rng, pause)
        else:
            (rollout,) = self._begun(1, rng)
            episodes = [rollout.episode(policy, pause) for _ in range(count)]
        grade = world.scoring.goal.grade if world.scoring.goal else attrgetter("total")
        return [
            Played(
                each.total, each.discounted, each.score, each.length, float(grade(each)),
                each.ending, each.states[0],
            )
            for each in episodes
        ]  # fmt: skip

    def _begun(self, count: int, rng: Generator) -> list[Rollout]:
        for rollout in self._rollouts[:count]:
            rollout.reseed(rng)
        while len(self._rollouts) < count:
            self._rollouts.append(Rollout(self.world, self.gamma, self.world.step_limit, rng))
        return self._rollouts[:count]

    def play_on(
        self,
        played: Sequence[Played],
        pause: Callable[[], object],
        patience: Patience = USUAL,
        seconds: float = math.inf,
    ) -> list[Played]:
        """After those of its first rounds, until it is over or a round ends after `seconds`."""
        deadline, played = time.monotonic() + seconds, list(played)
        first = [0, *accumulate(self.rounds)].index(len(played))
        for number in range(first, len(self.rounds)):
            played += self.play(number, pause)
            if self.is_over(played, patience) or time.monotonic() > deadline:
                break
        return played

    def is_over(self, played: Sequence[Played], patience: Patience = USUAL) -> bool:
        """Whether these, of its first rounds, are all that it needs."""
        goal, count, left = self.world.scoring.goal, len(played), sum(self.rounds) - len(played)
        if not (left and goal and count >= patience.least):
            return not left
        grades = np.array([each.grade for each in played])
        # How far the mean of the whole test is likely to be from the mean so far.
        error = grades.std(ddof=1) * math.sqrt(left / (count * goal.episodes))
        return bool(grades.mean() + patience.errors * error < goal.pass_mark)

    def result(self, played: Sequence[Played]) -> Evaluation:
        scoring, step = self.world.scoring, self.step
        means = {
            name: float(np.mean([getattr(each, name) for each in played]))
            for name in ("total", "discounted", "score", "length")
        }
        grade = math.fsum(each.grade for each in played) / len(played)
        predicted = _mean_value(self.policy, [each.start for each in played])
        tally = Counter(each.ending for each in played)
        if scoring.exact_test:
            error = error_of(self.world, self.policy)
            return Evaluation(step, means, error <= TOLERANCE, -error, predicted, tally)
        goal = scoring.goal
        solved = len(played) == goal.episodes and grade >= goal.pass_mark if goal else None
        return Evaluation(step, means, solved, grade, predicted, tally)


def evaluate_policy(
    world: World,
    policy: Policy,
    gamma: float,
    seed: int,
    step: int,
    pause: Callable[[], object] = lambda: None,
    patience: Patience = USUAL,
) -> Evaluation:
    """Put the greedy policy to the world's test. While it plays, it calls `pause` often."""
    if world.finite:
        return _evaluate_exactly(world.finite, policy, gamma, step)
    test = GreedyTest(world, policy, gamma, seed, step)
    return test.result(test.play_on((), pause, patience))


def evaluate_for_a_while(
    test: GreedyTest, played: Sequence[Played], seconds: float, pause: Callable[[], object]
) -> tuple[Evaluation, list[Played]]:
    """How it has done so far, and unless that settles it, the episodes to go on from."""
    if finite := test.world.finite:
        return _evaluate_exactly(finite, test.policy, test.gamma, test.step), []
    played = test.play_on(played, pause, seconds=math.inf if is_exact(test.world) else seconds)
    evaluation = test.result(played)
    return (evaluation, []) if test.is_over(played) else (evaluation._replace(solved=None), played)


def is_exact(world: World) -> bool:
    """Whether its test is worked out, and not played out."""
    return bool(world.finite or world.scoring.exact_test)


def passes(
    world: World, policy: Policy, gamma: float, seed: int, step: int, patience: Patience = USUAL
) -> bool | None:
    """Only the verdict of `evaluate_policy`, for which some worlds need play no episode."""
    if world.scoring.exact_test:
        return error_of(world, policy) <= TOLERANCE
    if not (world.finite or world.scoring.goal):
        return None
    return evaluate_policy(world, policy, gamma, seed, step, patience=patience).solved


def start_up() -> None:
    """A job for a new process, which then imports all that a test needs before one is due."""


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
    values = policy.estimate.state_values(states) if policy.estimate else policy.learned_v(states)
    return None if values is None else float(values.mean())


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
        self._state: Any = None

    def __call__(self, observation: Any) -> Any:
        if self._frames % self._world.hold == 0:
            self._state = self._world.state_after(self._state, self._action, observation)
            self._action, _ = self._policy.best_action(self._state, self._rng)
        self._frames += 1
        return self._world.actions.own(self._action)
