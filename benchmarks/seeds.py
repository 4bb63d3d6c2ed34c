"""How many seeds `qscope train WORLD --until-solved` solves, failures included."""

import argparse
import math
import os
import time
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from joblib import Parallel, delayed

from benchmarks.report import Options, number, spread, table
from simulator import Run
from simulator.cli.options import has_test
from simulator.common.errors import LearningStopped, QscopeError
from simulator.common.processes import ONE_THREAD
from simulator.run.training import train_until_solved
from simulator.worlds import WORLDS
from simulator.worlds.presets import presets_of

MEANT_TO_FAIL = "lander:thrifty", "linear:out-of-reach"
SOLVABLE = [
    name
    for kind in WORLDS
    for name in [preset.name for preset in presets_of(kind)] or [kind]
    if name not in MEANT_TO_FAIL
]
FIRST_SEED, SEEDS = 1000, 50  # the defaults are tuned only on lower ones


class Result(NamedTuple):
    seed: int
    steps: int
    seconds: float  # of CPU, tests included
    failure: str


def one_seed(world: str, agent: str | None, seed: int) -> Result:
    run = Run(world, agent, seed)
    began = time.process_time()
    try:
        failure = "" if train_until_solved(run).solved else "not solved within the cap"
    except LearningStopped as error:
        failure = str(error)
    return Result(seed, run.steps, time.process_time() - began, failure)


def agent_on(world: str, agent: str | None) -> str:
    run = Run(world, agent)
    if not has_test(run.world):
        raise QscopeError(f"{world} has no test that says when it is solved")
    return run.agent.name


def count(worlds: Sequence[str], agent: str | None, seeds: range, processes: int = 1) -> None:
    # A misspelt name is refused now, and not after the worlds before it.
    agents = [agent_on(world, agent) for world in worlds]
    parallel = Parallel(processes, return_as="generator_unordered")

    def rows() -> Iterator[list[str]]:
        for world, name in zip(worlds, agents, strict=True):
            results: list[Result] = []
            try:
                for each in parallel(delayed(one_seed)(world, agent, seed) for seed in seeds):
                    results.append(each)
                    if each.failure:
                        where = f"{world}, seed {each.seed}, step {each.steps:,}"
                        print(f"| **{where}: {each.failure}** |", flush=True)
            except KeyboardInterrupt:
                if results:
                    yield [f"{world} (stopped)", name, *summary(results)]
                raise
            yield [world, name, *summary(results)]

    head = "world", "agent", "solved", "steps, median", "steps, most", "CPU seconds, with tests"
    table(f"Until solved, seeds {seeds[0]} to {seeds[-1]}", head, rows())


def summary(results: Sequence[Result]) -> list[str]:
    steps = [math.inf if each.failure else each.steps for each in results]
    solved = f"{sum(map(math.isfinite, steps))} of {len(results)}"
    seconds = spread(each.seconds for each in results)
    return [solved, number(median(steps)), number(max(steps)), seconds]


def seeds(options: Options) -> None:
    worlds = [world for world in SOLVABLE if options.world in world]
    count(worlds, None, range(FIRST_SEED, FIRST_SEED + (1 if options.quick else SEEDS)))


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.seeds", description=__doc__)
    add = parser.add_argument
    add("worlds", nargs="*", metavar="WORLD", help="by default, all that are meant to be solved")
    add("--agent", help="by default, each world's own")
    add("--first", type=int, default=FIRST_SEED, help="the first seed (%(default)s)")
    add("--seeds", type=int, default=SEEDS, help="how many seeds (%(default)s)")
    add("--processes", type=int, default=1, help="how many run at once (%(default)s)")
    options = parser.parse_args()
    if min(options.seeds, options.processes) < 1:
        parser.error("--seeds and --processes take 1 or more")
    os.environ.update(ONE_THREAD)  # idle threads spin, and would count as CPU time
    chosen = range(options.first, options.first + options.seeds)
    try:
        count(options.worlds or SOLVABLE, options.agent, chosen, options.processes)
    except QscopeError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
