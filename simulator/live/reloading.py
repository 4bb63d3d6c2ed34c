"""Loading the user's rule again when its file is saved."""

import math
import time
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

from simulator.errors import QscopeError
from simulator.live import opening
from simulator.live.driver import Driver
from simulator.live.lane import Lane
from simulator.live.notices import Notice, Offer
from simulator.live.player import Mode
from simulator.rules.file import RuleFile, read_rule, text_of, write_template
from simulator.rules.loading import load_rule

LOOK_SECONDS = 0.15


class Reloader:
    """Watches the file of the run on the stage. A rival keeps the rule that it was forked with."""

    def __init__(self) -> None:
        self._due = 0.0
        self._glimpsed = ""
        self._dealt_with: WeakKeyDictionary[Lane, str] = WeakKeyDictionary()
        self._slow_because = ""

    def look(self, driver: Driver) -> float:
        """Returns the seconds until it should look again."""
        if not driver.shelf or not isinstance(name := driver.lane.run.agent.name, RuleFile):
            return math.inf
        if time.monotonic() >= self._due and not driver.journey:
            self._due = time.monotonic() + LOOK_SECONDS
            self._note_speed(driver)
            self._compare(driver, name)
        return LOOK_SECONDS

    def _note_speed(self, driver: Driver) -> None:
        was, self._slow_because = self._slow_because, driver.lane.run.learner.slow_because
        if self._slow_because not in ("", was):
            driver.notices.say(self._slow_because, 12)

    def _compare(self, driver: Driver, running: RuleFile) -> None:
        lane, fault = driver.lane, ""
        try:
            text = read_rule(running).text
        except QscopeError as error:
            # A missing file is no fault: a saved run has its rule inside it.
            text, fault = "", str(error) if Path(running).is_file() else ""
        seen = text or fault
        steady, self._glimpsed = seen == self._glimpsed, seen
        if lane not in self._dealt_with:
            self._dealt_with[lane] = seen
            if text not in ("", running.text):
                _offer_file(driver, running)
        # An editor may write a file in pieces, so it must look the same twice.
        elif seen and steady and seen != self._dealt_with[lane]:
            self._dealt_with[lane] = seen
            reload(driver, lane)


def _offer_file(driver: Driver, running: RuleFile) -> None:
    if not driver.offering_undo:
        use = Offer("Use the file", partial(reload, lane=driver.lane), f"Load {running}.")
        text = f"This run has its own copy of {running.short}, and the file now differs."
        driver.notices.show(Notice(text, (use,)))


def reload(driver: Driver, lane: Lane) -> None:
    if lane is not driver.lane:
        return
    try:
        file = read_rule(lane.run.agent.name)
        load_rule(file)
    except QscopeError as error:
        driver.fail(f"{error}. The run keeps its earlier rule until this is mended", pause=True)
        return
    if not driver.offering_undo:
        driver.dismiss()
    if file.text != text_of(lane.run.agent.name):
        driver.branch()
        lane.run.revise(file.text)
        lane.notice_changes()
        driver.speed_up()
    paused = " The run is paused." if driver.player.mode is Mode.PAUSED else ""
    driver.notices.say(f"Loaded {file.short} again; what was learned is kept.{paused}")


def begin_from_template(driver: Driver, path: Path) -> None:
    write_template(path)
    opening.open_file(driver, path)
    driver.notices.show(Notice(f"Wrote {path}. Edit it: each save is loaded here.", seconds=30))
