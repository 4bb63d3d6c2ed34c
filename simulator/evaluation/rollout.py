"""Episodes played on a clone of the world, from which nothing is learned."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from agents.exploration import BY_USER, greedy
from agents.rule import Update
from simulator.engine.history import REWARDS_KEPT
from simulator.explain.equation import Equation, Term, error_line, target_line
from simulator.explain.step import Explanation, Move, Step, describe
from simulator.learners.policy import Estimate, Policy
from simulator.learners.ranking import ranking_at
from simulator.worlds.base import CUT_OFF, LONGEST_TEST, Episode, Outcome
from simulator.worlds.world import World


def viewing_rng(*key: int) -> Generator:
    """Random numbers for looking at an agent: a stream that no run learns from."""
    return np.random.default_rng(np.random.SeedSequence(key, spawn_key=(1,)))


def finished(
    world: World, states: list[Any], total: float, discounted: float, score: float, end: Outcome
) -> Episode:
    ending = world.narrator.ending(end.detail if end.terminated else -1)
    # Rounded, so that 125 steps of 0.08 seconds make 10.
    return Episode(states, total, discounted, round(score, 9), ending)


class Rollout:
    def __init__(self, world: World, gamma: float, limit: int, rng: Generator) -> None:
        world.limits.insist("evaluate")
        self.world, self._gamma, self._limit, self._rng = world.clone(), gamma, limit, rng
        self._restart()

    def reseed(self, rng: Generator) -> None:
        """Begin again, as a new one would."""
        self._rng = rng
        self._restart()

    def _restart(self) -> None:
        self.state: Any = self.world.dynamics.restart(self.world.physics, self._rng)
        self._rewards: list[float] = []  # the first of them, as a run keeps
        self._states: list[Any] = []  # the first that it acted from
        self._length, self._total, self._discounted, self._score = 0, 0.0, 0.0, 0.0

    def _move(self, policy: Policy, action: int | None = None, scene: Any = None) -> Move:
        state, choice = self.state, BY_USER
        if action is None:
            action, choice = policy.best_action(state, self._rng)
        outcome = self.world.dynamics.advance(self.world.physics, state, action, self._rng)
        self.state = outcome.state
        reward = float(outcome.reward)
        if self._length < REWARDS_KEPT:
            self._rewards.append(reward)
        if self._length < LONGEST_TEST:
            self._states.append(state)
        self._total += reward
        self._discounted += self._gamma**self._length * reward
        self._length += 1
        self._score += outcome.score
        last = outcome.terminated or outcome.detail == CUT_OFF or self._length >= self._limit
        return Move(state, scene, action, choice, outcome, bool(last))

    def shove(self, push: tuple[float, float]) -> None:
        self.state = self.world.shoved(self.state, push)

    def episode(self, policy: Policy, pause: Callable[[], object] = lambda: None) -> Episode:
        """A whole greedy one."""
        while (episode := self.play(policy)) is None:
            pause()
        self._restart()
        return episode

    def play(self, policy: Policy, action: int | None = None) -> Episode | None:
        """One step, greedy unless an action is given. Returns the episode if that was its last."""
        move = self._move(policy, action)
        if not move.last:
            return None
        sums = self._total, self._discounted, self._score
        episode = finished(self.world, self._states, *sums, move.outcome)
        return episode._replace(unkept=self._length - len(self._states))

    def step(self, policy: Policy, remark: str, action: int | None = None) -> Step:
        """One step, greedy unless an action is given, and the TD error that it would have."""
        move = self._move(policy, action, self.world.scene(self.state))
        if policy.estimate:
            explanation = _td_error(policy.estimate, move, self._gamma, remark)
        else:
            explanation = Explanation(None, Equation((), remark=remark))
        ranking = ranking_at(policy, self.world, move.state)
        step = describe(self.world, move, explanation, tuple(self._rewards), self._score, ranking)
        if move.last:
            self._restart()
        return step


def side_by_side(
    rollouts: Sequence[Rollout], policy: Policy, rng: Generator, pause: Callable[[], object]
) -> list[Episode]:
    """A greedy episode of each at once, since a network takes many states as fast as one."""
    playing = list(rollouts)
    episodes = []
    while playing:
        pause()
        choices = policy.choices([each.state for each in playing]).tolist()
        for rollout, best in zip(playing.copy(), choices, strict=True):
            if episode := rollout.play(policy, greedy(best, rng)[0]):
                episodes.append(episode)
                playing.remove(rollout)
    return episodes


def _td_error(estimate: Estimate, move: Move, gamma: float, remark: str) -> Explanation:
    """The target and the error of a step that changes nothing."""
    outcome = move.outcome
    old, next_value, best_next = estimate.appraise(move.state, move.action, outcome.state)
    if outcome.terminated:
        next_value, best_next, next_term = 0.0, (), None
    else:
        next_term = Term(estimate.next_symbol, next_value, "next")
        remark = f"{remark} {estimate.next_remark}".strip()
    target = outcome.reward + gamma * next_value
    lines = target_line(target, [outcome.reward], gamma, next_term), error_line(target, old)
    update = Update(old, next_value, target, target - old, old)
    return Explanation(update, Equation(lines, remark=remark), best_next)
