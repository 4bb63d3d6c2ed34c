"""From launch to solved, by the wall clock: the command line, a script with `Run`, and the window.

`python -m benchmarks.waits --help` shows how to pick rows, and to compare with another checkout.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from statistics import median

from benchmarks.report import Options, at_least, number, spread, table
from benchmarks.window import ROOT, Case, has_xvfb, usual_environment, watch, xvfb

TABLES = "q-learning", "sarsa", "expected-sarsa"
PLANNERS = "value-iteration", "policy-iteration"
# A world's usual agent comes first. Only that is timed in every way, unless rows are picked.
SUITED = {
    "rover": (*TABLES, "dqn", *PLANNERS),
    "gridworld": (*TABLES, "dqn", *PLANNERS),
    "pendulum": ("dqn", *TABLES),
    "lander": ("dqn",),
    "helicopter": ("dqn",),
    "linear": ("quadratic-q",),
}
WAYS = "command", "Run", "window"
LONGEST_SECONDS = 90
SCRIPT = """
import json, sys
from simulator import Run
from simulator.run.training import train_until_solved
run = Run(sys.argv[1], sys.argv[2], int(sys.argv[3]))
print(json.dumps({"solved": train_until_solved(run).solved}))
"""


def _launched(checkout: Path, *arguments: str) -> float:
    """Seconds from launch to exit, or infinity if it did not solve."""
    began = time.perf_counter()
    try:
        done = subprocess.run(
            [sys.executable, *arguments], cwd=checkout, env=usual_environment(),
            capture_output=True, timeout=LONGEST_SECONDS,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return math.inf
    seconds = time.perf_counter() - began
    if done.returncode:
        print(done.stderr.decode(errors="replace"), file=sys.stderr)
        return math.inf
    return seconds if json.loads(done.stdout)["solved"] else math.inf


def _train(case: Case, *how_long: str) -> list[str]:
    return ["main.py", "train", case.world, f"--agent={case.agent}", "--json", *how_long]


def _by_command(case: Case, checkout: Path = ROOT) -> float:
    return _launched(checkout, *_train(case, f"--seed={case.seed}", "--until-solved"))


def _by_script(case: Case) -> float:
    return _launched(ROOT, "-c", SCRIPT, case.world, case.agent, str(case.seed))


def _in_window(display: str, case: Case) -> float:
    began = time.time()
    return (watch(display, "solving", case, LONGEST_SECONDS) or math.inf) - began


def _rows(
    cases: Sequence[Case], timers: dict[str, Callable[[Case], float]], seeds: range, in_full: bool
) -> Iterator[list[str]]:
    for case in cases:
        is_usual = case.agent == SUITED[case.world][0]
        seconds = {
            way: [timer(case._replace(seed=seed)) for seed in seeds]
            for way, timer in timers.items()
            if in_full or is_usual or way == "command"
        }
        row = [spread(seconds[way]) if way in seconds else "" for way in timers]
        if "other checkout" in timers:
            ratio = math.nan
            if "other checkout" in seconds:
                ratio = median(seconds["other checkout"]) / median(seconds["command"])
            row.append(f"{number(ratio)}×" if math.isfinite(ratio) else "")
            if case.world == "lander":
                at_least("`train lander --until-solved`, over the other checkout", ratio, "×", 2, 3)
        yield [case.world, case.agent, *row]


def waits(
    options: Options,
    ways: Sequence[str] = WAYS,
    seeds: range = range(1),
    against: Path | None = None,
) -> None:
    every = {f"{world} {agent}": Case(world, agent) for world in SUITED for agent in SUITED[world]}
    cases = [case for name, case in every.items() if options.world in name]
    if not cases:
        sys.exit(f"--world matches none of: {'; '.join(every)}")
    windowed = "window" in ways and has_xvfb()
    with xvfb() if windowed else nullcontext("") as display:
        timers: dict[str, Callable[[Case], float]] = {"command": _by_command}
        if "Run" in ways:
            timers["Run"] = _by_script
        if windowed:
            timers["window"] = lambda case: _in_window(display, case)
        if against:
            timers["other checkout"] = lambda case: _by_command(case, against)
        for checkout in filter(None, [ROOT, against]):  # so that no row pays for reading torch
            _launched(checkout, *_train(Case("rover", "dqn"), "--steps=1"))
        head = "world", "agent", *timers, *(["ratio"] if against else [])
        rows = _rows(cases[:1] if options.quick else cases, timers, seeds, bool(options.world))
        table("From launch to solved: seconds", head, rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.waits", description=__doc__)
    add = parser.add_argument
    add("--world", default="", help="only the rows whose 'world agent' contains this")
    add("--also", nargs="*", choices=WAYS[1:], default=WAYS[1:], help="besides the command")
    add("--seeds", type=int, default=1, help="how many")
    add("--first-seed", type=int, default=0)
    add("--against", type=Path, metavar="CHECKOUT", help="run the same command there too")
    add("--quick", action="store_true", help="the first row only")
    options = parser.parse_args()
    if options.seeds < 1:
        parser.error("--seeds takes a number, 1 or more")
    if options.against and not (options.against / "main.py").exists():
        parser.error(f"{options.against} is not a checkout of Qscope")
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    waits(options, options.also, seeds, options.against)


if __name__ == "__main__":
    main()
