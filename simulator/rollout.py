"""Episodes played on a twin of the world, from which nothing is learned."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from agents.exploration import BY_USER
from agents.rule import Update
from simulator.equation import Equation, Term, error_line, target_line
from simulator.estimate import Estimate
from simulator.step import Explanation, Move, Step, describe
from simulator.worlds.base import CUT_OFF, Episode, Outcome, World


def viewing_rng(*key: int) -> Generator:
    """Random numbers for looking at an agent: a stream that no run learns from."""
    return np.random.default_rng(np.random.SeedSequence(key, spawn_key=(1,)))


def finished(
    world: World, states: list[Any], total: float, discounted: float, score: float, end: Outcome
) -> Episode:
    ending = world.ending(end.detail if end.terminated else -1)
    # Rounded, so that 125 steps of 0.08 seconds make 10.
    return Episode(states, total, discounted, round(score, 9), ending)


class Rollout:
    def __init__(self, world: World, gamma: float, limit: int, rng: Generator) -> None:
        world.insist("rehearse")
        self.world, self._gamma, self._limit, self._rng = world.twin(), gamma, limit, rng
        self._restart()

    def _restart(self) -> None:
        self.state: Any = self.world.dynamics.restart(self.world.physics, self._rng)
        self._rewards: list[float] = []
        self._score = 0.0

    def _move(self, estimate: Estimate, action: int | None = None, scene: Any = None) -> Move:
        state, choice = self.state, BY_USER
        if action is None:
            action, choice = estimate.best_action(state, self._rng)
        outcome = self.world.dynamics.advance(self.world.physics, state, action, self._rng)
        self.state = outcome.state
        self._rewards.append(float(outcome.reward))
        self._score += outcome.score
        last = outcome.terminated or outcome.detail == CUT_OFF or len(self._rewards) >= self._limit
        return Move(state, scene, action, choice, outcome, bool(last))

    def shove(self, push: tuple[float, float]) -> None:
        self.state = self.world.shoved(self.state, push)

    def episode(self, estimate: Estimate, pause: Callable[[], object] = lambda: None) -> Episode:
        """A whole greedy one."""
        moves = [self._move(estimate)]
        while not moves[-1].last:
            pause()
            moves.append(self._move(estimate))
        rewards, end = np.array(self._rewards), moves[-1].outcome
        discounted = float(rewards @ self._gamma ** np.arange(len(rewards)))
        states, score = [move.state for move in moves], self._score
        self._restart()
        return finished(self.world, states, float(rewards.sum()), discounted, score, end)

    def step(self, estimate: Estimate, remark: str, action: int | None = None) -> Step:
        """One step, greedy unless an action is given, with the error that it would teach."""
        move = self._move(estimate, action, self.world.scene(self.state))
        outcome, gamma = move.outcome, self._gamma
        old, best, best_next = estimate.appraise(move.state, move.action, outcome.state)
        next_value = 0.0 if outcome.terminated else best
        target = outcome.reward + gamma * next_value
        next_term = None if outcome.terminated else Term("max Q(s′,a′)", next_value, "next")
        lines = target_line(target, [outcome.reward], gamma, next_term), error_line(target, old)
        explanation = Explanation(
            Update(old, next_value, target, target - old, old),
            Equation(lines, remark=remark),
            () if outcome.terminated else best_next,
        )
        step = describe(self.world, move, explanation, tuple(self._rewards), self._score)
        if move.last:
            self._restart()
        return step
