"""Commands that move through a run's past, and that fork it."""

from simulator.run.reference_curve import ReferenceCurve
from simulator.session.driver import Driver
from simulator.session.notices import Notice, Offer
from simulator.session.open_run import OpenRun
from simulator.session.player import Mode

MOST_PINS = 6


def back(driver: Driver) -> None:
    if driver.open_run.run.steps:
        driver.travel((driver.seek.goal if driver.seek else driver.open_run.run.steps) - 1)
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
    driver.travel(step, then=Notice(f"As it was at step {step:,}.", offers, while_rewound=True))


def return_to_now(driver: Driver) -> None:
    driver.travel(driver.open_run.timeline.end)


def replay_episode(driver: Driver) -> None:
    driver.travel(
        driver.open_run.episode_span()[0] - 1, then=driver.notices.card, mode=Mode.EPISODE
    )


def go_on(driver: Driver) -> None:
    driver.branch()
    driver.play()


def visit_best(driver: Driver) -> None:
    if best_policy := driver.open_run.evaluator.best_policy:
        visit(driver, best_policy.evaluation.step)


def fork(driver: Driver) -> None:
    """Race a copy of the run against it. The controls then act on the copy."""
    driver.finish_seek()
    original = driver.open_run
    if original.rival:
        driver.notices.say("Keep one of the two before forking again.")
        return
    original.practice = None
    copy = driver.copy_of(original)
    copy.branch()
    copy.rival = original
    driver.autosaver.save(original)
    driver.recent_runs[-1] = copy
    driver.take(copy)
    driver.player.start(Mode.PAUSED)
    driver.notices.clear()
    driver.notices.say(
        "Forked. The controls now act on the fork: change something, then press Play.", 12
    )


def end_race(driver: Driver, keep_fork: bool) -> None:
    race = driver.open_run
    if race.rival is None:
        return
    driver.stop_seek()
    winner, loser = (race, race.rival) if keep_fork else (race.rival, race)
    kept = driver.copy_of(winner)
    kept.reference_curves, kept.lesson = (
        (loser.reference_curve("original" if keep_fork else "fork"),),
        race.lesson,
    )
    kept.strokes = winner.strokes
    driver.take(kept, replacing=race)
    offer_undo(driver, race, "The race is over. The other curve stays, faintly.")


def offer_undo(driver: Driver, aside: OpenRun, text: str) -> None:
    undo = Offer(
        "Undo", lambda driver: driver.take(aside), "Bring it back. Later, it is under Compare."
    )
    driver.notices.show(Notice(text, (undo,), seconds=10))


def level_racers(driver: Driver) -> None:
    """Put both at the earlier one's step."""
    steps = {open_run.run.steps for open_run in driver.open_run.racers}
    if len(steps) > 1:
        driver.travel(min(steps), mode=driver.player.mode)


def keep_pins(driver: Driver, pins: tuple[ReferenceCurve, ...]) -> None:
    others = (each for each in driver.pins_of(driver.open_run) if not any(map(each.same_as, pins)))
    driver.pins[driver.open_run.run.setup.world_name] = (*others, *pins)


def pin(driver: Driver) -> None:
    """Keep this curve behind every later run in this world."""
    open_run, setup = driver.open_run, driver.open_run.run.setup
    if len(driver.pins_of(open_run)) >= MOST_PINS:
        driver.notices.say(f"At most {MOST_PINS} curves can be pinned. Clear faint curves first.")
        return
    values = (
        f"{setup.declared[name].title} {setup.declared[name].show(value)}"
        for name, value in open_run.chosen.items()
    )
    name = ", ".join([setup.agent.title, *values, f"seed {setup.seed}"])
    keep_pins(driver, (open_run.reference_curve(name),))
    driver.notices.say(f"Pinned the curve of {name}.")


def clear_pins(driver: Driver) -> None:
    driver.pins.pop(driver.open_run.run.setup.world_name, None)
    driver.open_run.reference_curves = ()


def go_to(driver: Driver, step: int) -> None:
    driver.travel(step)
