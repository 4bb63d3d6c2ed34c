"""Commands for a person at the controls, and for shoving things."""

from dataclasses import replace

from simulator.session.driver import Driver
from simulator.session.player import Mode
from simulator.session.snapshot import Pilot


def toggle_controls(driver: Driver) -> None:
    lane, player = driver.lane, driver.player
    if not lane.run.world.real_time:
        driver.pause()
        driver.notices.say("Here the arrow keys take one step at a time.")
    elif player.mode is Mode.PILOTED:
        player.start(Mode.PAUSED)
    else:
        driver.finish_journey()
        player.start(Mode.PILOTED)
        lane.begin_flight()


def adjust(driver: Driver, pilot: Pilot) -> None:
    """Change the pace, or whether the agent learns."""
    lane, was = driver.lane, driver.lane.pilot
    lane.pilot = replace(was, slowed=pilot.slowed, teaching=pilot.teaching)
    if pilot.teaching != was.teaching:
        if pilot.teaching:
            driver.branch()
        driver.player.start(Mode.PILOTED)
        lane.begin_flight()


def hold(driver: Driver, action: int | None) -> None:
    """The action whose key is down, if any."""
    driver.player.hold(action)


def shove(driver: Driver, push: tuple[float, float]) -> None:
    lane = driver.lane
    if lane.practice:
        lane.practice.shove(push)
    else:
        driver.branch()
        lane.run.shove(push)
    if driver.player.mode is Mode.PAUSED:
        driver.notices.say("Shoved. It shows from the next step.", 3)
