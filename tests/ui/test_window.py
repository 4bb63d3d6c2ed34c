import math
import threading

import numpy as np
import pygame
import pytest
from window import Window

from simulator import Run
from simulator.session.commands import opening
from simulator.ui.toolkit.canvas import Canvas

WORLDS = ["rover", "gridworld", "pendulum", "lander"]
AGENTS = ["q-learning", "dqn"]


def test_step_shows_the_update_in_its_real_numbers(open_window):
    window = open_window("rover", alpha=0.5)
    window.drag("agent on stage", window.painter.centre(0))
    window.press("left")
    text = window.text()
    assert "From state 1 it took the exit, the only move there." in text
    assert "target 100.0 = r 100.0 + γ 0.5 · nothing follows 0.0" in text
    assert "new Q(s,a) 50.0 ← Q(s,a) 0.0 + α 0.5 ( target 100.0 − Q(s,a) 0.0 )" in text

    window.until(lambda: not window.context.shown.moving)
    window.drag("agent on stage", window.painter.centre(1))
    window.click("act left")
    assert "target 25.00 = r 0.00 + γ 0.5 · max Q(s′,a′) 50.00" in window.text()
    assert window.run.estimate.q_at(1).tolist() == [12.5, 0]


def test_the_return_is_written_out(open_window):
    window = open_window("rover")
    window.drag("agent on stage", window.painter.centre(3))
    window.press("left", "left", "left", "left")
    assert "0 + 0.5· 0 + 0.5²· 0 + 0.5³· 100 = 12.5" in " ".join(window.text().split())


def test_a_slip_shows_both_moves(open_window):
    window = open_window("gridworld", slip=1)
    window.press("up")
    assert "it chose up, as you asked. It slipped" in window.text()


def test_clicking_a_wedge_takes_its_action(open_window):
    window = open_window("gridworld", slip=0)
    x, y = window.painter.centre(8)
    window.click((x + 60, y))
    assert (window.run.step.action, window.run.state) == (1, 9)


def test_dragging_gamma_turns_state_five_round(open_window):
    window = open_window("rover", speed=2000)
    window.press("space")
    window.until(lambda: window.run.steps > 1000)
    assert window.run.estimate.q_at(4).argmax() == 1
    window.drag(window.along("gamma", 0.5), window.along("gamma", 0.7), window.along("gamma", 0.9))
    assert window.run.settings["gamma"] == 0.9
    assert [mark.text for mark in window.run.marks] == ["γ 0.5 → 0.9"]
    window.click("Relearn")
    window.until(lambda: np.allclose(window.run.estimate.q_at(4), [65.61, 36], atol=0.01))


def test_starting_again_keeps_the_old_curve_and_the_setting(open_window):
    window = open_window("rover", speed=math.inf)
    window.play_until(lambda: window.run.episodes > 100)
    trained = window.run.steps
    window.enter("gamma", "0,9")
    window.click("Start again")
    assert (window.run.steps, window.run.settings["gamma"]) == (0, 0.9)
    assert window.run.reference_curves[0].record.count > 100
    window.click("Undo")
    assert window.run.steps == trained


def test_sliders_take_arrow_keys_and_refuse_bad_text(open_window):
    window = open_window("gridworld")
    window.click(window.along("slip", 0.5))
    while window.ui.focus != "slip":
        window.press("tab")
    window.press("right", "right", "left")
    assert (window.run.settings["slip"], window.run.steps) == (0.51, 0)
    window.enter("slip", "1.5")
    assert "slip must be from 0 to 1, not 1.5" in window.text()
    window.press("escape")
    assert window.run.settings["slip"] == 0.51
    assert window.ui.typing is None


def test_epsilon_decays_until_held_and_can_decay_again(open_window):
    window = open_window("rover")
    window.press("n", "n")
    assert window.run.settings["epsilon"] < 1
    window.click(window.along("epsilon", 0.5))
    window.press("n", "n")
    assert window.run.settings["epsilon"] == 0.5
    assert "1 move in 2 is random" in window.text()
    window.click("epsilon decay")
    window.press("n")
    assert 0.49 < window.run.settings["epsilon"] < 0.5


def test_episode_and_next_change_stop_where_they_say(open_window):
    window = open_window("gridworld")
    window.press("c")
    window.until(lambda: not window.context.snapshot.playing)
    assert np.count_nonzero(window.run.estimate.values.any(axis=1)) == 1
    assert window.run.step.new != window.run.step.old
    episodes = window.run.episodes
    window.press("e", "e")
    window.until(lambda: not window.context.snapshot.playing)
    assert window.run.episodes == episodes + 1
    assert window.run.step.ending


def test_a_typed_seed_starts_that_run(open_window):
    window = open_window("pendulum", "q-learning")
    window.click("seed")
    window.type("7")
    assert window.run.state.tolist() == Run("pendulum", "q-learning", 7).state.tolist()


