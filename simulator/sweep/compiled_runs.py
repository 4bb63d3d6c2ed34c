"""Runs of one set-up from many seeds, all learned by one learner inside the compiled loop."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agents.exploration import best_actions
from agents.rule import Array
from simulator.common.chunk_sizer import ChunkSizer
from simulator.engine.compiler import as_argument, compile_for
from simulator.engine.history import Progress
from simulator.engine.loop import LoopStart
from simulator.engine.streams import fresh_states, live_state
from simulator.learners.base import Compiled
from simulator.run.stepper import Stepper
from simulator.sweep.measures import Readings
from simulator.sweep.scores import Tally
from simulator.sweep.seed_loop import Job, Place, SeedLoop, make_seed_loop

TURN_SECONDS = 0.002  # up to twice this passes between looks at whether it is still wanted
FIRST_TURN = 2048  # steps
COPIES_BYTES = 2**19  # they stay in the processor's cache until they are read

_seed_loops: dict[object, SeedLoop] = {}


class Learned(NamedTuple):
    """The runs that were finished, in order."""

    scores: Array  # NaN for a run that failed or ended no episode
    errors: list[str]
    choices: Array  # [run, state, action]: the greedy actions at the end, if asked for


def endless(progress: Progress) -> str:
    return (
        f"episode {progress.episodes + 1:,} had not ended after {progress.length:,} steps; "
        "lower max_steps, or sweep by steps"
    )


def _bytes_of(array: Array) -> Array:
    return np.frombuffer(array.data, np.uint8)


class CompiledRuns:
    """Given a stepper that has taken no step. `learner` and `progress` are the last run's."""

    def __init__(
        self,
        stepper: Stepper,
        compiled: Compiled,
        tally: Tally,
        readings: Readings | None,
        longest: int,
    ) -> None:
        self._stepper, self._q, self._readings = stepper, compiled.q, readings
        self.learner, self.progress = stepper.learner, stepper.progress
        config = stepper.hyperparameters.config
        self._start = start = LoopStart(config, stepper.history, stepper.progress, stepper.state)
        physics, world = stepper.world.physics, stepper.world.finite
        self._seeded, own = world if world and world.seeded else None, []
        if self._seeded:  # each run's rewards are copied in, so they must not be the world's own
            physics = physics._replace(reward=physics.reward.copy())
            own = [_bytes_of(physics.reward)]
        given = physics, compiled.encoder, compiled.agent
        loop = as_argument(compiled.loop, (*given, *start, stepper.rng))
        self._arguments = loop, *given, start, stepper.rng

        live = [_bytes_of(each) for each in (tally.counts, *self.learner.arrays().values())]
        self._fresh = tuple(each[None].copy() for each in live)
        self._watched = compiled.visits if readings and readings.of_visits else compiled.q
        room = max(COPIES_BYTES // self._watched.nbytes, 1) if readings else 0
        self._job = Job(
            tally, longest, (*live, *own, *live_state(stepper.rng)), (), np.zeros((0, 0)),
            _bytes_of(compiled.q), np.zeros((0, 0), np.uint8), _bytes_of(self._watched),
            np.empty((room, self._watched.nbytes), np.uint8), np.empty(room, np.int64),
        )  # fmt: skip
        self._turn = ChunkSizer(TURN_SECONDS)
        self._turn.steps = FIRST_TURN

        dynamics = stepper.world.dynamics
        if (key := (dynamics.restart, loop.signature())) not in _seed_loops:
            sample = *self._arguments, self._job_for([0], False), (self._beginning(0), 0)
            _seed_loops[key] = compile_for(make_seed_loop(dynamics), sample)
        self._loop = _seed_loops[key]

    def _beginning(self, run: int) -> Place:
        return Place(run, 0, self._start.progress, self._start.state)

    def _job_for(self, seeds: list[int], with_choices: bool) -> Job:
        own = [self._seeded.rewards_for(seeds)] if self._seeded else []
        rows = (_bytes_of(each).reshape(len(seeds), -1) for each in own)
        return self._job._replace(
            fresh=(*self._fresh, *rows, *fresh_states(seeds)),
            scores=np.full((len(seeds), len(self._job.tally.grid) + 2), np.nan),
            final_q=np.zeros((len(seeds) * with_choices, self._q.nbytes), np.uint8),
        )

    def learn(self, seeds: list[int], unwanted: Callable[[], bool], with_choices: bool) -> Learned:
        job, place = self._job_for(seeds, with_choices), self._beginning(0)
        errors, points = [""] * len(seeds), len(job.tally.grid)
        taken = np.zeros((2, len(seeds) * points if self._readings else 0))
        seed_of = np.array(seeds)
        while place.run < len(seeds) and not unwanted():
            # Waiting for the GIL is not the loop's cost, and must not shorten its turns.
            began = time.thread_time()
            turn = place, self._turn.steps
            place, work, copies, diverged, self.progress = self._loop(*self._arguments, job, turn)
            self._turn.note(work, time.thread_time() - began)
            if self._readings:
                copied, at = _like(self._watched, job.copies[:copies]), job.copied_at[:copies]
                taken[:, at] = self._readings.of(copied, seed_of[at // points])
            if diverged or place.progress.length >= job.longest:
                errors[place.run] = self._why(place.progress, diverged)
                place = self._beginning(place.run + 1)
        scores, errors = job.scores[: place.run], errors[: place.run]
        if self._readings:
            scores = self._readings.scores(taken.reshape(2, -1, points)[:, : place.run])
            scores[[bool(each) for each in errors]] = np.nan
        return Learned(scores, errors, best_actions(_like(self._q, job.final_q[: place.run])))

    def _why(self, progress: Progress, diverged: bool) -> str:
        self._stepper.progress = progress
        return str(self._stepper.stopped(self.learner.blown_up)) if diverged else endless(progress)


def _like(array: Array, copies: Array) -> Array:
    """Rows of bytes, as a stack of such arrays."""
    return np.asarray(copies.view(array.dtype).reshape(-1, *array.shape))
