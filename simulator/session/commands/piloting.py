"""Commands for a person at the controls, and for shoving things."""

from dataclasses import replace

from simulator.session.driver import Driver
from simulator.session.player import Mode
from simulator.session.snapshot import Pilot


def toggle_controls(driver: Driver) -> None:
    open_run, player = driver.open_run, driver.player
    if not open_run.run.world.real_time:
        driver.pause()
        driver.notices.say("Here the arrow keys take one step at a time.")
    elif player.mode is Mode.PILOTED:
        player.start(Mode.PAUSED)
    else:
        driver.finish_seek()
        player.start(Mode.PILOTED)
        open_run.begin_flight()


def adjust(driver: Driver, pilot: Pilot) -> None:
    """Change the pace, or whether the agent learns."""
    open_run, was = driver.open_run, driver.open_run.pilot
    open_run.pilot = replace(was, slowed=pilot.slowed, teaching=pilot.teaching)
    if pilot.teaching != was.teaching:
        if pilot.teaching:
            driver.branch()
        driver.player.start(Mode.PILOTED)
        open_run.begin_flight()


def hold(driver: Driver, action: int | None) -> None:
    """The action whose key is down, if any."""
    driver.player.hold(action)


def shove(driver: Driver, push: tuple[float, float]) -> None:
    open_run = driver.open_run
    if open_run.practice:
        open_run.practice.shove(push)
    else:
        driver.branch()
        open_run.run.shove(push)
    if driver.player.mode is Mode.PAUSED:
        driver.notices.say("Shoved. It shows from the next step.", 3)
