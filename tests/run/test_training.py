"""Training until solved ends at the policy that passed, on one core or two."""

from concurrent.futures import Future
from dataclasses import replace

import numpy as np
import pytest

from simulator import LearningStopped, Run
from simulator.evaluation import backlog as backlog_module
from simulator.evaluation.backlog import Backlog
from simulator.run.training import train_until_solved


def easy_run():
    """A pendulum whose test its table passes early, but not at the first try."""
    run = Run("pendulum", "q-learning", seed=3)
    goal = run.world.scoring.goal._replace(grade=lambda e: e.score, pass_mark=1.6, episodes=20)
    run.world.scoring = run.world.scoring._replace(goal=goal)
    run.setup = replace(run.setup, tuning=run.setup.tuning._replace(effort=2400))
    return run


class LateProcess:
    """Stands in for the second process. It finishes a job only after being asked many times."""

    dies = False

    def submit(self, job):
        dies, asked = self.dies, iter(range(20))

        class Late(Future):
            def done(self):
                if next(asked, None) is None and not super().done():
                    self.set_exception(OSError()) if dies else self.set_result(job())
                return super().done()

        return Late()


@pytest.fixture(scope="module")
def alone():
    run = easy_run()
    assert train_until_solved(run).solved and run.steps > 600
    return run


@pytest.fixture
def late(monkeypatch):
    monkeypatch.setattr(backlog_module, "WorkerProcess", LateProcess)
    monkeypatch.setattr(backlog_module, "POLL_SECONDS", 0)


@pytest.mark.parametrize("dies", [False, True])
def test_it_goes_back_to_the_step_that_passed(alone, late, monkeypatch, tmp_path, dies):
    monkeypatch.setattr(LateProcess, "dies", dies)
    run, reached = easy_run(), []
    trained = train_until_solved(
        run, backlog=Backlog(), go_on=lambda: not reached.append(run.steps)
    )
    assert trained.solved and run.solved() and max(reached) > run.steps
    assert run.checkpoint().same_as(alone.checkpoint())
    run.save(tmp_path / "solved.qscope")
    assert Run.load(tmp_path / "solved.qscope").steps == alone.steps


@pytest.mark.parametrize("after", [False, True])
def test_a_failure_counts_only_if_it_comes_before_the_pass(alone, late, after):
    run = easy_run()
    train = run.train

    def failing(*limits):
        if run.steps >= (alone.steps if after else 300):
            raise LearningStopped("it blew up")
        train(*limits)

    run.train = failing
    if after:
        assert train_until_solved(run, backlog=Backlog()).solved and run.steps == alone.steps
    else:
        with pytest.raises(LearningStopped):
            train_until_solved(run, backlog=Backlog())


def test_a_real_second_process_ends_at_the_same_table(alone):
    run, backlog = easy_run(), Backlog()
    try:
        backlog._job.result(60)
        assert train_until_solved(run, backlog=backlog).solved
    finally:
        backlog.close()
    assert np.array_equal(run.learner.estimate().values, alone.learner.estimate().values)
