"""How long each DQN recipe takes to solve the lander: `python -m benchmarks.recipes [RECIPE …]`.

Only learning is timed, in CPU seconds; the greedy checks between stretches of it are not.
"""

import argparse
import math
import time
from statistics import median
from typing import NamedTuple

from simulator import LearningStopped, Run
from simulator.evaluation.greedy import evaluate_policy

MOST_SECONDS = {"tuned": 60, "fitted": 60, "online": 10}  # that a seed may learn for
CHECK_STEPS = 2000


class Result(NamedTuple):
    outcome: str
    seconds: float
    steps: int
    score: float  # at the last check
    best: float  # at any check


def learn(recipe: str, seed: int) -> Result:
    run = Run("lander", "dqn", seed, recipe=recipe)
    seconds, score, best, outcome = 0.0, -math.inf, -math.inf, "unsolved"
    while outcome == "unsolved" and seconds < MOST_SECONDS[recipe]:
        start = time.process_time()
        try:
            run.train(CHECK_STEPS)
        except LearningStopped:
            outcome = "diverged"
        seconds += time.process_time() - start
        evaluation = evaluate_policy(
            run.world, run.learner.policy(), run.settings["gamma"], seed, run.steps
        )
        score = evaluation.means["score"]
        best = max(best, score)
        if evaluation.solved:
            outcome = "solved"
    return Result(outcome, seconds, run.steps, score, best)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", metavar="RECIPE", help=", ".join(MOST_SECONDS))
    parser.add_argument("--seeds", type=int, default=10)
    asked = parser.parse_args()
    if asked.seeds < 1 or not set(asked.recipes) <= MOST_SECONDS.keys():
        parser.error(f"give at least one seed, and recipes from {', '.join(MOST_SECONDS)}")
    for recipe in asked.recipes or MOST_SECONDS:
        times = []
        for seed in range(asked.seeds):
            result = learn(recipe, seed)
            times.append(result.seconds if result.outcome == "solved" else math.inf)
            print(
                f"{recipe} seed {seed}: {result.outcome} after {result.seconds:.1f} s, "
                f"{result.steps:,} steps; score {result.score:.0f}, best {result.best:.0f}",
                flush=True,
            )
        solved = sum(map(math.isfinite, times))
        middle = f", median {median(times):.1f} s" if math.isfinite(median(times)) else ""
        print(f"{recipe}: solved on {solved} of {asked.seeds} seeds{middle}\n")


if __name__ == "__main__":
    main()
