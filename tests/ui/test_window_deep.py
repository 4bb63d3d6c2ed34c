import math

import numpy as np
import pygame
import pytest

from simulator import Run
from simulator.ui.panels.insets import INSETS
from simulator.ui.parts.slice_axes import SliceAxes
from simulator.worlds.presets import presets_of


def trained(open_window, world, agent=None, steps=1500, **settings):
    window = open_window(world, agent, speed=math.inf, **settings)
    window.play_until(lambda: window.run.steps > steps)
    return window


def hold(window, name, down=True):
    kind = pygame.KEYDOWN if down else pygame.KEYUP
    window.post(kind, key=pygame.key.key_code(name), mod=0, unicode="")
    window.settle()


@pytest.mark.parametrize("agent", ["q-learning", "dqn"])
@pytest.mark.parametrize("world", ["rover", "gridworld", "pendulum", "lander"])
def test_every_inset_draws_before_and_after_learning(open_window, world, agent):
    window = open_window(world, agent, speed=math.inf, size=(1280, 720))
    if window.ui.find("dismiss"):  # in so small a window, a notice takes the second chart's place
        window.click("dismiss")
    for _ in range(2):
        for each in INSETS:
            if each.applies(window.run):
                window.click("inset", f"menu {each.name}")
                assert each.name.upper() in window.text()
        window.click(*window.painter.views())
        window.play_until(lambda: window.run.steps > 700)


def test_choosing_a_recipe_starts_that_algorithm(open_window):
    window = open_window("lander")
    window.click("Unlike the lectures")
    assert "1 step = 4 frames" in window.text()
    window.click("recipe", "menu online")
    assert window.run.settings == Run("lander", recipe="online").settings


def test_a_picked_memory_shows_its_own_target(open_window):
    window = trained(open_window, "rover", "dqn", steps=400)
    window.click("Replay")
    inside = window.run.inside
    leaving_six = (inside.states[:, 0] == 5) & (inside.actions == 1)
    window.click(tuple(window.painter._place_transitions(inside)[leaving_six][0]))
    story, equation = window.context.picked
    assert "it chose right, and the episode ended" in story
    assert equation.lines[0][0].value == pytest.approx(40)
    assert "PICKED STEP" in window.text()
    window.click("Q")
    assert "PICKED STEP" not in window.text()


def test_the_probe_asks_about_a_pinned_state(open_window):
    window = trained(open_window, "pendulum")
    window.click("Heatmaps", "pin 0", "menu Hold at 0", "pin 1", "menu Hold at…")
    window.type("0.5")
    policy = next(
        hit_area for hit_area in window.ui.hit_areas if hit_area.name.startswith("slice -2")
    )
    window.click(policy.rect.center)
    text = window.text()
    assert "AT THE PROBE" in text
    shown = float(text.split("AT THE PROBE")[1].split(" right ")[1].split()[0].replace("−", "-"))
    probed = SliceAxes(window.context).probed_state  # a click lands on a whole pixel
    assert probed == pytest.approx((0, 0.5, 0, 0), abs=0.03)
    assert shown == pytest.approx(window.run.estimate.q_at(probed)[2], abs=0.006)
    window.click("clear probe")
    assert "AT THE PROBE" not in window.text()


def test_a_practice_flight_leaves_the_run_alone_and_a_lesson_does_not(open_window):
    window = open_window("pendulum")
    window.press("m")
    hold(window, "left")
    window.until(lambda: window.context.snapshot.pilot.scores)
    hold(window, "left", down=False)
    assert (window.run.steps, window.run.step.action, window.run.step.ending) == (0, 0, "fell")
    assert f"You {window.run.step.score:.1f}" in window.text()

    window.click("teaching")
    hold(window, "right")
    window.until(lambda: window.run.episodes == 1)
    assert window.run.inside.actions.tolist() == [2] * window.run.steps


def test_dragging_in_the_scene_shoves(open_window):
    window = open_window("lander")
    speed = window.run.state[2]
    x, y = window.ui.find("scene").rect.center
    window.drag((x, y), (x + 200, y))
    window.press("down")
    assert window.run.state[2] > speed + 0.2


def test_the_badge_and_the_best_policy(open_window):
    window = open_window("pendulum", speed=3000)
    window.play_until(lambda: window.run.best_policy and window.run.best_policy.evaluation.solved)
    best_policy = window.run.best_policy
    assert best_policy.evaluation.tally["timed out"] >= 95
    assert best_policy.evaluation.tally.total() == 100
    window.click("Compare", "menu Watch the best policy so far")
    assert "Showing the best policy so far" in window.text()
    assert window.context.shown.policy is window.run.best_policy.policy


@pytest.mark.parametrize("kind", ["pendulum", "lander"])
def test_every_slider_at_either_end_leaves_the_window_alive(open_window, kind):
    window = open_window(kind, speed=math.inf, warm_up=1)
    folds = {"more settings"} | {s.fold for s in window.run.setup.declared.values()}
    window.context.kept(set, "open folds").update(folds)
    rng = np.random.default_rng(0)
    for preset in presets_of(kind)[:2]:
        window.click("preset", f"menu {preset.title}")
        for name in rng.permutation(list(window.run.setup.declared)).tolist():
            if window.ui.find(f"{name} value"):
                if not window.context.snapshot.playing:
                    window.press("space")
                window.click(window.along(name, rng.integers(2)))
        window.click(*window.painter.views())
        window.press("n")
        assert window.run.step or "learning stopped" in window.text()
