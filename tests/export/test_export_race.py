"""A race is exported whole, from the window and from its saved file."""

import json

import numpy as np
import pytest
from exports import column, frames_of, rows_of, words_of

from simulator import Run
from simulator.cli import main

NAME = "gridworld-cliff-sarsa"
SETTINGS = {"epsilon": 0.1, "alpha": 0.5}
AGENTS = {"original": "q-learning", "fork": "sarsa"}


def arrived(window):
    window.until(lambda: not window.context.expecting and "Replaying" not in window.text())


@pytest.fixture
def race(open_window, tmp_path, monkeypatch):
    """Q-learning against SARSA, with an earlier part of Q-learning's curve pinned."""
    monkeypatch.chdir(tmp_path)
    window = open_window("gridworld:cliff", "q-learning", speed=3000, **SETTINGS)
    window.play_until(lambda: window.run.episodes > 5)
    window.click("Compare", "menu Pin this curve")
    window.press("f")
    window.click("agent", "menu SARSA")
    arrived(window)
    window.play_until(lambda: window.run.steps > 3000)
    return window


def scripted(steps):
    runs = {name: Run("gridworld:cliff", agent, **SETTINGS) for name, agent in AGENTS.items()}
    for run in runs.values():
        run.advance(steps)
    return runs


def own(rows, racer):
    return [row for row in rows if row["racer"] == racer]


def written(window, menu, path):
    window.click("File", f"menu {menu}", "confirm")
    window.until(lambda: path.exists() and "Exporting" not in window.text())
    return path


def test_every_kind_of_export_holds_both_racers(race, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("simulator.ui.offscreen.film.STILLS", 4)  # only the last is looked at
    runs = scripted(race.run.steps)
    race.click("curve of Discounted return")  # the command exports the furthest step all the same
    arrived(race)
    saved = written(race, "Save the run… (Ctrl+S)", tmp_path / f"{NAME}.qscope")

    def export(name, what):
        main(["export", str(saved), name, "--what", what, "--json"])
        assert json.loads(capsys.readouterr().out)["notes"] == []
        return tmp_path / name

    episodes, q, steps = (rows_of(export(f"{w}.csv", w)) for w in ("episodes", "q", "steps"))
    for name, run in runs.items():
        assert {row["agent"] for row in own(episodes, name)} == {run.setup.agent.title}
        assert column(own(episodes, name), "return") == run.record.episodes[:, 1].tolist()
        assert column(own(q, name), "q") == run.learner.table.q[run.world.states].ravel().tolist()
        assert sum(column(own(steps, name), "reward")) == run.record.episodes[-1, 1]
    curves = "\n".join(words_of(export("curves.svg", "curves")))
    for label in ("original: Q-learning", "fork: SARSA", "pinned: Q-learning"):
        assert label in curves
    heatmap = "\n".join(words_of(export("heatmap.svg", "heatmap")))
    assert "Original: Q-learning on" in heatmap and "Fork: SARSA on" in heatmap
    above, below = np.split(frames_of(export("learning.gif", "learning"))[-1][0], 2)
    assert above.shape == (340, 720, 3) and (above != below).mean() > 0.1


def test_the_window_exports_the_step_and_axis_that_it_shows(race, tmp_path):
    race.click("span", "menu by episode", "curve of Discounted return")
    arrived(race)
    assert race.run.steps < race.run.end
    words = words_of(written(race, "SVG: Learning curve…", tmp_path / f"{NAME}-curves.svg"))
    assert "Episodes" in words and "Steps" not in words
    for name, run in scripted(race.run.steps).items():
        facts = f"after {run.steps:,} steps, {run.episodes} episodes"
        assert any(line.startswith(name.capitalize()) and facts in line for line in words)
    steps = rows_of(
        written(race, "CSV: Steps of the latest episode…", tmp_path / f"{NAME}-steps.csv")
    )
    for name, run in scripted(race.run.steps).items():
        assert column(own(steps, name), "step")[-1] == run.record.last_step
        assert sum(column(own(steps, name), "reward")) == run.record.episodes[-1, 1]


def test_the_window_asks_and_so_keeps_no_copy(open_window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "rover-q-learning-q.csv"
    path.write_text("old")
    window = open_window("rover")
    window.click("File", "menu CSV: Q table…", "confirm", "Replace")
    window.until(lambda: "Exported" in window.text())
    assert list(tmp_path.iterdir()) == [path] and rows_of(path)


def test_a_planner_races_a_learner(open_window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window = open_window("rover", speed=500)
    window.play_until(lambda: window.run.episodes > 5)
    window.press("f")
    window.click("agent", "menu Value iteration")
    arrived(window)
    path = tmp_path / "rover-value-iteration-q.csv"
    rows = rows_of(written(window, "CSV: Q table…", path))
    assert sum(column(own(rows, "original"), "visits")) == window.run.rival.steps
    assert {row["visits"] for row in own(rows, "fork")} == {""} and own(rows, "fork")[0]["backups"]
