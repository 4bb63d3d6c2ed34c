"""Softmax and UCB beside ε-greedy, and the chances with which any agent acts."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from saved_runs import description

from agents.behaviour import (
    EPSILON_GREEDY,
    SOFTMAX,
    UCB,
    Exploration,
    chances,
    explore,
    matching_epsilon,
)
from agents.expected_sarsa import expected_sarsa
from agents.exploration import MISSING
from agents.rule import Transition
from simulator import Run
from simulator.analysis.stall import diagnose
from simulator.common.errors import QscopeError
from simulator.evaluation.exact_solution import solve
from simulator.learners import AGENTS
from simulator.run.saving.migrations import migrated

WAYS = "epsilon-greedy", "softmax", "ucb"
VALUES, TRIES = np.array([0, MISSING, math.log(3), math.log(3)]), np.array([1, 0, 4, 4])


@pytest.mark.parametrize(
    ("exploration", "wanted"),
    [
        (Exploration(EPSILON_GREEDY), [0.1, 0, 0.45, 0.45]),
        (Exploration(SOFTMAX, temperature=0.5), [1 / 19, 0, 9 / 19, 9 / 19]),
        # On visit 10 the bonuses are c √(ln 10) and half that: the first wins from c = 1.448 on.
        (Exploration(UCB, ucb_c=1.45), [1, 0, 0, 0]),
        (Exploration(UCB, ucb_c=1.44), [0, 0, 0.5, 0.5]),
    ],
)
def test_actions_are_drawn_with_the_chances_worked_out_by_hand(exploration, wanted):
    rng = np.random.default_rng(0)
    drawn = [explore(exploration, VALUES, TRIES, 0.3, rng)[0] for _ in range(4000)]
    assert_allclose(chances(exploration, VALUES, TRIES, 0.3), wanted)
    assert_allclose(np.bincount(drawn, minlength=4) / 4000, wanted, atol=0.025)
    assert 1 not in drawn


@given(
    st.lists(st.tuples(st.floats(-50, 50) | st.just(MISSING), st.integers(0, 9)), max_size=5),
    st.sampled_from([EPSILON_GREEDY, SOFTMAX, UCB]),
)
def test_expected_sarsa_averages_under_the_policy_in_use(actions, method):
    values, tries = map(np.array, zip((1.0, 2), *actions, strict=True))
    exploration = Exploration(method, 3.0, 20.0)
    epsilon = matching_epsilon(exploration, values, tries, 0.2)
    update = expected_sarsa(values[None], Transition(0, 0, 0, 0, 0, False), 1, 1, epsilon)
    there = values != MISSING
    wanted = chances(exploration, values, tries, 0.2)[there] @ values[there]
    assert update.next_value == pytest.approx(wanted, abs=1e-9)


def test_a_rule_of_ones_own_written_for_epsilon_greedy_expects_under_softmax(tmp_path):
    (rule := tmp_path / "mine.py").write_text(
        "from agents.rule import Update\n"
        "def rule(q, step, alpha, gamma, epsilon):\n"
        "    old, row = q[step.state, step.action], q[step.next_state]\n"
        "    ahead = (epsilon * row.mean() + (1 - epsilon) * row.max()) * (not step.terminated)\n"
        "    target = step.reward + gamma * ahead\n"
        "    return Update(old, ahead, target, target - old, old + alpha * (target - old))\n"
    )
    for agent in ("expected-sarsa", str(rule)):
        run = Run("mdp:racing", agent, exploration="softmax", temperature=2)
        run.train(steps=200)
        run.place("cool")
        q = run.q_values("cool")
        step, weights = run.step("slow"), np.exp(q / 2)
        assert step.target == pytest.approx(1 + run.settings["gamma"] * weights @ q / weights.sum())
        assert f"Expected: {weights[0] / weights.sum():.2g}·" in step.equation.remark


@pytest.mark.parametrize(
    ("agent", "settings"),
    [("q-learning", {"exploration": way, "ucb_c": 9}) for way in WAYS] + [("dqn", {"width": 8})],
)
def test_action_probabilities_are_how_often_it_takes_each_action(agent, settings):
    run = Run("rover", agent, epsilon=0.4, **settings)
    run.train(steps=40)
    run.place()
    start = run.state
    wanted, taken = run.action_probabilities(start), np.zeros(2)
    learner, rng = run.learner, np.random.default_rng(0)
    for _ in range(1500):
        if agent == "dqn":
            action, _ = learner.choose(run.world.state_of(start), [0.4, 0])
        else:
            action, _ = learner._functions.choose(learner.table, start, (0.4, 0), rng)
        taken[action] += 1
    assert_allclose(taken / 1500, wanted, atol=0.04)


def test_a_planner_is_greedy_and_a_continuous_action_has_no_probabilities():
    run = Run("mdp:racing", "value-iteration")
    run.train(episodes=50)
    assert_array_equal(run.action_probabilities("cool"), [0, 1])
    with pytest.raises(QscopeError, match="no finite set of actions"):
        (run := Run("linear")).action_probabilities(run.state)


def test_the_story_gives_the_real_numbers():
    run = Run("mdp:racing", exploration="ucb", alpha=1, gamma=0, ucb_c=2)
    assert "yet to try" in Run(run.setup.again()).step().story
    for action in ("slow", "fast"):
        run.place("cool")
        run.step(action)
    run.place("cool")
    step = run.step()  # 2 √(ln 3) = 2.096
    assert step.choice == "ucb" and "Q 2 + bonus 2.1" in step.story
    run.set(exploration="softmax", temperature=0.01)
    run.place("cool")
    assert "a chance of 100%" in run.step().story
    with pytest.raises(QscopeError, match="raise temperature"):
        run.explore_again()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "expected-sarsa"])
def test_a_missing_action_is_never_taken_or_learned(agent, way, tmp_path):
    extras = {"trace_decay": 0.5, "planning_steps": 2, "initial_q": 1}
    run = Run("mdp:max-bias", agent, exploration=way, **extras)
    run.train(steps=100)
    run.save(tmp_path / "run.qscope")
    learned, allowed = Run.load(tmp_path / "run.qscope").arrays(), run.world.allowed
    assert_array_equal(np.isfinite(learned["q"]), allowed)
    assert not learned["counts_visits"][~allowed].any()


@pytest.mark.parametrize(
    ("agent", "settings"),
    [("q-learning", {}), ("expected-sarsa", {"planning_steps": 2}), ("sarsa", {"n_step": 3})],
)
def test_compiled_and_single_steps_agree_through_every_switch(agent, settings):
    fast, slow = (Run("gridworld", agent, 3, **settings) for _ in range(2))
    for way in WAYS:
        fast.set(exploration=way)
        slow.set(exploration=way)
        if job := fast.speed_up():
            job()
        fast.advance(120)
        for _ in range(120):
            slow.step()
    for name, array in fast.arrays().items():
        assert_array_equal(array, slow.arrays()[name], name)


def test_n_steps_of_sarsa_by_hand_and_across_a_save(tmp_path):
    run = Run("mdp:racing", "sarsa", n_step=3, gamma=0.5, alpha=0.5, initial_q=8)
    assert [run.step("slow").new for _ in range(2)] == [8, 8]
    run.save(tmp_path / "run.qscope")
    step = Run.load(tmp_path / "run.qscope").step("slow")
    assert (step.target, step.new) == (1 + 0.5 + 0.25 + 1, 8 + 0.5 * (2.75 - 8))


def test_only_sarsa_keeps_its_n():
    run, chosen = Run("rover"), {"n_step": 3, "alpha": 0.5}
    assert AGENTS["q-learning"].inherited(AGENTS["sarsa"], run.world, chosen) == {"alpha": 0.5}


def test_a_constructors_temperature_in_an_older_file_does_not_become_softmaxs():
    data = description(Path(__file__).parents[1] / "saved" / "format-3-table.qscope")
    for part in ("chosen", "defaults", "settings"):
        data[part]["temperature"] = 30
    new = migrated(data)
    for part in ("chosen", "defaults", "settings"):
        assert new[part]["env_temperature"] == 30 and "temperature" not in new[part]


@pytest.mark.parametrize(
    ("agent", "tries", "remedy"),
    [
        ("expected-sarsa", 5000, {"temperature": 1}),
        ("q-learning", 0, {"exploration": "epsilon-greedy", "epsilon": 1.0}),
    ],
)
def test_advice_on_a_stall_suits_softmax(agent, tries, remedy):
    run = Run("mdp:racing", agent, exploration="softmax", temperature=10, random_starts=True)
    run.train(steps=1500)
    solution = solve(run.world, run.settings["gamma"])
    worst = solution.distance(run.learner.estimate())
    stall = diagnose(run, solution, worst, np.full(solution.q.shape, tries))
    assert stall.settings == remedy


@pytest.mark.parametrize("agent", [name for name, kind in AGENTS.items() if not kind.continuous])
def test_every_agent_shares_its_chances_among_the_actions_that_a_state_has(agent):
    run = Run("mdp:max-bias", agent)
    run.train(steps=10)
    for state, has in (("A", slice(2)), ("B", slice(2, None))):
        shares = run.action_probabilities(state)
        assert shares[has].sum() == pytest.approx(1) == shares.sum()


def test_sarsa_under_ucb_counts_a_move_before_it_picks_the_next():
    for seed in range(6):
        run = Run("mdp:racing", "sarsa", seed, exploration="ucb")
        run.step("slow")  # which stays in the same state
        assert run.step().action_index == 1
