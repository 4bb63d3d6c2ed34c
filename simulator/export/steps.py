"""The latest episode of a run, step by step with its updates, as CSV."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

import numpy as np

from simulator.common.errors import LearningStopped
from simulator.export.kinds import Report
from simulator.export.policy_updates import COLUMNS, PolicyUpdates
from simulator.export.replay import RunReplay
from simulator.export.table import CsvTable
from simulator.run.timeline import Timeline
from simulator.worlds.world import World

UPDATE = "old", "target", "td_error", "new"  # of Q


def steps_table(timeline: Timeline, report: Report) -> CsvTable:
    run = timeline.run
    if not run.agent.acts:  # in a race against one that acts
        return CsvTable([], [], ["A planner takes no steps in the world, so it has no rows."])
    if run.episodes:
        last, length = run.record.last_step, run.last_length
        notes = []
    else:
        last, length = run.steps, run.progress.length
        notes = [f"No episode has finished, so these are the {length:,} steps of the one begun."]
    has_q = run.learner.estimate(frozen=False) is not None
    updates = None if has_q else PolicyUpdates()
    if run.learner.clipping():
        notes.append("It learns later, from whole batches, so no step has an update of its own.")
    replay = RunReplay(run, last, report)
    replay.go_to(last - length)

    def rows() -> Iterator[list[object]]:
        for number in range(last - length + 1, last + 1):
            # A copy, since an edit that follows the step may renumber the states.
            world, episode = copy(replay.run.world), replay.run.episodes + 1
            if updates:
                updates.before(replay.run)
            try:
                step = replay.timeline.step()
            except LearningStopped as error:
                notes.append(f"The rows end where {error}")
                return
            report(number / last)
            if updates:
                updates.after(replay.run, step)
            index = step.action_index
            action = step.action[0] if index is None else world.action_name(step.state, index)
            yield [
                number, episode, *_cells(world, step.state), action,
                step.choice, step.reward, *step.terms[: len(_terms(world))],
                *_cells(world, step.next_state), step.terminated, step.truncated,
                *(getattr(step, name) for name in UPDATE if has_q),
            ]  # fmt: skip

    if updates:
        return CsvTable([*_header(run.world), *COLUMNS], updates.added_to(rows()), notes)
    return CsvTable([*_header(run.world), *UPDATE], rows(), notes)


def _terms(world: World) -> Sequence[str]:
    """A reward that is all one term needs no second column."""
    return () if list(world.term_names) == ["reward"] else world.term_names


def _header(world: World) -> list[str]:
    if world.observed:
        state = list(world.observed)
    elif world.continuous:
        state = [axis.symbol for axis in world.continuous.axes]
    else:
        state = ["state"]
    header = [
        "step", "episode", *state, "action", "choice", "reward",
        *(f"reward_{name}" for name in _terms(world)), *(f"next_{name}" for name in state),
        "terminated", "truncated",
    ]  # fmt: skip
    return [name.replace(" ", "_") for name in header]


def _cells(world: World, observation: Any) -> list[object]:
    if world.observed:
        return list(observation)
    state = world.state_of(observation)
    return list(np.asarray(state)) if world.continuous else [world.label(state)]
