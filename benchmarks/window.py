"""The real window, launched by the command line on an Xvfb of its own. Timed by the wall clock."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from benchmarks.report import Options, at_least, at_most, number, spread, table
from benchmarks.solve import slippery_grid
from simulator import Run

ROOT = Path(__file__).parent.parent
SIZES = "1280x720", "2560x1440"


class Case(NamedTuple):
    world: str
    agent: str = "q-learning"
    settings: dict[str, float] = {}
    seed: int = 0

    @property
    def has_network(self) -> bool:
        return self.agent in ("dqn", "ppo")


CASES = {
    "rover": Case("rover"),
    "gridworld": Case("gridworld"),
    "maze 300×300": Case("gridworld:random-maze", settings={"maze_rows": 300, "maze_columns": 300}),
    "pendulum, table": Case("pendulum"),
    "pendulum, DQN": Case("pendulum", "dqn"),
    "lander": Case("lander", "dqn"),
    "helicopter": Case("helicopter", "dqn"),
    "linear": Case("linear", "quadratic-q"),
    "bandit": Case("bandit"),
    "MDP, Double Q": Case("mdp:max-bias", "double-q"),
    "gridworld, REINFORCE": Case("gridworld", "reinforce"),
    "mountain car": Case("mountain-car", "sarsa"),
    "lander, PPO": Case("lander", "ppo"),
    "gym, CartPole": Case("gym:CartPole-v1", "dqn"),
    "gym, Taxi": Case("gym:Taxi-v4"),
}
PLAYED_OUT = "pendulum, table", "pendulum, DQN", "lander", "helicopter", "gym, CartPole"
LARGE_GRID = "gridworld 100×100"


@contextmanager
def xvfb() -> Iterator[str]:
    """Yields the name of its display."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "2560x1440x24", "-nolisten", "tcp"]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*command, "-noreset"], stdout=subprocess.PIPE, stderr=quiet) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def has_xvfb() -> bool:
    if not (found := bool(shutil.which("Xvfb"))):
        print("\nXvfb is not installed, so the window is left out.")
    return found


def usual_environment() -> dict[str, str]:
    """That which a user has, without the benchmarks' own limit on threads."""
    return {name: each for name, each in os.environ.items() if not name.endswith("_NUM_THREADS")}


def python(*arguments: str, **variables: str) -> str:
    command, env = [sys.executable, *arguments], usual_environment() | variables
    done = subprocess.run(command, cwd=ROOT, env=env, text=True, stdout=subprocess.PIPE)
    if not done.stdout:
        sys.exit(f"nothing came of {' '.join(arguments)}")
    if done.returncode:  # it failed while closing, so its findings stand
        print(f"{' '.join(arguments)} ended with status {done.returncode}", file=sys.stderr)
    return done.stdout


def watch(display: str, script: str, case: Case, seconds: float, size: str = SIZES[0]) -> Any:
    settings = [f"--set={name}={value}" for name, value in case.settings.items()]
    with tempfile.TemporaryDirectory() as home:
        output = python(
            "-m", "benchmarks.watched", script, size, str(seconds),
            case.world, "--agent", case.agent, "--speed", "max", f"--seed={case.seed}", *settings,
            DISPLAY=display, SDL_VIDEODRIVER="x11", SDL_FRAMEBUFFER_ACCELERATION="0",
            XDG_DATA_HOME=home, XDG_CONFIG_HOME=home,
        )  # fmt: skip
    return json.loads(output.splitlines()[-1])


def startup(options: Options) -> None:
    repeats, helps, rows = 1 if options.quick else 5, [], []
    for _ in range(1 + repeats):  # the first fills the caches
        began = time.time()
        python("main.py", "--help")
        helps.append(time.time() - began)
    rows.append(["`--help`", spread(helps[1:]), "", ""])
    at_most("`--help`", median(helps[1:]), " s", 0.3, 0.15)
    for name in ("gridworld", "lander") if has_xvfb() else ():
        with xvfb() as display:
            starts = [
                (time.time(), watch(display, "launch", CASES[name], 0)) for _ in range(1 + repeats)
            ][1:]
        first, world = ([each[key] - began for began, each in starts] for key in ("first", "world"))
        torch = any(each["torch"] for _, each in starts)
        rows.append([name, spread(first), spread(world), "yes" if torch else "no"])
        at_most(f"launch to first frame, {name}", median(first), " s", 1.5, 0.8)
        if CASES[name].agent != "dqn":
            at_most("copies of torch loaded for a table", torch, "", 0)
    table("Start-up: seconds", ("command", "first output", "world on stage", "loads torch"), rows)


def headless_rate(case: Case, first: int, last: int) -> float:
    """Over the very steps that the window learned."""
    run = Run(case.world, case.agent, **case.settings)
    if speed_up := run.speed_up():
        speed_up()
    run.train(first)
    began = time.perf_counter()
    run.train(last - first)
    return (last - first) / (time.perf_counter() - began)


def frame_cells(span: dict[str, Any]) -> list[str]:
    frames = np.percentile(span["frames"], [50, 99, 100])
    return [*(f"{each:.1f}" for each in frames), number(span["rate"])]


def check_frames(spans: dict[str, list[float]]) -> None:
    """By whichever of them did worst."""
    for what, share, marks in (("99th percentile", 99, (20, 17.5)), ("worst", 100, (100,))):
        figure, name = max((np.percentile(each, share), name) for name, each in spans.items())
        at_most(f"frames, {what} ({name})", figure, " ms", *marks)


