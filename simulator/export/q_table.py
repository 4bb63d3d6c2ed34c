"""What the agent believes, as CSV: a row for each state and action."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from simulator.estimate import TableEstimate
from simulator.export.cut import bin_centres, held_still, usual_slice
from simulator.export.kinds import Report
from simulator.learners.quadratic import QuadraticEstimate
from simulator.run import Run
from simulator.tables import write_csv
from simulator.truth import optimal_q
from simulator.worlds.continuous import ContinuousWorld
from simulator.worlds.finite import FiniteWorld

ROWS_AT_ONCE = 512  # a network's input is as wide as a finite world is large


def write_q(run: Run, path: Path, report: Report) -> list[str]:
    world, estimate, notes, exact = run.world, run.learner.estimate(), [], None
    if isinstance(estimate, QuadraticEstimate):
        names = [*world.observed, "a"]
        matrix = [[name, *row] for name, row in zip(names, estimate.h.tolist(), strict=True)]
        write_csv(path, ["h", *names], matrix)
        return [f"A quadratic has no table. This is its H: Q = zᵀHz with z = ({', '.join(names)})."]
    places: list[Any]
    if isinstance(world, FiniteWorld):
        states, exact = world.states, optimal_q(world, run.settings["gamma"])
        header, places = ["state"], [[world.label(state)] for state in states]
    else:
        assert isinstance(world, ContinuousWorld)
        if isinstance(estimate, TableEstimate):
            states = bin_centres(world, np.flatnonzero(estimate.counts.any(axis=1)))
            notes.append(
                f"Only the {len(states):,} visited bins of {len(estimate.counts):,} are listed, "
                "each by its centre. The outermost also take whatever lies beyond them."
            )
        else:
            cut = usual_slice(run, world, estimate)
            states = cut.states.reshape(-1, world.state_size).round(12)
            notes.append(
                f"A network has no table, so this is a grid over {cut.across.symbol} and "
                f"{cut.up.symbol}, at {held_still(world, cut)}."
            )
        header, places = [axis.symbol.replace(" ", "_") for axis in world.axes], states.tolist()
    counted = estimate.visits(states[:1]) is not None if len(states) else True

    def rows() -> Iterator[list[object]]:
        for first in range(0, len(states), ROWS_AT_ONCE):
            some = states[first : first + ROWS_AT_ONCE]
            more = estimate.visits(some), None if exact is None else exact[some]
            columns = [estimate.q(some), estimate.choices(some)]
            columns += [each for each in more if each is not None]
            for row in range(len(some)):
                for index, action in enumerate(world.actions):
                    values = (each[row, index] for each in columns)
                    yield [*places[first + row], action.name, *values]
            report((first + len(some)) / len(states))

    header += ["action", "q", "greedy"]
    header += ["backups" if run.setup.agent.plans else "visits"] * counted
    write_csv(path, header + ["q_star"] * (exact is not None), rows())
    return notes
