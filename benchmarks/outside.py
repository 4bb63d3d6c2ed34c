"""Gymnasium's own environments: a table beside a plain loop, and DQN beside Stable-Baselines3."""

from collections.abc import Iterator
from statistics import median

import gymnasium
import numpy as np

from benchmarks.peer import (
    HEAD,
    OURS,
    SAME_SETTINGS,
    QValues,
    Task,
    race,
    rows,
    speed_over,
)
from benchmarks.report import Options, at_least, cpu_seconds, seeds_for, spread, table
from benchmarks.tabular import binning, plain_loop
from simulator import Run

CARTPOLE, FIRST_TEST_SEED, TEST_EPISODES = "CartPole-v1", 1_000_000, 100


def _table_rows(repeats: int, steps: int) -> Iterator[list[str]]:
    for name in ("Blackjack-v1", CARTPOLE):
        # With the plain loop's ε, so that episodes, and so resets, come about as often.
        runs = [Run(f"gym:{name}", "q-learning", seed, epsilon=0.1) for seed in range(repeats)]
        env, world = gymnasium.make(name), runs[0].world
        if world.whole_numbers:  # the observation itself is the index
            row_of, shape = tuple, tuple(part.n for part in env.observation_space)
        else:
            row_of, shape = binning(world.axes)
        rounds = [  # in turn, so that other load on the machine slows both alike
            (cpu_seconds(plain_loop, env, row_of, shape, steps), cpu_seconds(run.train, steps))
            for run in runs
        ]
        ratio = median(plain / ours for plain, ours in rounds)
        rates = (spread(steps / 1000 / each for each in side) for side in zip(*rounds, strict=True))
        yield [name, *rates, f"**{ratio:.2f}×**"]
        at_least(f"{name}, a table over the plain loop", ratio, "×", 1, 1.3)


def balances(q_values: QValues, hold: int) -> bool:
    """Whether 100 greedy episodes, played side by side, average Gymnasium's threshold."""
    envs = gymnasium.make_vec(CARTPOLE, TEST_EPISODES)
    observations, _ = envs.reset(seed=FIRST_TEST_SEED)
    total, frames, playing = 0.0, 0, np.ones(TEST_EPISODES, bool)
    while playing.any():
        if frames % hold == 0:
            actions = q_values(observations).argmax(axis=1)
        observations, rewards, terminated, truncated, _ = envs.step(actions)
        total, frames = total + rewards[playing].sum(), frames + 1
        playing &= ~(terminated | truncated)
    return bool(total / TEST_EPISODES >= gymnasium.spec(CARTPOLE).reward_threshold)


def outside(options: Options) -> None:
    rates = _table_rows(*((1, 5000) if options.quick else (5, 8000)))
    head = "environment", "plain loop", "Qscope", "ratio"
    table("Q-learning on an outside environment: thousand steps a CPU second", head, rates)

    # The frames that it takes differ twentyfold from seed to seed, so it needs many.
    task = Task(CARTPOLE, balances, 500, 50_000)
    ours, theirs = race(task, f"gym:{CARTPOLE}", seeds_for(options, 24))
    sides = {OURS: ours, SAME_SETTINGS: theirs}
    table("CartPole: learning until Gymnasium's threshold", HEAD, rows(sides))
    at_least("CartPole, speed over the peer with our settings", speed_over(theirs, ours), "×", 2, 3)
