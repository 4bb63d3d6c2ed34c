import json
import math
import os
import sys
from itertools import combinations

import pygame
import pytest
from monkey import Monkey
from processes import python
from window import Window

from simulator.ui.context.preferences import Preferences
from simulator.ui.toolkit.theme import load_theme


@pytest.mark.parametrize("seed", [1, 2])
def test_random_input_breaks_nothing(open_window, tmp_path, monkeypatch, seed):
    monkeypatch.chdir(tmp_path)
    window = open_window("gridworld", speed=math.inf)
    Monkey(window, tmp_path, seed).run(1200)
    assert window.app.running


def test_preferences_are_remembered():
    first = Window("rover")
    first.click("View", "menu Light theme", "View", "menu Projector mode")
    scale = first.ui.canvas.scale
    first.app.close()
    second = Window("rover")
    try:
        assert second.ui.canvas.scale == scale > 1.05
        assert second.ui.canvas.surface.get_at((2, 400))[:3] == load_theme("light").background
    finally:
        second.app.close()


@pytest.mark.parametrize("text", ["", "[]", "{", '{"zoom": 0.0, "size": [1], "light": "yes"}'])
def test_damaged_preferences_give_the_defaults(own_home, text):
    (own_home / "preferences.json").write_text(text)
    assert Preferences.load() == Preferences()
    Preferences(light=True).save()
    assert json.loads((own_home / "preferences.json").read_text())["light"] is True


@pytest.mark.parametrize("projector", [False, True])
@pytest.mark.parametrize("size", [(1280, 720), (3840, 2160)])
def test_no_two_buttons_overlap(open_window, size, projector):
    window = open_window("gridworld", "dqn", size=size)
    window.app.preferences.projector = projector
    window.settle()
    for view in ("Edit", "Exact Q*"):
        window.click(view)
        window.until(lambda: window.ui.find("solved"))
        areas = [s for s in window.ui.hit_areas if s.name != "board"]
        controls = [s for s in areas if s.click or (s.key and s.release) or s.name == "solved"]
        for one, other in combinations(controls, 2):
            shared = one.rect.clip(other.rect)
            assert min(shared.size) < 4, (one.name, other.name)


def test_tab_reaches_every_control_and_enter_uses_it(open_window):
    window = open_window("lander", "q-learning")
    usable = {
        s.name
        for s in window.ui.hit_areas
        if (s.click or s.press or s.release) and s.name != "notice"
    }
    reached = set()
    for _ in range(len(usable) + 5):
        window.press("tab")
        reached.add(window.ui.focus)
    assert usable <= reached
    while window.ui.focus != "Step":
        window.press("tab")
    window.press("return")
    assert window.run.steps == 1


def test_the_keyboard_alone_places_the_agent_and_paints(open_window):
    window = open_window("gridworld")
    while window.ui.focus != "board":
        window.press("tab")
    window.press("right", "p")
    assert window.run.state == 1
    window.painter.view = "Edit"
    window.press("right", "return")
    window.settle()
    assert "0,2" not in [window.run.world.label(state) for state in window.run.world.states]


def test_help_opens_by_key_and_gives_the_departures_from_the_slides(open_window):
    window = open_window("rover")
    window.press("/", mod=pygame.KMOD_SHIFT)
    window.click("Notation")
    assert "His δ is γ here" in window.text()
    window.press("escape")
    assert window.ui.dialog is None


def test_with_no_display_it_says_what_to_do():
    # Windows and macOS always have a display of their own, and a real window would open on it.
    driver = "" if sys.platform == "linux" else "x11"
    done = python("main.py", SDL_VIDEODRIVER=driver, DISPLAY="", WAYLAND_DISPLAY="")
    assert done.returncode == 2
    assert "no display" in done.stderr
    assert "Traceback" not in done.stderr


def test_pygame_over_pygame_ce_says_how_to_repair_it(tmp_path):
    (tmp_path / "pygame.py").write_text("raise ImportError('cannot import name DIRECTION_LTR')")
    done = python("main.py", PYTHONPATH=os.fspath(tmp_path))
    assert done.returncode == 2
    assert "pip install pygame-ce" in done.stderr


def test_a_box_opened_just_as_the_window_shrinks_is_in_view(open_window):
    window = open_window("rover", size=(1440, 900))
    for _ in range(200):
        if window.ui.focus != "seed":
            window.press("tab")
    window.app.window.size = 960, 540
    window.post(pygame.WINDOWSIZECHANGED)
    window.press("return")  # before the controls have been laid out again
    assert window.ui.canvas.rect.contains(window.ui.typing.rect)
    window.type("7")
    window.until(lambda: window.run.setup.seed == 7)
