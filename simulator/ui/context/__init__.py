"""What every panel is handed: the newest snapshot, the widgets, and a way to give commands."""

import copy
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, partial
from typing import Any, Concatenate, NamedTuple, ParamSpec, Protocol, TypeVar

from pygame import FRect

from agents.rule import Array
from simulator.common.settings import Values
from simulator.evaluation.greedy import is_exact
from simulator.explain.equation import Equation
from simulator.explain.step import Step
from simulator.learners.policy import Estimate
from simulator.lessons.lesson_file import LessonFile
from simulator.session.commands import steering
from simulator.session.driver import Driver
from simulator.session.jobs import Worker
from simulator.session.session import Session
from simulator.session.snapshot import RunView, Snapshot
from simulator.ui.context.playback import Playback, Shown
from simulator.ui.context.preferences import Preferences
from simulator.ui.context.quiz import Quiz
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.heat import Scale, SteadyRange
from simulator.ui.toolkit.places import starting_folder
from simulator.ui.toolkit.theme import Theme
from simulator.ui.toolkit.widgets import Widgets

Arguments = ParamSpec("Arguments")
Kept = TypeVar("Kept")
OFF_SCREEN = Snapshot(
    run=None, playing=True, outrun=False, speed=1, rising=False, achieved=0, busy="", notice=None,
    remark="", commands_done=0, pilot=None, has_put_aside=False,
)  # fmt: skip


class Picked(NamedTuple):
    """A remembered step that the equation panel shows in place of the latest."""

    story: str
    equation: Equation


class LessonUnderWay(Protocol):
    """A lesson under way, as the rest of the window sees it."""

    @property
    def panel(self) -> str: ...
    @property
    def points_at(self) -> str: ...
    @property
    def hides_answers(self) -> bool: ...
    @property
    def withholds(self) -> bool: ...
    @property
    def reviewing(self) -> bool: ...
    def update(self) -> None: ...
    def draw(self, context: "Context", rect: FRect) -> None: ...


