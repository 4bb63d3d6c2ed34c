"""What is on the screen stays true across opening, going back, forking and wandering off."""

import math

import pygame
import pytest
from gestures import LESSONS, drop

from simulator import Run
from simulator.common.words import brief, fixed


def type_keys(window, text):
    """As a keyboard does, with no box clicked first."""
    for character in text:
        window.post(pygame.KEYDOWN, key=ord(character), mod=0, unicode=character)
        window.post(pygame.TEXTINPUT, text=character)
        window.post(pygame.KEYUP, key=ord(character), mod=0, unicode=character)
    window.settle()
    window.press("return")


def test_an_opened_run_shows_the_score_and_return_of_its_episode(open_window, tmp_path):
    window = open_window("gridworld")
    pendulum, rover = Run("pendulum", "q-learning"), Run("rover", step_reward=-2, gamma=0.5)
    rover.place("3")
    for action in ("left", "right", "left"):
        pendulum.step(action)
        rover.step(action)
    for run, shown in ((pendulum, f"upright {fixed(3 * 0.08, 1)}"), (rover, f"= {brief(-3.5)}")):
        run.save(tmp_path / "run.qscope")
        drop(window, tmp_path / "run.qscope")
        assert shown in window.text()


@pytest.mark.parametrize(("world", "trail"), [("linear", "_trail"), ("helicopter", "_recent")])
def test_going_back_keeps_the_trail_as_it_was(open_window, world, trail):
    window = open_window(world)
    window.press(*"nnnnn")
    length = len(getattr(window.painter, trail))
    window.press(*"nnbb")
    assert len(getattr(window.painter, trail)) == length >= 5


def test_typing_goes_to_the_box_that_is_waiting_for_it(open_window, tmp_path):
    window = open_window("rover")
    window.press("h", "n")
    type_keys(window, "3.5")
    assert "you said 3.5, and it is 0" in window.text()
    window.press("n")
    assert "you said" not in window.text()
    Run("gridworld").save(tmp_path / "grid.qscope")
    window.context.folder = tmp_path
    window.press("o", mod=pygame.KMOD_CTRL)
    type_keys(window, "grid.qscope")
    assert window.run.world.kind == "gridworld"


def test_a_lesson_waits_while_another_world_is_on_the_stage(open_window):
    window = open_window("rover", speed=math.inf)
    drop(window, LESSONS[0])
    assert window.context.snapshot.rising
    window.press("escape")
    window.click("Gridworld")
    assert "not the one that this page describes" in window.text() and not window.ui.find("guess")
    window.click("Back to the lesson", "guess")
    window.type("12.5")
    window.until(lambda: window.context.lesson.bookmark.guess == 12.5)
    window.press(*["left"] * 4)
    window.until(lambda: window.context.lesson.bookmark.marked)
    assert "✓ Right." in window.text()


def test_a_preset_whose_physics_were_changed_says_so_and_is_tested_again(open_window):
    window = open_window("pendulum", "q-learning", speed=math.inf)
    window.play_until(lambda: window.run.evaluation)
    window.enter("gamma", 0.9)
    assert "Edited" not in window.text()
    window.enter("length", 0.5)
    assert "Edited: Balance" in window.text()
    window.until(lambda: window.run.evaluation and window.run.evaluation.step == window.run.steps)
