"""Commands that move through a run's past, fork it, and pin its curve."""

from simulator.session.commands.current_run import branch, take, undo_notice
from simulator.session.commands.playing import play
from simulator.session.driver import Driver
from simulator.session.notices import Notice, Offer
from simulator.session.player import Mode

MOST_PINS = 6


def go_to(driver: Driver, step: int) -> None:
    driver.seeker.go_to(driver.open_run, step)


def back(driver: Driver) -> None:
    if driver.open_run.run.steps:
        go_to(driver, driver.seeker.destination(driver.open_run) - 1)
    else:
        driver.notices.say("This is the beginning.", 2)


def visit(driver: Driver, step: int) -> None:
    """See the agent as it was then."""
    offers = (
        Offer("Replay episode", replay_episode, "Watch this episode again from its first step."),
        Offer("Go on from here", go_on, "Learn on from here, without your later changes."),
        Offer("Back to now", return_to_now, "Return to the furthest step reached."),
    )
    step = min(max(step, 0), driver.open_run.timeline.end)
    card = Notice(f"As it was at step {step:,}.", offers, while_rewound=True)
    driver.seeker.go_to(driver.open_run, step, then=card)


def return_to_now(driver: Driver) -> None:
    go_to(driver, driver.open_run.timeline.end)


def replay_episode(driver: Driver) -> None:
    first, _ = driver.open_run.viewer.episode_span()
    driver.seeker.go_to(driver.open_run, first - 1, then=driver.notices.card, mode=Mode.EPISODE)


def go_on(driver: Driver) -> None:
    branch(driver)
    play(driver)


def visit_best(driver: Driver) -> None:
    if best := driver.open_run.evaluator.best_policy:
        visit(driver, best.evaluation.step)


def fork(driver: Driver) -> None:
    """Race a copy of the run against it. The controls then act on the copy."""
    driver.seeker.finish()
    if driver.open_run.rival:
        driver.notices.say("Keep one of the two before forking again.")
        return
    driver.autosaver.save(driver.open_run)
    driver.runs.fork_current()
    take(driver, driver.open_run)
    driver.player.start(Mode.PAUSED)
    driver.notices.clear()
    text = "Forked. The controls now act on the fork: change something, then press Play."
    driver.notices.say(text, 12)


def end_race(driver: Driver, keep_fork: bool) -> None:
    race = driver.open_run
    if race.rival is None:
        return
    driver.seeker.stop()
    winner, loser = (race, race.rival) if keep_fork else (race.rival, race)
    kept = winner.copy()
    kept.compare_with(loser.reference_curve("original" if keep_fork else "fork"))
    kept.set_lesson(race.lesson)
    kept.edits.inherit(winner.edits, with_redo=True)
    take(driver, kept, replacing=race)
    driver.notices.show(undo_notice(race, "The race is over. The other curve stays, faintly."))


def pin(driver: Driver) -> None:
    """Keep this curve behind every later run in this world."""
    open_run, setup = driver.open_run, driver.open_run.run.setup
    if len(driver.runs.pins_of(open_run)) >= MOST_PINS:
        driver.notices.say(f"At most {MOST_PINS} curves can be pinned. Clear faint curves first.")
        return
    values = (
        f"{setup.declared[name].title} {setup.declared[name].show(value)}"
        for name, value in open_run.viewer.chosen.items()
    )
    name = ", ".join([setup.agent.title, *values, f"seed {setup.seed}"])
    driver.runs.pin(open_run.reference_curve(name))
    driver.notices.say(f"Pinned the curve of {name}.")


def clear_pins(driver: Driver) -> None:
    driver.runs.clear_pins()
    driver.open_run.compare_with()
