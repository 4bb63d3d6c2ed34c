"""The bandit: its arms follow the seed, and its numbers are the textbook's."""

import json

import gymnasium
import numpy as np
import pytest

from simulator import Run
from simulator.analysis.curves import regret_of
from simulator.engine.history import ENDING, NEWEST, TOTAL
from simulator.run.setup import set_up
from simulator.sweep.batch import learn_seeds, learn_with
from simulator.sweep.trainer import Trainer


def means_of(seed, **settings):
    return set_up("bandit", None, seed, settings).world.means


def test_means_and_rewards_are_standard_normal():
    means = set_up("bandit", None, 0, {}).world.rewards_for(range(500))
    assert (means.mean(), means.std()) == pytest.approx((0, 1), abs=0.05)
    run = Run("bandit", seed=4, epsilon=1)
    run.train(steps=3000)
    pulls = run.record.episodes
    noise = pulls[:, TOTAL] - means_of(4)[pulls[:, ENDING].astype(int)]
    assert run.episodes == 3000
    assert (noise.mean(), noise.std()) == pytest.approx((0, 1), abs=0.06)


def test_the_arms_follow_the_seed_everywhere(qscope, tmp_path):
    means, run = means_of(7), Run("bandit", seed=7)
    assert not np.allclose(means, means_of(8))
    assert means_of(7, arms=3).tolist() == means[:3].tolist()
    run.train(steps=20)
    run.save(tmp_path / "a.qscope")
    loaded = Run.load(tmp_path / "a.qscope")
    assert loaded.world.means.tolist() == means.tolist()
    assert loaded.step().reward == run.step().reward
    solved = json.loads(qscope("solve bandit --seed 7 --json")[1])
    assert np.ravel(solved["q"]) == pytest.approx(means)
    env = gymnasium.make("qscope/Bandit-v0")
    env.reset(seed=7)
    assert env.step(2)[2]
    env.reset()
    assert env.unwrapped.world.means.tolist() == means.tolist()


def test_an_estimate_is_the_average_of_its_rewards_and_the_equation_has_no_future():
    run = Run("bandit", seed=1)
    steps = [run.step("arm 3") for _ in range(4)]
    rewards, last = [each.reward for each in steps], steps[-1]
    assert run.q_values(0)[2] == pytest.approx(np.mean(rewards))
    error, move = last.equation.lines
    assert " ".join(term.symbol for term in error) == "error = r − Q(a)"
    assert " ".join(term.symbol for term in move) == "new Q(a) ← Q(a) + α ( r − Q(a) )"
    old, reward = np.mean(rewards[:3]), rewards[3]
    numbers = [term.value for term in (*error, *move) if term.value is not None]
    assert numbers == pytest.approx(
        [reward - old, reward, old, np.mean(rewards), old, 0.25, reward, old]
    )


# From an independent simulation. Each has a sampling error of about 0.013, as these runs have.
@pytest.mark.parametrize(
    ("settings", "reward"),
    [
        ({"epsilon": 0}, 1.02),
        ({"epsilon": 0.01}, 1.31),
        ({}, 1.35),
        ({"exploration": "ucb", "ucb_c": 2}, 1.49),
        ({"epsilon": 0, "alpha": 0.1, "initial_q": 5}, 1.52),
    ],
)
def test_the_textbook_figures(settings, reward):
    batch = learn_seeds(set_up("bandit", None, 0, settings), range(2000), "step", 1000, "return")
    assert batch.final.mean() == pytest.approx(reward, abs=0.04)


@pytest.mark.parametrize("compiling", [True, False])
def test_run_k_of_many_is_the_run_with_seed_k(compiling):
    seeds, setup = [5, 2, 9], set_up("bandit", None, 0, {})
    found = {
        measure: learn_with(Trainer(setup, "step", 100, measure, compiling), seeds, lambda: False)
        for measure in ("return", "best-action", "regret", "distance")
    }
    assert setup.world.means.tolist() == means_of(0).tolist()
    for row, seed in enumerate(seeds):
        run, means = Run("bandit", seed=seed), means_of(seed)
        steps = [run.step() for _ in range(100)]
        arms = np.array([each.action for each in steps])
        regret = (means.max() - means[arms]).cumsum()
        assert found["return"].curves[row].tolist() == [each.reward for each in steps]
        assert found["best-action"].curves[row].tolist() == list(100 * (arms == means.argmax()))
        assert found["regret"].curves[row] == pytest.approx(regret)
        assert found["regret"].final[row] == pytest.approx(regret[-1])
        assert found["distance"].curves[row, -1] == np.abs(run.q_values(0) - means).max()


def test_regret_counts_every_pull_of_a_long_run():
    run, means = Run("bandit", seed=3), means_of(3)
    run.train(steps=3 * NEWEST)
    pulls, regret = regret_of(run.record)
    tries = run.learner.estimate().visits([0])[0]
    assert (pulls[-1], regret[-1]) == pytest.approx((3 * NEWEST, tries @ (means.max() - means)))


def test_a_sweep_ranks_the_least_regret_first_and_tests_each_seed_on_its_own_arms(qscope):
    line = "sweep bandit --vary epsilon=1,0.1 --seeds 3 --steps 300 --jobs 1"
    out = qscope(f"{line} --measure regret")[1]
    assert out.startswith("Regret over 300 pulls")
    assert out.index("epsilon = 0.1") < out.index("epsilon = 1")
    trainer, run = Trainer(set_up("bandit", None, 0, {}), "step", 300, None), Run("bandit", seed=6)
    run.train(steps=300)
    greedy = trainer.result(6, lambda: False, test=True).greedy
    assert greedy == pytest.approx(means_of(6)[run.q_values(0).argmax()])
