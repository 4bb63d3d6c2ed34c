"""Commands that change settings, and say why their effect may not show at once."""

import numpy as np

from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import share_of_moves
from simulator.engine.schedules import FALLING, scheduled
from simulator.learners.exploring import EXPLORATION
from simulator.run.run import Run
from simulator.session.commands.current_run import branch
from simulator.session.commands.opening import reset
from simulator.session.commands.playing import play
from simulator.session.driver import Driver
from simulator.session.notices import Notice, Offer
from simulator.session.player import Mode

STILL_EXPLORING, ALL_EXPLORING = 0.5, 0.9


def change(driver: Driver, settings: Values, gesture: object = None) -> None:
    """Changes that share a `gesture` make one mark on the curve."""
    open_run, run = driver.open_run, driver.open_run.run
    setting = max((run.setup.declared[name] for name in settings), key=lambda each: each.effect)
    if setting.effect is Effect.RESTART:
        if any(run.settings[name] != value for name, value in settings.items()):
            reset(driver, changed=settings)
        return
    if not run.changes_in(settings):
        return
    branch(driver)
    # A card that offers the way back to a dropped future matters more than the offer to relearn.
    may_offer = not (open_run.continues(gesture) or driver.notices.offers_undo)
    open_run.change(_with_values_held(run, settings), gesture)
    driver.speed_up()  # a setting may call for another loop
    if not run.steps and settings.keys() & run.world.settings.keys():
        _redraw_start(run)
    if driver.many_runs.is_open:
        return  # the remarks are about the single run
    if may_offer and run.steps and setting.effect >= Effect.ANSWER:
        _offer_to_relearn(driver, setting)
    if remark := _remark(driver, setting):
        driver.notices.say(remark)


def _with_values_held(run: Run, settings: Values) -> Values:
    """A schedule that stops leaves its value where it stands, so that is chosen too."""
    stopped = (name for name in scheduled(settings) if settings[f"{name}_schedule"] not in FALLING)
    return {**settings, **{name: run.settings[name] for name in stopped if name not in settings}}


def _redraw_start(run: Run) -> None:
    """Before its first step, a changed run is the run that would have begun with that change."""
    if any(event.kind in ("place", "shove") for event in run.log):
        return  # the user has chosen where it starts
    rng = np.random.default_rng(run.setup.seed)
    run.setup.agent.build(run.world.clone(), run.settings, rng)  # a network draws its weights first
    run.recover(rng.bit_generator.state)


def _offer_to_relearn(driver: Driver, setting: Setting) -> None:
    run = driver.open_run.run
    if not (exploring := run.agent.exploring(run.settings)):
        return
    reason = "The agent learns them only by trying each action again"
    offers: tuple[Offer, ...] = (
        Offer("Start again", reset, "Forget everything. The old curve stays, faintly."),
    )
    if run.can_explore_again:
        if (epsilon := run.settings["epsilon"]) >= ALL_EXPLORING:
            return
        if epsilon < STILL_EXPLORING:
            reason += f", and {share_of_moves(epsilon, 'explores', 'explore')}"
        tip = "Keep what it knows, and put ε back to 1 to fall again."
        offers = Offer("Relearn", relearn, tip), *offers
    else:
        reason += f": raise {exploring.title} to make it explore more"
    text = f"{setting.title} changed, and so did the true values. {reason}."
    driver.notices.show(Notice(text, offers, seconds=30))


def _remark(driver: Driver, setting: Setting) -> str:
    if driver.player.mode is Mode.PAUSED:
        return f"{setting.title} applies from the next step. The run is paused."
    open_run = driver.open_run
    demonstrated = open_run.greedy_demo or not open_run.run.world.finite
    explores = setting.name in (EXPLORATION.name, *open_run.run.agent.explores_by)
    if explores and demonstrated and driver.player.outrun(open_run):
        return (
            f"{setting.title} acts on training, so watch the curve. "
            "The demo shown here makes no random moves."
        )
    if setting.name == "alpha":
        return "α only scales each update: a value that already equals its target does not move."
    return ""


def set_decay(driver: Driver, name: str, falling: bool) -> None:
    """Hold ε or α where it stands, or let it fall from there."""
    run = driver.open_run.run
    if not falling:
        change(driver, {name: run.settings[name], f"{name}_schedule": "constant"})
        return
    usual = run.setup.declared[f"{name}_schedule"].default
    change(driver, {f"{name}_schedule": usual if usual in FALLING else FALLING[0]})


def relearn(driver: Driver) -> None:
    branch(driver)
    driver.open_run.run.explore_again()
    driver.open_run.notice_changes()
    _carry_on(driver)


def remedy(driver: Driver, settings: Values) -> None:
    """Take the advice on a stalled error."""
    branch(driver)
    driver.open_run.change(_with_values_held(driver.open_run.run, settings))
    _carry_on(driver)


def _carry_on(driver: Driver) -> None:
    driver.open_run.error_tracker.start_afresh()
    driver.open_run.pace.hurry()
    driver.notices.clear()
    play(driver)
