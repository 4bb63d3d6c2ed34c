"""What is exported: one run, or both sides of a race."""

from typing import NamedTuple

from simulator.run.reference_curve import ReferenceCurve
from simulator.run.run import Run
from simulator.run.timeline import Timeline


class Subject(NamedTuple):
    timelines: dict[str, Timeline]  # by the racer's name, which for a single run is ""
    pins: tuple[ReferenceCurve, ...] = ()
    by_episode: bool = False  # for the learning curve

    @property
    def runs(self) -> dict[str, Run]:
        return {name: timeline.run for name, timeline in self.timelines.items()}


def gathered(notes: dict[str, list[str]]) -> list[str]:
    """The notes on each racer as one list. One that is not true of both says whose it is."""
    named = (
        note if all(note in each for each in notes.values()) else f"{name.capitalize()}: {note}"
        for name, own in notes.items()
        for note in own
    )
    return list(dict.fromkeys(named))
