"""The figures of docs/linear.md:  python -m benchmarks.linear"""

import time
from collections import Counter

import numpy as np

from simulator import Run
from simulator.common.errors import LearningStopped
from simulator.evaluation.exact_solution import TOLERANCE
from simulator.evaluation.greedy import error_of
from simulator.worlds.linear.system import closed_loop, radius
from simulator.worlds.presets import presets_of

STEPS, EVERY, STAY = 10_000, 25, 500
SEEDS, SYSTEMS = 20, 200


def follow(run):
    """How it ended, at which step, and the gain's error at every look."""
    errors, last_miss = [], 0
    try:
        while run.steps < STEPS:
            run.train(EVERY)
            errors.append(error_of(run.world, run.learner.policy()))
            if errors[-1] > TOLERANCE:
                last_miss = run.steps
            if run.steps - last_miss >= STAY:
                return "solved", last_miss + EVERY, errors
    except LearningStopped:
        return "stopped", run.steps, errors
    return "neither", run.steps, errors


def report(name, runs):
    results = [follow(run) for run in runs]
    words = [name, dict(Counter(ending for ending, _, _ in results))]
    for wanted in ("solved", "stopped"):
        if steps := [step for ending, step, _ in results if ending == wanted]:
            words.append(f"{wanted} at {np.median(steps):.0f} (worst {max(steps)})")
    if late := [errors[len(errors) // 2 :] for ending, _, errors in results if ending == "neither"]:
        words.append(f"late error 5/50/95%: {np.percentile(late, [5, 50, 95]).round(2)}")
    print(*words, flush=True)


def random_systems(count, low, high):
    """Entries uniform in ±2, kept if A's largest |eigenvalue| lies between `low` and `high`."""
    rng = np.random.default_rng(0)
    for seed in range(count):
        while not low <= radius(a := rng.uniform(-2, 2, (2, 2))) < high:
            pass
        entries = [*a.ravel(), *rng.uniform(-2, 2, 2)]
        names = "a11", "a12", "a21", "a22", "b1", "b2"
        yield Run("linear", seed=seed, **dict(zip(names, entries, strict=True)))


def sluggish_systems(count):
    """Stable, but barely: s₂ piles up in s₁, and B may be a hundredth of the usual."""
    rng = np.random.default_rng(0)
    for seed in range(count):
        (a11, a22), a12 = rng.uniform(0.9, 0.995, 2), rng.uniform(0.3, 2)
        b1, b2 = rng.uniform(-1, 1, 2) * 10 ** rng.uniform(-2, 0)
        yield Run("linear", seed=seed, a11=a11, a12=a12, a21=0, a22=a22, b1=b1, b2=b2)


def hidden_costs():
    """The exact expected cost from a start, with and without sight of s₂."""
    from scipy.linalg import solve_discrete_lyapunov

    world = Run("linear:hidden").world

    def cost(gain):
        loop = np.sqrt(world.gamma) * closed_loop(world.physics, gain)
        each_step = np.eye(2) + np.outer(gain, gain)
        stable = radius(loop) < 1
        return np.trace(solve_discrete_lyapunov(loop.T, each_step)) / 2 if stable else np.inf

    blind = min(cost(np.array([k, 0])) for k in np.linspace(-2, 2, 401))
    print(f"cost: Riccati {cost(world.exact.gain):.2f}, best on s₁ alone {blind:.2f}, ", end="")
    print(f"no control {cost(np.zeros(2)):.2f}")


def main():
    run, began = Run("linear"), time.process_time()
    run.train(STEPS)
    print(f"{STEPS / (time.process_time() - began):,.0f} steps a second")
    for preset in presets_of("linear"):
        report(preset.name, (Run(preset.name, seed=seed) for seed in range(SEEDS)))
    report("ε = 0", (Run("linear", seed=seed, epsilon=0) for seed in range(3)))
    report("random stable", random_systems(SYSTEMS, 0, 1))
    report("random, |λ| 1 to 1.2", random_systems(SYSTEMS // 4, 1, 1.2))
    report("random, |λ| 1.2 to 1.5", random_systems(SYSTEMS // 4, 1.2, 1.5))
    report("barely stable", sluggish_systems(SYSTEMS // 4))
    hidden_costs()


if __name__ == "__main__":
    main()
