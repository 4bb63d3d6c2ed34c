"""What the panels of the linear system say while Q is unfinished or unusual."""

import numpy as np

from simulator import Run
from simulator.ui.painters.linear.facts import _largest


def test_random_moves_need_only_more_steps():
    run = Run("linear:hidden", epsilon=1)
    remarks = [run.step().equation.remark for _ in range(11)]
    assert all("needs more steps" in each for each in remarks[1:10])
    assert "All 10 kept steps" in remarks[10]


def test_the_largest_eigenvalues_are_written_out():
    assert _largest(np.array([0.7 - 0.2j, 0.7 + 0.2j, 0.01])) == "0.7 ± 0.2i, …"
    assert _largest(np.array([0.9, 0.1 + 0.2j, 0.1 - 0.2j])) == "0.9, …"
    assert _largest(np.array([0.9, 0.5])) == "0.9, 0.5"


def test_the_action_curve_claims_no_false_peak(open_window):
    window = open_window("linear")
    assert "Q has no peak" in window.text() and "best a =" not in window.text()
    window.press(*"n" * 8)
    assert "best a =" in window.text()
