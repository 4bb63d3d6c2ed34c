"""The bandit in the window."""

import pytest

from simulator.common.words import fixed
from simulator.run.setup import set_up


def means_of(seed):
    return set_up("bandit", None, seed, {}).world.means


def test_arms_are_pulled_by_hand_and_can_be_played_blind(open_window):
    window, means = open_window("bandit", seed=3), means_of(3)
    window.click("act arm 4")
    window.press("0")
    assert window.run.estimate.visits([0])[0].nonzero()[0].tolist() == [3, 9]
    text, true = window.text(), " ".join(fixed(each, 2) for each in means)
    assert true in text
    assert f"Regret {2 * means.max() - means[3] - means[9]:.3g}" in text
    assert "pull 2" in text
    assert "γ" not in text
    assert "episode" not in text.lower()
    window.press("h", "1", "2")
    assert window.run.steps == 4
    text = window.text()
    assert true not in text
    assert "Regret ?" in text


def test_the_arms_follow_a_typed_seed_a_reset_and_a_fork(open_window):
    window = open_window("bandit", seed=3, exploration="ucb")
    window.click("seed")
    window.type("8")
    window.press("n", "r", "n", "f")
    assert window.run.world.means.tolist() == means_of(8).tolist()
    assert window.run.rival.world.means.tolist() == means_of(8).tolist()
    assert "bonus" in window.text()


def test_many_runs_opens_on_the_textbook_figure(open_window):
    window = open_window("bandit")
    window.press("v")
    window.until(lambda: (view := window.context.snapshot.many_runs).figure and view.figure.done)
    figure = window.context.snapshot.many_runs.figure
    finals = {each.label: each.final for each in figure.series}
    assert finals == pytest.approx({"ε = 0.1": 1.35, "ε = 0.01": 1.31, "ε = 0": 1.02}, abs=0.04)
    assert figure.best == pytest.approx(1.539, abs=0.03)  # the mean of the largest of ten normals
    assert "1k pulls" in window.text()
