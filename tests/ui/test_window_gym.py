"""Gymnasium's environments in the window."""

import os
import threading

import gymnasium
import numpy as np
import pygame
import pytest
from environments import Corridor, LockedCorridor, TabledCorridor
from gymnasium.envs.toy_text import BlackjackEnv

from simulator.ui.painters.gym.pictures import renderer_of
from simulator.worlds.gym.known import KNOWN


def picture(window):
    renderer = renderer_of(window.context)
    assert not renderer.problem
    return pygame.surfarray.array3d(renderer.picture).swapaxes(0, 1)


def test_each_environment_opens_from_the_picker_in_every_view(open_window):
    window = open_window("rover", size=(1280, 720))
    for name in KNOWN:
        window.click("More", "menu Gymnasium…", name)
        window.press("n")
        assert (window.run.world.title, window.run.steps) == (name, 1)
        assert len(np.unique(picture(window))) > 2
        for view in window.painter.views():
            window.click(view)
            assert window.painter.view == view
        window.click(next(iter(window.painter.views())))


def test_typing_an_id(open_window):
    window = open_window("gym:Taxi-v4")
    window.click("environment", "gymnasium id")
    window.type("Taxy-v4")
    assert "Did you mean" in window.text() and window.run.world.title == "Taxi-v4"
    window.click("environment", "gymnasium id")
    window.type("FrozenLake8x8-v1")
    assert window.run.world.model.size == 64


def test_the_picture_is_gymnasiums_own_and_follows_going_back(open_window):
    window = open_window("gym:CartPole-v1", "q-learning")
    window.press("left", "right", "right", "b")
    window.until(lambda: window.context.shown.blend == 1)
    stock = gymnasium.make("CartPole-v1", render_mode="rgb_array")
    stock.reset(seed=window.run.scene.seed)
    for action in (0, 1):
        stock.step(action)
    assert np.array_equal(picture(window), stock.render())


def test_only_the_main_thread_renders_and_nothing_is_closed(open_window, monkeypatch):
    threads, render = set(), BlackjackEnv.render

    def old_fashioned_render(env):
        threads.add(threading.current_thread())
        assert os.environ["SDL_AUDIODRIVER"] == "dummy"
        pygame.init()
        return render(env)

    monkeypatch.delenv("SDL_AUDIODRIVER")
    monkeypatch.setattr(BlackjackEnv, "render", old_fashioned_render)
    monkeypatch.setattr(BlackjackEnv, "close", lambda env: threads.add("closed"))
    window = open_window(gymnasium.make("Blackjack-v1", render_mode="human"))
    window.press("n", "n", "r", "f", "n")
    assert picture(window).any() and threads == {threading.main_thread()}
    assert "dealer" in window.text()


def test_stepping_and_placing_on_a_board_that_starts_at_ten(open_window):
    window = open_window(TabledCorridor())
    assert "No pictures" in window.text()
    window.click(window.painter.centre(2))
    assert window.run.state == 12
    window.click(window.painter.pair_area(2, 0).center)
    assert (window.run.step.action, window.run.state) == (-1, 11)
    window.press("2")
    assert (window.run.step.action, window.run.state) == (0, 12)


def test_one_that_cannot_be_copied_says_what_it_does_without(open_window):
    window = open_window(LockedCorridor(), speed=1e9)
    assert "no going back or forking" in window.text()
    window.play_until(lambda: window.run.steps > 500)
    steps = window.run.steps
    for key in "bf":
        window.press(key)
        assert "cannot be copied" in window.context.snapshot.notice.text
    window.click("Heatmaps")
    assert window.run.steps == steps and not window.run.rival


@pytest.mark.parametrize("speed", [15, 1e9])
def test_a_failure_pauses_with_its_message(open_window, speed):
    env = Corridor()
    env.fault = "step"
    window = open_window(env, speed=speed)
    window.press("space")
    window.until(lambda: "the motor burnt out" in window.text())
    window.until(lambda: not window.context.snapshot.playing)
    env.fault = None
    window.press("n")
    assert window.run.steps == 1
