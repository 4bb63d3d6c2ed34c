import csv

import numpy as np
import pygame
import pytest
from click.testing import CliRunner
from gestures import arrived, script
from processes import arguments_of
from window import Window

from simulator.cli import qscope
from simulator.run.saving import autosaves
from simulator.session.commands import editing, opening


def learned(open_window, world="gridworld", agent=None, steps=3000, **settings):
    window = open_window(world, agent, speed=20_000, **settings)
    window.play_until(lambda: window.run.steps > steps)
    return window


@pytest.mark.parametrize("world", ["rover", "lander"])
def test_back_undoes_a_step_and_step_repeats_it(open_window, world):
    window = learned(open_window, world, steps=400)
    state = window.run.world.state_of(window.run.state)
    before, steps = window.run.estimate.q_at(state), window.run.steps
    window.press("left")
    first = window.run.step
    window.press("n")
    second = window.run.step
    window.press("b", "b")
    arrived(window)
    assert window.run.steps == steps
    assert np.array_equal(window.run.estimate.q_at(state), before)
    window.press("n")
    assert first.choice in ("user", "exit")
    assert (window.run.step.story, window.run.step.action) == (first.story, first.action)
    window.press("n")
    assert (window.run.step.story, window.run.step.new) == (second.story, second.new)


def test_scrubbing_stays_within_the_episode(open_window):
    window = open_window("pendulum", "q-learning")
    window.press("e", "e")
    window.until(lambda: not window.context.snapshot.playing)
    window.press("n", "n", "n")
    first, last = window.run.episode_span
    assert last - first == 2
    window.drag(window.along("episode", 0.9), window.along("episode", 0))
    arrived(window)
    assert np.array_equal(window.run.state, script("pendulum", first, "q-learning").state)
    window.click(window.along("episode", 1))
    arrived(window)
    assert window.run.steps == last


def test_a_click_on_the_curve_shows_the_agent_as_it_was(open_window):
    window = learned(open_window)
    end = window.run.steps
    window.click("curve of Discounted return")
    arrived(window)
    then = window.run.steps
    assert 0.4 * end < then < 0.6 * end
    assert np.array_equal(window.run.estimate.values, script("gridworld", then).learner.table.q)

    window.enter("alpha", 1)
    assert window.run.end == then
    window.click("Undo")
    arrived(window)
    assert np.array_equal(window.run.estimate.values, script("gridworld", end).learner.table.q)


def test_a_fork_races_the_original_on_one_seed(open_window):
    window = learned(open_window, "rover", steps=500)
    forked_at = window.run.steps
    window.press("f")
    window.enter("gamma", 0.9)
    window.play_until(lambda: window.run.steps > forked_at + 4000)
    assert "Original Q-learning, γ 0.5" in window.text()
    assert "Fork Q-learning, γ 0.9" in window.text()
    steps, fork = window.run.steps, script("rover", forked_at)
    fork.set(gamma=0.9)
    fork.train(steps - forked_at)
    assert np.array_equal(window.run.estimate.values, fork.learner.table.q)
    assert np.array_equal(window.run.rival.estimate.values, script("rover", steps).learner.table.q)
    window.click("keep Original")
    assert (window.run.rival, window.run.settings["gamma"]) == (None, 0.5)


def test_another_agent_in_a_fork_races_from_the_start(open_window):
    window = learned(open_window, "gridworld:cliff", steps=500)
    end = window.run.steps
    window.press("f")
    window.click("agent", "menu SARSA")
    arrived(window)
    assert (window.run.steps, window.run.rival.steps, window.run.rival.end) == (0, 0, end)
    window.play_until(lambda: window.run.steps > end + 100)
    assert window.run.rival.steps == window.run.steps


def test_a_pinned_curve_outlasts_a_reset(open_window):
    window = learned(open_window, alpha=0.2)
    window.click("Compare", "menu Pin this curve", "Reset", "Reset")
    assert window.run.reference_curves[0].name == "Q-learning, α 0.2, seed 0"


def test_a_reset_can_be_taken_back_after_its_notice_has_gone(open_window):
    window = learned(open_window)
    steps = window.run.steps
    window.click("Reset", "dismiss", "Compare", "menu Bring back the replaced run")
    assert window.run.steps == steps


