"""A run, with what the window keeps about it: its past, its tests and how fast it goes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any

from simulator.common.settings import Effect, Values
from simulator.explain.step import Step
from simulator.run.reference_curve import ReferenceCurve
from simulator.run.timeline import Timeline
from simulator.session.edit_history import EditHistory
from simulator.session.error_tracker import ErrorTracker
from simulator.session.evaluator import Evaluator
from simulator.session.jobs import Workers
from simulator.session.manual_control import ManualControl
from simulator.session.pace import Pace, fastest_watchable
from simulator.session.recent_steps import RecentSteps
from simulator.session.slices import Slices
from simulator.session.snapshot import RunView
from simulator.session.viewer import Viewer
from simulator.worlds.gridmap import GridMap

BRUSH_SECONDS = 0.12
OFF_STAGE_BYTES = 4 * 2**20  # of checkpoints, for each run that is not on the stage


class OpenRun:
    """Every change to the run goes through here, so that its parts stay in step with it."""

    def __init__(self, timeline: Timeline, workers: Workers) -> None:
        run = self.run = timeline.run
        self.timeline, self._workers = timeline, workers
        self.name = run.setup.world_name, run.setup.agent.name
        self.viewer, self.slices = Viewer(timeline), Slices(timeline)
        self.error_tracker = ErrorTracker(run, workers.solver)
        self.evaluator = Evaluator(run, workers)
        self.pace, self.recent = Pace(run), RecentSteps()
        self.greedy_demo = False  # whether it is shown in place of a finite world's fast training
        self.manual, self.edits = ManualControl(run), EditHistory()
        self.reference_curves: tuple[ReferenceCurve, ...] = ()
        self.rival: OpenRun | None = None  # the run that this one was forked from, and is racing
        self.lesson: Values | None = None  # the page of a lesson that it is on, as plain data
        self.many_runs: Values | None = None  # that view's options, as plain data
        self._later: ReferenceCurve | None = None  # its own curve, as it was before going back
        self._before_branch: Callable[[OpenRun], None] | None = None
        self._gesture: object = None  # the drag that made the latest change
        self._world: object = None  # the one that the evaluator and the error tracker have
        self._step_time, self._step_seconds, self._brushed = 0.0, 1.0, -BRUSH_SECONDS
        self.notice_changes()

    @property
    def racers(self) -> tuple["OpenRun", ...]:
        return (self, self.rival) if self.rival else (self,)

    @property
    def holds_work(self) -> bool:
        """Whether anything would be lost with it."""
        timeline, edited = self.timeline, self.viewer.source.edited
        return bool(timeline.end or timeline.log or self.rival or self.lesson or edited)

    @property
    def can_go_on(self) -> bool:
        """False where the next step is one from a file that is not known to replay here."""
        return all(each.timeline.steps_to_stored for each in self.racers)

    @property
    def expecting(self) -> bool:
        """Whether a worker is about to have news."""
        return any(each.error_tracker.solving or each.evaluator.busy for each in self.racers)

    # Its place among the other runs.

    def enter_stage(self, before_branch: Callable[["OpenRun"], None]) -> None:
        """`before_branch` is called with a racer that is about to drop its future."""
        for each in self.racers:
            each._before_branch = before_branch

    def leave_stage(self) -> None:
        for each in self.racers:
            each.timeline.checkpoints.thin(each.run.steps, OFF_STAGE_BYTES)

    def copy(self) -> "OpenRun":
        """Without its rival."""
        copy = OpenRun(self.timeline.copy(), self._workers)
        copy.reference_curves, copy._later = self.reference_curves, self._later
        copy.pace, copy.lesson = deepcopy(self.pace), self.lesson
        copy.greedy_demo, copy.many_runs = self.greedy_demo, self.many_runs
        copy.evaluator.load_state_dict(self.evaluator.evaluations, self.evaluator.best_policy)
        copy.error_tracker.load_state_dict(self.error_tracker.distances)
        return copy

    def race(self, rival: "OpenRun | None") -> "OpenRun":
        self.rival = rival
        return self

    def fork(self) -> "OpenRun":
        """A copy that goes on from this step, and races this run."""
        self.manual.end_practice()
        fork = self.copy()
        fork.branch()
        return fork.race(self)

    def set_lesson(self, lesson: Values | None) -> None:
        for each in self.racers:
            each.lesson = lesson

    def compare_with(self, *curves: ReferenceCurve) -> None:
        self.reference_curves = curves

    def reference_curve(self, name: str) -> ReferenceCurve:
        return ReferenceCurve(name, self.run.record, self.run.marks)

    def compare_with_future(self, name: str) -> None:
        """Keep the curve of the future that it is about to drop."""
        if self._later:
            self.compare_with(self._later._replace(name=name))

    # Stepping, forwards and back.

    def step(self, action: Any = None, seconds: float = 0.3) -> Step:
        """One explained step, which the stage will take `seconds` to show."""
        self._step_time, self._step_seconds = time.monotonic(), seconds
        if self.manual.practice:
            return self.manual.step(action)
        if action is not None:
            self.branch()
        if self.rival:
            self.rival.step(seconds=seconds)
        if isinstance(action, int):  # an index into the actions, not a name or an amount
            action = self.run.world.actions[action].name
        step = self.timeline.step(action)
        if world := self.run.world.finite:
            self._note(step, self.pace.note(step, world), seconds * fastest_watchable(world) < 1)
        return step

    def _note(self, step: Step, is_news: bool, is_fast: bool) -> None:
        now = self._step_time
        if is_fast:
            self.recent = self.recent.passing(step, now, may_show=not self.pace.watching)
        if is_news:
            self._step_seconds = max(self._step_seconds, self.pace.pause_left)
        if is_news or not is_fast:
            self.recent = self.recent.showing(step, now)

    def advance(self, most: float, until: float) -> int:
        """Learn for a few milliseconds, ending about `until` at the latest. Returns the steps."""
        racers, before = self.racers, self.run.steps
        step_cost = sum(each.slices.step_cost for each in racers)
        in_time = 0.8 * (until - time.perf_counter()) / step_cost
        steps = int(min(most, max(in_time, 1), *(each.steps_allowed for each in racers)))
        if not steps:
            return 0
        for each in racers:
            each.pace.stop_watching()
            each.recent = each.recent._replace(unbroken=0)
            each.slices.learn_to(before + steps)
        # Where a saved race does not replay, it can go back only to steps that both have kept.
        if self.rival and any(each.timeline.just_checkpointed for each in racers):
            for each in racers:
                if not each.timeline.just_checkpointed:
                    each.timeline.checkpoint()
        return self.run.steps - before

    @property
    def steps_allowed(self) -> int:
        most = min(self.slices.size.steps, self.timeline.steps_to_stored)
        if self._brushing:
            return most
        return min(most, self.error_tracker.steps_allowed, self.evaluator.steps_allowed)

    def jump_toward(self, step: int) -> None:
        if not self.timeline.future:
            self._later = self.reference_curve("later")
        self.manual.end_practice()
        self.edits, self._gesture, self.recent = EditHistory(), None, RecentSteps()
        self.timeline.jump_toward(step)

    def arrive(self) -> None:
        """After a replay. Its last step is shown at once, with no animation."""
        self._step_time, self._step_seconds = time.monotonic(), 1e-3
        self.notice_changes()
        self.error_tracker.start_afresh()

    # Changing it.

    def branch(self) -> None:
        """If it has gone back, drop what came later. Call before anything but a plain step."""
        if self.timeline.future:
            if self._before_branch:
                self._before_branch(self)
            self.timeline.branch()
            self.evaluator.forget_from(self.run.steps + 1)
            self.error_tracker.forget_from(self.run.steps + 1)

    @property
    def gesture(self) -> object:
        """The drag that made the latest change, if one did."""
        return self._gesture

    def continues(self, gesture: object) -> bool:
        """Whether this drag made the latest change. Its changes share one mark and one undo."""
        return gesture is not None and gesture is self._gesture

    def change(self, settings: Values, gesture: object = None) -> None:
        if self.run.changes_in(settings):
            self.branch()
            self.run.change(settings, self.continues(gesture))
            self._gesture = gesture
            if self.run.marks[-1].effect >= Effect.ANSWER:
                self.evaluator.forget_from(self.run.steps)
            self.notice_changes()

    def edit(self, layout: GridMap, gesture: object = None) -> None:
        with self._replacing_world():
            self.run.edit(layout, continuing := self.continues(gesture))
            self._gesture = gesture
            self._brushed = time.monotonic() if continuing else self._brushed

    def rewrite(self, text: str) -> None:
        with self._replacing_world():
            self.run.rewrite(text)
            self.manual.end_practice()

    @contextmanager
    def _replacing_world(self) -> Iterator[None]:
        self.branch()
        yield
        self.timeline.last_step = None
        self.evaluator.forget_from(self.run.steps)
        self.notice_changes()

    def place(self, state: Any) -> None:
        self.branch()
        self.run.place(state)
        self.timeline.last_step = None

    # Watching it.

    def notice_changes(self) -> None:
        """Bring the parts up to date with whatever was changed, replayed or undone."""
        if not self.viewer.refresh():
            return
        if (world := self.viewer.world) is not self._world:
            self._world, self.recent = world, RecentSteps()
            self.error_tracker.world_changed(world)
            self.evaluator.world_changed(world)
            if self.manual.practice:
                self.manual.practice.world.configure(self.run.settings)
        self.error_tracker.start_afresh()
        self.slices.size.start_afresh()

    def observe(self, resting: bool) -> None:
        for each in self.racers:
            each.notice_changes()
            if not each._brushing:
                each.error_tracker.update(resting)
                each.evaluator.update(resting)

    @property
    def _brushing(self) -> bool:
        """While the map is being painted, any answer would be stale before it was found."""
        return time.monotonic() < self._brushed + BRUSH_SECONDS

    def status(self) -> object:
        """Differs from its last value whenever a new view would."""
        steps = self.run.steps, self.timeline.last_step, self.manual.last_step
        rival = self.rival and self.rival.status()
        return steps, self.error_tracker.news, self.evaluator.evaluations, rival

    def view(self, pinned: tuple[ReferenceCurve, ...] = ()) -> RunView:
        self.notice_changes()
        evaluations, evaluation = self.evaluator.so_far()
        unpinned = (each for each in self.reference_curves if not any(map(each.same_as, pinned)))
        later = (each._later for each in self.racers if each._later and each.timeline.future)
        return replace(
            self.manual.shown_in(self.viewer.view(self._later)),
            step_time=self._step_time,
            step_seconds=self._step_seconds,
            recent=self.recent,
            greedy_demo=self.greedy_demo,
            reference_curves=(*pinned, *unpinned, *later),
            check=self.error_tracker.check(),
            evaluations=evaluations,
            evaluation=evaluation,
            best_policy=self.evaluator.best_policy,
            rival=self.rival.view() if self.rival else None,
            lesson=self.lesson,
        )
