"""Learning time until the pendulum passes its own test, which is not timed."""

import math
from collections.abc import Iterator
from statistics import median

from benchmarks.report import Options, at_most, cpu_seconds, spread, table
from benchmarks.tabular import started
from simulator import Run

# Steps between checks, and the seconds that it must take and aims to take at most.
AGENTS = {"q-learning": (100_000, 2, 0.3), "dqn": (500, 5, 1.5)}
MOST_CHECKS = 100


def balance(agent: str, seed: int, stretch: int) -> tuple[float, float]:
    run, seconds = Run("pendulum", agent, seed), 0.0
    for _ in range(MOST_CHECKS):
        seconds += cpu_seconds(run.train, stretch)
        if run.solved():
            return seconds, run.steps
    return math.inf, math.inf


def pendulum(options: Options) -> None:
    seeds = range(200, 201 if options.quick else 210)
    started("pendulum", "q-learning")  # compiling is loading, not learning

    def rows() -> Iterator[list[str]]:
        for agent, (stretch, must, aim) in AGENTS.items():
            seconds, steps = zip(*(balance(agent, seed, stretch) for seed in seeds), strict=True)
            solved = f"{sum(map(math.isfinite, seconds))} of {len(seeds)}"
            yield [agent, solved, spread(seconds), spread(steps, 1e-3)]
            at_most(f"pendulum balanced, {agent}", median(seconds), " s", must, aim)

    head = "agent", "balanced", "CPU seconds", "steps, thousands"
    table("Pendulum: learning until balanced", head, rows())
