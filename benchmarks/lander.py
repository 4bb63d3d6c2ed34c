"""The lander beside Stable-Baselines3. Everyone takes the same test, and it is never timed."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import fmean, median
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from benchmarks.report import Options, at_least, cpu_seconds, has_peer, spread, table
from simulator import Run

FIRST_SEED, FIRST_TEST_SEED = 200, 1_000_000
PASS_MARK = 200
HOPELESS = {10: 100, 30: 160}  # a check fails early if after so many episodes the mean is below
CHECK_FRAMES, HOLD = 8000, 4
MOST_FRAMES = 600_000
WINDY = {"enable_wind": True, "wind_power": 10.0, "turbulence_power": 1.0}
HEAD = "learner", "solved", "CPU seconds", "physics frames, thousands"

SCALES = np.array([3, 2, 2, 2.5, 4, 3, 1, 1], np.float32)
RECIPE = {
    "learning_rate": 3e-3, "batch_size": 128, "buffer_size": 100_000, "learning_starts": 1000,
    "gamma": 0.99, "n_steps": 2, "tau": 0.05, "target_update_interval": 8, "train_freq": 1,
    "gradient_steps": 1, "exploration_fraction": 4000 * HOLD / MOST_FRAMES,
    "exploration_final_eps": 0.02, "policy_kwargs": {"net_arch": [64, 64]},
}  # fmt: skip
ZOO = {
    "learning_rate": 6.3e-4, "batch_size": 128, "buffer_size": 50_000, "learning_starts": 0,
    "gamma": 0.99, "target_update_interval": 250, "train_freq": 4, "gradient_steps": -1,
    "exploration_fraction": 0.12, "exploration_final_eps": 0.1,
    "policy_kwargs": {"net_arch": [256, 256]},
}  # fmt: skip
ZOO_FRAMES = 100_000


class Attempt(NamedTuple):
    solved: bool
    seconds: float
    frames: int


def played(env: gymnasium.Env, policy: Callable, seed: int) -> float:
    """The return of one episode of Gymnasium's own environment, with none of Qscope's stepping."""
    observation, _ = env.reset(seed=seed)
    total, terminated, truncated = 0.0, False, False
    while not (terminated or truncated):
        observation, reward, terminated, truncated, _ = env.step(policy(observation))
        total += float(reward)
    return total


def stock_score(new_policy: Callable[[], Callable], hurried: bool = True, **weather: Any) -> float:
    """The mean return of 100 greedy episodes of Gymnasium's own lander."""
    returns = []
    with gymnasium.make("LunarLander-v3", **weather) as env:
        for seed in range(FIRST_TEST_SEED, FIRST_TEST_SEED + 100):
            returns.append(played(env, new_policy(), seed))
            if hurried and fmean(returns) < HOPELESS.get(len(returns), -math.inf):
                break
    return fmean(returns)


@contextmanager
def counting_frames() -> Iterator[list[int]]:
    """Counts every step of Box2D, whoever takes it, at the same small cost to all."""
    from Box2D import b2World

    count, step = [0], vars(b2World)["Step"]

    def counted(*arguments: Any) -> None:
        count[0] += 1
        step(*arguments)

    b2World.Step = counted
    try:
        yield count
    finally:
        b2World.Step = step


def qscope(seed: int, world: str = "lander", **weather: Any) -> Attempt:
    run = Run(world, "dqn", seed)
    seconds, frames, solved = 0.0, 0, False
    while not solved and run.steps * run.world.hold < MOST_FRAMES:
        with counting_frames() as count:
            seconds += cpu_seconds(run.train, CHECK_FRAMES // run.world.hold)
        frames += count[0]
        solved = stock_score(run.policy, **weather) >= PASS_MARK
    return Attempt(solved, seconds, frames)


class Held(gymnasium.Wrapper):
    """The recipe's view of the lander: held actions, scaled observations and scaled rewards."""

    def __init__(self) -> None:
        super().__init__(gymnasium.make("LunarLander-v3", disable_env_checker=True))
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, SCALES.shape)

    def reset(self, **named: Any) -> Any:
        observation, info = self.env.reset(**named)
        return observation * SCALES, info

    def step(self, action: int) -> Any:
        total = 0.0
        for _ in range(HOLD):
            observation, reward, terminated, truncated, info = self.env.step(int(action))
            total += reward
            if terminated or truncated:
                break
        return observation * SCALES, 0.1 * total, terminated, truncated, info


