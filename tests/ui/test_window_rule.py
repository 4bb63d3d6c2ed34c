"""A rule of the user's, in the window."""

import pygame
import pytest
from numpy.testing import assert_array_equal
from own_rules import Q_LEARNING, TARGET_LINE, UNDISCOUNTED, with_line, written

from simulator import Run
from simulator.learners.own_rule.learner import OwnLearner


@pytest.fixture(autouse=True)
def no_compiling(monkeypatch):
    """It takes seconds for every text, and has its own tests."""
    monkeypatch.setattr(OwnLearner, "compile_job", lambda *_: None)


def table(window):
    return window.run.estimate.q(window.run.world.states)


def drop(window, path):
    window.post(pygame.DROPFILE, file=str(path))
    window.app.frame()
    window.settle()


def test_saving_the_file_changes_the_rule_and_a_broken_one_pauses(open_window, tmp_path):
    window = open_window("rover", speed=2000)
    drop(window, written(tmp_path))
    assert "mine.py" in window.text()
    window.play_until(lambda: window.run.steps > 200)
    before = table(window)

    written(tmp_path, UNDISCOUNTED)
    window.until(lambda: window.run.marks)
    assert_array_equal(table(window), before)
    while "≠" not in window.text():
        window.press("n")
    assert "Not the usual equation" in window.text()

    window.press("space")
    for text in (with_line("old = ("), with_line("old = q[99, 0]")):
        written(tmp_path, text)
        window.until(lambda: not window.context.snapshot.playing)
        assert f"mine.py, line {TARGET_LINE}" in window.text()
        assert table(window).any()
        window.press("space")

    written(tmp_path, Q_LEARNING)
    window.until(lambda: window.run.agent.name.text == Q_LEARNING)
    assert not window.context.snapshot.notice


def test_starting_again_keeps_the_latest_text(open_window, tmp_path):
    window = open_window("rover", written(tmp_path))
    window.press("n")
    written(tmp_path, UNDISCOUNTED)
    window.until(lambda: window.run.marks)
    window.press("r")
    assert window.run.steps == 0 and window.run.setup.agent.name.text == UNDISCOUNTED


def test_the_menu_writes_the_template_and_opens_a_rule(open_window, tmp_path):
    window = open_window("rover")
    window.context.folder = tmp_path
    window.click("agent", "menu New rule…", "confirm")
    assert window.run.agent.title == "my_rule.py"
    (tmp_path / "my_rule.py").write_text("# my work")
    written(tmp_path)
    window.click("agent", "menu New rule…", "confirm")
    assert "exists" in window.text() and (tmp_path / "my_rule.py").read_text() == "# my work"
    window.click("close dialog", "agent", "menu Your own rule…", "file mine.py")
    assert window.run.agent.title == "mine.py"


def test_a_saved_rule_opens_only_on_a_click_and_with_its_own_text(open_window, tmp_path):
    run = Run("rover", written(tmp_path))
    run.train(77)
    run.save(tmp_path / "theirs.qscope")
    written(tmp_path, UNDISCOUNTED)
    window = open_window("gridworld")
    drop(window, tmp_path / "theirs.qscope")
    assert "mine.py" in window.context.snapshot.notice.text and window.run.steps == 0
    window.click("Trust and open")
    assert window.run.steps == 77 and window.run.agent.name.text == Q_LEARNING
    window.until(lambda: window.ui.find("Use the file"))
    window.click("Use the file")
    assert window.run.agent.name.text == UNDISCOUNTED


def test_a_rule_with_windows_line_endings_is_the_same_rule(tmp_path):
    (path := tmp_path / "mine.py").write_text(Q_LEARNING, "utf-8", newline="\r\n")
    assert Run("rover", str(path)).agent.name.text == Q_LEARNING
