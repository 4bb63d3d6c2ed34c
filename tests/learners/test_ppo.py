import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from simulator import QscopeError, Run
from simulator.run.training import train_until_solved
from simulator.worlds import make_world

SMALL = {"rollout": 100, "minibatch": 32, "epochs": 3, "width": 16}


def same(one, other):
    mine, theirs = one.learner.arrays(), other.learner.arrays()
    return mine.keys() == theirs.keys() and all(np.array_equal(mine[n], theirs[n]) for n in mine)


def test_it_learns_the_rovers_policy_and_the_values_of_that_policy():
    run = Run("rover", "ppo", rollout=32)
    run.train(1500)
    assert run.solved()
    assert run.action_probabilities(1)[0] > 0.9
    assert_allclose(run.learner.policy().learned_v([0, 1, 5]), [100, 50, 40], rtol=0.1)


@pytest.mark.parametrize("world", ["gridworld", "pendulum"])
@pytest.mark.parametrize("stop", [0, 104, 150])  # before a batch, within an epoch, and between
def test_a_saved_run_goes_on_as_an_unbroken_one(world, stop, tmp_path):
    whole, broken = (Run(world, "ppo", **SMALL) for _ in range(2))
    whole.train(215)
    broken.train(stop)
    broken.save(tmp_path / "run.qscope")
    resumed = Run.load(tmp_path / "run.qscope")
    for _ in range(8):
        resumed.step()
    resumed.train(207 - stop)
    assert same(resumed, whole)


def test_a_step_is_explained_in_the_numbers_that_its_batch_gets():
    run = Run("gridworld", "ppo", **SMALL, normalise=False, max_steps=7, gae_lambda=0.5)
    before = run.learner.policy()
    steps = [run.step() for _ in range(100)]
    batch, advantage = run.learner.clipping().moves.batch, 0.0
    assert any(step.truncated for step in steps)
    for row, step in reversed([*enumerate(steps)]):
        here, there = before.learned_v([step.state, step.next_state])
        error = step.reward + 0.9 * there * (not step.terminated) - here
        advantage = error + 0.45 * advantage * (not step.ending)
        assert step.equation.lines[0][0].value == pytest.approx(error, abs=1e-5)
        assert batch.advantages[row] == pytest.approx(advantage, abs=1e-5)
        assert batch.returns[row] == pytest.approx(here + advantage, abs=1e-5)
        assert math.isnan(step.advantage) == (not step.ending and row < 99)
        chance = step.before.values[step.action_index]
        assert math.exp(batch.log_chances[row]) == pytest.approx(chance)
    assert "in 99 steps" in steps[0].equation.remark
    assert "epoch 1 of 3" in steps[-1].equation.remark


def test_each_step_learns_one_minibatch_at_most_and_each_epoch_all_the_rows():
    run = Run("rover", "ppo", **SMALL)
    run.train(99)
    learned = []
    for _ in range(11):
        run.step()
        learned.append(run.learner.clipping().learned)
    assert learned == [32, 64, 100, 132, 164, 200, 232, 264, 300, 300, 300]


def test_settings_act_at_once_and_a_placing_ends_an_advantage():
    run = Run("gridworld:5x5", "ppo", **SMALL)
    run.train(40)
    run.place(3)
    assert np.flatnonzero(run.learner.agent.rollout.last).tolist() == [39]
    run.set(rollout=32, clip=0.1)
    run.step()
    moves = run.learner.clipping().moves
    assert (len(moves), moves.clip) == (41, 0.1)


def test_a_narrow_clip_range_holds_the_policy_back():
    def moved(clip):
        run = Run("rover", "ppo", rollout=64, epochs=30, alpha=0.0005, clip=clip, entropy=0)
        run.train(100)
        moves = run.learner.clipping().moves
        return np.abs(moves.ratios - 1).mean(), moves.clipped.mean()

    (held, clipped), (free, none) = moved(0.02), moved(10)
    assert held < free / 3
    assert clipped > 0 == none


def test_a_blow_up_stops_it_and_keeps_the_weights():
    run = Run("rover", "ppo", **SMALL)
    run.train(99)
    run.learner.agent.rollout.rewards[:] = 1e12
    weights = run.learner.agent.weights.copy()
    with pytest.raises(QscopeError, match="last good weights are kept"):
        run.step()
    assert np.array_equal(run.learner.agent.weights, weights)


@pytest.mark.parametrize("agent", ["ppo", "dqn"])
def test_a_network_neither_takes_nor_counts_on_an_action_that_a_state_lacks(agent, tmp_path):
    table = "state,action,next,probability,reward\nA,on,B,1,0\nA,off,end,1,-3\nB,pay,end,1,-1\n"
    (tmp_path / "toll.csv").write_text("gamma = 1\n" + table)
    quick = {"rollout": 32} if agent == "ppo" else {"warm_up": 20, "update_every": 2, "batch": 32}
    run = Run(str(tmp_path / "toll.csv"), agent, width=16, alpha=0.01, **quick)
    taken = {(step.state, step.action) for step in (run.step() for _ in range(40))}
    assert taken == {(0, 0), (0, 1), (1, 2)}
    run.train(500)
    assert run.action_probabilities(1).tolist() == [0, 0, 1]
    policy = run.learner.policy()
    values = policy.learned_v([0, 1]) if agent == "ppo" else policy.state_values([0, 1])
    assert_allclose(values, [-1, -1], atol=0.2)


def test_it_keeps_what_it_knew_in_an_edited_map(tmp_path):
    (tmp_path / "short.txt").write_text("S . 1\n")
    (tmp_path / "long.txt").write_text("S . . . 1\n")
    run = Run(str(tmp_path / "short.txt"), "ppo", **SMALL)
    run.train(104)
    known = run.action_probabilities(0)
    run.edit(make_world(str(tmp_path / "long.txt")).layout)
    assert_allclose(run.action_probabilities(0), known, rtol=1e-5)
    run.train(120)
    assert len(run.learner.clipping().moves) == 100


@pytest.mark.slow
@pytest.mark.parametrize("world", ["gridworld", "pendulum", "mountain-car", "lander"])
def test_the_defaults_solve_it(world):
    assert train_until_solved(Run(world, "ppo")).solved
