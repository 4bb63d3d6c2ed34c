"""What a lecturer needs: an enlarged card, projector mode, readable races and a steady world."""

import numpy as np
import pygame
import pytest
from pygame import FRect

from simulator import Run
from simulator.run.timeline import Timeline
from simulator.session.commands import messages
from simulator.session.viewer import view_of
from simulator.ui.context.playback import Shown
from simulator.ui.offscreen.stage import OffScreenStage, size_for
from simulator.ui.painters import painter_of
from simulator.ui.panels import stage_views
from simulator.ui.panels.stage_views import StageView

HALL = 1280, 720


def world_pixels(window):
    return window.ui.canvas.pixels(window.painter.area)


def test_one_key_enlarges_the_stage_and_the_run_can_still_be_steered(open_window):
    window = open_window("gridworld", size=HALL)
    before, scale = world_pixels(window), window.ui.canvas.scale
    window.press("z", "up")
    assert world_pixels(window).width > 1200 and world_pixels(window).height > 1.3 * before.height
    assert window.ui.canvas.scale > 1.3 * scale and not window.ui.find("Lessons")
    text = window.text()
    for wanted in ("ε", "γ", "α", "step 1 paused", "new Q(s,a)", window.run.world.task):
        assert wanted in text
    window.drag("gamma", window.along("gamma", 0))
    assert window.run.settings["gamma"] == 0
    window.press("h", "n")
    window.click("update guess")
    window.type("7")
    assert "you said 7" in window.text()
    window.press("escape")
    assert world_pixels(window) == before and window.ui.find("Lessons")


def test_the_chart_with_the_keyboard_or_under_the_pointer_is_enlarged(open_window):
    window = open_window("gridworld", size=HALL)
    cards = window.context.cards
    window.move(cards["curve"].center)
    window.press("z")
    assert list(window.context.cards) == ["curve"] and window.ui.find("epsilon")
    window.press("z")
    while window.ui.focus != "inset":
        window.press("tab")
    window.press("z")
    assert "DISTANCE FROM Q*" in window.text() and list(window.context.cards) == ["insets"]
    window.click("enlarge insets", "enlarge bars")
    assert list(window.context.cards) == ["bars"]
    window.click("enlarge bars", "View", "menu Enlarge the stage (Z)")
    assert list(window.context.cards) == ["stage"]


def test_on_a_projector_the_key_takes_the_whole_screen(open_window, monkeypatch):
    calls = []

    class Recording(pygame.Window):
        def set_fullscreen(self, desktop):
            calls.append("full")

        def set_windowed(self):
            calls.append("window")

    monkeypatch.setattr(pygame, "Window", Recording)
    window = open_window("rover", size=HALL)
    window.click("View", "menu Projector mode")
    window.press("z", "z", "z", "f11")
    assert calls == ["full", "window"] * 2 and window.ui.find("Lessons")


@pytest.mark.parametrize("size", [(1024, 768), HALL, (1920, 1080)])
def test_projector_mode_never_shrinks_the_world(open_window, size):
    window = open_window("rover", size=size)
    before, scale = world_pixels(window), window.ui.canvas.scale
    window.click("View", "menu Projector mode")
    after = world_pixels(window)
    assert after.width >= before.width - 1 and after.height >= before.height - 1
    assert window.ui.canvas.scale >= scale * (1.05 if size[0] > 1024 else 1)


def test_a_notice_leaves_the_world_alone_and_a_long_path_whole(open_window):
    window = open_window("gridworld", size=HALL)
    before = world_pixels(window)
    window.session.send(lambda driver: messages.complain(driver, "that will not do"))
    window.settle()
    notice = window.ui.find("notice").rect
    assert not notice.collidelistall(list(window.context.cards.values()))
    path = "a-very-long-folder/" * 4 + "run.qscope"
    window.session.send(lambda driver: messages.complain(driver, f"{path} cannot be read"))
    window.settle()
    assert path in window.text() and world_pixels(window) == before
    window.click("dismiss")
    assert not window.ui.find("notice") and world_pixels(window) == before


def test_racers_share_a_scale_and_have_room(open_window):
    window = open_window("gridworld:cliff", "q-learning", speed=2000, size=HALL, alpha=0.9)
    window.press("f")
    window.enter("alpha", 0.01)
    window.play_until(lambda: window.run.steps > 300)
    window.press("n")
    original, fork = painter_of(window.context.rival), window.painter
    lowest = window.context.rival.run.estimate.values.max(axis=1).min()
    assert lowest < window.run.estimate.values.max(axis=1).min()
    assert original.scale == fork.scale and fork.scale.low <= lowest
    assert fork.camera.size * window.ui.canvas.scale >= 42
    window.press("z")
    assert fork.camera.size * window.ui.canvas.scale >= 52
    window.click("keep Fork")
    assert fork.scale.low > lowest


def test_a_filmed_race_has_one_scale_and_one_bar():
    runs = [Run("gridworld:cliff", "q-learning", alpha=alpha) for alpha in (0.9, 0.01)]
    for run in runs:
        run.advance(200)
    pygame.font.init()
    views = [view_of(Timeline(run)) for run in runs]
    stages = [OffScreenStage("", size_for(view.world)) for view in views]
    OffScreenStage.race(stages, views)
    pairs = zip(stages, views, strict=True)
    headers = [stage.draw(view, Shown.at_rest(view), "", "")[:40] for stage, view in pairs]
    first, second = (painter_of(stage._context).scale for stage in stages)
    assert first == second
    assert [np.ptp(header, axis=(0, 1)).any() for header in headers] == [False, True]


def test_a_stage_view_takes_the_wide_layout_and_gives_way(open_window, monkeypatch):
    def draw(context, area, header):
        context.ui.message(area, "its picture")

    def draw_card(context, rect):
        context.ui.card(rect, "its card")

    view = StageView("Extra", "About.", lambda run: True, draw, draw_card)
    monkeypatch.setattr(stage_views, "STAGE_VIEWS", [view])
    window = open_window("pendulum", "q-learning")
    narrow = FRect(window.painter.area)
    window.click("Extra")
    assert window.painter.area.width > narrow.width + 300 and "curve" not in window.context.cards
    assert "its picture" in window.text() and "ITS CARD" in window.text()
    window.press("h")
    assert "ITS CARD" not in window.text()
    window.press("h", "m")
    assert not window.ui.find("Extra") and window.painter.area == narrow
    window.press("m")
    window.click("Extra")
    window.press("f")
    assert not window.ui.find("Extra") and "its picture" not in window.text()
