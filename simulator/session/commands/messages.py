"""Commands by which the window shows a message of its own, or takes one down."""

from simulator.session.driver import Driver


def say(driver: Driver, text: str, seconds: float) -> None:
    driver.notices.say(text, seconds)


def complain(driver: Driver, message: str) -> None:
    driver.notices.complain(message)


def dismiss(driver: Driver) -> None:
    driver.notices.dismiss()