def check_memory(case: Case, name: str, megabytes: float) -> None:
    at_most(f"memory, {name}", megabytes, " MB", 700 if case.has_network else 300)


FRAME_HEAD = "median, ms", "99th percentile", "worst", "steps a second"


def _views(display: str, cases: dict[str, Case], seconds: float) -> None:
    frames, costs = {}, []

    def rows() -> Iterator[list[str]]:
        for name, case in cases.items():
            for size in SIZES:
                if name == LARGE_GRID:
                    spans = {"painting": watch(display, "painting", case, 2 * seconds, size)}
                else:
                    found = watch(display, "views", case, seconds, size)
                    spans = found["views"]
                    usual = next(iter(spans.values()))
                    share = usual["rate"] / headless_rate(case, usual["first"], usual["last"])
                    costs.append((name, size, 100 * share, found["memory"]))
                frames[f"{name}, {size}"] = [t for each in spans.values() for t in each["frames"]]
                yield from ([name, size, view, *frame_cells(each)] for view, each in spans.items())

    table("Frames at full learning speed", ("world", "size", "view", *FRAME_HEAD), rows())
    check_frames(frames)
    if costs:
        head = "world", "size", "learning speed, % of headless", "memory, MB"
        table("The window's cost", head, ([*row[:2], *map(number, row[2:])] for row in costs))
        name, size, share, _ = min(costs, key=lambda row: row[2])
        at_least(f"learning speed with the window open ({name}, {size})", share, "%", 70, 90)
    for deep in (False, True):
        if alike := [row for row in costs if cases[row[0]].has_network == deep]:
            name, size, _, megabytes = max(alike, key=lambda row: row[3])
            check_memory(cases[name], f"{name}, {size}", megabytes)


def _sliders(display: str, cases: dict[str, Case], seconds: float) -> None:
    found = {name: watch(display, "sliders", case, seconds) for name, case in cases.items()}
    rows = ([name, spread(each["delays"]), number(each["resting"])] for name, each in found.items())
    table("Sliders and rest", ("world", "slider to effect, ms", "paused, % of a core"), rows)
    delay = max(median(each["delays"]) for each in found.values())
    at_most("slider to visible effect", delay, " ms", 50, 16.7)
    at_most("paused and untouched", max(each["resting"] for each in found.values()), "%", 5, 1)


def _lecture(display: str, cases: dict[str, Case], drags: float) -> None:
    found = {name: watch(display, "lecture", case, drags) for name, case in cases.items()}
    spans = {(name, when): each for name in found for when, each in found[name].items()}
    rows = ([*key, *frame_cells(each)] for key, each in spans.items())
    table(f"{drags:g} drags of γ at full speed", ("world", "drags", *FRAME_HEAD), rows)
    check_frames({f"{name}, {when} drags": s["frames"] for (name, when), s in spans.items()})


def _keeping_up(display: str, cases: dict[str, Case], seconds: float) -> None:
    found = {name: watch(display, "keeping_up", case, seconds) for name, case in cases.items()}
    rows = (
        [name, spread(each["lags"]), number(100 * each["testing"]), each["changes"]]
        for name, each in found.items()
    )
    head = "world", "behind training, s", "Testing…, % of frames", "changes of the badge"
    table(f"The greedy test in {seconds:g} s at full speed", head, rows)
    lag, name = max((max(each["lags"]), name) for name, each in found.items())
    at_most(f"the greedy test behind training ({name})", lag, " s", 1)


def _soak(display: str, cases: dict[str, Case], minutes: float) -> None:
    found = {name: watch(display, "soak", case, 60 * minutes) for name, case in cases.items()}
    rows = (
        [name, when, *frame_cells(span), number(span["memory"])]
        for name, spans in found.items()
        for when, span in spans.items()
    )
    table(f"{minutes:g} minutes at full speed", ("world", "when", *FRAME_HEAD, "memory, MB"), rows)
    check_frames({f"{n}, {w}": s["frames"] for n, each in found.items() for w, s in each.items()})
    for name, spans in found.items():
        check_memory(cases[name], name, max(span["memory"] for span in spans.values()))
        growth = spans["end"]["memory"] / spans["first half"]["memory"]
        at_most(f"memory at the end over halfway, {name}", growth, "×", 1.1)


def window(options: Options) -> None:
    if not has_xvfb():
        return
    with tempfile.TemporaryDirectory() as folder, xvfb() as display:
        every = CASES | {LARGE_GRID: Case(slippery_grid(folder, 100))}
        cases = {name: case for name, case in every.items() if options.world in name}
        if not cases:
            sys.exit(f"--world matches none of: {'; '.join(every)}")
        few = {name: cases[name] for name in (LARGE_GRID, "lander") if name in cases} or cases
        if options.minutes:
            _soak(display, few, options.minutes)
        else:
            seconds = 0.3 if options.quick else 1.2
            _views(display, cases, seconds)
            _sliders(display, few, seconds)
            usual = {name: cases[name] for name in ("gridworld", "lander") if name in cases}
            _lecture(display, usual or cases, 2 if options.quick else 120)
            if played := {name: cases[name] for name in PLAYED_OUT if name in cases}:
                _keeping_up(display, played, 4 if options.quick else 20)
