"""The default settings learn each world. Lander and pendulum are judged on Gymnasium's side.

Another processor rounds differently and so learns along another path. Each test therefore trains
in stages until it passes, within a cap far beyond what any seed tried has needed.
"""

from collections.abc import Callable, Iterator
from statistics import fmean

import gymnasium
import numpy as np
import pytest

from simulator.evaluation import exact
from simulator.run.run import Run


def learns(run: Run, passes: Callable[[Run], bool | None], stage: int, cap: int) -> bool:
    while run.steps < cap:
        run.train(steps=stage)
        if passes(run):
            return True
    return False


def stock_episodes(run: Run, name: str) -> Iterator[tuple[float, bool]]:
    """The return of each of 100 greedy episodes, and whether it ended before the time limit."""
    with gymnasium.make(name) as env:
        for seed in range(100):
            policy = run.policy()
            observation, _ = env.reset(seed=seed)
            total, terminated, truncated = 0.0, False, False
            while not (terminated or truncated):
                observation, reward, terminated, truncated, _ = env.step(policy(observation))
                total += float(reward)
            yield total, terminated


def lands(run: Run) -> bool:
    return fmean(total for total, _ in stock_episodes(run, "LunarLander-v3")) >= 200


def balances(run: Run) -> bool:
    return sum(fell for _, fell in stock_episodes(run, "qscope/Pendulum-v0")) <= 5


@pytest.mark.parametrize("seed", [0, 1])
def test_dqn_lands(seed: int) -> None:
    pytest.importorskip("Box2D")
    assert learns(Run("lander", "dqn", seed), lands, stage=10_000, cap=50_000)


@pytest.mark.parametrize(("agent", "stage"), [("q-learning", 2_000_000), ("dqn", 5000)])
def test_the_pendulum_is_balanced_and_stays_so(agent: str, stage: int) -> None:
    run = Run("pendulum", agent, seed=0)
    assert learns(run, balances, stage, cap=4 * stage)
    run.train(steps=8 * stage)
    assert balances(run)


@pytest.mark.parametrize(
    ("world", "stage", "tolerance"), [("rover", 500, 0.01), ("gridworld", 10_000, 0.1)]
)
def test_dqn_finds_the_exact_policy_and_values(world: str, stage: int, tolerance: float) -> None:
    run = Run(world, "dqn", seed=0)
    states = run.world.states
    best = exact.optimal_q(run.world.model, run.settings["gamma"])[states].max(axis=1)

    def is_right(run: Run) -> bool | None:
        values = np.array([run.q_values(state).max() for state in states])
        return np.abs(values - best).max() <= tolerance * best.max() and run.solved()

    assert learns(run, is_right, stage, cap=8 * stage)
