"""Commands for a person at the controls, and for shoving things."""

from simulator.session.commands.current_run import branch
from simulator.session.commands.playing import pause
from simulator.session.driver import Driver
from simulator.session.player import Mode
from simulator.session.snapshot import Pilot


def toggle_controls(driver: Driver) -> None:
    if not driver.open_run.run.world.real_time:
        pause(driver)
        driver.notices.say("Here the arrow keys take one step at a time.")
    elif driver.player.mode is Mode.PILOTED:
        driver.player.start(Mode.PAUSED)
    else:
        driver.seeker.finish()
        _begin_flight(driver)


def _begin_flight(driver: Driver) -> None:
    open_run = driver.open_run
    driver.player.start(Mode.PILOTED)
    if open_run.manual.pilot.teaching:
        open_run.manual.end_practice()
        open_run.place(None)
    else:
        open_run.manual.begin_practice(open_run.viewer.world)


def adjust(driver: Driver, pilot: Pilot) -> None:
    """Change the pace, or whether the agent learns."""
    was = driver.open_run.manual.pilot
    driver.open_run.manual.adjust(pilot)
    if pilot.teaching != was.teaching:
        if pilot.teaching:
            branch(driver)
        _begin_flight(driver)


def hold(driver: Driver, action: int | None) -> None:
    """The action whose key is down, if any."""
    driver.player.hold(action)


def shove(driver: Driver, push: tuple[float, float]) -> None:
    open_run = driver.open_run
    if open_run.manual.practice:
        open_run.manual.practice.shove(push)
    else:
        branch(driver)
        open_run.run.shove(push)
    if driver.player.mode is Mode.PAUSED:
        driver.notices.say("Shoved. It shows from the next step.", 3)
