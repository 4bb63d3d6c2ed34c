"""Which training step is on the card, and where the user has got to in it."""

import math
import time
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.evaluation.slices import slice_through
from simulator.learners.dqn.training_step import TrainingStep
from simulator.ui.context import Context
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.worlds.world import FiniteWorld, World

HOLD_SECONDS = 1.0  # while the run plays, so that the numbers can be read
LARGEST_IN_FRAME = 8000  # weights; a larger network is asked on another thread
LONGEST_ROW = 12


class ShownStep(NamedTuple):
    """A training step, with all that is slow to work out."""

    step: TrainingStep
    world: World
    axes: SliceAxes | None  # of the maps, on a continuous world
    # How much V rose, by the trained and by the target network. Indexed [row, column].
    trained_map: Array
    target_map: Array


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
        axes = SliceAxes(context) if world.continuous else None
        question = step, world, axes and (axes.options.axes, axes.state)
        if question == self._asked:
            return
        self._asked, self._asked_at = question, time.monotonic()
        if axes:
            axes.options = replace(axes.options)  # the user may change them meanwhile
        work = partial(_worked_out, step, world, axes)
        if step.weights_used > LARGEST_IN_FRAME:
            self._job = context.in_background(work)
        else:
            self.shown = work()


def _worked_out(step: TrainingStep, world: World, axes: SliceAxes | None) -> ShownStep:
    _ = step.q, step.target_q  # which are then remembered
    if axes:
        spans = axes.across, axes.up
        cut = slice_through(axes.world, step.trained.before, axes.state, axes.options.axes, spans)
        shape, states = cut.states.shape[:2], cut.states.reshape(-1, world.state_size)
        maps = [each.in_values(states).reshape(shape) for each in (step.trained, step.target)]
    else:
        assert world.finite
        states, shape = states_with_values(world.finite), map_shape(world.finite)
        maps = [np.full(shape, np.nan) for _ in range(2)]
        for values, change in zip(maps, (step.trained, step.target), strict=True):
            values.flat[states] = change.in_values(states)
    return ShownStep(step, world, axes, *maps)


def states_with_values(world: FiniteWorld) -> Array:
    """Where rewards are paid on arrival, nothing is ever done in a terminal state."""
    return np.asarray(world.states[world.pays_on_leaving | ~world.terminal[world.states]])


def map_shape(world: FiniteWorld) -> tuple[int, int]:
    """Without a grid of its own, its states are set out in rows by number."""
    if world.layout:
        return world.layout.shape
    size = world.model.size
    columns = size if size <= LONGEST_ROW else math.ceil(math.sqrt(size))
    return math.ceil(size / columns), columns
