"""An environment of the user's, in the window."""

import pygame
from numpy.testing import assert_array_equal
from own_environments import LADDER, RICHER, TALLER, TOP_LINE, TWO, with_line, written

from simulator.common import watchdog


def table(window):
    return window.run.estimate.arrays()["q"]


def test_a_dropped_file_is_learned_and_each_save_is_loaded(open_window, tmp_path, monkeypatch):
    window = open_window("rover", speed=2000)
    window.post(pygame.DROPFILE, file=written(tmp_path))
    window.until(lambda: "ladder.py" in window.text())
    window.play_until(lambda: window.run.steps > 200)
    before = table(window)
    assert before.any()

    written(tmp_path, RICHER)
    window.until(lambda: window.run.marks)
    assert_array_equal(table(window), before)

    monkeypatch.setattr(watchdog, "MOST_SECONDS", 0.7)
    for code, cause in (("top = nothing", "NameError"), ("while True: pass", "this line had")):
        written(tmp_path, with_line(code))
        window.until(lambda cause=cause: f"ladder.py, line {TOP_LINE}: {cause}" in window.text())
        assert window.run.source.text == RICHER

    written(tmp_path, TALLER)
    window.until(lambda: "its observations have changed" in window.text())
    assert window.run.steps == 0 and window.run.world.observation_space.n == 5
    window.click("Undo")
    assert_array_equal(table(window), before)


def test_a_file_with_two_classes_offers_both(open_window, tmp_path):
    window = open_window("rover")
    window.post(pygame.DROPFILE, file=written(tmp_path, TWO))
    window.until(lambda: "Which environment in ladder.py?" in window.text())
    window.click("Stool")
    assert window.run.world.observation_space.n == 2


def test_arguments_follow_the_file(open_window, tmp_path):
    window = open_window(written(tmp_path), colour="blue")
    assert "rungs" not in window.text()
    written(tmp_path, LADDER.replace("colour", "shade"))
    window.until(lambda: window.run.marks)
    window.click("Constructor arguments")
    assert "shade" in window.text() and "colour" not in window.text()
    window.enter("rungs", 6)
    assert window.run.world.observation_space.n == 7 and window.run.chosen == {"rungs": 6}


def test_a_switch_makes_the_ice_firm(open_window):
    window = open_window("gym:FrozenLake-v1")
    window.click("Constructor arguments", "is_slippery")
    assert window.run.world.model.probability.shape == (16, 4, 1)
