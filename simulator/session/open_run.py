"""A run, with what the window keeps about it: its past, its tests and how fast it goes."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simulator.common.chunk_sizer import ChunkSizer
from simulator.common.settings import Effect, Values
from simulator.engine.history import END_STEP
from simulator.evaluation.rollout import Rollout, viewing_rng
from simulator.explain.step import Step
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.state import chosen_by_now
from simulator.run.timeline import Timeline
from simulator.session.error_tracker import ErrorTracker
from simulator.session.evaluator import Evaluator
from simulator.session.jobs import Workers
from simulator.session.pace import RisingPace, natural_rate
from simulator.session.snapshot import Pilot, RunView
from simulator.worlds.gridworld.gridmap import GridMap
from simulator.worlds.source import Source

SLICE_SECONDS = 0.002
BRUSH_SECONDS = 0.12
PRACTICE = "Your own flight: nothing is learned from it."


@dataclass
class Strokes:
    """The editor's undo: maps as they were before each stroke, and before each undo."""

    done: list[GridMap] = field(default_factory=list)
    undone: list[GridMap] = field(default_factory=list)
    current: object = None


class OpenRun:
    def __init__(self, timeline: Timeline, workers: Workers) -> None:
        self.timeline, self.run = timeline, timeline.run
        setup = self.run.setup
        self.name = setup.world_name, setup.agent.name
        self.error_tracker, self.evaluator = (
            ErrorTracker(self.run, workers.solver),
            Evaluator(self.run, workers),
        )
        self.pace = RisingPace(natural_rate(setup.world), setup.tuning.effort)
        self.reference_curves: tuple[ReferenceCurve, ...] = ()
        self.later: ReferenceCurve | None = (
            None  # its own curve, as far as it had got before going back
        )
        self.rival: OpenRun | None = None  # the run that this one was forked from, and is racing
        self.lesson: Values | None = None  # the page of a lesson that it is on, as plain data
        self.before_branch: Callable[[OpenRun], None] = lambda open_run: (
            None
        )  # its future is about to go
        self.strokes = Strokes()
        self.dragging = False  # whether the latest drag of a slider has made its mark yet
        self.pilot = Pilot()
        self.practice: Rollout | None = None  # a person's flight that the agent is not shown
        self._practised: Step | None = None
        self._step_time, self._step_seconds = 0.0, 1.0
        self._slice, self._brushed = ChunkSizer(SLICE_SECONDS), -BRUSH_SECONDS
        self._step_cost = SLICE_SECONDS / self._slice.steps
        self._marks: object = None
        self._log_read: tuple[object, int] = None, 0  # which log, and how far
        self._world_as_seen: object = None
        self.notice_changes()

    def notice_changes(self) -> None:
        """Bring the watchers up to date with whatever was changed, replayed or undone."""
        run = self.run
        if run.marks is self._marks:
            return
        self._marks, settings = run.marks, run.settings
        setup, layout = run.setup, run.world.layout
        edited = layout and setup.layout and not layout.same_as(setup.layout)
        self.source: Source = (
            setup.source._replace(layout=layout, edited=True) if edited else run.source
        )
        log, read = self._log_read
        if log is not run.log:  # it has gone back
            self.chosen, read = dict(setup.chosen), 0
        self.chosen = run.still_declared(chosen_by_now(self.chosen, run.log[read:]))
        self._log_read = run.log, len(run.log)
        telling = (
            name for name, each in run.world.settings.items() if each.effect >= Effect.ANSWER
        )
        as_seen = run.world.layout, run.source.text, *(settings[name] for name in telling)
        if as_seen != self._world_as_seen:
            self._world_as_seen, self._clone = as_seen, run.world.clone()
            self.error_tracker.world_changed(self._clone)
            self.evaluator.world_changed(self._clone)
            if self.practice:
                self.practice.world.configure(settings)
        self.error_tracker.start_afresh()
        self._slice.start_afresh()

    def branch(self) -> None:
        """Call before doing anything to the run but stepping it."""
        if self.timeline.future:
            self.before_branch(self)
            self.timeline.branch()
            self.evaluator.forget_from(self.run.steps + 1)
            self.error_tracker.forget_from(self.run.steps + 1)

    def step(self, action: Any = None, seconds: float = 0.3) -> Step:
        """One explained step, which the stage will take `seconds` to show."""
        self.animate(seconds)
        if self.practice:
            self._practised = self.practice.step(self.run.learner.estimate(False), PRACTICE, action)
            return self._practised
        if action is not None:
            self.branch()
        if self.rival:
            self.rival.step(seconds=seconds)
        if isinstance(action, int):  # a place among the actions, not a name or an amount
            action = self.run.world.actions[action].name
        return self.timeline.step(action)

    def animate(self, seconds: float) -> None:
        self._step_time, self._step_seconds = time.monotonic(), seconds

    def begin_flight(self) -> None:
        run, self._practised, self.practice = self.run, None, None
        if self.pilot.teaching:
            self.place(None)
        else:
            rng = viewing_rng(run.setup.seed, run.steps, time.monotonic_ns())
            self.practice = Rollout(self._clone, run.settings["gamma"], self._clone.step_limit, rng)

    def advance(self, most: float, until: float) -> int:
        """Learn for a few milliseconds, ending about `until` at the latest. Returns the steps."""
        open_runs, before = self.racers, self.run.steps
        in_time = (
            0.8 * (until - time.perf_counter()) / sum(open_run._step_cost for open_run in open_runs)
        )
        steps = int(
            min(most, max(in_time, 1), *(open_run._steps_allowed for open_run in open_runs))
        )
        for open_run in open_runs if steps else ():
            open_run.go(before + steps, open_run.timeline.advance)
        # Where a saved race does not replay, it can go back only to steps that both have kept.
        if (
            self.rival
            and steps
            and any(open_run.timeline.just_checkpointed for open_run in open_runs)
        ):
            for open_run in open_runs:
                if not open_run.timeline.just_checkpointed:
                    open_run.timeline.checkpoint()
        return self.run.steps - before

    @property
    def holds_work(self) -> bool:
        """Whether anything would be lost with it."""
        timeline = self.timeline
        return bool(timeline.end or timeline.log or self.rival or self.lesson or self.source.edited)

    @property
    def can_go_on(self) -> bool:
        """False where the next step is one from a file that is not known to replay here."""
        return all(open_run.timeline.steps_to_stored for open_run in self.racers)

    @property
    def racers(self) -> tuple["OpenRun", ...]:
        return (self, self.rival) if self.rival else (self,)

    @property
    def _steps_allowed(self) -> int:
        most = min(self._slice.steps, self.timeline.steps_to_stored)
        if self._brushing:
            return most
        return min(
            most, self.error_tracker.steps_allowed, max(self.evaluator.due - self.run.steps, 1)
        )

    def go(self, step: int, move: Callable[[int], None]) -> None:
        """Reach a step in one slice, and size the next slice by how long that took."""
        began, steps = time.perf_counter(), step - self.run.steps
        while self.run.steps < step:
            move(step - self.run.steps)
        took = time.perf_counter() - began
        # A short slice is mostly overhead, so it can show only that steps are cheaper than thought.
        if steps and (2 * steps >= self._slice.steps or took < steps * self._step_cost):
            self._step_cost = took / steps
        self._slice.note(steps, took)

    def set_out_for(self, step: int) -> None:
        if not self.timeline.future:
            self.later = self.reference_curve("later")
        self.practice, self.strokes = None, Strokes()
        self.timeline.set_out_for(step)

    def approach(self, step: int) -> None:
        """A few milliseconds of replay."""
        self.go(
            min(step, self.run.steps + self._slice.steps),
            lambda most: self.timeline.approach(step, most),
        )

    def check_replay(self, step: int) -> float:
        """A few milliseconds of finding out whether a step replays. Returns the share done."""
        began, steps = time.perf_counter(), self._slice.steps
        done = self.timeline.check(step, steps)
        if done < 1:
            self._slice.note(steps, time.perf_counter() - began)
        return done

    def observe(self, resting: bool) -> None:
        for open_run in self.racers:
            open_run.notice_changes()
            if not open_run._brushing:
                open_run.error_tracker.update(resting)
                open_run.evaluator.update(resting)

    @property
    def _brushing(self) -> bool:
        """While a stroke is under way, any answer would be stale before it was found."""
        return time.monotonic() < self._brushed + BRUSH_SECONDS

    @property
    def expecting(self) -> bool:
        """Whether a worker is about to have news."""
        return any(
            open_run.error_tracker.solving or open_run.evaluator.busy for open_run in self.racers
        )

    def status(self) -> object:
        news = (
            self.error_tracker.news,
            self.evaluator.evaluations,
            self.rival and self.rival.status(),
        )
        return self.run.steps, self.timeline.last_step, self._practised, news

    def change(self, settings: Values, continuing: bool = False) -> bool:
        """Whether that changed anything."""
        changed = self.run.changes_in(settings)
        if changed:
            self.branch()
            self.run.change(settings, continuing)
            if self.run.marks[-1].effect >= Effect.ANSWER:
                self.evaluator.forget_from(self.run.steps)
            self.notice_changes()
        return bool(changed)

    def edit(self, layout: GridMap, continuing: bool = False) -> None:
        self.branch()
        self.run.edit(layout, continuing)
        self._brushed = time.monotonic() if continuing else self._brushed
        self.timeline.last_step = None
        self.evaluator.forget_from(self.run.steps)
        self.notice_changes()

    def rewrite(self, text: str) -> None:
        self.branch()
        self.run.rewrite(text)
        self.timeline.last_step, self.practice = None, None
        self.evaluator.forget_from(self.run.steps)
        self.notice_changes()

    def place(self, state: Any) -> None:
        self.branch()
        self.run.place(state)
        self.timeline.last_step = None

    def reference_curve(self, name: str) -> ReferenceCurve:
        return ReferenceCurve(name, self.run.record, self.run.marks)

    def episode_span(self) -> tuple[int, int]:
        """The first and last steps of the episode that the latest step belongs to."""
        steps, later = self.run.steps, self.later if self.timeline.future else None
        first = steps - (self.run.progress.length or self.run.last_length) + 1
        first = min(first, steps)
        if later is None or not self.run.progress.length:
            return first, steps
        ends = later.record.episodes[:, END_STEP]
        if later.record.count > len(ends) and steps < ends[0]:  # too long ago to be on record
            return first, steps
        return first, int(np.append(ends, self.timeline.end)[np.searchsorted(ends, steps)])

    def view(self, pinned: tuple[ReferenceCurve, ...] = ()) -> RunView:
        self.notice_changes()
        run, practice, (evaluations, evaluation) = self.run, self.practice, self.evaluator.so_far()
        unpinned = (each for each in self.reference_curves if not any(map(each.same_as, pinned)))
        later = tuple(each.later for each in self.racers if each.later and each.timeline.future)
        return RunView(
            setup=run.setup,
            agent=run.agent,
            world=self._clone,
            source=self.source,
            settings=run.settings,
            chosen=self.chosen,
            steps=run.steps,
            end=self.timeline.end,
            episodes=run.episodes,
            episode_span=self.episode_span(),
            state=practice.world.observe(practice.state) if practice else run.state,
            scene=practice.world.scene(practice.state) if practice else run.scene,
            rewards=() if practice else run.rewards,
            score=0.0 if practice else run.progress.score,
            step=self._practised if practice else self.timeline.last_step,
            step_time=self._step_time,
            step_seconds=self._step_seconds,
            estimate=run.learner.estimate(),
            record=run.record,
            marks=run.marks,
            reference_curves=(*pinned, *unpinned, *later),
            check=self.error_tracker.check(),
            settled=run.learner.settled,
            evaluations=evaluations,
            evaluation=evaluation,
            best_policy=self.evaluator.best_policy,
            inside=run.learner.inside(),
            rival=self.rival.view() if self.rival else None,
            lesson=self.lesson,
        )
