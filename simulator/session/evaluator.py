"""Tests the greedy policy as it learns, away from the learner, and keeps the best.

A test that is played out goes a few episodes at a time. The first few put a point on the curve.
One test at a time is played on to its verdict, taking turns with the first episodes of newer ones.
"""

import hashlib
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from simulator.common.settings import Effect, Values
from simulator.engine.loop import NEVER
from simulator.evaluation.greedy import (
    Evaluation,
    GreedyTest,
    Played,
    evaluate_for_a_while,
    is_exact,
    latest_verdict,
)
from simulator.learners.policy import Policy
from simulator.run.run import Run
from simulator.session.frame_clock import yield_to_frame
from simulator.session.jobs import Workers
from simulator.session.thinning import worth_keeping
from simulator.worlds.gym import as_gym
from simulator.worlds.gym.arguments import Argument
from simulator.worlds.world import World

GROWTH = 0.08
NEWEST_EVALUATIONS = 150
# An agent that forgets can get worse at any time, so its evaluation lasts this many efforts.
FORGETFUL_EFFORTS = 4
EARLIER_BEST_POLICIES = 3
MOST_WAITING, WAITING_BYTES = 64, 2_000_000  # each waiting test holds a copy of the policy
TURN_SECONDS = 0.12  # a test's turn ends with the first round that ends after this long
OFTEN_SECONDS = 0.3  # however long the run, fast learning is tested this often
RECENT_SECONDS = 2.5  # however fast the learning, a test lasts this long
# Part of every evaluation's basis. Raise it when a test changes, and saved ones stop counting.
TEST_VERSION = 2


class PendingTest(NamedTuple):
    step: int
    world: World
    gamma: float
    policy: Policy
    basis: str
    taken: float  # when its policy was, by `time.monotonic`
    played: Sequence[Played] = ()


class BestPolicy(NamedTuple):
    evaluation: Evaluation
    policy: Policy


def _basis(world: World, settings: Values) -> str:
    """Differs whenever the test, the map or a setting that bears on the answer does."""
    names = [
        name
        for name, each in world.settings.items()
        if each.effect >= Effect.ANSWER and not isinstance(each, Argument)  # fixed for the run
    ]
    digest = hashlib.sha256(repr([TEST_VERSION, *(settings[name] for name in names)]).encode())
    if (gym := as_gym(world)) and gym.origin.file:
        digest.update(gym.origin.file.text.encode())
    if layout := world.layout:
        jumps = [(*jump.source, *jump.target, jump.reward) for jump in layout.jumps]
        for part in (layout.shape, layout.cells, layout.rewards, layout.wind, jumps):
            digest.update(np.asarray(part, float).tobytes())
    return digest.hexdigest()[:16]


