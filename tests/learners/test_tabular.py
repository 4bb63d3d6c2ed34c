"""Q-learning with a table."""

from collections import Counter

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from processes import output_of
from reference import BERKELEY_V, ROVER_Q, RUSSELL_NORVIG_V

from agents.bins import Bins, cell_of
from agents.exploration import action_probabilities, epsilon_greedy
from agents.q_learning import q_learning
from agents.rule import Transition, Update
from simulator import LearningStopped, Run

SETTLING = {
    "epsilon": 1, "alpha": 0.1, "alpha_schedule": "exponential", "alpha_end": 0.00002,
    "alpha_steps": 4_000_000,
}  # fmt: skip


def learned(run):
    return np.array([run.q_values(state) for state in run.world.states])


@pytest.mark.parametrize(
    ("terminated", "update"), [(False, Update(2, 8, 5, 3, 2.75)), (True, Update(2, 0, 1, -1, 1.75))]
)
def test_one_update_by_hand(terminated, update):
    q = np.array([[0.0, 2], [8, 4]])
    assert q_learning(q, Transition(0, 1, 1.0, 1, 1, terminated), 0.25, 0.5, 0.1) == update


@pytest.mark.parametrize(("gamma", "slip"), ROVER_Q)
def test_the_rover_learns_the_lectures_values(gamma, slip):
    run = Run("rover", gamma=gamma, slip=slip, **SETTLING)
    run.train(5_000_000)
    assert_allclose(learned(run)[1:5], ROVER_Q[gamma, slip], atol=0.2 if slip else 1e-6)


@pytest.mark.parametrize(
    ("gamma", "step", "values"), [(0.9, 0, BERKELEY_V), (1, -0.04, RUSSELL_NORVIG_V)]
)
def test_the_gridworld_learns_the_textbooks_values(gamma, step, values):
    run = Run("gridworld", gamma=gamma, step_reward=step, **SETTLING)
    assert run.solved() is False
    run.train(5_000_000)
    assert_allclose(learned(run).max(axis=1), values, atol=0.02)
    assert run.solved() is True


def test_state_five_turns_round_when_the_rover_grows_patient():
    run = Run("rover")
    run.train(5000)
    assert_allclose(run.q_values("5"), [6.25, 20], atol=0.05)
    run.set(gamma=0.9)
    assert run.solved() is False
    run.train(10_000)
    assert_allclose(run.q_values("5"), [65.61, 36], atol=0.05)
    assert run.solved() is True


def test_a_step_reports_the_update_that_was_made():
    run = Run("gridworld", alpha=0.25, gamma=0.8, step_reward=-0.1)
    for _ in range(500):
        before = {state: run.q_values(state) for state in run.world.states}
        step = run.step()
        target = step.reward + (0 if step.terminated else 0.8 * before[step.next_state].max())
        old = before[step.state][step.action]
        assert (step.old, step.target, step.td_error) == (old, target, target - old)
        assert step.new == run.q_values(step.state)[step.action] == old + 0.25 * (target - old)


def test_a_time_limit_is_not_an_ending():
    run = Run("gridworld", slip=0, step_reward=1, gamma=0.8, alpha=1, max_steps=1)
    steps = [run.step("left") for _ in range(200)]  # into the wall, so it never leaves the start
    assert all(step.truncated and not step.terminated for step in steps)
    assert steps[-1].new == pytest.approx(1 / (1 - 0.8))


@pytest.mark.parametrize(
    ("values", "epsilon", "chances"),
    [
        ([0, 0, 0, 0], 0, [1 / 4] * 4),
        ([1, 3, 2, 3], 0, [0, 1 / 2, 0, 1 / 2]),
        ([-1, -1, -2, -1], 0, [1 / 3, 1 / 3, 0, 1 / 3]),
        ([0, 0, 5, 0], 0.4, [0.1, 0.1, 0.7, 0.1]),
    ],
)
def test_ties_and_random_moves_are_drawn_uniformly(values, epsilon, chances):
    rng = np.random.default_rng(0)
    counts = Counter(epsilon_greedy(values, epsilon, rng)[0] for _ in range(8000))
    assert_allclose([counts[action] / 8000 for action in range(4)], chances, rtol=0.1)
    assert_allclose(action_probabilities(np.array(values), epsilon), chances)


def test_bins_are_even_and_the_outer_ones_take_the_rest():
    bins = Bins(low=np.array([0.0, -1]), per_unit=np.array([2.0, 1.5]), counts=np.array([2, 3]))
    states = [(0.1, -0.9), (0.1, 0), (0.6, 0.9), (-50, 50), (50, -50)]
    assert [cell_of(bins, state) for state in states] == [0, 1, 5, 2, 3]


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("go", [Run.step, lambda run: run.train(100_000)])
def test_an_update_that_overflows_is_left_out(go):
    run = Run("rover", gamma=1, alpha=1)
    run.learner.table.q[:] = 1e308 * np.array([1, -1, 1, -1, 1, -1])[:, None]
    before = learned(run)
    with pytest.raises(LearningStopped, match="step 1:"):
        go(run)
    assert_array_equal(learned(run), before)


def test_a_table_needs_neither_torch_nor_a_window():
    script = """
import sys
from simulator import Run
for world in ("rover", "pendulum"):
    run = Run(world, "q-learning")
    run.step(), run.train(100), run.policy(), run.solved()
print(sorted({"torch", "pygame", "numba"} & sys.modules.keys()))
"""
    assert output_of("-c", script) == "[]"
