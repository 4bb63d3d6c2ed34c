"""The greedy policy played at a watchable pace on a twin world, while training runs on."""

from collections.abc import Iterator

import numpy as np

from agents.exploration import best_actions
from agents.rule import Update
from simulator.equation import Equation, Term, error_line, target_line
from simulator.estimate import Estimate
from simulator.evaluation import greedy_moves, viewing_rng
from simulator.live.snapshot import RunView
from simulator.step import Explanation, Move, Step, describe


class Demonstration:
    """It always acts on the newest `run`, so it improves in mid-episode."""

    def __init__(self, run: RunView) -> None:
        self.run = run
        self.estimate = run.estimate  # that chose the latest step
        self._world = run.world.twin()
        self._rng = viewing_rng(run.setup.seed, run.steps)

    def steps(self) -> Iterator[Step]:
        while True:
            rewards, score = [], 0.0
            limit = self.run.settings["max_steps"]
            for move in greedy_moves(self._world, self._look, limit, self._rng, True):
                rewards.append(float(move.outcome.reward))
                score += move.outcome.score
                yield describe(self._world, move, self._explain(move), tuple(rewards), score)

    def _look(self) -> Estimate:
        self.estimate = self.run.estimate
        return self.estimate

    def _explain(self, move: Move) -> Explanation:
        outcome, gamma = move.outcome, self.run.settings["gamma"]
        here, there = self.estimate.q([move.state, outcome.state])
        old, next_value = here[move.action], 0.0 if outcome.terminated else there.max()
        target = outcome.reward + gamma * next_value
        next_term = None if outcome.terminated else Term("max Q(s′,a′)", next_value, "next")
        lines = target_line(target, [outcome.reward], gamma, next_term), error_line(target, old)
        return Explanation(
            Update(old, next_value, target, target - old, old),
            Equation(lines, remark="A demonstration: nothing is learned from it."),
            () if outcome.terminated else tuple(np.flatnonzero(best_actions(there)).tolist()),
        )
