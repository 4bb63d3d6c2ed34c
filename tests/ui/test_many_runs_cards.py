"""The paths and the map of settings, under the curves of Many runs."""

import numpy as np
import pygame
import pytest

from simulator.analysis.paths import never_arriving, scattered
from simulator.session.commands import many_runs, messages
from simulator.sweep.many_runs import Comparison
from simulator.ui.painters import painter_of
from simulator.ui.panels.many_runs.settings_map import ring_span, robust_range
from simulator.ui.panels.many_runs.shared import Pointed
from simulator.ui.toolkit.strokes import overlaid
from simulator.worlds.gridworld.world import Gridworld
from tests.support.window import Window


@pytest.fixture
def window():
    window = Window("gridworld:cliff", "sarsa", epsilon=0.1, alpha=0.5)
    compared = (Comparison("q-learning"),)
    window.context.command(many_runs.show, True)()
    window.context.command(many_runs.change, runs=4, length=200, comparisons=compared)()
    window.settle()
    window.until(lambda: (figure := view_of(window).figure) and figure.done, 0.02)
    window.text()
    yield window
    window.context.close()


def view_of(window):
    return window.context.snapshot.many_runs


def test_a_path_is_named_when_pointed_at_and_opens_when_clicked(window):
    area = window.ui.find("paths").rect
    # Only Q-learning walks along the edge, in the third of the four rows.
    edge = area.centerx, area.centery + 0.62 * min(area.width / 12, area.height / 4)
    said = window.hover_text(edge)
    window.text()
    series, seed = window.context.kept(Pointed).run
    assert series == 1 and f"Q-learning, seed {seed}: 13 steps" in said
    drawn = view_of(window).figure.series[1].paths[seed]
    window.click(edge)
    window.until(lambda: view_of(window) is None)
    assert (window.run.agent.name, window.run.setup.seed) == ("q-learning", seed)
    window.until(lambda: window.run.episodes == 200)
    window.text()
    assert tuple(painter_of(window.context).path.states) == drawn


def test_a_cell_of_the_map_is_read_and_moves_both_sliders(window):
    window.until(lambda: (found := view_of(window).settings_map) and found.runs[0, 0], 0.02)
    window.text()
    found, area = view_of(window).settings_map, window.ui.find("map of settings").rect
    window.context.command(messages.complain, "A notice")()
    window.settle()
    assert "A notice" in window.text() and window.ui.find("map of settings").rect == area
    corner = area.left + 3, area.bottom - 3
    said = window.hover_text(corner).replace("−", "-")
    assert float(said.split("\n")[0].split()[-1]) == pytest.approx(found.results[0, 0], rel=0.01)
    window.click((area.left + 3, area.top + 3))
    settings = window.run.settings
    assert (settings["alpha"], settings["epsilon"]) == (found.across[0], found.up[-1])
    window.until(lambda: window.ui.find("map up"))
    window.click("map up", "menu Learning rate α")
    assert view_of(window).options.mapped == ("epsilon", "alpha")


def test_paths_keep_to_their_cells_and_those_that_go_round_are_counted():
    world, arrives, goes_round = Gridworld(), (8, 4, 0, 1, 2, 3), (8, 9, 8)
    paths = scattered(world, [arrives, goes_round, arrives], 6, 7)
    assert paths.of(2).astype(int).tolist() == [[0, 2], [0, 1], [0, 0], [1, 0], [2, 0], [3, 0]]
    assert paths.nearest(np.array([1.5, 2.5]))[1] == 1
    assert never_arriving(world, ["SARSA"], [paths]) == "Never arrive: 1 of 3."


def test_strokes_grow_bolder_as_layers_of_ink_do():
    starts = np.array([(2, 3.5), (2, 7.5), (2, 7.5)])
    picture = overlaid((20, 10), starts, np.add(starts, (15, 0)), 1, (9, 9, 9), 0.5)
    assert pygame.surfarray.array_alpha(picture)[9].tolist() == [0, 0, 0, 127, 0, 0, 0, 191, 0, 0]


def test_the_ring_covers_the_values_that_a_falling_setting_passes():
    values = 0, 0.1, 0.2, 0.5
    falling = {"epsilon": 1, "epsilon_schedule": "linear", "epsilon_end": 0.1, "epsilon_steps": 9}
    assert ring_span(falling, "epsilon", values) == (1, 3)
    held = falling | {"epsilon": 0.2, "epsilon_schedule": "constant"}
    assert ring_span(held, "epsilon", values) == (2, 2)


def test_one_disaster_does_not_stretch_the_colours():
    low, high = robust_range(np.array([*range(-60, -20), -5000, np.nan]))
    assert -100 <= low <= -60 and -21 <= high <= -20
