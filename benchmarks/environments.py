"""How the defaults stand against Gymnasium's thresholds: python -m benchmarks.environments"""

import sys
from collections.abc import Iterator, Sequence
from statistics import median

import gymnasium

from benchmarks.lander import played
from benchmarks.report import cpu_seconds, table
from simulator import Run
from simulator.run.training import train_until_solved

SEEDS = range(3)
# Steps of training, and episodes of the test.
TRIALS = {
    "FrozenLake-v1": (1_000_000, 2000),
    "CliffWalking-v1": (30_000, 1),
    "Taxi-v4": (300_000, 2000),
    "Blackjack-v1": (100_000, 20_000),
    "CartPole-v1": (40_000, 100),
    "MountainCar-v0": (40_000, 100),
    "Acrobot-v1": (20_000, 100),
    "Pendulum-v1": (15_000, 100),
}
# These have no entry in known.py. The agent, and steps of training.
GENERAL = {
    "LunarLander-v3": ("dqn", 40_000),
    "MountainCarContinuous-v0": ("dqn", 10_000),
    "CartPole-v0": ("q-learning", 300_000),
}
FRESH_SEEDS = range(100, 105)  # the general defaults were not tuned on these


def mean_return(run: Run, name: str, episodes: int) -> float:
    env = gymnasium.make(name, max_episode_steps=gymnasium.spec(name).max_episode_steps or 200)
    return sum(played(env, run.policy(), seed) for seed in range(episodes)) / episodes


def first_solved(run: Run, steps: int) -> int | None:
    """Trains for `steps`. Returns where `train --until-solved` would have stopped, if by then."""
    solved = run.steps if train_until_solved(run, steps).solved else None
    if run.steps < steps:
        run.train(steps - run.steps)
    return solved


def general(name: str) -> Iterator[Sequence[object]]:
    agent, steps = GENERAL[name]
    for seed in FRESH_SEEDS:
        run = Run(f"gym:{name}", agent, seed)
        solved = first_solved(run, steps)
        yield (
            name, agent, seed, f"{solved:,}" if solved else "not yet", f"{steps:,}",
            f"{mean_return(run, name, 100):.4g}", gymnasium.spec(name).reward_threshold,
        )  # fmt: skip


def known(name: str) -> Sequence[object]:
    steps, episodes = TRIALS[name]
    returns, seconds = [], []
    for seed in SEEDS:
        run = Run(f"gym:{name}", seed=seed)
        seconds.append(cpu_seconds(run.train, steps))
        returns.append(f"{mean_return(run, name, episodes):.4g}")
    return (
        name, run.agent.name, f"{steps:,}", f"{median(seconds):.2f}", f"{episodes:,}",
        ", ".join(returns), gymnasium.spec(name).reward_threshold or "none",
    )  # fmt: skip


if __name__ == "__main__":
    asked = sys.argv[1:] or [*TRIALS, *GENERAL]
    head = "id", "agent", "steps", "CPU s", "episodes", "mean return, by seed", "threshold"
    table("Own defaults", head, (known(name) for name in asked if name not in GENERAL))
    head = "id", "agent", "seed", "solved at step", "steps", "mean return", "threshold"
    rows = (row for name in asked if name in GENERAL for row in general(name))
    table("General defaults", head, rows)