def test_a_run_is_saved_and_opened_by_dialog(open_window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window = learned(open_window)
    window.until(lambda: window.run.evaluation)
    steps, values = window.run.steps, window.run.estimate.values
    window.press("s", mod=pygame.KMOD_CTRL)
    window.press("return")
    window.until(lambda: "Saved" in window.text())
    window.click("Rover", "File", "menu Open… (Ctrl+O)", "file gridworld-q-learning.qscope")
    assert window.run.steps == steps
    assert np.array_equal(window.run.estimate.values, values)
    assert window.run.evaluations
    window.press("b")
    arrived(window)
    assert np.array_equal(
        window.run.estimate.values, script("gridworld", steps - 1).learner.table.q
    )

    (tmp_path / "cut.qscope").write_bytes(
        (tmp_path / "gridworld-q-learning.qscope").read_bytes()[:999]
    )
    window.post(pygame.DROPFILE, file=str(tmp_path / "cut.qscope"))
    window.settle()
    assert "cut short" in window.text()
    assert window.run.steps == steps - 1


def test_the_last_run_is_offered_at_the_next_launch(open_window):
    first = Window("rover")
    first.press("left", "n", "n")
    first.app.close()
    window = open_window("gridworld")
    window.session.send(opening.offer_autosave)
    window.settle()
    window.click("Resume")
    assert (window.run.world.kind, window.run.steps) == ("rover", 3)


def test_a_home_that_cannot_be_written_is_reported_once(open_window, own_home):
    autosaves.autosave_folder().write_text("a file in the way")
    window = open_window("rover")
    window.press("left")
    window.click("Gridworld")
    window.until(lambda: "Autosave is not working" in window.text())


def test_exporting_from_the_window(open_window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window = learned(open_window, "rover", steps=200)
    window.click("File", "menu CSV: Episodes…", "confirm")
    window.until(lambda: not window.context.snapshot.notice)
    with (tmp_path / "rover-q-learning-episodes.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == window.run.episodes


def test_the_copied_command_sets_up_the_same_run(open_window, monkeypatch):
    window = open_window("gridworld:cliff", "sarsa", seed=4)
    window.enter("epsilon", 0.3)
    window.enter("slip", 0.1)
    window.click("File", "menu Copy as command")
    copied, started = pygame.scrap.get_text(), []
    monkeypatch.setattr("simulator.ui.launch.launch", lambda setup, *_: started.append(setup))
    assert CliRunner().invoke(qscope, arguments_of(copied)).exit_code == 0
    assert (started[0].values, started[0].seed) == (window.run.settings, 4)


def test_a_knob_grasped_where_it_stands_makes_a_mark_of_its_own(open_window):
    window = learned(open_window, steps=500)
    window.drag(window.along("gamma", 0.3), window.along("gamma", 0.5))
    first = window.run.steps
    window.play_until(lambda: window.run.steps > first + 500)
    window.drag(window.along("gamma", 0.5), window.along("gamma", 0.6), window.along("gamma", 0.7))
    spans = [(mark.first_step, mark.step) for mark in window.run.marks]
    assert spans == [(first, first), (window.run.steps, window.run.steps)]


def test_the_distance_at_rest_is_of_this_step_and_a_drag_rewrites_no_history(open_window):
    window = learned(open_window, steps=20_000, epsilon=0.5)
    window.until(lambda: window.run.check.distances[-1, 0] == window.run.steps)
    check = window.run.check
    by_script = script("gridworld", window.run.steps, epsilon=0.5).learner.estimate().values
    size = np.abs(by_script - check.solution.q)[check.solution.judged].max()
    assert check.distances[-1, 1] == size
    for share in (0.2, 0.5):
        window.click(window.along("gamma", share))
        window.until(lambda: window.run.check.solution.world is window.run.world)
    assert window.run.check.distances[-2, 1] == size < window.run.check.distances[-1, 1]


@pytest.mark.parametrize("world", ["gridworld:cliff", "gridworld:random-maze"])
def test_the_copied_command_holds_an_edited_map(open_window, monkeypatch, world):
    window = open_window(world)
    window.context.command(editing.edit, lambda layout: layout.resized(30, 30), object())()
    window.settle()
    window.click("File", "menu Copy as command")
    copied, started = pygame.scrap.get_text(), []
    monkeypatch.setattr("simulator.ui.launch.launch", lambda setup, *_: started.append(setup))
    assert CliRunner().invoke(qscope, arguments_of(copied)).exit_code == 0
    assert started[0].layout.same_as(window.run.world.layout)
    assert started[0].values.items() <= window.run.settings.items()
