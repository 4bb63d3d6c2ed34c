"""The figures of docs/linear.md:  python -m benchmarks.linear [--first-seed N] [--method M]"""

import argparse
import time

import numpy as np

from simulator import Run
from simulator.common.errors import LearningStopped
from simulator.evaluation.exact_solution import TOLERANCE
from simulator.evaluation.greedy import error_of
from simulator.learners.quadratic.settings import LEAST_SQUARES, METHOD
from simulator.worlds.linear.system import radius
from simulator.worlds.presets import presets_of

STEPS, EVERY, STAY = 10_000, 5, 200
ENTRIES = "a11", "a12", "a21", "a22", "b1", "b2"
RADII = (0, 1), (1, 1.5), (1.5, 3)


def follow(run):
    """How it ended, and at which step. To count as solved it must stay so for `STAY` steps."""
    last_miss = 0
    try:
        while run.steps < STEPS:
            run.train(EVERY)
            if error_of(run.world, run.learner.policy()) > TOLERANCE:
                last_miss = run.steps
            if run.steps - last_miss >= STAY:
                return "solved", last_miss + EVERY
    except LearningStopped:
        return "stopped", run.steps
    return "neither", run.steps


def report(name, runs):
    results = {run.setup.seed: follow(run) for run in runs}
    words = [f"{name}, of {len(results)}:"]
    for wanted in ("solved", "stopped", "neither"):
        if steps := {seed: step for seed, (end, step) in results.items() if end == wanted}:
            median, worst = np.median([*steps.values()]), max(steps.values())
            words.append(f"{len(steps)} {wanted} at {median:.0f} (worst {worst})")
            if wanted != "solved" and len(steps) < len(results):
                words.append(f"seeds {[*steps]}")
    print(*words, flush=True)


def random_system(seed, low, high):
    """Entries uniform in ±2, kept if A's largest |eigenvalue| lies between `low` and `high`."""
    rng = np.random.default_rng([seed, round(10 * low)])
    while not low <= radius(a := rng.uniform(-2, 2, (2, 2))) < high:
        pass
    return dict(zip(ENTRIES, [*a.ravel(), *rng.uniform(-2, 2, 2)], strict=True))


def sluggish_system(seed):
    """Stable, but barely: s₂ piles up in s₁, and B may be a hundredth of the usual."""
    rng = np.random.default_rng(seed)
    (a11, a22), a12 = rng.uniform(0.9, 0.995, 2), rng.uniform(0.3, 2)
    b = rng.uniform(-1, 1, 2) * 10 ** rng.uniform(-2, 0)
    return dict(zip(ENTRIES, [a11, a12, 0, a22, *b], strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=50, help="in each row")
    parser.add_argument("--method", choices=METHOD.choices, default=LEAST_SQUARES)
    asked = parser.parse_args()
    seeds, method = range(asked.first_seed, asked.first_seed + asked.seeds), asked.method

    run, began = Run("linear", method=method), time.process_time()
    run.train(2000)
    print(f"{run.steps / (time.process_time() - began):,.0f} steps a second")
    for preset in presets_of("linear"):
        report(preset.name, (Run(preset.name, seed=seed, method=method) for seed in seeds))
    families = {f"|λ| {a} to {b}": [random_system(seed, a, b) for seed in seeds] for a, b in RADII}
    families["barely stable"] = [sluggish_system(seed) for seed in seeds]
    for name, systems in families.items():
        for view, c22 in (("in view", 1), ("s₂ hidden", 0)):
            runs = (
                Run("linear", seed=seed, method=method, c22=c22, **system)
                for seed, system in zip(seeds, systems, strict=True)
            )
            report(f"{name}, {view}", (run for run in runs if run.world.exact))


if __name__ == "__main__":
    main()
