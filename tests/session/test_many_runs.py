"""The figure of many runs follows the set-up on the stage, and is never one of other settings."""

import multiprocessing
import time

import numpy as np
import pytest

from simulator import Run
from simulator.common.errors import QscopeError
from simulator.engine.history import DISCOUNTED
from simulator.session.commands import many_runs, opening, saving, steering, travel
from simulator.session.driver import Driver
from simulator.sweep.many_runs import Comparison

CLIFF, EPISODES = "gridworld:cliff", 30


@pytest.fixture
def driver():
    driver = Driver(None, lambda: None)
    opening.begin(driver, CLIFF, "sarsa", 0, {})
    many_runs.change(driver, runs=3, length=EPISODES, mapped=())
    many_runs.show(driver, True)
    yield driver
    driver.close()


def view_of(driver):
    return driver.snapshot(0).many_runs


def finished(driver):
    deadline = time.monotonic() + 120
    while view_of(driver) and driver.many_runs.expecting:
        assert time.monotonic() < deadline
        time.sleep(0.005)
    assert not view_of(driver).problem
    return view_of(driver)


def returns(run):
    run.train(episodes=EPISODES)
    return run.record.episodes[:, DISCOUNTED]


def test_no_figure_of_other_settings_is_ever_current(driver):
    first, drag = finished(driver).figure, object()
    alphas = 0.1, 0.2, 0.3, 0.7
    right = {alpha: returns(Run(CLIFF, "sarsa", 0, alpha=alpha)) for alpha in alphas}
    for wait, alpha in enumerate(alphas * 3):
        steering.change(driver, {"alpha": alpha}, drag)
        for _ in range(wait + 1):
            view = view_of(driver)
            assert view.latest and view.before is first
            assert not view.figure or np.allclose(view.figure.series[0].curves[0], right[alpha])
            time.sleep(0.002)
    last = finished(driver).figure
    assert last.done and last.best == -13 and np.allclose(last.series[0].curves[0], right[0.7])
    assert len(driver.open_run.run.marks) == 1
    steering.change(driver, {"epsilon": 0.3}, object())
    assert view_of(driver).before is last
    opening.switch_world(driver, "rover")
    view = view_of(driver)
    assert view.before is None and (not view.latest or view.latest.world.kind == "rover")


def test_a_watched_run_is_the_one_that_was_drawn(driver):
    many_runs.add_comparison(driver, Comparison("q-learning", (("alpha", "0.1"),)))
    with pytest.raises(QscopeError, match="alpha must be"):
        many_runs.add_comparison(driver, Comparison(None, (("alpha", 7),)))
    series = finished(driver).figure.series
    assert [each.label for each in series] == ["SARSA, α = 0.5", "Q-learning, α = 0.1"]
    many_runs.watch(driver, 1, 2)
    run = driver.open_run.run
    while driver.seeker.active:
        driver.work(0)
    assert view_of(driver) is None and (run.episodes, run.setup.seed) == (EPISODES, 2)
    assert np.allclose(run.record.episodes[:, DISCOUNTED], series[1].curves[2])
    assert driver.open_run.timeline.last_step.ending and not driver.open_run.timeline.future
    travel.back(driver)
    driver.seeker.finish()
    assert run.episodes == EPISODES - 1
    many_runs.show(driver, True)
    assert np.allclose(finished(driver).figure.series[1].curves, series[0].curves)


def test_a_falling_value_is_not_labelled_or_kept_as_a_held_one(driver):
    many_runs.add_comparison(driver, Comparison(None, (("epsilon", 0.1),)))
    falling, held = finished(driver).figure.series
    assert (falling.label, held.label) == ("ε falling from 1", "ε = 0.1")
    many_runs.watch(driver, 1, 0)
    many_runs.show(driver, True)
    assert np.array_equal(finished(driver).figure.series[1].curves, falling.curves)


def test_a_comparison_that_cannot_run_stops_nothing(driver):
    many_runs.change(driver, comparisons=(Comparison("nobody"), Comparison(None, (("x", 1),))))
    own, *failed = finished(driver).figure.series
    assert own.runs == 3 and [each.failed for each in failed] == [3, 3]
    assert "nobody" in failed[0].error and "'x'" in failed[1].error


def test_the_map_is_kept_while_only_its_own_settings_move(driver):
    many_runs.change(driver, mapped=("alpha", "epsilon"))
    shown = finished(driver).settings_map
    run = Run(CLIFF, "sarsa", 0, alpha=shown.across[3], epsilon=shown.up[2])
    assert shown.runs.all() and shown.results[2, 3] == pytest.approx(returns(run).mean())
    steering.change(driver, {"alpha": 0.2, "epsilon": 0.3})
    assert view_of(driver).settings_map is shown
    steering.change(driver, {"slip": 0.2})
    assert view_of(driver).settings_map is not shown


def test_the_view_comes_back_with_a_saved_run(driver, tmp_path):
    many_runs.add_comparison(driver, Comparison("q-learning"))
    before, path = finished(driver), tmp_path / "many.qscope"
    saving.writer(driver, path)()
    many_runs.change(driver, runs=2, comparisons=())
    many_runs.show(driver, False)
    opening.open_file(driver, path)
    after = finished(driver)
    assert after.options == before.options
    assert np.array_equal(after.figure.series[1].curves, before.figure.series[1].curves)


def test_a_run_that_was_loaded_before_the_window_opened_brings_its_view(driver, tmp_path):
    many_runs.add_comparison(driver, Comparison("q-learning"))
    options, path = finished(driver).options, tmp_path / "many.qscope"
    saving.writer(driver, path)()
    many_runs.change(driver, comparisons=())
    many_runs.show(driver, False)
    opening.take_up_saved(driver, "", lambda: Run.load(path))
    assert finished(driver).options == options


def test_choosing_the_compared_agent_swaps_the_two(driver):
    many_runs.add_comparison(driver, Comparison("q-learning"))
    opening.switch_agent(driver, "q-learning")
    assert [each.label for each in finished(driver).figure.series] == ["Q-learning", "SARSA"]


def test_slow_runs_come_from_processes_that_stop_with_the_view(driver):
    opening.switch_agent(driver, "value-iteration")
    many_runs.change(driver, runs=1, length=10**9)
    view_of(driver)
    many_runs.change(driver, length=100)
    assert finished(driver).figure.series[0].final == -13
    ours = set(multiprocessing.active_children())
    many_runs.show(driver, False)
    deadline = time.monotonic() + 60
    while ours <= set(multiprocessing.active_children()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
