"""Following what the student does on a page, and marking it.

A page's steps count from the step at which it was set up, and it is marked at exactly their end.
So one seed gives one figure, whatever the speed.
"""

from dataclasses import replace
from functools import partial
from typing import Any

from simulator.common.errors import QscopeError
from simulator.lessons import departures, staging
from simulator.lessons.bookmark import Bookmark, Marked, carries, put
from simulator.lessons.lesson import Page
from simulator.lessons.measures import would_be_best
from simulator.lessons.verdict import judge, work_out
from simulator.session.commands import current_run, many_runs, playing, travel
from simulator.session.driver import Driver
from simulator.session.player import Mode, StopAt
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import Figure, Options


def note(driver: Driver, /, bookmark: Bookmark, **news: Any) -> None:
    """Add the guess or its mark, if the run is still on that page."""
    now, then = driver.open_run.lesson, bookmark.to_json()
    if now and all(now.get(name) == then[name] for name in ("lesson", "number", "outsets")):
        put(driver, bookmark := replace(Bookmark.from_json(now), lost=False, **news))
        follow(driver, bookmark)


def follow(driver: Driver, bookmark: Bookmark) -> None:
    """Call after anything has been done to the run. It keeps the run within the page's steps."""
    open_run, page = driver.open_run, bookmark.page
    if driver.seeker.active or not carries(open_run, bookmark):
        return
    driver.player.stop_at(None)
    if bookmark.done or not bookmark.ready:
        return
    lost = departures.is_lost(open_run, bookmark)
    if lost and not open_run.run.steps and _was_asked_to_restart(driver, page):
        bookmark, lost = replace(bookmark, outsets=departures.outsets_of(open_run)), False
    if lost:
        put(driver, replace(bookmark, lost=True))
        return
    bookmark = replace(bookmark, lost=False, trying=_is_trying(driver, bookmark))
    _take_back_what_does_not_count(driver, bookmark)
    bookmark = replace(bookmark, changed=" and ".join(departures.unasked(open_run, bookmark)))
    put(driver, bookmark)
    stop = bookmark.last_step if bookmark.trying and not page.action else open_run.run.steps
    driver.player.stop_at(StopAt(open_run, stop, partial(_refuse, driver, bookmark)))


def _was_asked_to_restart(driver: Driver, page: Page) -> bool:
    return staging.restarts(driver, page) and is_set(page, driver.open_run.view())


def _is_trying(driver: Driver, bookmark: Bookmark) -> bool:
    open_run, first = driver.open_run, bookmark.first_step
    if bookmark.trying and open_run.run.steps > first:
        return True
    events = departures.events_on_page(open_run, bookmark)
    too_late = any(event.kind == "change" and event.step > first for event in events)
    return bookmark.guess is not None and not too_late and is_set(bookmark.page, open_run.view())


def _take_back_what_does_not_count(driver: Driver, bookmark: Bookmark) -> None:
    open_run, page = driver.open_run, bookmark.page
    counted = bookmark.first_step
    if bookmark.trying:
        counted = min(departures.steps_as_asked(open_run, bookmark), bookmark.last_step)
    if open_run.run.steps > counted and "rewind" not in open_run.run.world.limits.cannot:
        travel.go_to(driver, counted)
        if not driver.seeker.active and open_run.run.steps == counted:
            open_run.branch()
        if not bookmark.trying or counted < bookmark.last_step:
            driver.notices.say(f"{_what_comes_first(bookmark)}, so that step was taken back.", 8)
    at_first = open_run.run.steps == bookmark.first_step
    if at_first and page.place and page.until_steps and departures.is_misplaced(open_run, bookmark):
        playing.place(driver, page.place)
        driver.notices.say(f"The question is about {page.place}, so the agent was put back.", 8)


def _what_comes_first(bookmark: Bookmark) -> str:
    if bookmark.guess is None:
        return "The lesson needs your prediction first"
    if not bookmark.trying:
        return "The lesson needs you to make its change first"
    return f"The lesson needs you to choose “{bookmark.page.action}” yourself"


def _refuse(driver: Driver, bookmark: Bookmark) -> None:
    follow(driver, bookmark)  # the change may have been made a moment ago
    is_over = bookmark.trying and driver.open_run.run.steps >= bookmark.last_step
    if driver.player.steps_left(driver.open_run) <= 0 and not is_over:
        driver.notices.say(f"{_what_comes_first(bookmark)}.")


def return_to(driver: Driver, bookmark: Bookmark) -> None:
    """Put the run that carries it back on the stage, if it is still there."""
    kept = driver.runs.latest(lambda each: carries(each, bookmark))
    if kept and kept is not driver.open_run:
        driver.player.start(Mode.PAUSED)
        current_run.take(driver, kept)


def show_figure(driver: Driver, bookmark: Bookmark, options: Options) -> None:
    if carries(driver.open_run, bookmark):
        given = options._asdict()
        if not options.mapped:
            del given["mapped"]  # so the map is the usual one
        many_runs.change(driver, **given)
        many_runs.show(driver, True)


def hide_figure(driver: Driver, bookmark: Bookmark) -> None:
    """It would give the answer away."""
    many_runs.show(driver, False)
    driver.notices.say(f"{_what_comes_first(bookmark)}.")


def is_set(page: Page, run: RunView) -> bool:
    """Whether the student has made the change that the page asks for."""
    if not page.until_set.keys() <= run.settings.keys() or page.settings_left(run):
        return False
    if not page.until_best:
        return True
    label, name = page.until_best
    try:
        state, action = run.world.state_of(str(label)), run.world.actions.number(name)
    except QscopeError:
        return False  # the state has been edited off the map
    if run.estimate is None:  # then nothing solves the world in the background
        return would_be_best(run, label, name)
    if not run.check or run.check.solution.world is not run.world:
        return False  # the world as it is now has not been solved yet
    return bool(run.check.solution.best[state, action])


def is_due(bookmark: Bookmark, run: RunView) -> bool:
    """Whether this is the run to mark. A planner that has converged takes no more steps."""
    waiting = bookmark.ready and bookmark.trying and not (bookmark.done or bookmark.lost)
    return waiting and (run.settled or run.steps >= bookmark.last_step)


def mark(page: Page, run: RunView, guess: Any, figure: Figure | None = None) -> Marked:
    """It may solve the world, so it belongs on a worker."""
    return judge(page, work_out(page, run, figure), guess)
