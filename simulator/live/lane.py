"""A run, with what the window keeps about it."""

import time
from typing import Any

from simulator.live.checker import Checker
from simulator.live.jobs import Workers
from simulator.live.judge import Judge
from simulator.live.pace import RisingPace, natural_rate
from simulator.live.snapshot import Ghost, Pilot, RunView
from simulator.rollout import Rollout, viewing_rng
from simulator.run import Run
from simulator.settings import Effect, Values
from simulator.step import Step
from simulator.worlds.gridmap import GridMap
from simulator.worlds.gridworld import Gridworld
from simulator.worlds.source import Source

SLICE_SECONDS = 0.004
FIRST_SLICE = 8
PRACTICE = "Your own flight: nothing is learned from it."


class Lane:
    def __init__(self, run: Run, workers: Workers) -> None:
        self.run = run
        self.name = run.setup.world_name, run.setup.agent.name
        self.checker, self.judge = Checker(run, workers.solver), Judge(run, workers)
        self.pace = RisingPace(natural_rate(run.world), run.setup.tuning.effort)
        self.chosen = dict(run.setup.chosen)  # what the user has set, to carry over a reset
        self.ghosts: tuple[Ghost, ...] = ()
        self.maps: list[GridMap] = []  # as they were before each stroke of the editor
        self.undone: list[GridMap] = []
        self.stroke: object = None
        self.pilot = Pilot()
        self.practice: Rollout | None = None  # a person's flight that the agent is not shown
        self.last_step: Step | None = None
        self._step_time = self._step_seconds = 0.0
        self._slice = FIRST_SLICE
        self._changed(Effect.RESTART)

    @property
    def source(self) -> Source:
        """Its world, with the map as it has been edited."""
        source, world = self.run.setup.source, self.run.world
        return (
            source._replace(layout=world.layout)
            if self.maps and isinstance(world, Gridworld)
            else source
        )

    def _changed(self, effect: Effect) -> None:
        if effect >= Effect.ANSWER:
            self._twin = self.run.world.twin()
            self.checker.world_changed(self._twin)
            self.judge.world_changed(self._twin)
            if self.practice:
                self.practice.world.configure(self.run.settings)
        self.checker.start_afresh()
        self._slice = min(self._slice, FIRST_SLICE)  # a step may now cost far more

    def step(self, action: int | None = None, seconds: float = 0.3) -> Step:
        """One explained step, which the stage will take `seconds` to show."""
        if self.practice:
            self.last_step = self.practice.step(self.run.learner.estimate(False), PRACTICE, action)
        else:
            self.last_step = self.run.step(action)
        self._step_time, self._step_seconds = time.monotonic(), seconds
        return self.last_step

    def begin_flight(self) -> None:
        run, self.last_step, self.practice = self.run, None, None
        if self.pilot.teaching:
            run.place()
        else:
            rng = viewing_rng(run.setup.seed, run.steps, time.monotonic_ns())
            self.practice = Rollout(self._twin, run.settings["gamma"], self._twin.step_limit, rng)

    def end_practice(self) -> None:
        if self.practice:
            self.practice = self.last_step = None

    def advance(self, most: float) -> int:
        """Learn for a few milliseconds, and say how many steps that was."""
        until_judged = max(self.judge.due - self.run.steps, 1)
        steps = int(min(most, self._slice, self.checker.steps_allowed, until_judged))
        if not steps:
            return 0
        self.last_step = None
        began = time.perf_counter()
        self.run.advance(steps)
        took = time.perf_counter() - began
        if took > 2 * SLICE_SECONDS:
            self._slice = max(1, steps // 2)
        elif took < SLICE_SECONDS and steps == self._slice:
            self._slice *= 2
        return steps

    def observe(self) -> None:
        self.checker.update()
        self.judge.update()

    @property
    def expecting(self) -> bool:
        """Whether a worker is about to have news."""
        return self.checker.solving or self.judge.busy

    def status(self) -> object:
        return self.run.steps, self.last_step, self.checker.news, len(self.judge.verdicts)

    def change(self, settings: Values, continuing: bool) -> None:
        marks = self.run.marks
        self.run.change(settings, continuing)
        self.chosen |= settings
        if self.run.marks is not marks:
            self._changed(self.run.marks[-1].effect)

    def edit(self, layout: GridMap, continuing: bool = False) -> None:
        self.run.edit(layout, continuing)
        self.last_step = None
        self._changed(Effect.PHYSICS)

    def place(self, state: Any) -> None:
        self.run.place(state)
        self.last_step = None

    def ghost(self, name: str) -> Ghost:
        return Ghost(name, self.run.record, self.run.marks)

    def view(self) -> RunView:
        run, practice = self.run, self.practice
        return RunView(
            setup=run.setup,
            world=self._twin,
            settings=run.settings,
            steps=run.steps,
            episodes=run.episodes,
            state=practice.world.observe(practice.state) if practice else run.state,
            scene=practice.world.scene(practice.state) if practice else run.scene,
            step=self.last_step,
            step_time=self._step_time,
            step_seconds=self._step_seconds,
            estimate=run.learner.estimate(),
            record=run.record,
            marks=run.marks,
            ghosts=self.ghosts,
            check=self.checker.check(),
            settled=run.learner.settled,
            verdicts=self.judge.verdicts,
            verdict=self.judge.latest,
            champion=self.judge.champion,
            inside=run.learner.inside(),
        )
