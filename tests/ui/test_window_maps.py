import math

import numpy as np
import pygame
import pytest
from reference import BERKELEY_V

from simulator.worlds.gridmap import Cell
from simulator.worlds.gridworld.mapfile import read_map
from simulator.worlds.presets import presets_of


def cell(window, row, column):
    return window.painter.camera.cell(row, column).center


def solved(window):
    window.until(lambda: window.run.check and window.run.check.solution.world is window.run.world)
    return window.run.check.solution


def test_the_exact_view_follows_gamma(open_window):
    window = open_window("rover")
    window.click("Exact Q*")
    solved(window)
    assert "6.25 ← left 20.00 right →" in window.text()
    window.enter("gamma", 0.9)
    solved(window)
    assert "65.61" in window.text()
    assert "best possible 77.4" in window.text()  # the mean of 90, 81, 72.9 and 65.61


def test_a_stall_is_named_and_its_remedy_works(open_window):
    window = open_window("gridworld", speed=math.inf, alpha=0.3, epsilon=1, random_starts=True)
    window.press("space")
    window.until(lambda: window.ui.find("remedy"))
    window.click("Error")
    window.until(lambda: "with a constant α" in window.text() and "worst" in window.text())
    window.click("remedy")
    window.until(lambda: window.run.check.distances[-1, 1] < 0.02)
    assert window.run.settings["alpha_schedule"] == "visits"


def test_rarely_tried_pairs_are_blamed_on_exploration(open_window):
    window = open_window("gridworld:windy", speed=math.inf)
    window.press("space")
    window.until(lambda: "rarely tried" in window.text())
    window.click("remedy")
    window.until(lambda: window.run.check.distances[-1, 1] < 0.01)


def test_painting_undoing_and_saving(open_window, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    window = open_window("gridworld", speed=math.inf)
    window.press("space")
    window.click("Edit", "columns")
    window.type("6")
    window.drag(cell(window, 0, 4), cell(window, 2, 4))
    assert (window.run.world.layout.cells[:, 4] == Cell.WALL).all()
    window.click("Reward", "amount")
    window.type("−2,5")
    window.click(cell(window, 2, 5), "Wind", cell(window, 0, 1), "Cliff", cell(window, 2, 2))
    edited = window.run.world.layout
    assert (edited.rewards[2, 5], edited.wind.tolist()) == (-2.5, [0, 1, 0, 0, 0, 0])

    window.click("Save map edit", "confirm")
    assert read_map(tmp_path / "map.txt").layout.same_as(edited)
    window.press("z", "z", "z", "z", mod=pygame.KMOD_CTRL)
    assert window.run.world.layout.cells[:, 4:].max() == Cell.FLOOR
    window.click("Save map edit", "confirm")
    assert "map.txt exists. Replace it?" in window.text()
    window.press("escape")
    assert read_map(tmp_path / "map.txt").layout.same_as(edited)
    window.press("y", "y", "y", "y", mod=pygame.KMOD_CTRL)
    window.press("r")
    assert window.run.world.layout.same_as(edited)


def test_the_last_start_cannot_be_painted_over_and_size_is_limited(open_window):
    window = open_window("gridworld")
    window.click("Edit")
    window.click(cell(window, 2, 0))
    assert "Not changed: the map has no start" in window.text()
    window.click("rows")
    window.type("301")
    assert "rows must be from 1 to 300" in window.text()


def test_a_map_opens_by_drop_or_dialog_and_a_bad_one_changes_nothing(
    open_window, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good ü.txt").write_text("S . 5\n")
    (tmp_path / "bad.txt").write_text("S . .\n. 1\n")
    window = open_window("rover")
    window.post(pygame.DROPFILE, file=str(tmp_path / "bad.txt"))
    window.settle()
    assert "line 2" in window.text()
    assert window.run.world.kind == "rover"
    window.click("File", "menu Open… (Ctrl+O)", "file good ü.txt")
    assert solved(window).best_return == pytest.approx(0.81 * 5)


def test_unbounded_values_are_explained_in_every_view(open_window):
    window = open_window("gridworld", gamma=1, step_reward=0.1, speed=math.inf)
    solved(window)
    window.press("space")
    for view in window.painter.views():
        window.click(view)
    window.click("Exact Q*")
    assert "unbounded" in window.text()
    assert "∞" in window.text()


def test_clicking_a_state_shows_the_greedy_path(open_window):
    window = open_window("gridworld:windy")
    solved(window)
    window.click("Exact Q*", "agent on stage")
    assert "15 steps to the end, discounted return −15" in window.text()


def test_a_painted_policy_is_valued(open_window):
    window = open_window("rover")
    window.click("Exact Q*", "policy", "menu a policy you paint")
    window.click(*(f"card {state} 1" for state in (1, 2, 3, 4)))
    question = window.painter.question
    window.until(lambda: not window.context.expecting)
    window.until(
        lambda: question.answer(window.run.world).v[1:5].tolist() == pytest.approx([2.5, 5, 10, 20])
    )
    window.click(window.along("steps left", 0.04))
    window.until(lambda: question.answer(window.run.world).v[1:5].tolist() == [0, 0, 0, 20])


def test_a_planner_plays_until_it_has_converged(open_window):
    window = open_window("gridworld", speed=math.inf)
    window.click("agent", "menu Policy iteration")
    window.press("space")
    window.until(lambda: "Finished: no value changes any more" in window.text())
    values = window.run.estimate.state_values(window.run.world.states)
    assert values == pytest.approx(BERKELEY_V, abs=1e-4)


def test_every_preset_draws_in_every_view(open_window):
    window = open_window("gridworld", speed=2000, size=(1280, 720))
    window.press("space")
    for preset in presets_of("gridworld"):
        window.click("preset", f"menu {preset.title}")
        assert np.isfinite(solved(window).best_return)
        window.click(*window.painter.views())
        assert window.run.setup.world_name == preset.name


def test_a_large_map_zooms_about_the_pointer(open_window):
    window = open_window("gridworld:random-maze", maze_rows=200, maze_columns=200)
    point = cell(window, 120, 90)
    assert window.text().count("?") == 1  # the help button's
    for _ in range(14):
        window.wheel(point, 1)
    row, column = window.painter.camera.position_at(point)
    assert abs(row - 120) <= 6 and abs(column - 90) <= 6
    assert window.text().count("?") > 20
    window.click("Fit")
    assert cell(window, 120, 90) == point
