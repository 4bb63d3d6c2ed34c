"""What the tables' defaults promise."""

import pytest

from agents.bins import cell_of
from simulator import Run
from simulator.learners.table.bins import bins_of
from simulator.run.training import train_until_solved


def test_the_first_200_steps_on_the_default_grid_can_be_checked_with_one_alpha():
    run = Run("gridworld")
    run.train(200)
    assert run.settings["alpha"] == 0.5


def test_a_table_swings_the_pendulum_up_and_holds_it():
    pytest.importorskip("numba")
    run = Run("pendulum:swing-up", "q-learning")
    assert train_until_solved(run, steps=10_000_000).solved


def test_upright_is_inside_a_bin_of_the_swing_up():
    bins = bins_of(Run("pendulum:swing-up", "q-learning").world)
    assert cell_of(bins, (0, 0, -0.05, -0.1)) == cell_of(bins, (0, 0, 0.05, 0.1))
