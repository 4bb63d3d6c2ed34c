"""Tests the greedy policy at fixed step counts, away from the learner, and keeps the best."""

import hashlib
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from simulator.common.settings import Effect, Values
from simulator.engine.loop import NEVER
from simulator.evaluation.greedy import Evaluation, evaluate_policy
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
# Part of every evaluation's basis. Raise it when a test changes, and saved ones stop counting.
TEST_VERSION = 2


class PendingTest(NamedTuple):
    step: int
    world: World
    gamma: float
    policy: Policy
    basis: str


class BestPolicy(NamedTuple):
    evaluation: Evaluation
    policy: Policy


def _is_quick(world: World) -> bool:
    """Whether its test is worked out, and not played out."""
    return bool(world.finite or world.scoring.exact_test)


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
        self._running: tuple[PendingTest, Future[Evaluation]] | None = None

    def world_changed(self, clone: World) -> None:
        """Earlier evaluations stay on the curve, but say nothing of this world."""
        self._world, self._basis, self._waiting = clone, _basis(clone, self._run.settings), []
        known = [*self._earlier, self.best_policy] if self.best_policy else self._earlier
        best = self.best_policy = next(filter(self._is_of_this_world, known), None)
        self._earlier = [each for each in known if each is not best][-EARLIER_BEST_POLICIES:]
        self._due = self._run.steps + (0 if _is_quick(clone) else self._gap)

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
        self._due = min(self._due, step + self._gap)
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
        """The evaluations up to the run's step, and the latest if it is still current."""
        evaluations = tuple(each for at, each in self.evaluations.items() if at <= self._run.steps)
        is_current = evaluations and self._is_current(evaluations[-1])
        return evaluations, evaluations[-1] if is_current else None

    def _is_current(self, test: Evaluation | PendingTest) -> bool:
        """It is about this world, nothing was changed since, and the next is not long overdue."""
        setup, lasts = self._run.setup, 2 * self._interval(test.step)
        if setup.agent.forgets:
            lasts = min(lasts, FORGETFUL_EFFORTS * setup.tuning.effort)
        recent = self._since <= test.step <= self._run.steps <= test.step + lasts
        return recent and test.basis == self._basis

    def _is_behind(self, resting: bool) -> bool:
        """Whether to test now, out of turn, so that the badge is about this step."""
        if self._running or (self._waiting and not resting):
            return False
        steps, (evaluations, current) = self._run.steps, self.so_far()
        tests = current, *self._waiting
        tested = [each.step for each in tests if each and self._is_current(each)]
        if not tested and (evaluations or self._since):
            return True
        untested = steps - max(tested, default=0)
        return resting and untested > (0 if _is_quick(self._world) else self._gap / 10)

    def update(self, resting: bool) -> None:
        run = self._run
        if self._running and self._running[1].done():
            (test, future), self._running = self._running, None
            self._accept(test, future.result()._replace(basis=test.basis))
        if "evaluate" in run.world.limits.cannot:
            self._due = NEVER
            return
        # A change, or going back, brings the next test nearer.
        due, latest = run.steps >= self._due, run.steps + self._interval(run.steps)
        self._due = latest if due else min(self._due, latest)
        if due or self._is_behind(resting):
            gamma, policy = run.settings["gamma"], run.learner.policy()
            self._waiting.append(PendingTest(run.steps, self._world, gamma, policy, self._basis))
            if len(self._waiting) > min(MOST_WAITING, WAITING_BYTES // max(policy.nbytes, 1) or 1):
                self._waiting = self._waiting[::-2][::-1]  # every other one, keeping the newest
        if self._waiting and not self._running:
            # When tests fall behind, the newest goes first and the curve is filled in later.
            test = self._waiting.pop()
            given = test.world, test.policy, test.gamma, run.setup.seed, test.step, yield_to_frame
            self._running = test, self._submitter(test)(partial(evaluate_policy, *given))

    def _submitter(self, test: PendingTest) -> Callable[..., "Future[Evaluation]"]:
        if _is_quick(test.world):
            return self._workers.solver.submit
        # A compiled test needs no process of its own, but may have to compile first.
        compiled = self._run.setup.compilable
        return self._workers.compiler.submit if compiled else self._workers.in_process

    def _accept(self, test: PendingTest, evaluation: Evaluation) -> None:
        evaluations = dict(sorted({**self.evaluations, evaluation.step: evaluation}.items()))
        steps = np.array(list(evaluations))
        grades = np.array([each.grade for each in evaluations.values()])
        kept = worth_keeping(steps, -grades, self._run.steps, NEWEST_EVALUATIONS)
        self.evaluations = dict(compress(evaluations.items(), kept))
        # One whose policy is no longer at hand may still have done better.
        others = *evaluations.values(), self.best_policy and self.best_policy.evaluation
        ranks = (each.rank for each in others if each and each.basis == self._basis)
        if test.basis == self._basis and evaluation.rank >= max(ranks):
            self.best_policy = BestPolicy(evaluation, test.policy)
