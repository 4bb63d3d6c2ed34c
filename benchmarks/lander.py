"""The lander beside Stable-Baselines3."""

import math
from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import Any

import gymnasium
import numpy as np

from benchmarks.peer import (
    HEAD,
    OURS,
    PEER,
    SAME_SETTINGS,
    Peer,
    QValues,
    Task,
    our_attempt,
    peer_attempt,
    race,
    rows,
    speed_over,
)
from benchmarks.report import Options, at_least, has_peer, seeds_for, spread, table
from simulator import Run

NAME, FIRST_TEST_SEED, PASS_MARK = "LunarLander-v3", 1_000_000, 200
# A check fails early if after so many episodes the mean is below this.
HOPELESS = {3: 50, 10: 100, 30: 160}
MOST_FRAMES, ZOO_FRAMES = 600_000, 100_000
WINDY = {"enable_wind": True, "wind_power": 10.0, "turbulence_power": 1.0}

# The best that was found for the peer itself. It stays as it is, whatever Qscope's defaults become.
TUNED = Peer(
    {"learning_rate": 3e-3, "batch_size": 128, "buffer_size": 100_000, "learning_starts": 1000,
     "gamma": 0.99, "n_steps": 2, "tau": 0.05, "target_update_interval": 8, "train_freq": 1,
     "gradient_steps": 1, "exploration_fraction": 16_000 / MOST_FRAMES,
     "exploration_final_eps": 0.02, "policy_kwargs": {"net_arch": [64, 64]}},
    environments=8, hold=4, reward_scale=0.1,
    features=partial(np.multiply, np.array([3, 2, 2, 2.5, 4, 3, 1, 1], np.float32)),
)  # fmt: skip
ZOO = Peer(
    {"learning_rate": 6.3e-4, "batch_size": 128, "buffer_size": 50_000, "learning_starts": 0,
     "gamma": 0.99, "target_update_interval": 250, "train_freq": 4, "gradient_steps": -1,
     "exploration_fraction": 0.12, "exploration_final_eps": 0.1,
     "policy_kwargs": {"net_arch": [256, 256]}},
)  # fmt: skip


def played(env: gymnasium.Env, policy: Callable, seed: int, hold: int = 1) -> float:
    """The return of one episode of Gymnasium's own environment, with none of Qscope's stepping."""
    observation, _ = env.reset(seed=seed)
    total, frames, terminated, truncated = 0.0, 0, False, False
    while not (terminated or truncated):
        if frames % hold == 0:
            action = policy(observation)
        observation, reward, terminated, truncated, _ = env.step(action)
        total, frames = total + float(reward), frames + 1
    return total


def stock_score(q_values: QValues, hold: int, hurried: bool = True, **weather: Any) -> float:
    """The mean return of 100 greedy episodes of Gymnasium's own lander."""

    def greedy(observation: np.ndarray) -> int:
        return int(q_values(observation[None]).argmax())

    returns = []
    with gymnasium.make(NAME, **weather) as env:
        for seed in range(FIRST_TEST_SEED, FIRST_TEST_SEED + 100):
            returns.append(played(env, greedy, seed, hold))
            if hurried and fmean(returns) < HOPELESS.get(len(returns), -math.inf):
                break
    return fmean(returns)


def landing(most_frames: int = MOST_FRAMES, **weather: Any) -> Task:
    def passes(q_values: QValues, hold: int) -> bool:
        return stock_score(q_values, hold, **weather) >= PASS_MARK

    return Task(NAME, passes, 8000, most_frames)


def lander(options: Options) -> None:
    """Time until solved, beside Stable-Baselines3 with our settings and with its tuned recipe."""
    ours, same, tuned = race(landing(), "lander", seeds_for(options, 10), TUNED)
    sides = {OURS: ours, SAME_SETTINGS: same, "Stable-Baselines3 DQN, tuned recipe": tuned}
    table("Lander: learning until solved", HEAD, rows(sides))
    at_least("lander, speed over the peer with our settings", speed_over(same, ours), "×", 1)
    at_least("lander, speed over the tuned peer", speed_over(tuned, ours), "×", 4.5, 6.5)
    at_least("lander, seeds solved", 100 * fmean(each.solved for each in ours), "%", 100)


def zoo(options: Options) -> None:
    """Stable-Baselines3 with its published settings, one seed. Takes minutes; only if named."""
    if not has_peer(PEER):
        return
    (seed,) = seeds_for(options, 1)
    ours = our_attempt(landing(), Run("lander", "dqn", seed))
    theirs = peer_attempt(landing(ZOO_FRAMES), ZOO, seed)
    sides = {OURS: [ours], "Stable-Baselines3 DQN, published": [theirs]}
    table(f"Lander: the published settings, seed {seed}", HEAD, rows(sides))
    bound = "" if theirs.solved else f"It stopped unsolved at {theirs.seconds:.0f} s: at least "
    print(f"\n{bound}{theirs.seconds / ours.seconds:.0f}× as long as Qscope.")


def staying(options: Options) -> None:
    """The lander's score after 80,000 decisions, and learning in wind."""
    scores = []
    for seed in seeds_for(options, 10):
        run = Run("lander", "dqn", seed)
        run.train(80_000)
        scores.append(stock_score(run.learner.estimate().q, run.world.hold, hurried=False))
    passed = sum(score >= PASS_MARK for score in scores)
    cells = f"{passed} of {len(scores)}", f"{fmean(scores):.0f}", spread(scores)
    table("Lander: after 80,000 decisions", ("still solved", "mean", "stock score"), [cells])
    at_least("lander after 80,000 decisions, solved", 100 * passed / len(scores), "%", 90, 100)
    at_least("lander after 80,000 decisions, mean score", fmean(scores), "", PASS_MARK, 260)
    runs = (Run("lander:windy", "dqn", seed) for seed in seeds_for(options, 5))
    windy = [our_attempt(landing(**WINDY), run) for run in runs]
    table("Lander in wind: learning until solved", HEAD, rows({"Qscope, `lander:windy`": windy}))
