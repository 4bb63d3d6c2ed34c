"""Copy as command and Reset both give the run that is on the screen."""

import numpy as np
import pygame
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st
from processes import arguments_of

from simulator import Run
from simulator.cli import qscope
from simulator.run.command_line import command_for
from simulator.session.commands import opening, steering
from simulator.session.driver import Driver

SHARED = {
    "epsilon": [0.0, 0.5, 1.0],
    "epsilon_schedule": ["constant", "linear", "exponential"],
    "epsilon_end": [0.0, 0.2],
    "epsilon_steps": [50, 900],
    "alpha": [0.004, 0.7],
    "alpha_schedule": ["constant", "exponential"],
    "gamma": [0.5, 0.95],
    "max_steps": [7, 300],
}
FINITE = {"slip": [0.0, 0.3], "step_reward": [-1.0, 0.0], "random_starts": [True, False]}
STARTS = {
    ("gridworld:cliff", "sarsa"): FINITE,
    ("gridworld", "q-learning"): FINITE | {"planning_steps": [3], "trace_decay": [0.5]},
    ("gridworld:maze", "dqn"): FINITE | {"buffer": [500], "alpha": [0.004]},
    ("pendulum", "q-learning"): {"length": [0.5]},
    ("lander", "dqn"): {"wind": [5.0], "gravity": [5.0], "alpha": [0.004]},
}


@st.composite
def sessions(draw):
    start = draw(st.sampled_from(list(STARTS)))
    pairs = [(name, each) for name, all_ in (SHARED | STARTS[start]).items() for each in all_]
    decays = st.tuples(st.just("decay"), st.sampled_from(["epsilon", "alpha"]), st.booleans())
    others = st.sampled_from([("train",), ("relearn",), ("reset",)])
    return start, draw(st.lists(st.sampled_from(pairs) | decays | others, max_size=6))


def do(driver, deed):
    match deed:
        case ("train",):
            driver.open_run.timeline.advance(30)
        case ("relearn",):
            if driver.open_run.run.steps:  # it is offered only then
                steering.relearn(driver)
        case ("reset",):
            opening.reset(driver)
        case ("decay", name, falling):
            steering.set_decay(driver, name, falling)
        case (name, value):
            steering.change(driver, {name: value})
    driver.open_run.notice_changes()


def started_by(command, monkeypatch):
    started = []
    monkeypatch.setattr("simulator.ui.launch.launch", lambda setup, *_: started.append(setup))
    done = CliRunner().invoke(qscope, arguments_of(command), catch_exceptions=False)
    assert done.exit_code == 0
    return Run(started[0])


def learned(run):
    run.advance(40)
    return run.state, run.record.episodes, *run.learner.arrays().values()


def assert_same_settings(run, shown):
    """Only a falling ε or α differs, by beginning its fall again."""
    for name, value in run.settings.items():
        if shown.steps and shown.settings.get(f"{name}_schedule") in ("linear", "exponential"):
            continue
        assert value == shown.settings[name], name


@pytest.fixture
def driver():
    driver = Driver(None, lambda: None)
    driver.speed_up = lambda: None
    yield driver
    driver.close()


def played(driver, session):
    (world, agent), deeds = session
    opening.begin(driver, world, agent, 3, {})
    for deed in deeds:
        do(driver, deed)
    return driver.open_run.run


def assert_same_run(run, shown):
    assert_same_settings(run, shown)
    if not shown.steps:
        np.testing.assert_equal(learned(run), learned(shown))


CLIFF = "gridworld:cliff", "sarsa"
with_fixtures = settings(suppress_health_check=list(HealthCheck))


@with_fixtures
@given(sessions())
@example((CLIFF, [("epsilon", 0.5), ("decay", "epsilon", True)]))
@example((CLIFF, [("random_starts", True)]))
@example((CLIFF, [("train",), ("epsilon_schedule", "constant")]))
@example((("lander", "dqn"), [("gravity", 5.0), ("wind", 5.0)]))
def test_the_command_gives_the_run_on_screen(driver, monkeypatch, session):
    shown = played(driver, session)
    assert_same_run(
        started_by(command_for(shown.setup, driver.open_run.viewer.chosen), monkeypatch), shown
    )


@with_fixtures
@given(sessions())
@example((CLIFF, [("epsilon", 0.5), ("decay", "epsilon", True)]))
@example((CLIFF, [("slip", 0.3)]))
def test_reset_gives_the_run_on_screen(driver, session):
    shown = played(driver, session)
    opening.reset(driver)
    assert_same_run(driver.open_run.run, shown)


def test_a_typed_epsilon_that_decays_and_random_starts_are_copied_and_reset(
    open_window, monkeypatch
):
    window = open_window(*CLIFF)
    window.enter("epsilon", 0.5)
    window.click("epsilon decay", "Episodes", "random_starts")
    shown = window.run.settings, window.run.state
    assert shown[0]["epsilon_schedule"] == "linear" and shown[0]["random_starts"]
    window.click("File", "menu Copy as command")
    copied = started_by(pygame.scrap.get_text(), monkeypatch)
    assert (copied.settings, copied.state) == shown
    window.press("n", "n", "r")
    assert (window.run.settings, window.run.state) == shown
