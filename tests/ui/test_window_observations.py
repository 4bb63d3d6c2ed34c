"""States with many numbers, long names or wide ranges, in the window."""

import numpy as np
import pytest
from gymnasium import spaces
from numpy.testing import assert_array_equal
from observed import Quiz, Seek

from simulator import Run
from simulator.evaluation.slices import slice_through
from simulator.ui.parts.slice_axes import SliceAxes

WIDE = Quiz(spaces.Box(0, 90_000, (1,), int), [7], [80_000])
BYTES = Quiz(spaces.Box(0, 255, (2,), np.uint8), [3, 40], [5, 41])
MANY = Quiz(spaces.Box(0, 255, (10, 15), np.uint8), *np.eye(2, 150, 70).reshape(2, 10, 15))


@pytest.mark.parametrize(
    ("env", "agent"),
    [(WIDE, "sarsa"), (WIDE, "dqn"), (BYTES, "sarsa"), (MANY, "dqn"), (Seek(), "sarsa")],
)
def test_every_view_draws_around_the_present_state(open_window, env, agent):
    window = open_window(env, agent, size=(1280, 720))
    for view in window.painter.views():
        window.press("n")
        window.click(view)
        axes = SliceAxes(window.context)
        assert axes.across.low < axes.live[axes.options.axes[0]] < axes.across.high


def test_the_numbers_that_change_come_first(open_window):
    window = open_window(MANY, size=(1280, 720))
    assert SliceAxes(window.context).options.axes == (70, 71)
    assert "s[4,10]" in window.text() and " more" in window.text()


def test_a_slice_of_bytes_shows_the_rows_in_use():
    run = Run(BYTES, "q-learning")
    run.train(300)
    cut = slice_through(run.world, run.learner.estimate(), (3, 40), (0, 1))
    assert cut.states[0].tolist() == [[3, 41], [4, 41], [5, 41]]
    assert_array_equal(cut.q, [[run.q_values(state) for state in row] for row in cut.states])
