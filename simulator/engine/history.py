"""The record of finished episodes, in bounded memory however long the run.

The newest episodes are kept one by one. All of them are also summed into buckets cut by step
count, each under 1% wider than the last, so early learning keeps its detail in a very long run.
"""

from typing import NamedTuple

import numpy as np

from agents.rule import Array

NEWEST = 16_384
REWARDS_KEPT = 1024
BUCKET_ENDS = np.unique(np.ceil(2 ** np.arange(0, 52, 1 / 128))).astype(np.int64)

# Columns of an episode's row. In a bucket's, the first counts episodes and the others are sums.
END_STEP, TOTAL, DISCOUNTED, SCORE, LENGTH, ENDING = range(6)


class History(NamedTuple):
    episodes: Array
    buckets: Array
    bucket_ends: Array
    rewards: Array  # the first rewards of the episode under way


class Progress(NamedTuple):
    """Where a run has got to. From `length` on, the fields describe the current episode."""

    steps: int = 0
    episodes: int = 0
    bucket: int = 0
    ended: bool = False
    length: int = 0
    total: float = 0.0
    discounted: float = 0.0
    weight: float = 1.0  # γ to the power of `length`
    score: float = 0.0


def new_history() -> History:
    buckets = np.zeros((len(BUCKET_ENDS), ENDING))
    return History(np.zeros((NEWEST, ENDING + 1)), buckets, BUCKET_ENDS, np.zeros(REWARDS_KEPT))


def used_parts(history: History, progress: Progress) -> dict[str, Array]:
    return {
        "episodes": history.episodes[: progress.episodes],
        "buckets": history.buckets[: progress.bucket + 1],
        "episode_rewards": history.rewards[: progress.length],
    }


def begin_episode(progress: Progress) -> Progress:
    return Progress(
        progress.steps, progress.episodes, progress.bucket, False, 0, 0.0, 0.0, 1.0, 0.0
    )


def count_step(
    history: History, progress: Progress, reward: float, score: float, gamma: float
) -> Progress:
    steps, episodes, bucket, _, length, total, discounted, weight, scored = progress
    if length < REWARDS_KEPT:
        history.rewards[length] = reward
    # Cut to zero before it turns denormal, where arithmetic is many times slower.
    next_weight = weight * gamma if weight > 1e-200 else 0.0
    return Progress(
        steps + 1, episodes, bucket, False, length + 1,
        total + reward, discounted + weight * reward, next_weight, scored + score,
    )  # fmt: skip


def count_episode(history: History, progress: Progress, ending: int) -> Progress:
    steps, episodes, bucket, _, length, total, discounted, weight, score = progress
    while history.bucket_ends[bucket] < steps:
        bucket += 1
    rows, sums, row = history.episodes, history.buckets, episodes % NEWEST
    rows[row, END_STEP], rows[row, ENDING] = steps, ending
    rows[row, TOTAL], rows[row, DISCOUNTED] = total, discounted
    rows[row, SCORE], rows[row, LENGTH] = score, length
    sums[bucket, 0] += 1
    sums[bucket, TOTAL] += total
    sums[bucket, DISCOUNTED] += discounted
    sums[bucket, SCORE] += score
    sums[bucket, LENGTH] += length
    return Progress(steps, episodes + 1, bucket, True, length, total, discounted, weight, score)


class Record(NamedTuple):
    """A frozen copy of a history."""

    episodes: Array  # the newest, oldest first
    buckets: Array
    count: int  # type: ignore[assignment]

    @property
    def last_step(self) -> int:
        return int(self.episodes[-1, END_STEP]) if self.count else 0

    @classmethod
    def of(cls, history: History, progress: Progress) -> "Record":
        cut = progress.episodes % NEWEST
        wrapped = history.episodes[cut:] if progress.episodes >= NEWEST else history.episodes[:0]
        episodes = np.concatenate([wrapped, history.episodes[:cut]])
        return cls(episodes, history.buckets[: progress.bucket + 1].copy(), progress.episodes)
