"""Tests the greedy policy at fixed step counts, away from the learner, and keeps the best."""

from concurrent.futures import Future
from functools import partial
from typing import NamedTuple

from simulator.estimate import Estimate
from simulator.evaluation import Verdict, judge
from simulator.live.jobs import Workers
from simulator.run import Run
from simulator.worlds.base import World
from simulator.worlds.finite import FiniteWorld

GROWTH = 0.08


class Trial(NamedTuple):
    step: int
    world: World
    gamma: float
    estimate: Estimate


class Champion(NamedTuple):
    verdict: Verdict
    estimate: Estimate


class Judge:
    def __init__(self, run: Run, workers: Workers) -> None:
        self._run, self._workers = run, workers
        self.verdicts: tuple[Verdict, ...] = ()
        self.latest: Verdict | None = None
        self.champion: Champion | None = None
        self._waiting: list[Trial] = []
        self._running: tuple[Trial, Future[Verdict]] | None = None

    def world_changed(self, twin: World) -> None:
        """Earlier verdicts stay on the curve, but say nothing of this world."""
        self._world, self.latest, self.champion = twin, None, None
        self._waiting, self._since, self.due = [], self._run.steps, self._run.steps
        if not isinstance(twin, FiniteWorld):
            self.due += self._gap

    @property
    def _gap(self) -> int:
        return max(self._run.setup.tuning.effort // 12, 1)

    @property
    def busy(self) -> bool:
        return self._running is not None

    def update(self) -> None:
        run = self._run
        if self._running and self._running[1].done():
            (trial, future), self._running = self._running, None
            self._accept(trial, future.result())
        if run.steps >= self.due:
            self.due = run.steps + max(self._gap, int(GROWTH * (run.steps - self._since)))
            estimate = run.learner.estimate()
            self._waiting.append(Trial(run.steps, self._world, run.settings["gamma"], estimate))
            # When learning outruns judging, the curve gets thinner, not later.
            if len(self._waiting) > self._most_waiting:
                self._waiting = self._waiting[::-2][::-1]
        if self._waiting and not self._running:
            trial = self._waiting.pop(0)
            finite = isinstance(trial.world, FiniteWorld)
            submit = self._workers.solver.submit if finite else self._workers.in_process
            job = partial(
                judge, trial.world, trial.estimate, trial.gamma, run.setup.seed, trial.step
            )
            self._running = trial, submit(job)

    @property
    def _most_waiting(self) -> int:
        if isinstance(self._world, FiniteWorld):
            return max(1, min(64, 20_000 // self._world.model.size))
        return 16 if self._world.dynamics.compilable else 3

    def _accept(self, trial: Trial, verdict: Verdict) -> None:
        self.verdicts += (verdict,)
        if trial.world is self._world:
            self.latest = verdict
            if self.champion is None or verdict.rank >= self.champion.verdict.rank:
                self.champion = Champion(verdict, trial.estimate)
