import numpy as np
import pytest

from simulator import Run
from simulator.common.errors import QscopeError
from simulator.session.commands import piloting, playing
from simulator.session.notices import Notice, Offer
from simulator.ui import launch
from simulator.ui.exporting.job import export
from simulator.ui.panels.notice import place_notice
from simulator.ui.parts.slice_maps import SliceMaps


@pytest.mark.parametrize("agent", ["sarsa", "actor-critic", "reinforce", "dqn", "ppo"])
def test_a_step_of_the_car_is_one_frame(agent):
    assert Run("mountain-car", agent).step().reward == -1


def test_the_task_says_when_a_step_is_several_frames():
    assert "A step here is 8 frames" in Run("mountain-car", hold=8).world.task


@pytest.mark.parametrize("given", [{"features": "tiles"}, {"tilings": 4}, {"bins": 3}])
def test_tiles_on_a_finite_world_are_refused_with_the_reason(given):
    with pytest.raises(QscopeError, match="need a state of real numbers"):
        Run("rover", **given)


def test_only_a_new_run_plays_at_launch(monkeypatch):
    sent = []

    def stop(session):
        session.close()
        raise InterruptedError

    monkeypatch.setattr(launch.Session, "send", lambda _, command: sent.append(command))
    monkeypatch.setattr(launch.sys, "setswitchinterval", lambda _: None)
    monkeypatch.setattr("threadpoolctl.threadpool_limits", lambda _: None)
    monkeypatch.setattr("simulator.ui.app.App", stop)
    for start, plays in ((Run("rover"), False), (Run("rover").setup, True)):
        with pytest.raises(InterruptedError):
            launch.launch(start, None, False, None, False)
        assert (playing.play in sent) == plays


def test_the_cars_maps_and_words(open_window):
    window = open_window("mountain-car", size=(1280, 720))
    window.press("right", "left", "down")
    window.until(lambda: window.run.steps == 3)
    window.settle()
    assert "Schedules, traces, tiles…" in window.text()
    maps, theme = SliceMaps(window.context), window.context.theme
    assert maps.scale.low <= maps.cut.values[maps.cut.known.any(axis=2)].min() < 0
    cost = window.painter.scale
    assert cost.colour(cost.low, theme) == maps.scale.colour(maps.scale.high, theme)

    offers = tuple(Offer(each, id, "") for each in ("Replay episode", "Go on from here", "Back"))
    column = window.context.canvas.rect.move_to(width=306)
    assert place_notice(window.context, Notice("As it was.", offers), column).width == 306

    window.press("m")
    assert "to begin" in window.text()
    window.context.aimed(piloting.hold, 2)()
    window.until(lambda: "to take it" in window.text())


def test_a_scale_that_stops_short_is_marked_and_an_unsure_policy_is_named(open_window):
    window = open_window("pendulum", "ppo")
    window.painter.view = "Heatmaps"
    maps, words = SliceMaps(window.context), window.text()
    assert ("≤" in words) == np.any(maps.cut.values < maps.scale.low)
    assert ("≥" in words) == np.any(maps.cut.values > maps.scale.high)
    assert words.count("unsure") >= 2


def test_an_export_from_many_runs_is_reported(open_window, tmp_path):
    window = open_window("rover")
    window.click("Many runs")
    window.context.command(export, "q", tmp_path / "q.csv")()
    window.until(lambda: "Exported q.csv." in window.text())
