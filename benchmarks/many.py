"""The cliff figure in Many runs and by `sweep`, and the bandit figure. Wall clock."""

import tempfile
import time
from statistics import median

from benchmarks.report import Options, at_most, number, spread, table
from benchmarks.window import Case, check_frames, check_memory, has_xvfb, python, watch, xvfb

HELD = {"epsilon": 0.1, "alpha": 0.5}
CLIFF = Case("gridworld:cliff", "q-learning", HELD)
BANDIT = Case("bandit", "q-learning", {})


def _by_sweep() -> float:
    settings = [f"--set={name}={value}" for name, value in HELD.items()]
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        python(
            "main.py", "sweep", CLIFF.world, "--vary=agent=q-learning,sarsa", *settings,
            "--seeds=50", "--episodes=500", f"--out={folder}", "--json",
        )  # fmt: skip
        return time.perf_counter() - began


def _bandit(options: Options) -> None:
    with xvfb() as display:
        found = watch(display, "bandit_figure", BANDIT, 0.5 if options.quick else 3)
    rows = [
        ["a request to the finished figure, ms", spread(found["delays"])],
        ["the same in CPU time, all threads, ms", spread(found["work"])],
    ]
    table("Many runs: the bandit, 3 settings, 2,000 runs, 1,000 pulls", ("what", "measured"), rows)
    at_most("the bandit figure in the window", median(found["delays"]), " ms", 500, 200)


def many(options: Options) -> None:
    rows = []
    if has_xvfb():
        with xvfb() as display:
            found = watch(display, "many", CLIFF, 0.5 if options.quick else 3)
        rows += [
            ["a slider's move to the finished figure, ms", spread(found["delays"])],
            ["frames during a drag, ms", spread(found["frames"])],
            ["memory with 100 runs, MB", number(found["before"])],
            ["peak memory with 10,000 runs, MB", number(found["peak"])],
            ["10,000 runs, s", number(found["took"])],
        ]
        at_most("the cliff figure after a slider's move", median(found["delays"]), " ms", 150, 50)
        check_frames({"a drag in Many runs": found["frames"]})
        check_memory(CLIFF, "10,000 runs", found["peak"])
    sweeps = [_by_sweep() for _ in range(1 if options.quick else 3)]
    rows.append(["the figure by `qscope sweep`, launch to exit, s", spread(sweeps)])
    table("Many runs: the cliff, 2 agents, 50 runs, 500 episodes", ("what", "measured"), rows)
    if has_xvfb():
        _bandit(options)