def baselines(seed: int, tuned: bool = True) -> Attempt:
    import torch
    from stable_baselines3 import DQN
    from stable_baselines3.common.vec_env import DummyVecEnv

    torch.set_num_threads(1)
    hold, scales, most = (HOLD, SCALES, MOST_FRAMES) if tuned else (1, 1, ZOO_FRAMES)
    envs = DummyVecEnv([Held] * 8 if tuned else [lambda: gymnasium.make("LunarLander-v3")])
    model = DQN("MlpPolicy", envs, seed=seed, device="cpu", **(RECIPE if tuned else ZOO))

    def new_policy() -> Callable:
        action, frames_left = 0, 0

        def policy(observation: Any) -> int:
            nonlocal action, frames_left
            if not frames_left:
                with torch.no_grad():
                    q = model.q_net.q_net(torch.from_numpy(observation * scales))
                action, frames_left = int(q.argmax()), hold
            frames_left -= 1
            return action

        return policy

    def check(*_: Any) -> bool:
        nonlocal solved, began
        if model.num_timesteps * hold % CHECK_FRAMES == 0:
            paused, frames = time.process_time(), count[0]
            solved = stock_score(new_policy) >= PASS_MARK
            began += time.process_time() - paused  # the test counts in neither time nor frames
            count[0] = frames
        return not solved

    with counting_frames() as count:
        solved, began = False, time.process_time()
        model.learn(most // hold, check)
        return Attempt(solved, time.process_time() - began, count[0])


def _seeds(options: Options, usual: int = 10) -> range:
    return range(FIRST_SEED, FIRST_SEED + (1 if options.quick else usual))


def _times(results: list[Attempt]) -> list[float]:
    return [each.seconds if each.solved else math.inf for each in results]


def _row(name: str, results: list[Attempt]) -> tuple[str, ...]:
    solved = f"{sum(each.solved for each in results)} of {len(results)}"
    return name, solved, spread(_times(results)), spread((each.frames for each in results), 1e-3)


def lander(options: Options) -> None:
    """Time until solved, beside Stable-Baselines3 with the tuned recipe."""
    ours, theirs, peer = [], [], has_peer("stable_baselines3")
    for seed in _seeds(options):  # in turn, so that other load on the machine slows both alike
        ours.append(qscope(seed))
        if peer:
            theirs.append(baselines(seed))
    rows = [_row("Qscope, defaults", ours)]
    if peer:
        rows.append(_row("Stable-Baselines3 DQN, tuned recipe", theirs))
    table("Lander: learning until solved", HEAD, rows)
    ratio = median(_times(theirs)) / median(_times(ours)) if peer else math.nan
    at_least("lander, speed over the tuned peer", ratio, "×", 2, 3)
    at_least("lander, seeds solved", 100 * fmean(each.solved for each in ours), "%", 100)


def zoo(options: Options) -> None:
    """Stable-Baselines3 with its published settings, one seed. Takes minutes; only if named."""
    if not has_peer("stable_baselines3"):
        return
    ours, theirs = qscope(FIRST_SEED), baselines(FIRST_SEED, tuned=False)
    rows = _row("Qscope, defaults", [ours]), _row("Stable-Baselines3 DQN, published", [theirs])
    table(f"Lander: the published settings, seed {FIRST_SEED}", HEAD, rows)
    bound = "" if theirs.solved else f"It stopped unsolved at {theirs.seconds:.0f} s: at least "
    print(f"\n{bound}{theirs.seconds / ours.seconds:.0f}× as long as Qscope.")


def staying(options: Options) -> None:
    """The lander's score after 80,000 decisions, and learning in wind."""
    scores = []
    for seed in _seeds(options):
        run = Run("lander", "dqn", seed)
        run.train(80_000)
        scores.append(stock_score(run.policy, hurried=False))
    passed = sum(score >= PASS_MARK for score in scores)
    row = f"{passed} of {len(scores)}", f"{fmean(scores):.0f}", spread(scores)
    table("Lander: after 80,000 decisions", ("still solved", "mean", "stock score"), [row])
    at_least("lander after 80,000 decisions, solved", 100 * passed / len(scores), "%", 90, 100)
    at_least("lander after 80,000 decisions, mean score", fmean(scores), "", PASS_MARK, 260)
    windy = [qscope(seed, "lander:windy", **WINDY) for seed in _seeds(options, 5)]
    table("Lander in wind: learning until solved", HEAD, [_row("Qscope, `lander:windy`", windy)])
