"""Bringing about the run that a page describes.

That run is the latest `start`, with all that the pages since have asked for, and nothing else.
What the student left undone is done for them. If they did anything more, it begins again.
"""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, parse_all
from simulator.lessons import departures
from simulator.lessons.bookmark import Bookmark, carries, put, remove
from simulator.lessons.hand_in import seed_for
from simulator.lessons.lesson import Lesson, Page
from simulator.lessons.measures import would_be_best
from simulator.run.run import Run
from simulator.session.commands import current_run, many_runs, opening, playing, steering, travel
from simulator.session.driver import Driver
from simulator.session.player import Mode

SLICE_SECONDS = 0.03  # of catching up, after which other commands have their turn
SLIDER_STOPS = 41


class Staging:
    """Turning to a page. `go_on` is given to the learner's thread until it is `over`."""

    def __init__(self, before: Bookmark, number: int) -> None:
        self._seed = seed_for(before.student) if before.student else None
        self.number, self.over, self.failure = number, False, ""
        self.share = 0.0  # of the steps that the page needs
        self._lesson, self._at = before.lesson, before
        self._begun, self._remark = False, ""
        self._left_as: object = None
        self._start = max(n for n in range(number + 1) if before.lesson.pages[n].start)

    def go_on(self, driver: Driver) -> None:
        try:
            self._go_on(driver)
        except Exception as error:
            self.over, self.failure = True, str(error)
            raise

    def _go_on(self, driver: Driver) -> None:
        driver.seeker.stop()
        driver.player.start(Mode.PAUSED)
        if self._begun and not carries(driver.open_run, self._at):
            self.over = True  # another run has taken the stage; this waits for its return
            return
        if driver.many_runs.is_open:
            many_runs.show(driver, False)
        if self._left_as != _position(driver) and not self._can_go_on(driver):
            self._begin_again(driver)
        self._begun, until = True, time.perf_counter() + SLICE_SECONDS
        self._move(driver, self._at.turned_to(self.number, self._at.staged, self._at.outsets))
        while not self._at.ready and self._finish_page(driver, until):
            self._stage(driver, self._at.staged + 1)
        # A run that the student has already taken to its question is taken there again.
        has_run = self._at.result(self.number).ran
        is_there = self._at.ready and (not has_run or self._finish_page(driver, until))
        if has_run:
            self._remark = "Your run was brought back to where the question is put."
        driver.notices.clear()
        pages = self._lesson.pages[self._start : self.number + has_run]
        needed = sum(page.until_steps for page in pages)
        self.share = driver.open_run.run.steps / max(needed, 1)
        self._left_as, self.over = _position(driver), is_there
        if self.over and self._remark:
            driver.notices.say(self._remark, 8)

    def _can_go_on(self, driver: Driver) -> bool:
        open_run, at = driver.open_run, self._at
        return (
            self._start <= at.staged < self.number
            and carries(open_run, at)
            and not departures.is_lost(open_run, at)
            and not departures.unasked(open_run, at)
            and departures.steps_as_asked(open_run, at) == open_run.run.steps
            and (open_run.run.steps <= at.last_step)
            and (open_run.run.steps == at.first_step or not self._page.settings_left(open_run.run))
            and self._would_replay(open_run.run)
        )

    def _would_replay(self, run: Run) -> bool:
        """An assignment goes on from a student's own slider only if the hand-in will have it."""
        at, name = self._at, self._page.setting
        if not (at.student and self._page.until_best):
            return True
        return run.settings.get(name) in (
            at.result(at.staged).chosen,
            at.outsets[0].settings.get(name),
        )

    @property
    def _page(self) -> Page:
        return self._lesson.pages[self._at.staged]

    def _begin_again(self, driver: Driver) -> None:
        if self._start < self.number:
            self._remark = "The run was set up again, as this page describes it."
        remove(driver, self._lesson)
        self._stage(driver, self._start)

    def _move(self, driver: Driver, bookmark: Bookmark) -> None:
        self._at = bookmark
        put(driver, bookmark)

    def _stage(self, driver: Driver, number: int) -> None:
        set_up_page(driver, self._lesson, number, self._seed)
        set_speed(driver, self._lesson, number)
        outsets = departures.outsets_of(driver.open_run)
        self._move(driver, self._at.turned_to(self.number, number, outsets))

    def _finish_page(self, driver: Driver, until: float) -> bool:
        """Do what the staged page asks of a student, as far as there is time."""
        page = self._page
        current_run.branch(driver)
        if driver.open_run.run.steps == self._at.first_step:
            self._make_settings(driver, page)
        open_run, run = driver.open_run, driver.open_run.run
        while (left := self._at.last_step - run.steps) > 0 and not run.learner.settled:
            self._remark = self._remark or "The steps that you skipped were taken for you."
            open_run.observe(resting=False)
            if page.action or left == 1:
                open_run.step(page.action or None, 1e-3)
            elif not open_run.advance(left - 1, until):
                return False
            if left > 1 and time.perf_counter() > until:
                return False
        return True

    def _make_settings(self, driver: Driver, page: Page) -> None:
        make_settings(driver, page, self._at.result(self._at.staged).chosen)
        if restarts(driver, page):
            self._move(driver, replace(self._at, outsets=departures.outsets_of(driver.open_run)))


