"""Returns and the two tables of Double Q, as the window shows them."""

import pytest

from simulator.session.commands import playing


def drive(window, start, *keys):
    window.session.send(playing.pause)
    window.session.send(lambda driver: playing.place(driver, start))
    window.press(*keys)


def test_the_rover_shows_each_moves_return_once_the_episode_ends(open_window):
    window = open_window("rover", "monte-carlo")
    drive(window, 2, "left", "left")
    assert "waits for the episode to end" in window.text()
    window.press("left")
    window.until(lambda: len(window.painter.credits()) == 3)
    text = window.text()
    assert all(tag in text for tag in ("G 25", "G 50", "G 100"))


def test_the_grid_lights_the_earlier_move_that_an_n_step_return_reached(open_window):
    window = open_window("gridworld", "sarsa", slip=0, n_step=2)
    drive(window, 2, "right", "right")
    window.until(lambda: len(window.painter.credits()) == 2)
    assert window.painter.highlights()[-1] == (2, 1, window.context.theme.old)
    assert "G 0.9" in window.text()


@pytest.mark.parametrize("world", ["rover", "gridworld"])
def test_double_q_has_a_view_of_each_table(open_window, world):
    window = open_window(world, "double-q")
    window.click("Q₂")
    assert window.painter.scale_label == "Q₂"