def test_hovering_reads_out_values(open_window):
    window = open_window("rover", alpha=1)
    window.drag("agent on stage", window.painter.centre(5))
    window.press("right")
    window.until(lambda: window.run.check)
    x = window.painter.centre(5)[0]
    readout = window.hover_text((x, window.ui.find("board").rect.bottom - 20))
    assert readout.splitlines()[1:] == ["exit: Q 40.00 · Q* 40.00 · tried 1×"]


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("world", WORLDS)
def test_the_window_learns_the_same_numbers_as_a_script(open_window, world, agent):
    window = open_window(world, agent, speed=math.inf, seed=3, size=(1280, 720))
    window.press("n", "n", "space")
    window.until(lambda: window.run.steps > 1500)
    for view in reversed(window.painter.views()):
        window.click(view)
    assert window.context.shown.demonstration == (not window.run.world.finite)
    window.press("space")
    assert window.run.step.story in window.text()

    script = Run(world, agent, seed=3)
    script.train(window.run.steps)
    states = [script.world.state_of(each) for each in (script.state, window.run.step.state)]
    assert np.array_equal(script.state, window.run.state)
    assert np.array_equal(window.run.estimate.q(states), script.learner.estimate().q(states))


def test_switching_in_mid_training_loses_nothing(open_window):
    window = open_window("gridworld", speed=math.inf)
    window.press("space")
    window.until(lambda: window.run.steps > 1000)
    steps = window.run.steps
    window.click("Lander", "agent", "menu Q-learning")
    assert "A table is hopeless here" in window.text()
    window.click("Pendulum", "Rover", "Gridworld")
    assert window.run.world.kind == "gridworld"
    assert window.run.steps > steps


def test_a_key_meant_for_the_world_just_left_is_dropped(open_window):
    window = open_window("gridworld")
    window.session.send(lambda driver: opening.switch_kind(driver, "rover"))
    window.press("left")  # the grid's fourth action; the rover has two
    assert (window.run.world.kind, window.run.steps) == ("rover", 0)


def test_a_box_being_typed_in_closes_when_its_world_goes(open_window):
    window = open_window("rover")
    window.click("left_reward value")
    window.session.send(lambda driver: opening.switch_kind(driver, "gridworld"))
    window.settle()
    assert window.ui.typing is None


def test_an_error_in_the_thread_reaches_the_screen(open_window, monkeypatch, caplog):
    window = open_window("rover")
    monkeypatch.setattr(Run, "step", lambda *_: 1 / 0)
    window.press("space")
    window.until(lambda: window.context.snapshot.notice)
    assert "ZeroDivisionError" in window.text()
    assert not window.context.snapshot.playing
    monkeypatch.undo()
    caplog.clear()
    window.press("n")
    assert window.run.steps == 1


def test_without_box2d_the_lander_says_what_to_install(open_window, monkeypatch):
    window = open_window("rover")
    monkeypatch.setattr("simulator.common.optional._known", {"Box2D": "the lander needs Box2D"})
    window.click("Lander")
    assert "gymnasium[box2d]" in window.text()
    assert window.run.world.kind == "rover"


def test_only_the_main_thread_touches_pygame_and_only_the_learner_its_bodies(open_window):
    strays = set()

    def watch(frame, event, argument):
        module = getattr(argument, "__module__", "") if event == "c_call" else ""
        if str(module).startswith("pygame") or frame.f_globals["__name__"].startswith(
            "simulator.ui.c"
        ):
            strays.add(frame.f_code.co_name)

    threading.setprofile(watch)
    try:
        window = open_window("lander", "q-learning", speed=math.inf)
        window.play_until(lambda: window.run.episodes > 2)
    finally:
        threading.setprofile(None)
    assert strays <= {"<lambda>"}  # commands are made on the main thread and called on the other
    assert window.run.world.physics._env.lander is None
    hull = window.run.step.scenes[1].hull
    assert {type(number) for number in hull} == {float}


@pytest.mark.parametrize("world", ["gridworld", "lander"])
def test_closing_at_full_speed_stops_the_learner(world):
    window = Window(world, speed=math.inf)
    window.press("space")
    window.post(pygame.QUIT)
    window.app.run()
    window.app.close()
    assert "learner" not in [thread.name for thread in threading.enumerate()]


@pytest.mark.parametrize("size", [(960, 540), (1280, 720), (2560, 1440), (1100, 1300)])
def test_every_control_stays_inside_a_resized_window(open_window, size):
    window = open_window("lander", "q-learning")
    window.app.window.size = size
    window.settle()
    assert window.ui.canvas.surface.size == size
    for name in ("epsilon", "gamma", "alpha", "seed", "speed", "Reset", "act right"):
        window.move(name)  # which scrolls the sidebar to it
        assert window.ui.canvas.rect.contains(window.ui.find(name).rect)
        assert window.ui.hit_area_at(window.ui.find(name).rect.center).name == name


def test_a_paused_window_stops_drawing(open_window, monkeypatch):
    window = open_window("gridworld")
    window.press("n")
    window.until(
        lambda: not (window.ui.changed or window.ui.waiting or window.context.shown.moving)
    )
    monkeypatch.setattr(Canvas, "text", lambda *_: pytest.fail("drew while idle"))
    window.app.frame()
    assert not window.ui.changed
