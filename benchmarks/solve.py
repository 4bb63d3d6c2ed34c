"""Exact Q* of a slippery grid after a change of setting, beside pymdptoolbox."""

import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
from scipy.sparse import csr_matrix

from benchmarks.report import Options, at_most, has_peer, number, spread, table
from simulator import Run
from simulator.evaluation.exact_solution import solve as solve_exactly

GAMMA = 0.99


def slippery_grid(folder: str | Path, side: int) -> str:
    """A map file: a tenth of it wall, the start in one corner and the goal in the far one."""
    cells = np.where(np.random.default_rng(0).random((side, side)) < 0.1, "#", ".")
    cells[:3, :3] = cells[-3:, -3:] = "."
    cells[0, 0], cells[-1, -1] = "S", "1"
    path = Path(folder, f"grid-{side}.txt")
    path.write_text(f"slip = 0.2\ngamma = {GAMMA}\n\n" + "\n".join(map(" ".join, cells)) + "\n")
    return str(path)


def after_change(run: Run, **setting: float) -> float:
    began = time.process_time()
    run.set(**setting)
    solve_exactly(run.world, run.settings["gamma"])
    return time.process_time() - began


def toolbox(run: Run) -> str:
    from mdptoolbox.mdp import ValueIteration

    model = run.world.model
    size, actions, branches = model.probability.shape
    there = np.where(model.terminated, size, model.next_state)  # one more state absorbs endings
    rows, moves = np.append(np.arange(size).repeat(branches), size), []
    for action in range(actions):
        chances = np.append(model.probability[:, action], 1)
        moves.append(csr_matrix((chances, (rows, np.append(there[:, action], size)))))
    rewards = np.vstack([(model.probability * model.reward).sum(axis=2), np.zeros(actions)])
    with warnings.catch_warnings(action="ignore"):
        began = time.process_time()
        peer = ValueIteration(moves, rewards, GAMMA)
        ready = time.process_time()
        peer.run()
        took = time.process_time() - ready
    error = np.abs(peer.V[:size] - solve_exactly(run.world, GAMMA).q.max(axis=1)).max()
    return (
        f"pymdptoolbox's value iteration on the same 100×100 model: {number(1000 * took)} ms after "
        f"{number(ready - began)} s of set-up, with values within {error:.1g} of Qscope's."
    )


def solve(options: Options) -> None:
    shifts = [0.001 * turn for turn in reversed(range(2 if options.quick else 9))]

    def rows(runs: dict[int, Run]) -> Iterator[list[str]]:
        for side, run in runs.items():
            after_change(run, gamma=0.9)  # loads scipy
            gammas = [after_change(run, gamma=GAMMA - shift) for shift in shifts]
            slips = [after_change(run, slip=0.2 + shift) for shift in shifts]
            yield [f"{side}×{side}", spread(gammas, 1000), spread(slips, 1000)]
            if side == 100:
                slower = 1000 * max(median(gammas), median(slips))
                at_most("exact Q* after a slider move, 100×100", slower, " ms", 100, 16.7)

    with tempfile.TemporaryDirectory() as folder:
        runs = {side: Run(slippery_grid(folder, side)) for side in (100, 300)}
    table("Exact Q*: CPU milliseconds", ("grid", "after γ moves", "after slip moves"), rows(runs))
    if not options.quick and has_peer("mdptoolbox"):
        print(f"\n{toolbox(runs[100])}")
