"""What Many runs opens on, and whether its sliders, axis and map tell the truth."""

import numpy as np
import pytest

from simulator.run.setup import set_up
from simulator.session.many_runs.options import completed
from simulator.sweep.many_runs import Comparison
from simulator.ui.panels.many_runs.chart import Chart
from simulator.ui.panels.many_runs.settings_map import result_colours
from simulator.ui.toolkit.heat import Scale


def usual(world, agent, **chosen):
    setup = set_up(world, agent, 0, {})
    return completed(chosen, setup, setup.values), setup


@pytest.mark.parametrize("agent", ["q-learning", "monte-carlo", "double-q"])
def test_runs_of_short_episodes_outlast_the_fall_of_epsilon(agent, tmp_path):
    path = tmp_path / "coin.csv"
    path.write_text("state,action,next,reward\na,stay,end,0\na,go,b,0\nb,go,end,1\n")
    options, setup = usual(path, agent)
    assert options.unit == "step"
    assert options.length > setup.values["epsilon_steps"]
    assert 2 * usual(path, agent, unit="episode")[0].length > setup.values["epsilon_steps"]


def test_the_walk_opens_on_td_against_monte_carlo():
    options, _ = usual("mdp:random-walk", "sarsa")
    assert options[:5] == (100, "episode", 100, "rms-error", (Comparison("monte-carlo"),))


def test_maximisation_bias_opens_on_going_left_and_shows_its_start(open_window):
    window = open_window("mdp:max-bias", "double-q")
    window.press("v")
    view = window.context.snapshot.many_runs
    assert view.options[1:5] == ("episode", 300, "wrong-start", (Comparison("q-learning"),))
    window.click("many count")
    window.type("30")
    window.until(lambda: (view := window.context.snapshot.many_runs).figure and view.figure.done)
    window.click("remove Q-learning")
    window.until(lambda: (view := window.context.snapshot.many_runs).figure and view.figure.done)
    assert "The wrong move is left" in window.text()
    (series,) = window.context.snapshot.many_runs.figure.series
    assert window.context.kept(Chart).values.high >= series.mean.max() > 35
    measure, theme = view.measures["wrong-start"], window.context.theme
    seldom, often = result_colours(np.array([0, 100]), Scale(0, 100), theme, measure).sum(axis=1)
    assert seldom > often


def test_the_slider_shows_where_each_run_begins(open_window):
    window = open_window("rover")
    window.press(*"n" * 12)
    assert window.run.settings["epsilon"] < 0.98
    assert "every move is random" not in window.text()
    window.press("v")
    assert "every move is random" in window.text()
    window.click("epsilon decay")
    assert window.run.settings["epsilon"] == 1
    assert window.run.settings["epsilon_schedule"] == "constant"
