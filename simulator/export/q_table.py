"""The agent's Q values, as CSV: a row for each state and action."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from agents.rule import Array
from simulator.evaluation.exact_solution import optimal_q
from simulator.export.cut import bin_centres, held_still, usual_slice
from simulator.export.kinds import Report
from simulator.export.table import CsvTable
from simulator.learners.policy import Estimate
from simulator.run.run import Run
from simulator.run.timeline import Timeline
from simulator.worlds.world import World

ROWS_AT_ONCE = 512  # a network's input is as wide as a finite world is large


class _Listed(NamedTuple):
    """The states that get rows."""

    states: Array
    header: list[str]  # of the columns that name a state
    names: list[list[Any]]  # those columns, for each state
    notes: list[str]
    exact: Array | None = None  # Q*, by state


def q_table(timeline: Timeline, report: Report) -> CsvTable:
    run = timeline.run
    world, estimate = run.world, run.learner.estimate()
    if estimate is None:  # in a race against one that has Q
        return CsvTable([], [], [f"{run.agent.title} learns no Q values, so it has no rows."])
    if estimate.quadratic:
        return _quadratic(estimate.quadratic.h, [*world.seen_names, "a"])
    states, header, names, notes, exact = _listed(run, estimate)
    counted = len(states) == 0 or estimate.visits(states[:1]) is not None
    header += ["action", "q", "greedy"]
    if counted:
        header.append("visits" if run.agent.acts else "backups")
    if exact is not None:
        header.append("q_star")

    def rows() -> Iterator[list[object]]:
        for first in range(0, len(states), ROWS_AT_ONCE):
            some = states[first : first + ROWS_AT_ONCE]
            columns = [estimate.q(some), estimate.choices(some)]
            if (visits := estimate.visits(some)) is not None:
                columns.append(visits)
            if exact is not None:
                columns.append(exact[some])
            for row in range(len(some)):
                for index in _actions_listed(world, some[row], columns[0][row]):
                    values = (each[row, index] for each in columns)
                    yield [*names[first + row], world.action_name(some[row], index), *values]
            report((first + len(some)) / len(states))

    return CsvTable(header, rows(), notes)


def _actions_listed(world: World, state: Any, q: Array) -> Sequence[int]:
    """An exit has one row. A network's outputs there differ a little, and the best is the value."""
    return [int(q.argmax())] if world.is_exit(state) else world.actions_in(state)


def _quadratic(h: Array, names: list[str]) -> CsvTable:
    matrix = [[name, *row] for name, row in zip(names, h.tolist(), strict=True)]
    note = f"A quadratic has no table. This is its H: Q = zᵀHz with z = ({', '.join(names)})."
    return CsvTable(["h", *names], matrix, [note])


def _listed(run: Run, estimate: Estimate) -> _Listed:
    if finite := run.world.finite:
        labels, gamma = [[finite.label(state)] for state in finite.states], run.settings["gamma"]
        return _Listed(finite.states, ["state"], labels, [], optimal_q(finite, gamma))
    world = run.world.continuous
    assert world
    if table := estimate.table:
        states = bin_centres(world, np.flatnonzero(table.counts.any(axis=1)))
        note = (
            f"Only the {len(states):,} visited bins of {len(table.counts):,} are listed, "
            "each by its centre. The outermost also take whatever lies beyond them."
        )
    else:
        cut = usual_slice(run, world, estimate)
        states = cut.states.reshape(-1, world.state_size).round(12)
        whose, held = "Tiles have" if estimate.tiles else "A network has", held_still(world, cut)
        note = (
            f"{whose} no table, so this is a grid over {cut.across.symbol} and "
            f"{cut.up.symbol}{held and f', at {held}'}."
        )
    header = [axis.symbol.replace(" ", "_") for axis in world.axes]
    return _Listed(states, header, states.tolist(), [note])
