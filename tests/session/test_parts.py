"""The session's parts, driven by commands with no window."""

import threading
import time

import pytest
from actor_critic import SMALL_CRITIC
from gestures import script
from own_environments import LADDER, TALLER, written

from simulator import QscopeError
from simulator.learners import AGENTS
from simulator.lessons import measures
from simulator.run.timeline import Timeline
from simulator.session.commands import editing, opening, playing, reloading, steering
from simulator.session.driver import Driver
from simulator.session.viewer import view_of
from simulator.worlds.gridmap import Cell


@pytest.fixture
def driver(monkeypatch):
    monkeypatch.setitem(AGENTS, "small-critic", SMALL_CRITIC)
    driver = Driver(None, lambda: None)
    driver.speed_up = lambda: None
    yield driver
    driver.close()


def trained(driver, agent):
    opening.begin(driver, "gridworld", agent, 0, {})
    driver.open_run.slices.learn_to(2000)
    return driver.open_run


def view_at_rest(driver):
    while driver.work(0) and driver.open_run.expecting:
        time.sleep(0.002)
    return driver.open_run.view()


def test_a_view_needs_no_threads(monkeypatch):
    run = script("rover", 50)
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread was started"))
    view = view_of(Timeline(run))
    assert (view.steps, view.state, view.check) == (50, run.state, None)
    assert view.estimate.q_at(3).tolist() == run.q_values(3).tolist()


@pytest.mark.parametrize(("agent", "has_q"), [("q-learning", True), ("small-critic", False)])
def test_only_an_agent_with_q_is_tracked_and_only_one_with_epsilon_relearns(driver, agent, has_q):
    trained(driver, agent)
    steering.change(driver, {"epsilon": 0.1} if has_q else {"alpha": 0.2})
    steering.change(driver, {"gamma": 0.5})
    view, card = view_at_rest(driver), driver.notices.card
    assert view.evaluation.step == view.best_policy.evaluation.step == 2000
    assert (bool(view.estimate), bool(view.check), bool(card)) == (has_q,) * 3
    assert not card or card.offers[0].label == "Relearn"


def test_a_question_about_q_says_that_the_agent_has_none(driver):
    trained(driver, "small-critic")
    playing.step(driver)
    view = view_at_rest(driver)
    for measure in (measures.distance, measures.visited, lambda run: measures.update(run, "new")):
        with pytest.raises(QscopeError, match="about Q values, and Small critic learns none"):
            measure(view)
    assert measures.greedy_value(view).value == view.evaluation.means["discounted"]


def test_next_change_does_not_call_an_agent_without_q_settled(driver):
    open_run = trained(driver, "small-critic")
    playing.next_change(driver)
    driver.work(0)
    snapshot = driver.snapshot(0)
    assert (open_run.run.steps, snapshot.playing, snapshot.remark) == (2001, False, "")


def test_one_drag_makes_one_mark(driver):
    open_run, first, second = trained(driver, "q-learning"), object(), object()
    for gamma, gesture in [(0.5, first), (0.6, first), (0.7, second), (0.8, None), (0.85, None)]:
        steering.change(driver, {"gamma": gamma}, gesture)
        playing.step(driver)
    spans = [tuple(mark[:2]) for mark in open_run.run.marks]
    assert [sorted(each) for each in spans] == [[2000, 2001], [2002] * 2, [2003] * 2, [2004] * 2]


def test_one_stroke_is_one_undo(driver):
    open_run, stroke = trained(driver, "q-learning"), object()

    def walls():
        return [open_run.run.world.layout.cells[0, column] == Cell.WALL for column in range(3)]

    for column, gesture in enumerate([stroke, stroke, None]):
        editing.edit(driver, lambda old, at=(0, column): old.painted([at], Cell.WALL), gesture)
    seen = [walls()]
    for command in (editing.undo, editing.undo, editing.redo):
        command(driver)
        seen.append(walls())
    assert list(map(sum, seen)) == [3, 2, 0, 2]


def test_loading_an_environment_again_takes_down_the_earlier_card(driver, tmp_path, monkeypatch):
    monkeypatch.setattr(reloading, "LOOK_SECONDS", 0)
    opening.begin(driver, written(tmp_path, LADDER), None, 0, {})
    playing.step(driver)
    reloader = reloading.Reloader()
    reloader.look(driver)

    def save(text):
        written(tmp_path, text)
        for _ in range(2):  # a file must look the same twice
            reloader.look(driver)
        return driver.snapshot(0)

    assert "Learning starts afresh" in save(TALLER).notice.text
    after = save(TALLER + "\n# The same spaces.\n")
    assert "what was learned is kept" in after.remark
    assert after.notice is None and after.has_put_aside
