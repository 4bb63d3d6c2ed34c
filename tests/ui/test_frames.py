"""What keeps frames cheap and prompt must change nothing that is shown."""

import math
import time
from types import SimpleNamespace

import pygame
import pytest

from simulator import Run
from simulator.evaluation import greedy as evaluation
from simulator.session import frame_clock, session
from simulator.ui.toolkit import heat, lettering
from simulator.ui.toolkit.theme import NUMBER, WHITE


def stage_pixels(window):
    window.ui.stale = True
    window.app.frame()
    canvas = window.ui.canvas
    return pygame.surfarray.array2d(canvas.surface.subsurface(canvas.pixels(window.painter.area)))


def assert_same_as_drawn_afresh(window):
    window.until(lambda: not window.context.shown.moving and not window.context.expecting)
    reused, hit_areas = stage_pixels(window), [hit_area.name for hit_area in window.ui.hit_areas]
    window.painter._made.clear()
    assert (stage_pixels(window) != reused).sum() < 40  # smoothed edges may differ by a few
    assert [hit_area.name for hit_area in window.ui.hit_areas] == hit_areas


@pytest.mark.parametrize(
    ("world", "change"),
    [("lander", {"wind": 5}), ("linear", {"a11": 0.3}), ("helicopter", {"wind": 3})],
)
def test_a_stage_made_of_reused_pictures_is_the_stage_drawn_afresh(
    open_window, monkeypatch, world, change
):
    monkeypatch.setattr(heat, "SHRINK_AFTER_SECONDS", math.inf)  # a range shrinks by the clock
    window = open_window(world, speed=math.inf)
    window.play_until(lambda: window.run.steps > 400)
    window.context.change(change)
    window.settle()
    assert_same_as_drawn_afresh(window)
    window.context.preferences.light = True
    window.press("n")
    assert_same_as_drawn_afresh(window)


def test_a_frame_shows_what_its_own_click_did(open_window, monkeypatch):
    window = open_window("rover", speed=math.inf)
    monkeypatch.setattr(session, "PATIENCE_SECONDS", 30)
    window.press("space")
    for share, gamma in ((0, 0), (1, 1)):
        rail, scale = window.ui.find("gamma").rect.inflate(-2, 0), window.ui.canvas.scale
        position = (rail.left + share * rail.width) * scale, rail.centery * scale
        for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            window.post(kind, pos=position, button=1)
        window.app.frame()
        assert window.run.settings["gamma"] == gamma


def test_the_real_frame_loop_lets_learning_go_on(open_window):
    window = open_window("pendulum", "dqn", speed=math.inf)
    window.press("space")
    frame, deadline = window.app.frame, time.monotonic() + 60

    def frame_until_learned():
        frame()
        if window.run.steps > 1500 or time.monotonic() > deadline:
            window.post(pygame.QUIT)

    window.app.frame = frame_until_learned
    window.app.run()
    alone = Run("pendulum", "dqn")
    alone.train(window.run.steps)
    assert window.run.steps > 1500
    assert (window.run.record.episodes == alone.record.episodes).all()


@pytest.mark.parametrize(
    ("after_beat", "naps"), [(-0.0001, [0.0029]), (0.001, [0.0018]), (0.008, [])]
)
def test_long_work_sleeps_through_a_beat_and_only_then(monkeypatch, after_beat, naps):
    slept = []
    monkeypatch.setattr(frame_clock, "FEW_CORES", True)
    clock = SimpleNamespace(perf_counter=lambda: 100 + after_beat, sleep=slept.append)
    monkeypatch.setattr(frame_clock, "time", clock)
    frame_clock.yield_to_frame()
    assert slept == pytest.approx(naps)


def test_ever_changing_numbers_do_not_fill_memory(open_window, monkeypatch):
    open_window("rover")
    monkeypatch.setattr(lettering, "MOST_BYTES", 100_000)
    sizes = [lettering.lettering(f"{n:06}", NUMBER.face, 40, WHITE).size for n in range(500)]
    assert lettering.lettering.cache_info().currsize * 4 * math.prod(sizes[0]) <= 100_000


@pytest.mark.parametrize("world", ["pendulum", "pendulum:swing-up", "helicopter"])
def test_a_table_gets_the_same_verdict_compiled_as_in_plain_python(monkeypatch, world):
    run = Run(world, "q-learning")
    run.train(800_000)
    arguments = run.world, run.learner.estimate(), 0.97, 3, run.steps
    compiled = evaluation.evaluate_policy(*arguments)
    monkeypatch.setattr(evaluation, "WORTH_COMPILING", math.inf)
    plain = evaluation.evaluate_policy(*arguments)
    assert compiled.means == pytest.approx(plain.means, rel=1e-12)
    assert compiled._replace(means={}) == plain._replace(means={})


@pytest.mark.parametrize(("world", "slider"), [("gridworld", "gamma"), ("pendulum", "length")])
def test_in_mid_drag_every_panel_is_as_if_drawn_afresh(open_window, monkeypatch, world, slider):
    monkeypatch.setattr(heat, "SHRINK_AFTER_SECONDS", math.inf)
    window = open_window(world, "q-learning", speed=20_000)
    window.play_until(lambda: window.run.steps > 400)
    window.post(pygame.MOUSEBUTTONDOWN, pos=window.move(window.along(slider, 0.3)), button=1)
    window.settle()
    pressed = window.run.settings[slider]
    window.move(window.along(slider, 0.6), (1, 0, 0))
    window.settle()
    window.until(lambda: window.run.evaluation and not window.context.shown.moving)
    window.until(lambda: not window.session._driver.open_run.expecting)
    assert window.run.settings[slider] > pressed
    in_turn = pygame.surfarray.array2d(window.ui.canvas.surface)
    window.ui.stale = True
    window.app.frame()
    assert (pygame.surfarray.array2d(window.ui.canvas.surface) != in_turn).sum() < 40
