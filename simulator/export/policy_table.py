"""Learned probabilities, as CSV: a row for each state and action."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from agents.rule import Array
from simulator.evaluation.answers import answer
from simulator.export.cut import held_still, usual_slice
from simulator.export.kinds import Report
from simulator.export.table import CsvTable
from simulator.learners.ranking import acting_chances
from simulator.run.timeline import Timeline


def policy_table(timeline: Timeline, report: Report) -> CsvTable:
    run = timeline.run
    world, policy, gamma = run.world, run.learner.policy(), run.settings["gamma"]
    if run.agent.learns_q:  # in a race against one that learns probabilities
        return CsvTable([], [], [f"{run.agent.title} learns no probabilities, so it has no rows."])
    states: Array
    names: dict[int, list[Any]]  # the first columns, by row of `states`
    if finite := world.finite:
        states, header, notes = np.arange(finite.model.size), ["state"], []
        names = {int(state): [finite.label(state)] for state in finite.states}
    else:
        assert world.continuous
        cut = usual_slice(run, world.continuous, policy)
        states = cut.states.reshape(-1, world.state_size).round(12)
        header = [axis.symbol.replace(" ", "_") for axis in world.continuous.axes]
        names, held = dict(enumerate(states.tolist())), held_still(world.continuous, cut)
        grid = f"This is a grid over {cut.across.symbol} and {cut.up.symbol}"
        notes = [f"{grid}, at {held}." if held else f"{grid}."]
    chances = acting_chances(policy, states, run.settings)
    of_pairs = {"probability": chances, "greedy": policy.choices(states)}
    of_states = {"learned_v": policy.learned_v(states)}
    if finite:
        best = answer(finite, gamma, None, None)
        of_pairs["optimal"] = best.choices
        of_states |= {"v_of_policy": answer(finite, gamma, chances, None).v, "v_star": best.v}
    columns = of_pairs | {
        name: np.repeat(each[:, None], len(world.actions), axis=1)
        for name, each in of_states.items()
        if each is not None
    }

    def rows() -> Iterator[list[object]]:
        for done, (row, name) in enumerate(names.items(), start=1):
            # A state with no move to choose has no probabilities.
            for action in () if finite and finite.terminal[row] else world.actions_in(states[row]):
                values = (each[row, action] for each in columns.values())
                yield [*name, world.action_name(states[row], action), *values]
            report(done / len(names))

    return CsvTable([*header, "action", *columns], rows(), notes)