def set_up_page(driver: Driver, lesson: Lesson, number: int, seed: int | None) -> None:
    """All that is done before the student's turn. A student's `seed` replaces the file's."""
    page = lesson.pages[number]
    if page.start:
        setup = lesson.setup_of(page.start if seed is None else page.start | {"seed": seed})
        opening.take_up(driver, setup.agent.loading(), lambda: Run(setup))
    for name, value in page.set.items():
        _change(driver, name, value)
    if page.race:
        travel.fork(driver)
        for name, value in page.race.items():
            if name == "agent":
                opening.switch_agent(driver, lesson.agent_named(str(value)))
            else:
                _change(driver, name, value)
    if page.place:
        playing.place(driver, page.place)


def show_first_world(driver: Driver, lesson: Lesson) -> None:
    """While an assignment waits for a name."""
    driver.player.start(Mode.PAUSED)
    set_up_page(driver, lesson, 0, None)


def make_settings(driver: Driver, page: Page, chosen: float | None = None) -> None:
    """Those that the page asks of a student, who may have `chosen` where its slider goes."""
    for name, value in page.settings_left(driver.open_run.run).items():
        _change(driver, name, value)
    if page.until_best and chosen is not None and page.setting in driver.open_run.run.settings:
        _change(driver, page.setting, chosen)
    if page.until_best and not would_be_best(driver.open_run.view(), *page.until_best):
        _change(driver, page.setting, _value_that_makes_best(driver, page))


def _position(driver: Driver) -> object:
    return [(each, each.run.steps, len(each.run.log)) for each in driver.open_run.racers]


def _change(driver: Driver, name: str, value: Any) -> None:
    steering.change(driver, parse_all(driver.open_run.run.setup.declared, {name: value}))


def _value_that_makes_best(driver: Driver, page: Page) -> Any:
    """The nearest along the slider that the page points at."""
    run = driver.open_run.view()
    if setting := run.world.settings.get(page.setting):
        now = setting.position(run.settings[setting.name])
        for position in sorted(np.linspace(0, 1, SLIDER_STOPS), key=lambda each: abs(each - now)):
            if would_be_best(run, *page.until_best, **{setting.name: setting.at(position)}):
                return setting.at(position)
    state, action = page.until_best
    raise QscopeError(f"an earlier page needs {action} to be best in {state}, and it cannot be")


def restarts(driver: Driver, page: Page) -> bool:
    """Whether a setting that the page asks for begins a new run."""
    declared = driver.open_run.run.setup.declared
    return any(declared[name].effect is Effect.RESTART for name in page.until_set.keys() & declared)


def set_speed(driver: Driver, lesson: Lesson, number: int) -> None:
    page = next(each for each in lesson.pages[number::-1] if each.speed or each.start)
    driver.player.set_speed(page.speed or None)
