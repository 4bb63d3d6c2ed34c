"""Commands that begin a run, or go back to an earlier one. None throws a trained agent away."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from simulator.common.settings import Effect, Values
from simulator.learners import find_agent
from simulator.learners.own_rule.file import is_rule
from simulator.run.experiment import Experiment
from simulator.run.run import Run
from simulator.run.saving.autosaves import latest_run
from simulator.run.saving.storage import is_saved_run
from simulator.run.saving.trust import Untrusted
from simulator.run.setup import Setup, set_up
from simulator.session.capture import open_run_of
from simulator.session.commands.travel import keep_pins, level_racers, offer_undo
from simulator.session.driver import Driver
from simulator.session.notices import Notice, Offer
from simulator.session.open_run import OpenRun
from simulator.worlds.gym.env_file import (
    SeveralEnvironments,
    contents_of,
    is_env_file,
    read_env_file,
)
from simulator.worlds.source import WorldName

MOST_OFFERS = 3  # buttons that fit on a card


def begin(
    driver: Driver,
    world: WorldName,
    agent: str | None,
    seed: int,
    chosen: Values,
    racing: bool = False,
    earlier: Setup | None = None,
) -> None:
    """If the run cannot be set up, the present one goes on."""
    setup = set_up(world, agent, seed, chosen)
    setup = setup.following(earlier) if earlier else setup
    take_up(driver, setup.agent.loading(), lambda: Run.of(setup), racing)


def take_up(driver: Driver, note: str, make: Callable[[], Run], racing: bool = False) -> None:
    """With `racing`, a race goes on: the original goes back to the start too."""
    driver.busy = note
    try:
        if note:
            driver.publish()
        experiment = Experiment.around(make())
        open_run = open_run_of(experiment, driver.workers)
    finally:
        driver.busy = ""
    race = driver.open_run if racing and driver.open_run.rival else None
    if race and race.rival:
        driver.stop_seek()
        open_run.rival = driver.copy_of(race.rival)
    aside = driver.take(open_run, replacing=race)
    keep_pins(driver, experiment.pins)
    if aside:
        what = "race" if aside.rival else "run"
        offer_undo(driver, aside, f"The {what} before this one is put aside.")
        driver.notices.card = driver.notices.card and driver.after_remarks(driver.notices.card)
    level_racers(driver)


def bring_back(driver: Driver) -> None:
    """Swap in the run that was last put aside."""
    if driver.put_aside:
        driver.take(driver.put_aside)


def _seed(driver: Driver) -> int:
    return driver.open_run.run.setup.seed if driver.recent_runs else 0


def _resume(driver: Driver, wanted: Callable[[OpenRun], bool]) -> bool:
    kept = [open_run for open_run in driver.recent_runs if wanted(open_run)]
    if kept:
        driver.take(kept[-1])
    return bool(kept)


def switch_kind(driver: Driver, kind: str) -> None:
    """Go back to the latest run in that kind of world, or begin its first."""
    if not _resume(driver, lambda open_run: open_run.run.world.kind == kind):
        begin(driver, kind, None, _seed(driver), {})


def switch_world(driver: Driver, name: str) -> None:
    """Go back to the latest run in the world of that very name, or begin its first."""
    if not _resume(driver, lambda open_run: open_run.name[0] == name):
        begin(driver, name, None, _seed(driver), {})


def switch_preset(driver: Driver, name: str) -> None:
    """Another variant of this world, under the same agent."""
    agent = driver.open_run.run.agent.name
    if not _resume(driver, lambda open_run: open_run.name == (name, agent)):
        begin(driver, name, agent, _seed(driver), {})


def switch_agent(driver: Driver, agent: str) -> None:
    """The same world, as it is now, under another agent."""
    open_run = driver.open_run
    run, source = open_run.run, open_run.source
    of_world = {
        name: open_run.chosen[name] for name in open_run.chosen.keys() & run.world.settings.keys()
    }

    def same_world(other: OpenRun) -> bool:
        theirs = other.source.layout
        same_map = theirs is source.layout or bool(
            theirs and source.layout and theirs.same_as(source.layout)
        )
        same_settings = all(
            other.run.settings.get(name) == run.settings[name] for name in run.world.settings
        )
        same_text = other.source.text == source.text
        return other.name == (source.name, agent) and same_map and same_text and same_settings

    if not open_run.rival and _resume(driver, same_world):
        return
    same_family = find_agent(agent).family == run.setup.agent.family
    begin(
        driver,
        source,
        agent,
        run.setup.seed,
        open_run.chosen if same_family else of_world,
        racing=True,
    )
    driver.open_run.strokes.done = list(open_run.strokes.done)
    if (
        run.episodes
        and not driver.open_run.rival
        and not (run.setup.agent.plans or driver.open_run.run.setup.agent.plans)
    ):
        driver.open_run.reference_curves = (open_run.reference_curve(run.setup.agent.title),)


def reset(driver: Driver, seed: int | None = None, changed: Values | None = None) -> None:
    """Start again with the map and settings as they are now, keeping the old curve."""
    old, changed = driver.open_run, changed or {}
    setup = old.run.setup
    # A setting that the world is built from, such as a maze's size, makes a new map.
    rebuilds = any(
        setup.declared[name].effect is Effect.RESTART
        for name in changed.keys() & setup.world.settings
    ) or bool(changed.keys() - setup.declared.keys())  # an argument that its file has gained
    source, seed = old.run.source if rebuilds else old.source, setup.seed if seed is None else seed
    # A recipe is a bundle of the agent's settings, so choosing one drops the earlier choices.
    kept = old.chosen.keys() & setup.world.settings if "recipe" in changed else old.chosen
    begin(
        driver,
        source,
        old.run.agent.name,
        seed,
        {name: old.chosen[name] for name in kept} | {**changed},
        racing=True,
        earlier=None if rebuilds or "recipe" in changed else setup,
    )
    driver.open_run.lesson = old.lesson
    driver.open_run.strokes.done = [] if rebuilds else list(old.strokes.done)
    if not driver.open_run.rival:
        driver.open_run.reference_curves = (
            (old.reference_curve("last run"),) if old.run.episodes else old.reference_curves
        )


def offer_autosave(driver: Driver) -> None:
    if latest := latest_run():
        path, what = latest
        resume = Offer("Resume", partial(open_file, path=path), f"Open {path}")
        text = f"Your last run ({what}) was saved automatically."
        driver.notices.show(driver.after_remarks(Notice(text, (resume,), seconds=20)))


def open_environment(driver: Driver, name: str) -> None:
    try:
        begin(driver, name, None, _seed(driver), {})
    except SeveralEnvironments:
        file = read_env_file(name)
        classes = list(contents_of(file).classes)
        if len(classes) > MOST_OFFERS:
            raise
        offers = tuple(
            Offer(each, partial(open_environment, name=f"{name}:{each}"), f"Learn {each}.")
            for each in classes
        )
        driver.notices.show(Notice(f"Which environment in {file.short}?", offers))


def open_file(driver: Driver, path: Path, trust: bool = False) -> None:
    if is_saved_run(path):
        try:
            take_up(driver, f"Opening {path.name}…", partial(Run.load, path, trust))
        except Untrusted as untrusted:
            agree = partial(open_file, path=path, trust=True)
            offer = Offer("Trust and open", agree, "The code can do anything that you can.")
            text = f"{path.name} would run Python code: {untrusted.code}. Do you trust its maker?"
            driver.notices.show(Notice(text, (offer,)))
            return
        driver.pause_at_once()
        driver.autosaver.opened(driver.open_run, path)
        return
    if is_env_file(path):
        open_environment(driver, str(path))
        return
    if is_rule(path):
        switch_agent(driver, str(path))
        return
    agent = driver.open_run.run.agent if driver.recent_runs else None
    stays = agent and agent.family != "network" and not agent.continuous
    begin(driver, path, agent.name if agent and stays else None, _seed(driver), {})