class Context:
    run: RunView
    shown: Shown

    def __init__(self, session: Session | None, ui: Widgets) -> None:
        """Off screen there is no session: `run` and `shown` are set for each frame."""
        self._session, self.ui = session, ui
        self.snapshot = session.snapshot if session else OFF_SCREEN
        self.world_only = False  # whether painters leave out all that an agent believes
        self.folder = starting_folder()  # where file dialogs open
        self.preferences, self.quiz = Preferences(), Quiz()
        self.lesson: LessonUnderWay | None = None
        self.lesson_file: LessonFile | None = None  # the latest that was opened
        self.settled = False  # whether the snapshot reflects every command given
        self.hiding = False
        self.rival: Context | None = None  # the other side of a race
        self.enlarged = ""  # the name of the card that has the whole window
        self.cards: dict[str, FRect] = {}  # those on the screen that could be enlarged
        self.on_close: list[Callable[[], None]] = []
        self._deferred: Callable[[], None] | None = None
        self.picked: Picked | None = None
        self.keys_held: list[int] = []  # as actions, in the order they were pressed
        self.playback = Playback()
        self._worker = cache(partial(Worker, "viewer"))  # started by its first job
        self._seen: RunView | None = None
        self._basis: tuple[object, ...] = ()
        self._jobs: list[Future[Any]] = []
        self._unconfirmed: dict[str, Any] = {}  # settings on their way to the learner
        self._kept: dict[tuple[str, object], Any] = {}

    @property
    def session(self) -> Session:
        assert self._session, "nothing can be commanded off screen"
        return self._session

    @property
    def canvas(self) -> Canvas:
        return self.ui.canvas

    @property
    def theme(self) -> Theme:
        return self.ui.canvas.theme

    @property
    def full_screen(self) -> bool:
        """On a projector an enlarged card takes the whole screen, and elsewhere the window."""
        chosen = self.preferences
        return chosen.full_screen or (chosen.projector and bool(self.enlarged))

    @property
    def withholding(self) -> bool:
        """In an assignment no guess reveals an exact value, and nothing is judged by them."""
        return bool(self.lesson and self.lesson.withholds)

    @property
    def lesson_hides(self) -> bool:
        """Then the only place for a guess is the lesson's card."""
        return bool(self.lesson and self.lesson.hides_answers)

    @property
    def racing(self) -> bool:
        """True for both racers."""
        return bool(self.snapshot.run and self.snapshot.run.rival)

    @property
    def settings(self) -> Values:
        return {**self.run.settings, **self._unconfirmed}

    @property
    def estimate(self) -> Estimate:
        """For a view that is offered only when `run.estimate` is there."""
        assert self.run.estimate
        return self.run.estimate

    @property
    def episode(self) -> Step | RunView:
        """For the rewards and score on the stage. A run just opened has those, but no last step."""
        return self.shown.step or self.run

    def refresh(self) -> None:
        """Take up the newest snapshot."""
        if self.session.caught_up and not self.ui.held:
            self._unconfirmed = {}
        if self.session.caught_up and self._deferred:
            send, self._deferred = self._deferred, None
            send()
        self.settled = self.session.caught_up
        before, self.snapshot = self.snapshot, self.session.snapshot
        commanded = before.commands_done != self.snapshot.commands_done
        self.ui.stale |= commanded and not self.ui.steering
        self.ui.stale |= before.notice is not self.snapshot.notice
        if any(job.done() for job in self._jobs):
            self._jobs[:], self.ui.stale = [job for job in self._jobs if not job.done()], True
        if run := self.snapshot.run:
            self._look_at(run)
            if run.rival is None:
                self.rival = None
                return
            self.rival = self.rival or self._for_rival()
            self.rival.snapshot, self.rival.lesson = self.snapshot, self.lesson
            self.rival._look_at(run.rival)

    def _look_at(self, run: RunView) -> None:
        if self._seen and self._seen.setup is not run.setup:
            self.picked, self.playback.watching_best = None, False
            self._unconfirmed, self._deferred = {}, None
            self.ui.let_go()
        self.shown = self.playback.shown(run, self.snapshot.outrun)
        # Every panel shows the values that the step on the stage was chosen by.
        self.hiding = self.quiz.on or self.lesson_hides
        if run is not self._seen:
            self.quiz.watch(self._seen, run, self.snapshot.playing)
        if self.lesson_hides:
            self.quiz.revealed = frozenset()
        policy = self.shown.policy
        basis = run, policy, self.hiding, self.withholding, self.quiz.unguessed
        if basis != self._basis:
            self.ui.stale |= basis[2:] != self._basis[2:]
            self._seen, self._basis = run, basis
            self.run = replace(run, policy=policy, estimate=policy.estimate)
            self.run = self.quiz.masked(self.run) if self.hiding else self.run
            if self.withholding and is_exact(run.world):  # its tests are exact values
                self.run = replace(self.run, evaluations=())

    def _for_rival(self) -> "Context":
        """Another context on the same window, with a stage of its own."""
        other = copy.copy(self)
        other.playback, other._kept, other._seen, other._unconfirmed = Playback(), {}, None, {}
        other.quiz, other._basis = Quiz(), ()
        return other

    def when_ready(self, send: Callable[[], None]) -> None:
        """For a command that a newer one makes pointless: only the latest is ever sent."""
        self._deferred = send

    @property
    def expecting(self) -> bool:
        """Whether another thread is about to have news."""
        return bool(self._jobs or self._deferred) or not self.session.caught_up

    def in_background(self, job: Callable[[], Kept], alone: bool = False) -> "Future[Kept]":
        """Everything is redrawn when it is done. A long job runs `alone`, holding up no others."""
        worker = Worker("long job") if alone else self._worker()
        future = worker.submit(job)
        if alone:
            worker.retire()
        self._jobs.append(future)
        return future

    def close(self) -> None:
        for finish in self.on_close:
            finish()
        if self._session:
            self._worker().close()
            self._session.close()

    def command(
        self,
        method: Callable[Concatenate[Driver, Arguments], object],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Callable[[], None]:
        """Something for a button to call."""
        return lambda: self.session.send(lambda driver: method(driver, *arguments, **named))

    def aimed(
        self,
        method: Callable[Concatenate[Driver, Arguments], object],
        *arguments: Arguments.args,
        **named: Arguments.kwargs,
    ) -> Callable[[], None]:
        """A command about this world and agent, dropped if others have since taken the stage."""
        meant = self.run.setup.world_name, self.run.setup.agent.name

        def command(driver: Driver) -> None:
            if driver.open_run.name == meant:
                method(driver, *arguments, **named)

        return lambda: self.session.send(command)

    def preview(self, settings: Values) -> None:
        """Show these values on the controls, without sending them."""
        self._unconfirmed |= settings

    def change(self, settings: Values) -> None:
        self.preview(settings)
        self.aimed(steering.change, settings, self.ui.gesture)()

    def kept(self, make: Callable[[], Kept], name: str = "") -> Kept:
        """A view's own state: made once for each kind of world, and then remembered."""
        key = self.run.world.kind, name or make
        if key not in self._kept:
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept

    def steady_range(self, name: str, values: Array, *subject: object) -> Scale:
        """A range around `values` that does not flicker. A new run or `subject` starts afresh."""
        return self.kept(SteadyRange, name).around(values, (self.run.setup, *subject))
