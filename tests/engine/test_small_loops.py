"""What only saves time must change no number."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from agents import table, tiled
from agents.step_size import RECIPROCALS, Counts, step_size
from simulator import Run


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "expected-sarsa"])
@pytest.mark.parametrize(
    ("world", "module"), [("gridworld", table), ("bandit", table), ("mountain-car", tiled)]
)
def test_the_simple_loop_learns_what_the_full_one_does(world, module, agent):
    simple, full = (Run(world, agent, 2, epsilon=0.3) for _ in range(2))
    functions = simple.learner._functions
    assert functions.learn is module.learn_simply
    full.learner._functions = functions._replace(choose=module.choose, learn=module.learn)
    simple.advance(450)
    full.advance(450)
    for name, array in simple.arrays().items():
        assert_array_equal(array, full.arrays()[name], name)


def test_a_looked_up_step_size_is_the_one_that_pow_gives():
    visits = np.arange(1, len(RECIPROCALS) + 3)[None]
    counts = Counts(visits, 0 * visits, 1.0)
    sizes = [step_size(counts, 0, action, 0.5) for action in range(visits.size)]
    assert sizes == [math.pow(n, -1.0) for n in visits[0].tolist()]
