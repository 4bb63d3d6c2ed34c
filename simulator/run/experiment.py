"""A saved experiment, set up again: a run or both sides of a race, each with its past."""

import os
from typing import NamedTuple

from simulator.common.settings import Values
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.run import Run
from simulator.run.timeline import Timeline

ORIGINAL, FORK = "original", "fork"


class Experiment(NamedTuple):
    timelines: dict[str, Timeline]  # in a race `ORIGINAL` and `FORK`, and else one with no name
    pins: tuple[ReferenceCurve, ...] = ()
    lesson: Values | None = None
    many_runs: Values | None = None

    @classmethod
    def around(cls, run: Run) -> "Experiment":
        """With whatever else was in the run's file, and all at their furthest steps."""
        if run.saved is None:
            return cls({"": Timeline(run)})
        racers = {ORIGINAL: run.saved_rival, FORK: run} if run.saved_rival else {"": run}
        timelines = {name: Timeline(each) for name, each in racers.items()}
        return cls(timelines, run.saved.pins, run.saved.lesson, run.saved.many_runs)

    @property
    def runs(self) -> dict[str, Run]:
        return {name: timeline.run for name, timeline in self.timelines.items()}


def read_experiment(path: str | os.PathLike[str], trust: bool = False) -> Experiment:
    """Each run stands at the step that was on the screen."""
    experiment = Experiment.around(Run.load(path, trust))
    for timeline in experiment.timelines.values():
        if timeline.run.saved_position < timeline.end:
            timeline.jump_toward(timeline.run.saved_position)
    return experiment
