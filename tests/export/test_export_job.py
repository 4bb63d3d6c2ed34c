"""The window's exports, which another process writes."""

import math

from simulator.ui.exporting.job import export


def notice_of(window):
    return window.context.snapshot.notice


def test_a_film_shows_its_progress_and_cancel_leaves_no_file(open_window, tmp_path):
    window = open_window("gridworld", speed=math.inf)
    window.play_until(lambda: window.run.steps > 300)
    window.context.command(export, "learning", tmp_path / "film.gif")()
    window.until(lambda: notice_of(window) and notice_of(window).progress() > 0)
    window.click("Cancel")
    window.until(lambda: "The export was cancelled." in window.text())
    assert not list(tmp_path.glob("*.gif"))


def test_a_refusal_reaches_the_screen(open_window, tmp_path):
    window = open_window("rover", "value-iteration")
    window.context.command(export, "steps", tmp_path / "steps.csv")()
    window.until(lambda: notice_of(window) and notice_of(window).is_error)
    assert notice_of(window).text.startswith("Nothing was exported: there is no 'steps' export")