class Evaluator:
    def __init__(self, run: Run, workers: Workers) -> None:
        self._run, self._workers = run, workers
        self.evaluations: dict[int, Evaluation] = {}  # by step; replaced, never changed
        self.best_policy: BestPolicy | None = None
        self._earlier: list[BestPolicy] = []  # of the world as it was before the latest changes
        self._waiting: list[PendingTest] = []
        self._unfinished: list[PendingTest] = []  # the one being played on, and the newest other
        self._running: tuple[PendingTest, Future[tuple[Evaluation, list[Played]]]] | None = None
        self._latest: PendingTest | None = None  # the newest that has a result
        self._played_on = False  # whether the last turn went to an unfinished test

    def world_changed(self, clone: World) -> None:
        """Earlier evaluations stay on the curve, but say nothing of this world."""
        self._world, self._basis, self._waiting = clone, _basis(clone, self._run.settings), []
        known = [*self._earlier, self.best_policy] if self.best_policy else self._earlier
        best = self.best_policy = next(filter(self._is_of_this_world, known), None)
        self._earlier = [each for each in known if each is not best][-EARLIER_BEST_POLICIES:]
        self._due = self._run.steps + (0 if is_exact(clone) else self._gap)

    def _is_of_this_world(self, best: BestPolicy) -> bool:
        return best.evaluation.basis == self._basis

    def load_state_dict(self, evaluations: dict[int, Evaluation], best: BestPolicy | None) -> None:
        """Take on those of a file, or of the run that this is a copy of."""
        self.evaluations = evaluations
        self.best_policy = best if best and self._is_of_this_world(best) else None

    def forget_from(self, step: int) -> None:
        """What came at or after this step is no longer this run's."""
        self.evaluations = {at: each for at, each in self.evaluations.items() if at < step}
        self._waiting = [test for test in self._waiting if test.step < step]
        self._unfinished = [test for test in self._unfinished if test.step < step]
        self._due, self._latest = min(self._due, step + self._gap), None
        if self._running and self._running[0].step >= step:
            self._running[1].cancel()
            self._running = None
        if self.best_policy and self.best_policy.evaluation.step >= step:
            self.best_policy = None
        self._earlier = [each for each in self._earlier if each.evaluation.step < step]

    @property
    def _gap(self) -> int:
        return max(self._run.setup.tuning.effort // 12, 1)

    @property
    def _since(self) -> int:
        """The step of the latest change of any kind."""
        return self._run.marks[-1].step if self._run.marks else 0

    def _interval(self, step: int) -> int:
        """From a test at this step to the next. After a change they are close again."""
        return max(self._gap, int(GROWTH * (step - self._since)))

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def steps_allowed(self) -> int:
        """How far learning may go before the next test."""
        return max(self._due - self._run.steps, 1)

    def so_far(self) -> tuple[tuple[Evaluation, ...], Evaluation | None]:
        """The evaluations up to the run's step, and the latest verdict if it is still current."""
        evaluations = tuple(each for at, each in self.evaluations.items() if at <= self._run.steps)
        verdict = latest_verdict(evaluations, self._world)
        is_current = verdict and self._bears(verdict) and self._is_current(evaluations[-1])
        return evaluations, verdict if is_current else None

    def _bears(self, test: Evaluation | PendingTest) -> bool:
        """It is about this world, nothing was changed since, and it cannot be long forgotten."""
        setup, steps = self._run.setup, self._run.steps
        lasts = FORGETFUL_EFFORTS * setup.tuning.effort if setup.agent.forgets else NEVER
        return test.basis == self._basis and max(self._since, steps - lasts) <= test.step <= steps

    def _is_current(self, test: Evaluation | PendingTest) -> bool:
        """It bears on the run, and the next is not long overdue."""
        is_near = self._run.steps <= test.step + 2 * self._interval(test.step)
        latest = self._latest
        is_recent = latest and latest.step == test.step and self._age < RECENT_SECONDS
        return self._bears(test) and bool(is_near or is_recent)

    @property
    def _age(self) -> float:
        """Of the newest policy whose test was played out, in seconds."""
        return time.monotonic() - self._latest.taken if self._latest else 0.0

    def _is_behind(self, resting: bool) -> bool:
        """Whether to test now, out of turn, so that the curve and the badge are about this step."""
        if self._running:
            return False
        steps, (evaluations, current) = self._run.steps, self.so_far()
        if self._latest and self._age > OFTEN_SECONDS and steps >= self._latest.step + self._gap:
            return all(each.step != steps for each in self._waiting)
        if self._waiting and not resting:
            return False
        tests = current, *self._unfinished, *self._waiting
        tested = [each.step for each in tests if each and self._is_current(each)]
        if not tested and (evaluations or self._since):
            return True
        untested = steps - max(tested, default=0)
        return resting and untested > (0 if is_exact(self._world) else self._gap / 10)

    def update(self, resting: bool) -> None:
        run = self._run
        if self._running and self._running[1].done():
            (test, future), self._running = self._running, None
            evaluation, played = future.result()
            self._accept(test._replace(played=played), evaluation._replace(basis=test.basis))
        if "evaluate" in run.world.limits.cannot:
            self._due = NEVER
            return
        # A change, or going back, brings the next test nearer.
        due, latest = run.steps >= self._due, run.steps + self._interval(run.steps)
        self._due = latest if due else min(self._due, latest)
        if due or self._is_behind(resting):
            gamma, policy = run.settings["gamma"], run.learner.policy()
            now = time.monotonic()
            self._waiting.append(
                PendingTest(run.steps, self._world, gamma, policy, self._basis, now)
            )
            if len(self._waiting) > min(MOST_WAITING, WAITING_BYTES // max(policy.nbytes, 1) or 1):
                self._waiting = self._waiting[::-2][::-1]  # every other one, keeping the newest
        if not self._running and (chosen := self._take_next(resting)):
            step, world, gamma, policy, *_, so_far = chosen
            greedy = GreedyTest(world, policy, gamma, run.setup.seed, step)
            job = partial(evaluate_for_a_while, greedy, so_far, TURN_SECONDS, yield_to_frame)
            self._running, self._played_on = (chosen, self._submitter(chosen)(job)), bool(so_far)

    def _take_next(self, resting: bool) -> PendingTest | None:
        """When tests fall behind, the newest goes first and the curve is filled in later."""
        unfinished = list(filter(self._bears, self._unfinished))
        self._unfinished = unfinished[-1:] if resting else unfinished
        has_new = self._waiting and self._is_newest(self._waiting[-1])
        if self._unfinished and not (has_new and (self._played_on or resting)):
            return self._unfinished.pop(0)
        return self._waiting.pop() if self._waiting else None

    def _is_newest(self, test: PendingTest) -> bool:
        return not any(test.step < step <= self._run.steps for step in self.evaluations)

    def _submitter(self, test: PendingTest) -> Callable[..., "Future[Any]"]:
        if is_exact(test.world):
            return self._workers.solver.submit
        # A compiled test needs no process of its own, but may have to compile first.
        compiled = self._run.setup.compilable
        return self._workers.compiler.submit if compiled else self._workers.in_process

    def _accept(self, test: PendingTest, evaluation: Evaluation) -> None:
        is_newest = self._is_newest(test)
        if is_newest and not is_exact(test.world):
            self._latest = test
        if test.played and self._played_on:
            self._unfinished.insert(0, test)
        elif test.played and is_newest:
            self._unfinished[1:] = [test]
        evaluations = dict(sorted({**self.evaluations, evaluation.step: evaluation}.items()))
        steps = np.array(list(evaluations))
        grades = np.array([each.grade for each in evaluations.values()])
        kept = worth_keeping(steps, -grades, self._run.steps, NEWEST_EVALUATIONS)
        self.evaluations = dict(compress(evaluations.items(), kept))
        if not test.played:
            self._keep_if_best(test, evaluation)

    def _keep_if_best(self, test: PendingTest, evaluation: Evaluation) -> None:
        # One whose policy is no longer at hand may still have done better.
        others = *self.evaluations.values(), self.best_policy and self.best_policy.evaluation
        ranks = (
            each.rank
            for each in others
            if each
            and each.basis == self._basis
            and (each.solved is None) == (evaluation.solved is None)
        )
        if test.basis == self._basis and evaluation.rank >= max(ranks, default=evaluation.rank):
            self.best_policy = BestPolicy(evaluation, test.policy)
