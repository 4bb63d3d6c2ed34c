"""Which training step is on the card, and where the user has got to in it."""

import math
import time
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from agents.rule import Array
from simulator.learners.dqn.equation import is_rounding
from simulator.learners.dqn.training_step import TrainingStep
from simulator.ui.context import Context
from simulator.ui.panels.network.plane import Plane, SlicePlane, plane_through
from simulator.ui.panels.network.reading import state_in_view
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.worlds.world import World

HOLD_SECONDS = 1.0  # while the run plays, so that the numbers can be read
LARGEST_IN_FRAME = 8000  # weights; a larger network is asked on another thread
MOST_ROWS_IN_FRAME = 1000
RESOLUTION = 32


class ShownStep(NamedTuple):
    """A training step, with all that is slow to work out."""

    step: TrainingStep
    world: World
    plane: Plane
    # How much V rose in each state of the plane, by the trained and by the target network.
    trained_map: Array
    target_map: Array

    @property
    def axes(self) -> SliceAxes | None:
        """Of the maps, on a continuous world."""
        return self.plane.axes if isinstance(self.plane, SlicePlane) else None

    def state(self, row: int) -> Any:
        state = self.step.record.batch.states[row]
        return int(state[0]) if self.world.finite else state


class Walk:
    def __init__(self) -> None:
        self.stage = 0
        self.row: int | None = None  # the one whose equation is open
        self.first_row = 0
        self.pointed_row = 0
        self.shown: ShownStep | None = None
        self._setup: object = None
        self._asked: object = None
        self._asked_at = -math.inf
        self._job: Future[ShownStep] | None = None

    def turn_to(self, stage: int) -> None:
        self.stage, self.row = stage, None

    def toggle(self, row: int | None) -> None:
        self.row = None if row == self.row else row

    def follow(self, context: Context, step: TrainingStep | None) -> None:
        """Take up the latest step. While the run plays, an open equation holds its own still."""
        run = context.run
        if step is None or self._setup is not run.setup:
            self._setup, self.row, self.first_row = run.setup, None, 0
            self.shown = self._asked = self._job = None
        if self._job and self._job.done():
            self.shown, self._job = self._job.result(), None
        reading = self.row is not None or time.monotonic() - self._asked_at < HOLD_SECONDS
        if step and not self._job and not (self.shown and context.snapshot.playing and reading):
            self._ask(context, step)
        if self.shown and self.row is not None:
            self.row = min(self.row, len(self.shown.step.record.serials) - 1)

    def _ask(self, context: Context, step: TrainingStep) -> None:
        world = context.run.world
        # The slice of the tiles above; or, of a map in parts, the one with the first row's state.
        first = (step.training_set[0] if step.training_set else step.record.batch).states[0, 0]
        state = first if world.finite else state_in_view(context)
        plane = plane_through(context, state, RESOLUTION)
        question = step, world, plane.states.tobytes()
        if question == self._asked:
            return
        self._asked, self._asked_at = question, time.monotonic()
        if isinstance(plane, SlicePlane):
            plane.axes.options = replace(plane.axes.options)  # the user may change them meanwhile
        work = partial(_worked_out, step, world, plane)
        rows = len(step.training_set[1]) if step.training_set else 0
        if step.weights_used > LARGEST_IN_FRAME or rows > MOST_ROWS_IN_FRAME:
            self._job = context.in_background(work)
        else:
            self.shown = work()


def _worked_out(step: TrainingStep, world: World, plane: Plane) -> ShownStep:
    step = step.whole
    _ = step.q, step.target_q  # which are then remembered
    # Where rewards are paid on arrival, a terminal state is worth 0 whatever the network says.
    finite = world.finite
    has_value = finite.pays_on_leaving | ~finite.terminal[plane.states] if finite else True
    maps = (each.in_values(plane.states) * has_value for each in (step.trained, step.target))
    real = (each * (not is_rounding(each, step.q[0])) for each in maps)
    return ShownStep(step, world, plane, *real)
