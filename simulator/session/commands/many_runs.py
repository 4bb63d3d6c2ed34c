"""Commands of the Many runs view. Sliders, edits and reloads need none: the figure follows them."""

from typing import Any

from simulator.common.errors import QscopeError
from simulator.common.words import plural
from simulator.learners import find_agent
from simulator.run.run import Run
from simulator.session.commands.opening import take_up
from simulator.session.commands.playing import pause_at_once
from simulator.session.driver import Driver
from simulator.session.many_runs.starts import Start, as_they_are, labels
from simulator.sweep.many_runs import Comparison


def show(driver: Driver, on: bool = True) -> None:
    if on:
        pause_at_once(driver)
        driver.open_run.manual.end_practice()
        driver.notices.clear_remark()
    driver.many_runs.show(driver.open_run, on)


def change(driver: Driver, /, **options: Any) -> None:
    """Any of the fields of `Options`."""
    driver.many_runs.choose(driver.open_run, options)


def add_comparison(driver: Driver, comparison: Comparison) -> None:
    present = Start.on_stage(driver.open_run)
    agent = comparison.agent and find_agent(comparison.agent).name
    chosen = present.compared(comparison, present.setup()).setup().chosen
    comparison = Comparison(agent, tuple((name, chosen[name]) for name, _ in comparison.settings))
    if comparison in (others := driver.many_runs.options(driver.open_run).comparisons):
        driver.notices.say(f"{labels(present.setup(), (comparison,))[1]} is already shown.")
    else:
        change(driver, comparisons=(*others, comparison))


def remove_comparison(driver: Driver, index: int) -> None:
    """`index` counts the comparisons, and not the present set-up."""
    others = driver.many_runs.options(driver.open_run).comparisons
    change(driver, comparisons=others[:index] + others[index + 1 :])


def watch(driver: Driver, series_index: int, seed: int) -> None:
    """Put that very run on the stage, learned to its end."""
    start, options = Start.on_stage(driver.open_run), driver.many_runs.options(driver.open_run)
    comparisons, present = list(options.comparisons), start.setup()
    if not 0 <= series_index <= len(comparisons):
        raise QscopeError("that comparison is no longer shown")
    label = labels(present, options.comparisons)[series_index]
    if series_index:
        watched = comparisons[series_index - 1]
        start = start.compared(watched, present)
        # The two change places, so that the same curves are there on coming back.
        was = as_they_are(present, dict(watched.settings))
        comparisons[series_index - 1] = Comparison(watched.agent and present.agent.name, was)
    setup = start.setup(seed)
    pause_at_once(driver)
    take_up(driver, setup.agent.loading(), lambda: Run(setup))
    show(driver, False)
    change(driver, comparisons=tuple(comparisons))
    driver.seeker.learn(driver.open_run, **{options.unit: options.length})
    back = " Press B to step back." * ("rewind" not in setup.world.limits.cannot)
    length = plural(options.length, setup.world.noun(options.unit))
    driver.notices.say(f"{label}, seed {seed}, for {length}.{back}", 12)
