"""DQN: its targets, its replay buffer, and what it does when things go wrong."""

import sys

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from reference import ROVER_Q

from agents.dqn.replay import Batch
from agents.dqn.target import td_targets
from simulator import LearningStopped, Run

PLAIN = {
    "epsilon": 1, "alpha": 0.003, "batch": 32, "warm_up": 32, "update_every": 1, "n_step": 1,
    "tau": 0.1, "loss": "squared", "layers": 1, "width": 32, "reward_scale": 1, "buffer": 1000,
}  # fmt: skip


def dqn(world, **settings):
    return Run(world, "dqn", **PLAIN | settings)


def remembered(run, n_step):
    """Every stored step, oldest first."""
    replay = run.learner.agent.replay
    rows = np.arange(replay.stored - len(replay), replay.stored) % replay.capacity
    return replay.batch(rows, n_step)


def test_targets_by_hand():
    rewards, lengths = np.array([[1.0, 2], [1, 0], [1, 2]]), np.array([2, 1, 2])
    batch = Batch(None, None, rewards, lengths, None, terminated=np.array([False, False, True]))
    picking, valuing = np.array([[0.0, 1]] * 3), np.array([[100.0, 8]] * 3)
    assert td_targets(batch, picking, valuing, 0.5).targets.tolist() == [4, 5, 2]


def test_it_learns_the_rovers_values_in_the_worlds_own_units():
    run = dqn("rover", reward_scale=0.02)
    run.train(1500)
    assert_allclose([run.q_values(state) for state in range(1, 5)], ROVER_Q[0.5, 0], atol=0.5)


@pytest.mark.parametrize("n_step", [1, 3])
def test_a_time_limit_is_not_an_ending(n_step):
    run = dqn("gridworld", slip=0, step_reward=1, gamma=0.5, max_steps=2, n_step=n_step)
    for _ in range(400):
        step = run.step("left")  # into the wall, so it never leaves the start
    assert step.truncated
    assert run.q_values(step.state)[step.action] == pytest.approx(1 / (1 - 0.5), abs=0.02)


def test_no_target_spans_two_episodes_a_placing_or_the_rings_seam():
    run = dqn("rover", buffer=100, warm_up=1000, max_steps=5, step_reward=-1)
    episodes = [[]]
    for count in range(1, 251):
        episodes[-1].append(run.step())
        if count % 7 == 0:
            run.place("3")
        if count % 7 == 0 or episodes[-1][-1].ending:
            episodes.append([])
    spans = [episode[first : first + 3] for episode in episodes for first in range(len(episode))]
    for span, state, _, rewards, length, next_state, terminated in zip(
        spans[-100:], *remembered(run, 3), strict=True
    ):
        assert (state[0], next_state[0]) == (span[0].state, span[-1].next_state)
        assert (length, terminated) == (len(span), span[-1].terminated)
        assert rewards.tolist() == [step.reward for step in span] + [0] * (3 - len(span))


def test_remembered_rewards_follow_a_live_change():
    run = dqn("rover", warm_up=1000)
    run.train(200)
    run.set(left_reward=7, step_reward=-2)
    batch = remembered(run, 1)
    assert len(batch.rewards) == 200
    paid = np.array([7, -2, -2, -2, -2, 40])[batch.states[:, 0].astype(int)]
    assert_array_equal(batch.rewards[:, 0], paid)


def test_remembered_returns_follow_a_live_change_of_gamma():
    run = dqn("pendulum", warm_up=1000, gamma=0.9)
    run.train(episodes=5)
    before = remembered(run, 2)
    run.set(gamma=0.5)
    after = remembered(run, 2)
    assert after.terminated.any()
    # The charge for ending is −0.25 / (1 − γ).
    assert_allclose((after.rewards - before.rewards).sum(axis=1), 2 * after.terminated, atol=1e-12)
    targets = run.learner.agent.targets(after).targets
    assert_allclose(targets[after.terminated], after.rewards[after.terminated] @ [1, 0.5])


def test_changed_physics_empties_the_buffer_and_leaves_a_mark():
    run = dqn("gridworld", slip=0.2)
    run.train(50)
    run.set(slip=0.5)
    step = run.step()
    assert remembered(run, 3).states.tolist() == [[step.state]]
    assert [(mark.step, mark.text) for mark in run.marks] == [(50, "slip 0.2 → 0.5")]


def test_a_steps_numbers_are_the_networks():
    run = dqn("rover", reward_scale=0.02, tau=1)  # so the target network is the trained one
    for _ in range(60):
        before = [run.q_values(state) for state in range(6)]
        step = run.step()
        target = step.reward + (0 if step.terminated else 0.5 * before[step.next_state].max())
        assert step.old == pytest.approx(before[step.state][step.action], abs=1e-3)
        assert step.target == pytest.approx(target, abs=1e-3)
        assert step.new == pytest.approx(run.q_values(step.state)[step.action], abs=1e-3)


def diverging():
    return dqn("gridworld", alpha=1, gamma=1, tau=1, layers=4, width=128, reward_scale=100,
               step_reward=1, layer_norm=False, stop_runaway=False)  # fmt: skip


def test_divergence_stops_learning_and_keeps_the_last_good_weights():
    run = diverging()
    weights = run.learner.agent.weights
    with pytest.raises(LearningStopped, match=r"last good weights.*α = .* is too large"):
        for _ in range(2000):
            before = weights.copy()
            run.step()
    assert run.learner.agent.updates > 0
    assert_array_equal(weights, before)
    assert np.isfinite(weights).all()
    assert np.isfinite(run.q_values(run.state)).all()


@pytest.mark.parametrize("flushing", [False, True])
def test_torchs_threads_and_denormal_flag_are_put_back(flushing):
    def mode():
        return torch.get_num_threads(), sys.float_info.min / 2 == 0

    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    torch.set_flush_denormal(flushing)
    try:
        before = mode()
        dqn("rover").train(50)
        assert mode() == before
        with pytest.raises(LearningStopped):
            diverging().train(2000)
        assert mode() == before
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
