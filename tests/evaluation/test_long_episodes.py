"""A greedy policy that never ends takes neither endless time nor memory."""

import json
import tracemalloc

import gymnasium
import numpy as np
import pytest
from click.testing import CliRunner

from simulator import Run
from simulator.cli import main, qscope
from simulator.evaluation import rollout
from simulator.evaluation.greedy import evaluate_policy
from simulator.evaluation.rollout import Rollout, viewing_rng


@pytest.fixture
def endless(tmp_path):
    run = Run("gridworld:5x5", max_steps=100_000_000)
    run.train(5000)
    run.save(tmp_path / "run.qscope")
    return str(tmp_path / "run.qscope")


def evaluated(*arguments):
    return json.loads(CliRunner().invoke(qscope, ["evaluate", *arguments, "--json"]).stdout)


def test_evaluate_stops_an_endless_episode_and_says_so(endless):
    assert evaluated(endless, "--episodes", "2")["endings"] == {"stopped after 10,000 steps": 2}
    assert evaluated(endless, "--longest", "7")["endings"] == {"stopped after 7 steps": 100}


def test_evaluates_figures_are_those_of_its_episodes(tmp_path):
    run = Run("gridworld:russell-norvig", max_steps=12)
    run.save(path := str(tmp_path / "run.qscope"))
    player = Rollout(run.world, 1, 12, viewing_rng(0))
    totals = [player.episode(run.learner.estimate()).total for _ in range(100)]
    result = evaluated(path)
    assert (result["mean_return"], result["std_return"]) == pytest.approx(
        (np.mean(totals), np.std(totals))
    )
    assert set(result["endings"]) == {"ended", "timed out"}


def test_ctrl_c_ends_evaluate_in_mid_episode(endless, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Rollout, "_move", interrupt)
    with pytest.raises(SystemExit, match="130"):
        main(["evaluate", endless])


def test_a_longer_episode_takes_no_more_memory(monkeypatch):
    monkeypatch.setattr(rollout, "LONGEST_TEST", 100)
    run, peaks = Run("gridworld:5x5"), []
    for steps in (2000, 12_000):
        player, estimate = Rollout(run.world, 0.9, steps, viewing_rng(0)), run.learner.estimate()
        tracemalloc.start()
        assert player.episode(estimate).length == steps
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < peaks[0] + 20_000


def test_an_environments_huge_time_limit_does_not_hang_its_test():
    run = Run(gymnasium.make("MountainCar-v0", max_episode_steps=10**9), "q-learning")
    estimate = run.learner.estimate()
    estimate.values[:, 1] = 1  # never push
    run.world.scoring = run.world.scoring._replace(goal=None, episodes=1)
    assert evaluate_policy(run.world, estimate, 0.9, 0, 0).means["length"] == 10_000
