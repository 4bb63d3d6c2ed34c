"""Tile coding on the mountain car: steps a second beside a plain loop, and scores on defaults."""

from collections.abc import Iterator
from statistics import median

import gymnasium
import numpy as np

from benchmarks.report import Options, at_least, cpu_seconds, seeds_for, spread, table
from benchmarks.tabular import AGENTS, rate, started
from simulator import Run
from simulator.evaluation.greedy import evaluate_policy

TILINGS = TILES = 8
STEPS = 300_000  # of learning, before it is scored


def plain_loop(steps: int) -> None:
    """SARSA on tiles as the tutorials write it, with all the tilings in one NumPy expression."""
    env = gymnasium.make("MountainCar-v0")
    low, high = env.observation_space.low, env.observation_space.high
    tilings, per_unit = np.arange(TILINGS), TILES / (high - low)
    shifts = np.outer(tilings, [1, 3]) % TILINGS / TILINGS
    weights = np.zeros((TILINGS, TILES + 1, TILES + 1, 3))

    def tiles_of(observation: np.ndarray) -> tuple[np.ndarray, ...]:
        return tilings, *((observation - low) * per_unit + shifts).astype(int).T

    active, action = tiles_of(env.reset(seed=0)[0]), 0
    for _ in range(steps):
        observation, reward, terminated, truncated, _ = env.step(action)
        next_active = tiles_of(observation)
        values = weights[next_active].sum(axis=0)
        next_action = int(values.argmax())
        target = reward + values[next_action] * (not terminated)
        weights[*active, action] += 0.5 / TILINGS * (target - weights[*active, action].sum())
        active, action = next_active, next_action
        if terminated or truncated:
            active = tiles_of(env.reset()[0])
            action = int(weights[active].sum(axis=0).argmax())


def score(agent: str, seed: int) -> float:
    run = Run("mountain-car", agent, seed=seed)
    run.train(STEPS)
    return evaluate_policy(run.world, run.learner.policy(), 1, seed, run.steps).means["score"]


def tiles(options: Options) -> None:
    repeats, seconds, steps = (1, 0.05, 3000) if options.quick else (5, 0.15, 10_000)

    def rows() -> Iterator[list[str]]:
        for agent in AGENTS:
            run = started("mountain-car", agent)
            rounds = [  # in turn, so that other load on the machine slows both alike
                (steps / cpu_seconds(plain_loop, steps), rate(run, seconds)) for _ in range(repeats)
            ]
            plain, ours = zip(*rounds, strict=True)
            ratio = median(ours) / median(plain)
            scores = [score(agent, seed) for seed in seeds_for(options, 20)]
            yield [
                agent,
                spread(plain, 1e-6),
                f"{spread(ours, 1e-6)}, **{ratio:.0f}×**",
                spread(scores),
            ]
            at_least(f"{agent} on tiles over the loop", ratio, "×", 100, 300)
            at_least(f"{agent} on tiles, worst greedy score", min(scores), "", -120)

    head = "agent", "plain loop", "Qscope", f"greedy score after {STEPS:,} steps"
    table("Tiles on the mountain car: million steps a CPU second", head, rows())
