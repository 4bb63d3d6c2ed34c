"""A person at the controls of a real-time world."""

import time
from dataclasses import replace
from typing import Any

from simulator.evaluation.rollout import Rollout, viewing_rng
from simulator.explain.step import Step
from simulator.run.run import Run
from simulator.session.snapshot import Pilot, RunView
from simulator.worlds.world import World

PRACTICE = "Your own practice: nothing is learned from it."


class ManualControl:
    def __init__(self, run: Run) -> None:
        self._run, self.pilot = run, Pilot()
        self.practice: Rollout | None = None  # a flight that the agent does not learn from
        self.last_step: Step | None = None  # of that flight

    def adjust(self, pilot: Pilot) -> None:
        self.pilot = replace(pilot, scores=self.pilot.scores)

    def note_score(self, score: float) -> None:
        self.pilot = replace(self.pilot, scores=(*self.pilot.scores[-99:], score))

    def begin_practice(self, world: World) -> None:
        run, self.last_step = self._run, None
        rng = viewing_rng(run.setup.seed, run.steps, time.monotonic_ns())
        self.practice = Rollout(world, run.settings["gamma"], world.step_limit, rng)

    def end_practice(self) -> None:
        self.practice = self.last_step = None

    def step(self, action: Any) -> Step:
        assert self.practice
        self.last_step = self.practice.step(self._run.learner.policy(False), PRACTICE, action)
        return self.last_step

    def shown_in(self, view: RunView) -> RunView:
        """A practice flight takes the place of the run's own episode."""
        if (flight := self.practice) is None:
            return view
        state, scene = flight.world.observe(flight.state), flight.world.scene(flight.state)
        return replace(view, state=state, scene=scene, rewards=(), score=0.0, step=self.last_step)
