"""Advantages, contour lines, stripes, and the paid reward beside the score."""

import numpy as np
import pygame
import pytest
from pygame import FRect
from window import Window

from simulator.analysis.curves import SCORE_AND_REWARD, charts_of
from simulator.common.words import brief
from simulator.engine.history import SCORE, TOTAL
from simulator.evaluation.slices import Slice, advantage_range, usual_range
from simulator.ui.parts.slice_maps import SliceMaps
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.contours import contour_lines
from simulator.ui.toolkit.hatching import hatch
from simulator.ui.toolkit.theme import load_theme


@pytest.fixture(scope="module")
def window():
    """A table on the lander, paid for firing its main engine."""
    window = Window("lander", "q-learning", main_engine_reward=3)
    window.press("e")
    window.until(lambda: window.run.episodes == 1)
    window.settle()
    yield window
    window.app.close()


def test_an_advantage_is_measured_from_the_mean_of_the_actions_tried():
    q = np.array([[[101.0, 103.0, 108.0], [5.0, 9.0, 0.0]]])
    known = np.array([[[True, True, True], [True, True, False]]])
    cut = Slice(None, None, None, q, None, known, True)
    assert cut.advantages[known].tolist() == [-3, -1, 4, -2, 2]


def test_a_scale_ignores_rare_extremes_and_unvisited_cells():
    values = np.concatenate([np.linspace(-2, 2, 99), [-500], np.full(50, 900)])
    visited = np.arange(150) < 100
    assert usual_range(values, visited) == pytest.approx([-2, 2], abs=0.2)
    assert advantage_range(values, visited) == pytest.approx([-1.7, 1.7], abs=0.1)


def test_a_contour_lies_where_the_values_cross_its_level():
    values = np.tile(np.linspace(0, 8, 5), (4, 1))
    lines = contour_lines(values, [3, 20], FRect(100, 50, 80, 30))
    assert lines[20] == [] and lines[3][0][:, 0] == pytest.approx(130)
    assert sorted(lines[3][0][:, 1]) == pytest.approx([50, 60, 70, 80])


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_stripes_cover_only_what_is_unvisited_and_leave_its_colour_between_them(theme):
    canvas, colour = Canvas(pygame.Surface((80, 40), 0, 32), 1, load_theme(theme)), (86, 180, 240)
    canvas.fill(canvas.rect, colour)
    hatch(canvas, canvas.rect, np.array([[False, True]]))
    untouched = (pygame.surfarray.array3d(canvas.surface) == colour).all(axis=2)
    assert untouched[:40].all() and 0.4 < untouched[40:].mean() < 0.8


def test_the_lander_opens_on_its_scene_with_a_key_to_the_values(window):
    window.painter._made.clear()
    text = window.text()
    assert "the reward still to come" in text and "never visited" in text


def test_maps_show_advantages_until_q_is_asked_for(window):
    window.click("Heatmaps")
    assert "better than the mean of the actions" in window.text()
    scale = SliceMaps(window.context).action_scale
    assert scale.low in (0, -scale.high)
    window.click("Q")
    assert "the reward it expects, starting with that action" in window.text()


def test_a_changed_reward_is_charted_with_the_score(window):
    paid, score = window.run.record.episodes[0, [TOTAL, SCORE]]
    assert paid > score
    assert f"true score {brief(score)} reward paid {brief(paid)}" in window.text()


def test_the_standard_reward_is_charted_only_on_request(window):
    run = window.run
    standard = {**run.settings, "main_engine_reward": -0.3, "gamma": 0.5}
    assert charts_of(run.world, False, standard, ()).index(SCORE_AND_REWARD) == 1
