"""The latest episode of a run, step by step with its updates, as CSV."""

from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np

from simulator.common.errors import LearningStopped
from simulator.export.kinds import Report
from simulator.export.replay import RunReplay
from simulator.export.table import CsvTable
from simulator.run.timeline import Timeline
from simulator.worlds.world import ContinuousWorld, World


def steps_table(timeline: Timeline, report: Report) -> CsvTable:
    run = timeline.run
    if run.setup.agent.plans:  # in a race against one that acts
        return CsvTable([], [], ["A planner takes no steps in the world, so it has no rows."])
    if run.episodes:
        last, length = run.record.last_step, run.last_length
        notes = []
    else:
        last, length = run.steps, run.progress.length
        notes = [f"No episode has finished, so these are the {length:,} steps of the one begun."]
    replay = RunReplay(run, last, report)
    replay.go_to(last - length)

    def rows() -> Iterator[list[object]]:
        for number in range(last - length + 1, last + 1):
            # A copy, since an edit that follows the step may renumber the states.
            world, episode = copy(replay.run.world), replay.run.episodes + 1
            try:
                step = replay.timeline.step()
            except LearningStopped as error:
                notes.append(f"The rows end where {error}")
                return
            report(number / last)
            index = step.action_index
            action = step.action[0] if index is None else world.actions[index].name
            yield [
                number, episode, *_cells(world, step.state), action,
                step.choice, step.reward, *step.terms, *_cells(world, step.next_state),
                step.terminated, step.truncated, step.old, step.target, step.td_error, step.new,
            ]  # fmt: skip

    return CsvTable(_header(run.world), rows(), notes)


def _header(world: World) -> list[str]:
    if world.observed:
        state = list(world.observed)
    elif isinstance(world, ContinuousWorld):
        state = [axis.symbol for axis in world.axes]
    else:
        state = ["state"]
    header = [
        "step", "episode", *state, "action", "choice", "reward",
        *(f"reward_{name}" for name in world.term_names), *(f"next_{name}" for name in state),
        "terminated", "truncated", "old", "target", "td_error", "new",
    ]  # fmt: skip
    return [name.replace(" ", "_") for name in header]


def _cells(world: World, observation: Any) -> list[object]:
    if world.observed:
        return list(observation)
    state = world.state_of(observation)
    return list(np.asarray(state)) if isinstance(world, ContinuousWorld) else [world.label(state)]
