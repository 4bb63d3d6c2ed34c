"""Following what the student does on a page, and marking it.

A page's steps count from the step at which it was set up, and it is marked at exactly their end.
So one seed gives one figure, whatever the speed.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from simulator.common.errors import QscopeError
from simulator.lessons import departures, staging
from simulator.lessons.bookmark import Bookmark, Marked, carries, put
from simulator.lessons.lesson import Page
from simulator.lessons.measures import OF_THE_WORLD, would_be_best
from simulator.lessons.verdict import Found, is_right, judge, work_out
from simulator.lessons.walk import walk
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


def _awaits_prediction(bookmark: Bookmark) -> bool:
    return bookmark.guess is None and not bookmark.page.ask_after


def _is_trying(driver: Driver, bookmark: Bookmark) -> bool:
    open_run, first = driver.open_run, bookmark.first_step
    if bookmark.trying and open_run.run.steps > first:
        return True
    events = departures.events_on_page(open_run, bookmark)
    too_late = any(event.kind == "change" and event.step > first for event in events)
    return (
        not _awaits_prediction(bookmark) and not too_late and is_set(bookmark.page, open_run.view())
    )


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
    if _awaits_prediction(bookmark):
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


def _is_at_end(bookmark: Bookmark, run: RunView) -> bool:
    """Of the page's steps. A planner that has converged takes no more."""
    waiting = bookmark.ready and bookmark.trying and not (bookmark.done or bookmark.lost)
    return waiting and (run.settled or run.steps >= bookmark.last_step)


def may_ask(bookmark: Bookmark, run: RunView) -> bool:
    """Whether it is time to put the question."""
    return not bookmark.page.ask_after or _is_at_end(bookmark, run)


def is_due(bookmark: Bookmark, run: RunView) -> bool:
    """Whether this is the run to mark. In an assignment, an unasked change never counts."""
    strayed = bookmark.lesson.assignment and bool(bookmark.changed)
    return bookmark.guess is not None and not strayed and _is_at_end(bookmark, run)


def _has_answer_now(page: Page) -> bool:
    """Whether the run has its answer by the time that the question is put."""
    if page.is_fixed or page.ask_after:
        return True
    if page.until_set or page.until_best or page.asks_about_figure:
        return False
    return not page.until_steps or page.answer[0] in OF_THE_WORLD


def has_second_try(bookmark: Bookmark) -> bool:
    """Whether the next guess is checked in private, so that a wrong one can earn the hint."""
    page = bookmark.page
    if not page.hint or bookmark.missed is not None or bookmark.lesson.assignment:
        return False
    return _has_answer_now(page) or not bookmark.changed  # a walk knows nothing of such a change


def first_try(bookmark: Bookmark, run: RunView, figure: Figure | None) -> dict[str, Any]:
    """What to `note` of the pending guess. It may learn the page's steps, so it is for a worker."""
    page, guess, found = bookmark.page, bookmark.pending, None
    with suppress(QscopeError):  # the guess then stands, and its mark says what is wrong
        found = work_out(page, run, figure) if _has_answer_now(page) else _ahead(bookmark)
    missed = found is not None and not is_right(page, found.value, guess, found.rounding)
    return {"pending": None, "missed" if missed else "guess": guess}


def _ahead(bookmark: Bookmark) -> Found | None:
    """What the page will find, from a run of its own."""
    pages = bookmark.lesson.pages[: bookmark.number + 1]
    start = max(number for number, page in enumerate(pages) if page.start)
    unasked = (replace(page, ask="", answer=[]) for page in pages[start:-1])
    *_, last = walk(replace(bookmark.lesson, pages=(*unasked, pages[-1])))
    return last.found


def mark(page: Page, run: RunView, guess: Any, figure: Figure | None = None) -> Marked:
    """It may solve the world, so it belongs on a worker."""
    return judge(page, work_out(page, run, figure), guess)
