"""The record of episodes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from simulator import Run
from simulator.engine.history import (
    DISCOUNTED,
    END_STEP,
    ENDING,
    LENGTH,
    NEWEST,
    REWARDS_KEPT,
    TOTAL,
    Progress,
    Record,
    begin_episode,
    count_episode,
    count_step,
    new_history,
)


def test_episodes_are_what_the_steps_add_up_to():
    run = Run("gridworld", gamma=0.8, step_reward=-0.1, max_steps=15)
    rows, rewards = [], []
    while len(rows) < 30:
        step = run.step()
        rewards.append(step.reward)
        assert list(step.rewards) == rewards
        if step.terminated or step.truncated:
            discounted = sum(0.8**power * reward for power, reward in enumerate(rewards))
            rows.append((run.steps, sum(rewards), discounted, len(rewards), step.truncated))
            rewards = []
    rows, episodes = np.array(rows), run.record.episodes
    assert_allclose(episodes[:, [END_STEP, TOTAL, DISCOUNTED, LENGTH]], rows[:, :4])
    assert_array_equal(episodes[:, ENDING] < 0, rows[:, 4])
    assert set(rows[:, 4]) == {0, 1}


@pytest.mark.parametrize("count", [0, 1, NEWEST - 1, NEWEST, NEWEST + 1, 2 * NEWEST + 5])
def test_the_newest_are_kept_in_order_and_all_are_in_their_buckets(count):
    history, progress = new_history(), Progress()
    for number in range(1, count + 1):  # episode n is one step, paying n
        progress = count_step(history, begin_episode(progress), number, 0, 1)
        progress = count_episode(history, progress, 0)
    record, numbers = Record.of(history, progress), np.arange(1, count + 1)
    assert record.count == count
    assert_array_equal(record.episodes[:, TOTAL], numbers[-NEWEST:])
    bucket = np.searchsorted(history.bucket_ends, numbers)
    assert_array_equal(record.buckets[:, 0], np.bincount(bucket, minlength=1))
    assert_array_equal(record.buckets[:, TOTAL], np.bincount(bucket, numbers, minlength=1))


def test_a_million_episodes_take_little_room_and_none_is_lost():
    run = Run("rover")
    run.train(episodes=1_000_000)
    record = run.record
    assert record.episodes.nbytes + record.buckets.nbytes < 2_000_000
    assert record.buckets[:, [0, LENGTH]].sum(axis=0).tolist() == [1_000_000, run.steps]
    assert_array_equal(np.diff(record.episodes[:, END_STEP]), record.episodes[1:, LENGTH])


def test_a_record_is_frozen():
    run = Run("rover")
    run.train(1000)
    record = run.record
    episodes, buckets = record.episodes.copy(), record.buckets.copy()
    run.train(100_000)
    assert_array_equal(record.episodes, episodes)
    assert_array_equal(record.buckets, buckets)


def test_a_long_episode_keeps_its_first_rewards_and_its_whole_sum():
    history, progress = new_history(), Progress()
    for _ in range(3 * REWARDS_KEPT):
        progress = count_step(history, progress, 1.0, 0.0, 0.5)
    assert (progress.total, progress.discounted, progress.weight) == (3 * REWARDS_KEPT, 2, 0)
    assert history.rewards.tolist() == [1] * REWARDS_KEPT
