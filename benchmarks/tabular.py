"""Steps a second through `Run.train`, beside a plain Gymnasium and NumPy loop."""

import time
from collections.abc import Callable, Iterator, Sequence
from statistics import median

import gymnasium
import numpy as np

from benchmarks.report import Options, at_least, cpu_seconds, number, spread, table
from simulator import Run
from simulator.gym_env import WorldEnv
from simulator.worlds.continuous import Axis

WORLDS = {
    "rover": ("rover", {}),
    "frozen lake 8×8": ("gridworld:frozen-lake-8x8", {}),
    "maze 300×300": ("gridworld:random-maze", {"maze_rows": 300, "maze_columns": 300}),
    "pendulum": ("pendulum", {}),
}
AGENTS = "q-learning", "sarsa", "expected-sarsa"
EXTRAS = {"λ = 0.9": {"trace_decay": 0.9}, "10 planning steps": {"planning_steps": 10}}
WARM_UP = 100_000  # enough steps to make `train` compile


def plain_loop(env: gymnasium.Env, row_of: Callable, shape: tuple[int, ...], steps: int) -> None:
    """Q-learning as the tutorials write it."""
    q, rng = np.zeros((*shape, env.action_space.n)), np.random.default_rng(0)
    state = row_of(env.reset(seed=0)[0])
    for _ in range(steps):
        action = env.action_space.sample() if rng.random() < 0.1 else int(np.argmax(q[state]))
        observation, reward, terminated, truncated, _ = env.step(action)
        next_state = row_of(observation)
        target = reward + 0.95 * np.max(q[next_state]) * (not terminated)
        q[state][action] += 0.1 * (target - q[state][action])
        state = row_of(env.reset()[0]) if terminated or truncated else next_state


def plain_rate(run: Run, steps: int) -> float:
    """On the run's own world, and with its bins; for the lake, on Gymnasium's."""
    world = run.world.clone()
    env = gymnasium.wrappers.TimeLimit(WorldEnv(world), run.settings["max_steps"])
    if "frozen-lake" in run.setup.world_name:
        env = gymnasium.make("FrozenLake8x8-v1")
    if not world.continuous:
        return steps / cpu_seconds(plain_loop, env, int, (env.observation_space.n,), steps)
    return steps / cpu_seconds(plain_loop, env, *binning(world.axes), steps)


def binning(axes: Sequence[Axis]) -> tuple[Callable, tuple[int, ...]]:
    """The plain loop's index of an observation, and its table's shape."""
    low, high, bins = np.array([(axis.low, axis.high, axis.bins) for axis in axes]).T
    per_unit, last = bins / (high - low), bins - 1

    def row_of(observation: np.ndarray) -> tuple[int, ...]:
        return tuple(((observation - low) * per_unit).clip(0, last).astype(int))

    return row_of, tuple(bins.astype(int))


def rate(run: Run, seconds: float) -> float:
    began, before = time.process_time(), run.steps
    while (took := time.process_time() - began) < seconds:
        run.train(200_000)
    return (run.steps - before) / took


def started(world: str, agent: str, **settings: object) -> Run:
    run = Run(world, agent, **settings)
    run.train(WARM_UP)
    return run


def tabular(options: Options) -> None:
    repeats, seconds, long_run = (1, 0.05, 0.3) if options.quick else (5, 0.15, 4)

    def rates(run: Run) -> list[float]:
        return [rate(run, seconds) for _ in range(repeats)]

    def one_step() -> Iterator[list[str]]:
        for title, (world, settings) in WORLDS.items():
            runs = [started(world, agent, **settings) for agent in AGENTS]
            rounds = [  # in turn, so that other load on the machine slows all alike
                (plain_rate(runs[0], int(seconds * 150_000)), *(rate(run, seconds) for run in runs))
                for _ in range(repeats)
            ]
            plain, *ours = zip(*rounds, strict=True)
            ratios = [median(each) / median(plain) for each in ours]
            cells = [
                f"{spread(each, 1e-6)}, **{ratio:.0f}×**"
                for each, ratio in zip(ours, ratios, strict=True)
            ]
            yield [title, spread(plain, 1e-6), *cells]
            at_least(f"{title}, slowest one-step rule over the loop", min(ratios), "×", 200, 400)

    def with_extras() -> Iterator[list[str]]:
        for extra, switch in EXTRAS.items():
            for title, (world, settings) in WORLDS.items():
                runs = (started(world, agent, **settings, **switch) for agent in AGENTS)
                yield [title, extra, *(spread(rates(run), 1e-6) for run in runs)]

    def ageing() -> Iterator[list[str]]:
        for title, (world, settings) in WORLDS.items():
            run = started(world, AGENTS[0], **settings)
            early = rates(run)
            rate(run, long_run)
            late = rates(run)
            change = f"{median(late) / median(early):.2f}"
            yield [title, spread(early, 1e-6), spread(late, 1e-6), number(run.steps / 1e6), change]

    unit = "million steps a CPU second"
    table(f"Tables: {unit}", ("world", "plain loop", *AGENTS), one_step())
    table(f"Traces and planning: {unit}", ("world", "with", *AGENTS), with_extras())
    head = "world", "early", "late", "million steps in all", "late ÷ early"
    table(f"Early and late in a run of Q-learning: {unit}", head, ageing())
