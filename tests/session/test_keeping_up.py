"""A few episodes put a point on the curve, but only a whole test turns the badge green."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from simulator import Run
from simulator.evaluation.greedy import HASTY, evaluate_policy
from simulator.session.evaluator import Evaluator


def run_with_mark(pass_mark):
    """Its untrained pendulum stays up for about a second."""
    run = Run("pendulum", "q-learning")
    goal = run.world.scoring.goal._replace(grade=lambda each: each.score, episodes=30)
    run.world.scoring = run.world.scoring._replace(goal=goal._replace(pass_mark=pass_mark))
    return run


def verdict_of(run, **options):
    return evaluate_policy(
        run.world, run.learner.policy(), run.settings["gamma"], 0, run.steps, **options
    )


def at_once(job):
    (future := Future()).set_result(job())
    return future


@pytest.fixture
def watched(monkeypatch):
    """A run that always passes, and its evaluator, in which a turn is one round."""
    monkeypatch.setattr("simulator.session.evaluator.TURN_SECONDS", -1)
    monkeypatch.setattr("simulator.session.evaluator.OFTEN_SECONDS", 1e9)
    run = run_with_mark(0)
    workers = SimpleNamespace(compiler=SimpleNamespace(submit=at_once), in_process=at_once)
    evaluator = Evaluator(run, workers)
    evaluator.world_changed(run.world.clone())
    return run, evaluator


def test_a_hopeless_policy_is_dropped_early_and_a_pass_takes_every_episode():
    for mark, options, outcome in (
        (9, {}, (False, 10)),
        (9, {"patience": HASTY}, (False, 4)),
        (0, {"patience": HASTY}, (True, 30)),
    ):
        evaluation = verdict_of(run_with_mark(mark), **options)
        assert (evaluation.solved, evaluation.tally.total()) == outcome


def test_the_curve_keeps_up_while_the_badge_waits_for_a_whole_test(watched, monkeypatch):
    run, evaluator = watched
    monkeypatch.setattr(Evaluator, "_gap", 20)
    evaluator.world_changed(run.world.clone())
    verdicts = []
    for turn in range(24):
        run.train(evaluator.steps_allowed)
        evaluator.update(False)
        evaluations, verdict = evaluator.so_far()
        assert turn < 2 or evaluations[-1].step >= run.steps - 3 * evaluator._interval(run.steps)
        verdicts.append(verdict)
    first = next(at for at, each in enumerate(verdicts) if each)
    assert first >= 4 and any(each.solved is None for each in evaluations)
    assert all(each.solved and each.tally.total() == 30 for each in verdicts[first:])
    assert evaluator.best_policy.evaluation.solved


def test_a_pause_ends_in_the_whole_test_of_that_very_step(watched):
    run, evaluator = watched
    run.train(evaluator._gap // 10 + 1)
    for _ in range(6):
        evaluator.update(True)
    assert evaluator.so_far()[1]._replace(basis="") == verdict_of(run)
    assert not evaluator.busy
