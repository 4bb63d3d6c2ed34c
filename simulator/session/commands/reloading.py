"""Loading the user's rule or environment again when its file is saved."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from simulator.common.errors import QscopeError
from simulator.learners.own_rule.file import RuleFile, read_rule, text_of, write_template
from simulator.learners.own_rule.loading import load_rule
from simulator.run.run import Run
from simulator.session.commands import opening
from simulator.session.commands.current_run import branch
from simulator.session.driver import Driver
from simulator.session.notices import Notice, Offer
from simulator.session.open_run import OpenRun
from simulator.session.player import Mode
from simulator.worlds.gym import as_gym
from simulator.worlds.gym.env_file import env_file, read_env_file
from simulator.worlds.source import Source
from simulator.worlds.world import World

LOOK_SECONDS = 0.15
AFRESH = "Learning starts afresh"


class Reloader:
    """Watches the files of the run on the stage. A rival keeps those that it was forked with."""

    def __init__(self) -> None:
        self._due = 0.0
        self._rule = _Watch("rule", read_rule, _reload_rule)
        self._environment = _Watch("environment", read_env_file, _reload_environment)
        self._compared: dict[str, _Watch] = {}  # the other rules in Many runs
        self._slow_because = ""

    def look(self, driver: Driver) -> float:
        """Returns the seconds until it should look again."""
        if not driver.runs:
            return math.inf
        rule, source = driver.open_run.run.agent.name, driver.open_run.run.source
        compared = driver.many_runs.rules(driver.open_run)
        if not (isinstance(rule, RuleFile) or source.text or compared):
            return math.inf
        if time.monotonic() >= self._due and not driver.seeker.active:
            self._due = time.monotonic() + LOOK_SECONDS
            if isinstance(rule, RuleFile):
                self._note_speed(driver)
                self._rule.compare(driver, rule, rule.text)
            if source.text:
                self._environment.compare(driver, env_file(source.name, "").path, source.text)
            for each in compared:
                watch = _Watch("rule", read_rule, partial(_reload_compared, each))
                self._compared.setdefault(each, watch).compare(driver, each, each.text)
        return LOOK_SECONDS

    def _note_speed(self, driver: Driver) -> None:
        was, self._slow_because = self._slow_because, driver.open_run.run.learner.slow_because
        if self._slow_because not in ("", was):
            driver.notices.say(self._slow_because, 12)


class _Watch:
    def __init__(self, what: str, read: Callable[[str], Any], reload: Callable[..., None]) -> None:
        self._what, self._read, self._reload = what, read, reload
        self._last_seen = ""
        self._dealt_with: WeakKeyDictionary[OpenRun, str] = WeakKeyDictionary()

    def compare(self, driver: Driver, path: str, running: str) -> None:
        open_run, fault = driver.open_run, ""
        try:
            text = self._read(path).text
        except QscopeError as error:
            # A missing file is no fault: a saved run has the text inside it.
            text, fault = "", str(error) if Path(path).is_file() else ""
        seen = text or fault
        steady, self._last_seen = seen == self._last_seen, seen
        if open_run not in self._dealt_with:
            self._dealt_with[open_run] = seen
            if text not in ("", running) and not driver.notices.offers_undo:
                use = Offer("Use the file", partial(self._load, open_run=open_run), f"Load {path}.")
                said = f"This run has its own copy of {Path(path).name}, and the file now differs."
                driver.notices.show(Notice(said, (use,)))
        # An editor may write a file in pieces, so it must look the same twice.
        elif seen and steady and seen != self._dealt_with[open_run]:
            self._dealt_with[open_run] = seen
            self._load(driver, open_run)
            self._dealt_with[driver.open_run] = seen  # loading may have begun a new run

    def _load(self, driver: Driver, open_run: OpenRun) -> None:
        try:
            if open_run is driver.open_run:
                self._reload(driver, open_run.run)
        except QscopeError as error:
            kept = f"The run keeps its earlier {self._what} until this is mended"
            driver.fail(f"{error}\n{kept}" if "\n" in str(error) else f"{error}. {kept}")


def _reload_rule(driver: Driver, run: Run) -> None:
    file = read_rule(run.agent.name)
    load_rule(file)
    _take_down_card(driver)
    if file.text != text_of(run.agent.name):
        branch(driver)
        run.revise(file.text)
        driver.open_run.notice_changes()
        driver.speed_up()
    _say_kept(driver, file.short)


def _reload_compared(path: str, driver: Driver, _: Run) -> None:
    file = read_rule(path)
    load_rule(file)
    _take_down_card(driver)
    driver.many_runs.revise(driver.open_run, file)
    driver.notices.say(f"Loaded {file.short} again.")


def _reload_environment(driver: Driver, run: Run) -> None:
    file = read_env_file(run.source.name)
    world, running = run.environment.world_with(file.text), as_gym(run.world)
    if world.origin.fault:
        raise QscopeError(world.origin.fault)
    if running and (misfit := running.misfit(world)):
        _begin_in(driver, run.source._replace(text=file.text), world)
        _say_begun_again(driver, f"Loaded {file.short} again. {AFRESH}: {misfit}.")
        return
    _take_down_card(driver)
    if file.text != run.source.text:
        branch(driver)
        driver.open_run.rewrite(file.text)
    _say_kept(driver, file.short)


def _begin_in(driver: Driver, source: Source, world: World) -> None:
    """Under the same agent and settings, as far as they suit the world as it has become."""
    open_run, agent = driver.open_run, driver.open_run.run.agent
    stays = not (agent.mismatch(world) or agent.objection(world))
    names = {*world.settings, *(each.name for each in agent.settings if stays)}
    chosen = {name: value for name, value in open_run.viewer.chosen.items() if name in names}
    opening.begin(driver, source, agent.name if stays else None, open_run.run.setup.seed, chosen)


def _say_begun_again(driver: Driver, text: str) -> None:
    card = driver.notices.card
    if card and driver.notices.offers_undo:
        driver.notices.show(replace(card, text=f"{text} {card.text}"))
    else:
        driver.notices.say(text, 8)


def _take_down_card(driver: Driver) -> None:
    """An Undo stays, unless its card is about an earlier load and so is no longer true."""
    card = driver.notices.card
    if card and (AFRESH in card.text or not driver.notices.offers_undo):
        driver.notices.dismiss()


def _say_kept(driver: Driver, name: str) -> None:
    paused = " The run is paused." if driver.player.mode is Mode.PAUSED else ""
    driver.notices.say(f"Loaded {name} again; what was learned is kept.{paused}")


def begin_from_template(driver: Driver, path: Path) -> None:
    write_template(path)
    opening.open_file(driver, path)
    driver.notices.show(Notice(f"Wrote {path}. Edit it: each save is loaded here.", seconds=30))
