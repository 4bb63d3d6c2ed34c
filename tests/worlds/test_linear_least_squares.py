"""Least squares and memory on the linear system, against answers worked out another way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from agents.least_squares_q import least_squares_q
from simulator import Run
from simulator.common.errors import LearningStopped
from simulator.evaluation.greedy import error_of
from simulator.export.q_table import q_table
from simulator.run.timeline import Timeline
from tests.worlds.test_linear import ENTRIES, A, B, scipys_gain


def assert_acts_as_riccati(run, a, b, c, gamma=0.9, cost=1.0):
    """In an episode played out here, from the first step at which its memory is full."""
    act, state, exact = run.policy(), np.array([0.6, -0.8]), scipys_gain(a, b, gamma, cost)
    for step in range(5):
        action = act(c @ state)[0]
        if step >= run.settings["memory"]:
            assert action == pytest.approx(-exact @ state, rel=0.01)
        state = a @ state + b * action
    assert run.solved()


def test_a_fit_is_one_bellman_backup():
    z, both = np.random.default_rng(0).normal(size=(8, 3)), np.column_stack([A, B])
    fitted = least_squares_q(-np.eye(3), z, -(z * z).sum(axis=1), z @ both.T, gamma=0.5)
    assert_allclose(fitted, -np.eye(3) - 0.5 * both.T @ both, atol=1e-12)


@pytest.mark.parametrize("c", [[[1, 0], [0, 1]], [[1, 0], [0, 0]], [[1, 2], [0.5, 1]]])
@pytest.mark.parametrize("radius", [0.5, 1.4, 3])
def test_random_systems_are_solved_on_the_defaults(radius, c):
    rng = np.random.default_rng(round(10 * radius))
    a, b = rng.uniform(-1, 1, (2, 2)), rng.uniform(-2, 2, 2)
    a *= radius / np.abs(np.linalg.eigvals(a)).max()
    names = *ENTRIES, "c11", "c12", "c21", "c22"
    run = Run("linear", **dict(zip(names, [*a.ravel(), *b, *np.ravel(c)], strict=True)))
    assert run.settings["memory"] == 2 - np.linalg.matrix_rank(c)
    run.train(80)
    assert_acts_as_riccati(run, a, b, np.array(c))


def test_spare_memory_does_no_harm_even_before_it_is_full():
    run = Run("linear", memory=2)
    run.train(80)
    assert_acts_as_riccati(run, A, B, np.eye(2))
    assert run.policy()([1, 2])[0] == pytest.approx(-scipys_gain(A, B) @ [1, 2])
    assert q_table(Timeline(run), print).header[3:6] == ["y1_1_ago", "y2_1_ago", "a_1_ago"]


def test_the_error_with_memory_is_that_of_the_actions_over_random_histories():
    run, rng = Run("linear:hidden"), np.random.default_rng(0)
    run.train(12)
    start, push = rng.normal(size=(20_000, 2)), rng.normal(size=20_000)
    state, policy = start @ A.T + np.outer(push, B), run.learner.policy()
    taken = -np.column_stack([state * [1, 0], start * [1, 0], push]) @ policy.gain
    best = -state @ scipys_gain(A, B)
    error = np.linalg.norm(taken - best) / np.linalg.norm(best)
    assert 0.05 < error < 1 and error_of(run.world, policy) == pytest.approx(error, rel=0.03)


def test_nothing_stale_is_fitted_after_a_change():
    run, hidden = Run("linear:hidden"), np.diag([1, 0])
    run.train(45)
    run.set(gamma=0.6)
    assert len(run.arrays()["transitions"]) == 42  # all but the first of each episode
    run.set(b1=0.7)
    run.train(7)
    run.shove((0.5, 0.5))
    run.train(30)
    assert_acts_as_riccati(run, A, np.array([0.7, 0.5]), hidden, 0.6)
    run.set(action_cost=3)
    run.train(30)
    assert_acts_as_riccati(run, A, np.array([0.7, 0.5]), hidden, 0.6, 3)
    run.set(c22=1)
    run.train(30)
    assert_acts_as_riccati(run, A, np.array([0.7, 0.5]), np.eye(2), 0.6, 3)


def test_without_random_actions_it_neither_learns_nor_forgets():
    run = Run("linear", epsilon=0)
    run.train(30)
    assert not run.learner.h.any() and "more random actions" in run.step().equation.remark
    run.set(epsilon=1)
    run.train(30)
    run.set(epsilon=0)
    run.train(300)
    assert_acts_as_riccati(run, A, B, np.eye(2))


@pytest.mark.parametrize("memory", [0, 1])
def test_the_equation_has_the_real_numbers(memory):
    run, misfits, past = Run("linear:hidden", memory=memory), [], []
    for number in range(18):
        before, step = run.learner.h, run.step()
        z = np.hstack([step.state, past * memory, step.action])
        past = [*step.state, *step.action]
        if number < memory:
            assert "still filling" in step.equation.remark and step.new == step.old
            continue
        assert (step.old, step.new) == pytest.approx((z @ before @ z, z @ run.learner.h @ z))
        terms = {term.symbol: term.value for term in step.equation.lines[1]}
        if "off target by" in terms:
            assert terms["off target by"] == pytest.approx(step.new - step.target)
            misfits.append(abs(terms["off target by"]))
    assert (max(misfits) < 1e-9) == bool(memory)


def test_a_missing_memory_is_named_as_the_cause():
    with pytest.raises(LearningStopped, match="Set memory to 1"):
        Run("linear:hidden", memory=0, a11=2).train(2000)


def test_the_window_with_memory_and_either_method(open_window):
    window = open_window("linear:hidden", speed=2000)
    assert not window.ui.find("alpha")
    window.play_until(lambda: window.run.steps > 100)
    assert window.text().count(f"{scipys_gain(A, B)[1]:.4f}") == 2
    window.context.change({"method": "step-by-step", "memory": 0})
    window.settle()
    assert window.ui.find("alpha") and "Set memory to 1" in window.text()
