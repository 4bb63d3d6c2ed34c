"""What a saved file holds, as frozen data that any thread may write."""

from collections.abc import Mapping
from typing import NamedTuple

from simulator.common.settings import Values
from simulator.run.checkpoints import Checkpoint, Packed
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.setup import Setup
from simulator.run.state import Event


class SavedRun(NamedTuple):
    setup: Setup
    log: list[Event]  # as far as the furthest step
    checkpoints: list[Checkpoint]  # in order; the last is of the furthest step
    position: int  # the step that was on the screen
    notes: Values = {}  # the greedy tests and distances that a window had drawn
    best_policy: Mapping[str, Packed] = {}  # the arrays of its estimate
    reference_curves: tuple[ReferenceCurve, ...] = ()


class SavedExperiment(NamedTuple):
    run: SavedRun  # in a race, the fork
    rival: SavedRun | None = None  # in a race, the original
    pins: tuple[ReferenceCurve, ...] = ()
    lesson: Values | None = None
