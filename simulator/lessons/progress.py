"""Setting the stage for a page, and judging what the student did."""

import math
from typing import Any, NamedTuple

from simulator.lessons.lesson import Page, setup_of
from simulator.lessons.measures import MEASURES
from simulator.live import opening, steering, travel
from simulator.live.driver import Driver
from simulator.live.player import Mode
from simulator.live.snapshot import RunView
from simulator.run import Run
from simulator.settings import parse_all
from simulator.words import brief

USUAL_TOLERANCE = 0.02  # of the answer


def stage(driver: Driver, page: Page) -> None:
    driver.player.start(Mode.PAUSED)
    if page.start:
        setup = setup_of(page.start)
        opening.take_up(driver, setup.agent.loading(), lambda: Run.of(setup))
    for name, value in page.set.items():
        _change(driver, name, value)
    if page.race:
        travel.fork(driver)
        for name, value in page.race.items():
            if name == "agent":
                opening.switch_agent(driver, str(value))
            else:
                _change(driver, name, value)
    if page.place:
        driver.place(page.place)
    if page.speed or page.start:
        driver.set_speed(page.speed or None)
    driver.notices.clear()


def _change(driver: Driver, name: str, value: Any) -> None:
    steering.change(driver, parse_all(driver.lane.run.setup.declared, {name: value}))


def is_set(page: Page, run: RunView) -> bool:
    """Whether the student has made the change that the page asks for."""
    wanted = parse_all(run.setup.declared, page.until_set)
    if any(run.settings[name] != value for name, value in wanted.items()):
        return False
    if not page.until_best:
        return True
    label, name = page.until_best
    state, action = run.world.state_of(str(label)), run.world.action_number(name)
    if not run.check or run.check.truth.world is not run.world:
        return False  # the world as it is now has not been solved yet
    return bool(run.check.truth.best[state, action])


def took_another_step(page: Page, run: RunView, from_step: int) -> bool:
    """Whether the page asks about one action's update, and something else was done."""
    if page.answer[0] != "update" or page.until_steps != 1 or not page.point_at.startswith("act "):
        return False
    taken = run.step and run.steps == from_step + 1 and run.world.actions[run.step.action].name
    return run.steps > from_step and f"act {taken}" != page.point_at


def take_back(driver: Driver, page: Page, step: int) -> None:
    driver.travel(step)
    driver.finish_journey()
    driver.lane.branch()
    asked = page.point_at.removeprefix("act ")
    driver.notices.say(f"The question is about “{asked}”, so that step was taken back.", 8)


class Marked(NamedTuple):
    right: bool
    text: str


def mark(page: Page, run: RunView, guess: Any) -> Marked:
    """It may solve the world, so it belongs on a worker."""
    found = MEASURES[page.answer[0]](run, *page.answer[1:])
    if isinstance(found, list):
        return Marked(guess in found, f"You said {guess}; the best is {' or '.join(found)}.")
    if page.choices:
        true = [label for label, (low, high) in page.choices.items() if low <= found <= high]
        verdict = f"this run says “{true[0]}”" if true else "this run says none of these"
        figure = f"a figure of {brief(found)}"
        return Marked(guess in true, f"You said “{guess}”; {verdict}, with {figure}.")
    right = math.isclose(guess, found, rel_tol=USUAL_TOLERANCE, abs_tol=page.within or 1e-9)
    margin = brief(page.within) if page.within else f"{USUAL_TOLERANCE:.0%}"
    note = "" if right else f" Within {margin} counts as right."
    return Marked(right, f"You said {brief(guess, 4)}; it is {brief(found, 4)}.{note}")
