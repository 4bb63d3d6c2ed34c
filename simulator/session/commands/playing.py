"""Commands that play, pause and step the run."""

from typing import Any

from simulator.session.commands.current_run import branch
from simulator.session.driver import Driver
from simulator.session.player import Mode


def play(driver: Driver) -> None:
    if driver.seeker.active:
        driver.seeker.on_arrival(Mode.PLAYING)
        return
    driver.player.start(Mode.PLAYING)
    if driver.notices.card and driver.notices.card.is_error:
        driver.notices.dismiss()


def pause(driver: Driver) -> None:
    open_run, outrun = driver.open_run, driver.player.outrun(driver.open_run)
    pause_at_once(driver)
    if outrun and open_run.can_go_on and not open_run.run.learner.settled:
        open_run.step()  # so that there is an equation to read


def pause_at_once(driver: Driver) -> None:
    driver.player.start(Mode.PAUSED)
    driver.seeker.on_arrival(Mode.PAUSED)


def toggle(driver: Driver) -> None:
    driver.notices.clear_remark()
    (play if driver.seeker.mode is Mode.PAUSED else pause)(driver)


def step(driver: Driver, action: Any = None) -> None:
    driver.seeker.finish()
    driver.player.start(Mode.PAUSED)
    driver.notices.clear_remark()
    open_run = driver.open_run
    open_run.manual.end_practice()
    if action is not None:
        open_run.branch()
        for racer in open_run.racers:
            if not racer.timeline.reaches(racer.run.steps + 1):
                racer.branch()
    if action is None and not open_run.can_go_on:
        driver.seeker.start(open_run, open_run.run.steps + 1)
    else:
        open_run.step(action)


def episode(driver: Driver) -> None:
    """Play to the end of this episode; asked again, jump there."""
    driver.seeker.finish()
    driver.player.start(Mode.FINISHING if driver.player.mode is Mode.EPISODE else Mode.EPISODE)


def next_change(driver: Driver) -> None:
    driver.seeker.finish()
    driver.player.start(Mode.NEXT_CHANGE)


def place(driver: Driver, state: Any) -> None:
    driver.player.start(Mode.PAUSED)
    branch(driver)
    driver.open_run.place(state)


def show_greedy_demo(driver: Driver, wanted: bool) -> None:
    for racer in driver.open_run.racers:
        racer.greedy_demo = wanted


def set_speed(driver: Driver, speed: float | None) -> None:
    driver.player.set_speed(speed)
