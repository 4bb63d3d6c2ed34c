"""Tests the greedy policy at fixed step counts, away from the learner, and keeps the best."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from simulator.estimate import Estimate
from simulator.evaluation import Verdict, judge
from simulator.live.beat import keep_off_the_beat
from simulator.live.jobs import Workers
from simulator.live.thinning import worth_keeping
from simulator.loop import NEVER
from simulator.run import Run
from simulator.settings import Effect
from simulator.worlds.base import World
from simulator.worlds.finite import FiniteWorld

GROWTH = 0.08
NEWEST_VERDICTS = 150


class Trial(NamedTuple):
    step: int
    world: World
    gamma: float
    estimate: Estimate


class Champion(NamedTuple):
    verdict: Verdict
    estimate: Estimate


def _is_quick(world: World) -> bool:
    """Whether its test is worked out, and not played out."""
    return isinstance(world, FiniteWorld) or bool(world.exact_test)


class Judge:
    def __init__(self, run: Run, workers: Workers) -> None:
        self._run, self._workers = run, workers
        self.verdicts: dict[int, Verdict] = {}  # by step; replaced, never changed
        self.champion: Champion | None = None
        self._waiting: list[Trial] = []
        self._running: tuple[Trial, Future[Verdict]] | None = None

    def world_changed(self, twin: World) -> None:
        """Earlier verdicts stay on the curve, but say nothing of this world."""
        self._world, self.champion, self._waiting = twin, None, []
        self.due = self._run.steps + (0 if _is_quick(twin) else self._gap)

    def forget_from(self, step: int) -> None:
        """What came at or after this step is no longer this run's."""
        self.verdicts = {at: verdict for at, verdict in self.verdicts.items() if at < step}
        self._waiting = [trial for trial in self._waiting if trial.step < step]
        self.due = min(self.due, step + self._gap)
        if self._running and self._running[0].step >= step:
            self._running[1].cancel()
            self._running = None
        if self.champion and self.champion.verdict.step >= step:
            self.champion = None

    @property
    def _gap(self) -> int:
        return max(self._run.setup.tuning.effort // 12, 1)

    @property
    def _since(self) -> int:
        """The step from which the world has been as it is."""
        return next(
            (each.step for each in reversed(self._run.marks) if each.effect >= Effect.ANSWER), 0
        )

    @property
    def busy(self) -> bool:
        return self._running is not None

    def so_far(self) -> tuple[tuple[Verdict, ...], Verdict | None]:
        """The verdicts up to the run's step, and the latest if it is about the world as it is."""
        verdicts = tuple(each for at, each in self.verdicts.items() if at <= self._run.steps)
        return verdicts, verdicts[-1] if verdicts and verdicts[-1].step >= self._since else None

    def _is_behind(self) -> bool:
        """Whether a paused run deserves a test of its own, so that the badge is about this step."""
        if self._waiting or self._running or self.due == NEVER:
            return False
        latest = self.so_far()[1]
        if latest is None and self._since:  # it has learned, but in a world that has changed
            return True
        untested = self._run.steps - (latest.step if latest else 0)
        return untested > (0 if _is_quick(self._world) else self._gap / 10)

    def update(self, resting: bool) -> None:
        run = self._run
        if self._running and self._running[1].done():
            (trial, future), self._running = self._running, None
            self._accept(trial, future.result())
        if "rehearse" in run.world.cannot:
            self.due = NEVER
        due = run.steps >= self.due
        if due:
            self.due = run.steps + max(self._gap, int(GROWTH * (run.steps - self._since)))
        if due or (resting and self._is_behind()):
            self._waiting.append(
                Trial(run.steps, self._world, run.settings["gamma"], run.learner.estimate())
            )
            if len(self._waiting) > self._most_waiting:
                self._waiting = self._waiting[::-2][::-1]
        if self._waiting and not self._running:
            # When learning outruns judging, the newest goes first and the curve is filled in later.
            trial = self._waiting.pop()
            submit = self._submitter(trial)
            job = partial(
                judge,
                trial.world,
                trial.estimate,
                trial.gamma,
                run.setup.seed,
                trial.step,
                keep_off_the_beat,
            )
            self._running = trial, submit(job)

    def _submitter(self, trial: Trial) -> Callable[[Callable[[], Verdict]], "Future[Verdict]"]:
        if _is_quick(trial.world):
            return self._workers.solver.submit
        # A compiled test needs no process of its own, but may have to compile first.
        compiled = self._run.setup.compilable
        return self._workers.compiler.submit if compiled else self._workers.in_process

    @property
    def _most_waiting(self) -> int:
        """Each holds a copy of the agent, so there are few where that is large."""
        held = sum(
            array.nbytes
            for name, array in self._run.learner.arrays().items()
            if name in ("q", "weights")
        )
        return max(1, min(64, 2_000_000 // max(held, 1)))

    def _accept(self, trial: Trial, verdict: Verdict) -> None:
        verdicts = dict(sorted({**self.verdicts, verdict.step: verdict}.items()))
        steps, grades = np.array(list(verdicts)), np.array([v.grade for v in verdicts.values()])
        kept = worth_keeping(steps, -grades, self._run.steps, NEWEST_VERDICTS)
        self.verdicts = dict(compress(verdicts.items(), kept))
        if trial.world is self._world and (
            self.champion is None or verdict.rank >= self.champion.verdict.rank
        ):
            self.champion = Champion(verdict, trial.estimate)
