"""Commands that begin a run, or go back to an earlier one. None throws a trained agent away."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from simulator.common.settings import Effect, Values
from simulator.learners import find_agent
from simulator.learners.own_rule.file import is_rule
from simulator.run.experiment import Experiment
from simulator.run.run import Run
from simulator.run.saving.autosaves import latest_run
from simulator.run.saving.storage import Untrusted, check_trust_in_window, is_saved_run
from simulator.run.setup import Setup, same_task, set_up
from simulator.session.capture import open_run_of
from simulator.session.commands.current_run import show_after_remarks, take, undo_notice
from simulator.session.commands.playing import pause_at_once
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
    take_up(driver, setup.agent.loading(), lambda: Run(setup), racing)


def take_up(driver: Driver, note: str, make: Callable[[], Run], racing: bool = False) -> None:
    """With `racing`, a race goes on: the original goes back to the start too."""
    with driver.busy_with(note):
        experiment = Experiment.around(make())
        open_run = open_run_of(experiment, driver.workers)
    race = driver.open_run if racing and driver.open_run.rival else None
    if race and race.rival:
        driver.seeker.stop()
        open_run.race(race.rival.copy())
    aside = take(driver, open_run, replacing=race)
    driver.runs.pin(*experiment.pins)
    if aside:
        text = f"The {'race' if aside.rival else 'run'} before this one is put aside."
        show_after_remarks(driver, undo_notice(aside, text))
    if len(steps := {each.run.steps for each in open_run.racers}) > 1:
        driver.seeker.go_to(open_run, min(steps), mode=driver.player.mode)


def take_up_saved(driver: Driver, note: str, load: Callable[[], Run]) -> None:
    """A run from a file, with its Many runs view as it was saved."""
    take_up(driver, note, load)
    driver.many_runs.restore(driver.open_run)


def bring_back(driver: Driver) -> None:
    """Swap in the run that was last put aside."""
    if driver.runs.put_aside:
        take(driver, driver.runs.put_aside)


def _seed(driver: Driver) -> int:
    return driver.open_run.run.setup.seed if driver.runs else 0


def _switch(
    driver: Driver, wanted: Callable[[OpenRun], bool], world: str, agent: str | None = None
) -> None:
    """Go back to the latest run that is wanted, or else begin one."""
    if kept := driver.runs.latest(wanted):
        take(driver, kept)
    else:
        begin(driver, world, agent, _seed(driver), {})


def switch_kind(driver: Driver, kind: str) -> None:
    _switch(driver, lambda each: each.run.world.kind == kind, kind)


def switch_world(driver: Driver, name: str) -> None:
    _switch(driver, lambda each: each.run.setup.world_name == name, name)


def switch_preset(driver: Driver, name: str) -> None:
    """Another variant of this world, under the same agent."""
    agent = driver.open_run.run.agent.name
    _switch(driver, lambda each: each.name == (name, agent), name, agent)


def switch_agent(driver: Driver, agent: str) -> None:
    """The same world, as it is now, under another agent."""
    old = driver.open_run
    run, source, chosen = old.run, old.viewer.source, old.viewer.chosen

    def same_world(other: OpenRun) -> bool:
        theirs, ours = other.viewer.source.layout, source.layout
        return (
            other.name == (source.name, agent)
            and other.viewer.source.text == source.text
            and other.viewer.source.mdp == source.mdp
            and (theirs.same_as(ours) if theirs and ours else theirs is ours)
            and all(other.run.settings.get(key) == run.settings[key] for key in run.world.settings)
        )

    if not old.rival and (kept := driver.runs.latest(same_world)):
        take(driver, kept)
        return
    chosen = find_agent(agent).inherited(run.agent, run.world, chosen)
    if old.rival:
        alone = set_up(source, agent, run.setup.seed, chosen)
        chosen = {**chosen, **same_task(alone, old.rival.run.settings)}
    begin(driver, source, agent, run.setup.seed, chosen, racing=True)
    new = driver.open_run
    new.edits.inherit(old.edits)
    if run.episodes and not new.rival and run.agent.acts and new.run.agent.acts:
        new.compare_with(old.reference_curve(run.setup.agent.title))


def _of_world(open_run: OpenRun) -> dict[str, Any]:
    """What the user chose for the world, leaving out what they chose for the agent."""
    declared = open_run.run.world.settings
    return {name: value for name, value in open_run.viewer.chosen.items() if name in declared}


def reset(driver: Driver, seed: int | None = None, changed: Values | None = None) -> None:
    """Start again with the map and settings as they are now, keeping the old curve."""
    old, changed = driver.open_run, changed or {}
    setup = old.run.setup
    # A setting that the world is built from, such as a maze's size, makes a new map.
    rebuilds = any(
        setup.declared[name].effect is Effect.RESTART
        for name in changed.keys() & setup.world.settings
    ) or bool(changed.keys() - setup.declared.keys())  # an argument that its file has gained
    source = old.run.source if rebuilds else old.viewer.source
    # A recipe is a bundle of the agent's settings, so choosing one drops the earlier choices.
    chosen = {**(_of_world(old) if "recipe" in changed else old.viewer.chosen), **changed}
    earlier = None if rebuilds or "recipe" in changed else setup
    seed = setup.seed if seed is None else seed
    begin(driver, source, old.run.agent.name, seed, chosen, racing=True, earlier=earlier)
    new = driver.open_run
    new.set_lesson(old.lesson)
    if not rebuilds:
        new.edits.inherit(old.edits)
    if not new.rival:
        last = [old.reference_curve("last run")] if old.run.episodes else old.reference_curves
        new.compare_with(*last)


def offer_autosave(driver: Driver) -> None:
    if latest := latest_run():
        path, what = latest
        resume = Offer("Resume", partial(open_file, path=path), f"Open {path}")
        text = f"Your last run ({what}) was saved automatically."
        show_after_remarks(driver, Notice(text, (resume,), seconds=20))


def open_environment(driver: Driver, name: str) -> None:
    try:
        begin(driver, name, None, _seed(driver), {})
    except SeveralEnvironments:
        file = read_env_file(name)
        classes = contents_of(file).classes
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
            check_trust_in_window(path, trust)
            take_up_saved(driver, f"Opening {path.name}…", partial(Run.load, path, trust))
        except Untrusted as untrusted:
            agree = partial(open_file, path=path, trust=True)
            offer = Offer("Trust and open", agree, "The code can do anything that you can.")
            text = f"{path.name} would run Python code: {untrusted.code}. Do you trust its maker?"
            driver.notices.show(Notice(text, (offer,)))
            return
        pause_at_once(driver)
        driver.autosaver.opened(driver.open_run, path)
    elif is_env_file(path):
        open_environment(driver, str(path))
    elif is_rule(path):
        switch_agent(driver, str(path))
    else:
        agent = driver.open_run.run.agent if driver.runs else None
        name = agent.name if agent and agent.takes_any_map and not agent.continuous else None
        begin(driver, path, name, _seed(driver), {})
