"""Keeps a finite world's exact answer up to date, and tracks the agent's distance from it.

It does nothing on any other world, or for an agent that learns no Q values.
"""

from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.analysis.stall import Stall, diagnose, has_stalled
from simulator.engine.loop import NEVER
from simulator.evaluation.exact_solution import ExactSolution, solve
from simulator.run.run import Run
from simulator.session.jobs import Worker
from simulator.session.thinning import worth_keeping
from simulator.worlds.world import FiniteWorld, World

SAMPLE_GROWTH = 0.015
NEWEST_SAMPLES = 600


class Check(NamedTuple):
    solution: ExactSolution  # may be a moment behind the world while the next is being solved
    distances: Array  # rows of step and distance
    stall: Stall | None


class ErrorTracker:
    def __init__(self, run: Run, solver: Worker) -> None:
        self._run, self._solver = run, solver
        self._solution: ExactSolution | None = None
        self._unsolved: FiniteWorld | None = None
        self._solving: Future[ExactSolution] | None = None
        self.distances = np.zeros((0, 2))
        self._stall: Stall | None = None
        self.start_afresh()

    def world_changed(self, clone: World) -> None:
        policy = self._run.learner.policy(False)
        if not ((world := clone.finite) and (policy.estimate or policy.chances([0]) is not None)):
            return
        before = self._so_far()
        if self._solving:
            self._solving.cancel()
        elif self._run.steps and len(before) and not self._unsolved:
            # So that the curve jumps at the change, from where it stood before any at this step.
            at = self._run.steps - 0.01
            edge = at, before[before[:, 0] >= min(at, before[-1, 0])][0, 1]
            later = self.distances[len(before) :]
            self.distances = np.vstack([before[before[:, 0] < at], edge, later])
        self._unsolved, self._solving = world, None
        if self._solution and self._solution.q.shape[0] != world.model.size:
            self._solution = None

    def start_afresh(self) -> None:
        """Something was changed, so what came before says nothing about a stall."""
        self._since, self._stall = self._run.steps, None
        self._tries_before = self._tries()
        self._due = NEVER if self._tries_before is None else self._run.steps

    def load_state_dict(self, distances: Array) -> None:
        self.distances = distances

    def forget_from(self, step: int) -> None:
        self.distances = self.distances[self.distances[:, 0] < step]

    def _so_far(self) -> Array:
        return self.distances[self.distances[:, 0] <= self._run.steps]

    def _tries(self) -> Array | None:
        world, estimate = self._run.world.finite, self._run.learner.estimate(frozen=False)
        return estimate.visits(np.arange(world.model.size)) if world and estimate else None

    @property
    def solving(self) -> bool:
        return bool(self._solving or self._unsolved)

    @property
    def news(self) -> object:
        return self._solution, self._due

    @property
    def steps_allowed(self) -> int:
        """How far learning may go before the next sample. It waits for the very first answer."""
        waiting = self.solving and not len(self.distances)
        return 0 if waiting else NEVER if self.solving else max(self._due - self._run.steps, 1)

    def update(self, resting: bool) -> None:
        run = self._run
        if world := self._unsolved:
            job, self._unsolved = partial(solve, world, run.settings["gamma"]), None
            self._solving = self._solver.submit(job)
        if self._solving and self._solving.done():
            solved, self._solving = self._solving, None
            self._solution, self._due = solved.result(), run.steps
        # At rest the figure on the screen must be about this very step.
        due = run.steps >= self._due or (resting and run.steps not in self.distances[:, 0])
        if due and self._solution and not self._solving:
            self._sample(self._solution)

    def _sample(self, solution: ExactSolution) -> None:
        run, estimate = self._run, self._run.learner.estimate(frozen=False)
        if estimate is None:  # it is shown the answer, but has no Q to measure against it
            self._due = NEVER
            return
        effort, worst = run.setup.tuning.effort, solution.distance(estimate)
        self._due = run.steps + int(max(1, effort / 300, SAMPLE_GROWTH * (run.steps - self._since)))
        before, after = self.distances[:, 0] < run.steps, self.distances[:, 0] > run.steps
        rows = np.vstack([self.distances[before], (run.steps, worst.size), self.distances[after]])
        self.distances = rows[worth_keeping(rows[:, 0], rows[:, 1], run.steps, NEWEST_SAMPLES)]
        so_far = self._so_far()
        steps, sizes = so_far[so_far[:, 0] >= self._since].T
        self._stall = None
        if run.agent.acts and has_stalled(steps, sizes, solution, effort):
            tries = self._tries()
            if tries is not None and self._tries_before is not None:
                self._stall = diagnose(run, solution, worst, tries - self._tries_before)

    def check(self) -> Check | None:
        return Check(self._solution, self._so_far(), self._stall) if self._solution else None
