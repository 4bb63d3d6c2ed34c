"""Playing a run against the clock: paused, step by step, or in slices."""

import math
import time
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from simulator.common.words import plural
from simulator.session.notices import Notices
from simulator.session.open_run import OpenRun
from simulator.session.pace import Meter, changed_a_value, fastest_watchable, natural_rate

IDLE_SECONDS = 0.25
LINGER_SECONDS = 0.8  # on a flight's last frame, at real time
EXPLAINED_RATE = 60  # on a finite world, every step is drawn up to this many a second
MOST_SKIPPED = 20_000


class Mode(Enum):
    PAUSED = auto()
    PLAYING = auto()
    EPISODE = auto()  # to the end of this one, slowly enough to watch
    FINISHING = auto()  # the same, at once
    NEXT_CHANGE = auto()  # to the next step that changes a value
    PILOTED = auto()  # in real time, by the keys that a person holds


class StopAt(NamedTuple):
    """A step of one run that playing does not pass, at any speed."""

    open_run: OpenRun
    step: int
    refused: Callable[[], object]  # called when it is asked to play on from there


class Player:
    def __init__(self, speed: float | None, notices: Notices) -> None:
        self.mode, self.meter = Mode.PAUSED, Meter()
        self._speed, self._notices = speed, notices
        self._stop: StopAt | None = None
        self._searched = 0  # steps taken in looking for the next change
        self._held: int | None = None
        self._tapped: int | None = None  # so that a tap between two steps is not lost
        self._flying = False
        self._owed = 0.0  # steps that are due
        self._clock = time.monotonic()

    def start(self, mode: Mode) -> None:
        self.mode, self._searched = mode, 0
        self._owed, self._clock = 1.0, time.monotonic()
        self._held, self._tapped, self._flying = None, None, False

    def set_speed(self, speed: float | None) -> None:
        """In steps a second. None lets the pace rise by itself."""
        self._speed = speed

    @property
    def rising(self) -> bool:
        return self._speed is None

    def stop_at(self, stop: StopAt | None) -> None:
        self._stop = stop

    def hold(self, action: int | None) -> None:
        self._held = action
        if action is not None and (self._flying or self._owed >= 1):
            self._tapped, self._flying = action, True

    def rate(self, open_run: OpenRun) -> float:
        if self.mode is Mode.PILOTED:
            return natural_rate(open_run.run.world) / open_run.manual.pilot.slowed
        pace = open_run.pace
        if self._speed is None and pace.watching and self.mode is not Mode.PLAYING:
            return natural_rate(open_run.run.world)
        rate = pace.rate if self._speed is None else self._speed
        if self.mode is Mode.EPISODE and rate > fastest_watchable(open_run.run.world):
            return natural_rate(open_run.run.world)
        return rate

    def outrun(self, open_run: OpenRun) -> bool:
        """Whether there are no steps to watch: they come too fast, or a planner has finished."""
        too_fast = self.rate(open_run) > fastest_watchable(open_run.run.world)
        return self.mode is Mode.PLAYING and (too_fast or open_run.run.learner.settled)

    def by_news(self, open_run: OpenRun) -> bool:
        """Whether it is hurrying to a table's next new value, or pausing on one."""
        return self.rising and self.mode is Mode.PLAYING and open_run.pace.watching

    def _explains_next(self, open_run: OpenRun, now: float) -> bool:
        if not self.outrun(open_run) or self.by_news(open_run):
            return True
        if not open_run.run.world.finite or open_run.greedy_demo:
            return False
        return self.rate(open_run) <= EXPLAINED_RATE or open_run.recent.wants_step(now)

    def play(self, open_run: OpenRun, until: float) -> float:
        """Do what is due, for a few milliseconds at most. Returns the seconds until more is."""
        searching = self.mode is Mode.NEXT_CHANGE
        if self._stop and self._is_stopped(open_run):
            self._stop.refused()
        wait = 0.0 if self._is_stopped(open_run) else self._play(open_run, until)
        if self._is_stopped(open_run):
            self.mode, wait = Mode.PAUSED, IDLE_SECONDS
        if searching and self.mode is Mode.PAUSED:
            self._report_search(self._searched)
        return wait

    def _report_search(self, steps: int) -> None:
        if steps == MOST_SKIPPED:
            self._notices.say(f"No value changed in {steps:,} steps: it has settled.")
        elif steps > 1:
            self._notices.say(f"Skipped {plural(steps - 1, 'step')} that changed nothing.", 3)

    def steps_left(self, open_run: OpenRun) -> float:
        """Before it is stopped."""
        stop = self._stop
        return stop.step - open_run.run.steps if stop and stop.open_run is open_run else math.inf

    def _is_stopped(self, open_run: OpenRun) -> bool:
        practising = self.mode is Mode.PILOTED and open_run.manual.practice is not None
        return self.mode is not Mode.PAUSED and not practising and self.steps_left(open_run) <= 0

    def _play(self, open_run: OpenRun, until: float) -> float:
        now = time.monotonic()
        elapsed, self._clock = min(now - self._clock, IDLE_SECONDS * 2), now
        if self.mode is not Mode.PILOTED:
            open_run.manual.end_practice()
        if open_run.run.learner.settled and self.mode is not Mode.PLAYING:
            self.mode = Mode.PAUSED
        if self.mode is Mode.PAUSED or open_run.run.learner.settled:
            return IDLE_SECONDS
        if self.mode in (Mode.FINISHING, Mode.NEXT_CHANGE):
            self._step(open_run, 0.3)
            return 0
        if self.mode is Mode.PLAYING:
            for racer in open_run.racers:
                racer.pace.elapse(elapsed)
        if self.by_news(open_run) and (pause := open_run.pace.pause_left):
            self._owed = 1.0
            return min(pause, IDLE_SECONDS)
        rate = min(self.rate(open_run), 1e12)
        # Steps over a tenth of a second late are dropped, so that it never catches up in a burst.
        self._owed = min(self._owed + rate * elapsed, max(rate / 10, 1.5))
        # The last step before a stop is taken singly, so that there is an equation to read.
        steps, unexplained = 0, min(self._owed, self.steps_left(open_run) - 1)
        if unexplained >= 1 and not self._explains_next(open_run, now):
            if not (steps := open_run.advance(unexplained, until)):
                return 0.005
        elif self._owed >= 1 and self.mode is Mode.PILOTED:
            if not self._flying:  # each flight waits for a key
                self._owed = 1
                return IDLE_SECONDS
            steps = 1
            self._fly(open_run, 1 / rate)
        elif self._owed >= 1:
            steps = 1
            self._step(open_run, 1 / rate)
        self._owed -= steps
        self.meter.count(steps, elapsed)
        wanted = 1 if self._explains_next(open_run, now) else max(1, rate / 100)
        return min(max(wanted - self._owed, 0) / rate, IDLE_SECONDS)

    def _fly(self, open_run: OpenRun, seconds: float) -> None:
        world = open_run.run.world.continuous
        assert world  # only these run in real time
        actions = self._held, self._tapped, world.idle_action
        action = next(each for each in actions if each is not None)
        step, self._tapped = open_run.step(action, seconds), None
        if step.ending:
            open_run.manual.note_score(step.score)
            self._flying, self._owed = False, 1 - LINGER_SECONDS / seconds

    def _step(self, open_run: OpenRun, seconds: float) -> None:
        episodes = open_run.run.episodes
        step, world = open_run.step(seconds=seconds), open_run.run.world.continuous
        if step.ending and world:
            self._owed -= min(LINGER_SECONDS / world.step_seconds, 2 / seconds)
        if self.mode is Mode.NEXT_CHANGE:
            self._searched += 1
            if changed_a_value(step) or self._searched == MOST_SKIPPED:
                self.mode = Mode.PAUSED
        elif open_run.run.episodes > episodes and self.mode is not Mode.PLAYING:
            self.mode = Mode.PAUSED
