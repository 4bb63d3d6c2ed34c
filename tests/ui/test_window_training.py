"""What the stage shows of a finite world's training."""

import numpy as np
import pytest

from simulator.session.commands import travel
from simulator.ui.painters import activity, painter_of


def test_fast_training_stays_on_the_stage_until_a_demo_is_asked_for(open_window):
    window = open_window("gridworld", speed=500)
    window.press("space")
    window.until(lambda: window.context.shown.sampled and window.painter.flashes())
    assert window.run.recent.trail and not window.context.shown.demonstration
    window.until(lambda: window.ui.find("demo"))
    window.click("demo")
    assert window.context.shown.demonstration and not window.painter.flashes()


def test_a_value_flashes_by_how_much_it_changed_and_then_fades(monkeypatch):
    class Clock:
        now = 0.0
        monotonic = classmethod(lambda cls: cls.now)

    monkeypatch.setattr(activity, "time", Clock)
    flashes = activity.Flashes()
    for values in ([[0, 0.8], [0.3, 0]], [[0.5, 1.0], [0.3, 0]]):
        flashes.note(np.array(values), "Q", least=0, noise=0)
    assert flashes.shining() == pytest.approx({(0, 0): 1, (0, 1): 0.2})
    Clock.now = activity.FADE_SECONDS / 2
    assert flashes.shining() == pytest.approx({(0, 0): 0.5, (0, 1): 0.1})
    Clock.now = activity.FADE_SECONDS
    assert not flashes.shining()


def test_a_race_on_the_cliff_shows_numbers_labels_and_both_paths_in_a_small_window(open_window):
    window = open_window("gridworld:cliff", speed=1e4, size=(1280, 720))
    window.play_until(lambda: window.run.steps > 1500)
    window.context.command(travel.fork)()
    window.settle()
    racers = window.context, window.context.rival
    assert all(painter_of(racer).path.states[0] == 36 for racer in racers)
    words = window.text().replace("−", "-").split()
    assert "11" in words  # the last column
    numbers = [float(word) for word in words if word.lstrip("-").replace(".", "", 1).isdigit()]
    best = window.run.estimate.state_values(np.arange(37))
    assert all(min(abs(value - each) for each in numbers) <= 0.5 for value in best)
    assert sum(-20 < each < 0 for each in numbers) >= 37
