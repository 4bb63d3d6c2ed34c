"""Changing which run is on the stage, or its future. Whatever that displaces is kept."""

import math
from dataclasses import replace
from functools import partial

from simulator.session.autosaver import is_much_work
from simulator.session.driver import Driver
from simulator.session.notices import Notice, Offer
from simulator.session.open_run import OpenRun
from simulator.session.player import Mode
from simulator.worlds.presets import PRESETS


def take(driver: Driver, open_run: OpenRun, replacing: OpenRun | None = None) -> OpenRun | None:
    """Put a run on the stage, in place of `replacing` or else of the one of its name.

    Returns the run that this has put aside, if any.
    """
    if driver.runs:
        driver.seeker.stop()
        driver.autosaver.save(driver.open_run)
        if open_run is not driver.open_run:
            driver.open_run.leave_stage()
    aside = driver.runs.make_current(open_run, replacing)
    driver.autosaver.make_latest(open_run)
    open_run.enter_stage(partial(_keep_future, driver))
    driver.notices.clear()
    run = open_run.run
    show_after_remarks(driver, Notice(run.world.limits.summary or run.setup.tuning.caveat))
    playing = driver.player.mode is Mode.PLAYING  # one episode of another run is not carried over
    driver.player.start(Mode.PLAYING if playing else Mode.PAUSED)
    driver.speed_up()
    return aside


def show_after_remarks(driver: Driver, notice: Notice) -> None:
    """There is one card, so a learner's warning and remarks on a user's own map go first."""
    source = driver.open_run.viewer.source if driver.runs else None
    is_own = source and (source.edited or source.name not in PRESETS)
    run = driver.open_run.run if driver.runs else None
    if run and (
        remarks := [*filter(None, [run.learner.warning]), *(run.remarks if is_own else ())]
    ):
        notice = replace(notice, text=" ".join([*remarks, notice.text]).strip(), seconds=math.inf)
    if notice.text:
        driver.notices.show(notice)


def undo_notice(aside: OpenRun, text: str) -> Notice:
    undo = Offer(
        "Undo", partial(take, open_run=aside), "Bring it back. Later, it is under Compare."
    )
    return Notice(text, (undo,), seconds=10)


def branch(driver: Driver) -> None:
    """Call before changing the run. If it had gone back, what came later is put aside."""
    driver.seeker.finish()
    driver.open_run.branch()


def _keep_future(driver: Driver, racer: OpenRun) -> None:
    """Of the run on the stage or its rival, which is about to drop it."""
    timeline, run = racer.timeline, racer.run
    if not is_much_work(timeline.end - run.steps, timeline.log[len(run.log) :]):
        driver.autosaver.save_dropped_steps(driver.open_run)
        return
    whole = driver.runs.put_copy_aside()
    driver.autosaver.hand_over(driver.open_run, whole)
    driver.autosaver.save(whole)
    racer.compare_with_future("first time")

    def bring_back(driver: Driver) -> None:
        take(driver, whole)
        driver.seeker.go_to(whole, whole.timeline.end)

    undo = Offer("Undo", bring_back, "Go back to the run as it first went.")
    text = f"A new future from step {run.steps:,}. The first one's curve stays, faintly."
    driver.notices.show(Notice(text, (undo,), seconds=15))
