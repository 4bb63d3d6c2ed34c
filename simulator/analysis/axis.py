"""The horizontal axis of a curve: it counts a run's steps, or its finished episodes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.engine.history import BUCKET_ENDS, END_STEP, LENGTH, Record
from simulator.run.marks import Mark

AXES = ("steps", "episodes")


class Samples(NamedTuple):
    """A record in order of time: buckets for its older episodes, then the newest one by one."""

    begins: Array  # steps
    ends: Array
    numbers: Array  # how many episodes had finished by each end
    counts: Array
    sums: Array


def samples_of(record: Record, column: int = LENGTH) -> Samples:
    episodes = record.episodes
    buckets = np.zeros(0, int)
    if record.count > len(episodes):
        needed = np.searchsorted(BUCKET_ENDS, episodes[0, END_STEP])
        buckets = np.flatnonzero(record.buckets[: needed + 1, 0])
        if needed < len(record.buckets) - 1:
            episodes = episodes[episodes[:, END_STEP].searchsorted(BUCKET_ENDS[needed], "right") :]
        else:
            buckets = buckets[:-1]  # the last is not full yet, so single episodes replace it
    ends, counts = episodes[:, END_STEP], record.buckets[buckets, 0]
    return Samples(
        np.concatenate([BUCKET_ENDS[np.maximum(buckets - 1, 0)], ends - episodes[:, LENGTH]]),
        np.concatenate([BUCKET_ENDS[buckets], ends]),
        np.concatenate([counts.cumsum(), np.arange(record.count - len(ends), record.count) + 1]),
        np.concatenate([counts, np.ones(len(ends))]),
        np.concatenate([record.buckets[buckets, column], episodes[:, column]]),
    )


class RunAxis:
    """Counts steps or, given a record, that run's episodes. So each run on a plot has its own.

    An episode lies at its number, and its steps between that and the number before. The steps of
    an episode that has not ended lie at the last one that has.
    """

    def __init__(self, unit: str = "steps", record: Record | None = None) -> None:
        self.unit, self.by_episode = unit, record is not None
        if record is not None:
            samples = samples_of(record)
            self._ends, self._numbers = np.append(0, samples.ends), np.append(0, samples.numbers)

    def place(self, steps: Array | float) -> Array:
        return np.asarray(
            np.interp(steps, self._ends, self._numbers) if self.by_episode else steps, float
        )

    def step(self, place: float) -> int:
        """On an axis of episodes, the last step of the nearest one."""
        if self.by_episode:
            return round(float(np.interp(round(place), self._numbers, self._ends)))
        return round(place)


STEPS = RunAxis()


def axis_of(record: Record, by_episode: bool, planning: bool = False) -> RunAxis:
    return RunAxis("sweeps" if planning else "episodes", record) if by_episode else STEPS


class PlacedMark(NamedTuple):
    place: float
    first_place: float
    text: str


def placed(marks: Sequence[Mark], axis: RunAxis) -> list[PlacedMark]:
    places = axis.place(np.array([(mark.step, mark.first_step) for mark in marks])).tolist()
    return [PlacedMark(at[0], at[1], mark.text) for at, mark in zip(places, marks, strict=True)]


def marks_of_all(runs: Mapping[str, tuple[Sequence[Mark], RunAxis]]) -> list[PlacedMark]:
    """From left to right. In a race, a mark that is not both racers' says whose it is."""
    each_runs = {name: placed(marks, axis) for name, (marks, axis) in runs.items()}
    shared = set.intersection(*map(set, each_runs.values()))
    named = (
        mark if mark in shared else mark._replace(text=f"{name}: {mark.text}")
        for name, marks in each_runs.items()
        for mark in marks
    )
    return sorted(dict.fromkeys(named), key=lambda mark: mark.place)
