"""REINFORCE and actor-critic: by hand, against finite differences, and as whole runs."""

import csv
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.policy_gradient import improve
from simulator.common.errors import LearningStopped, QscopeError
from simulator.evaluation.answers import answer
from simulator.run.run import Run
from simulator.run.setup import set_up
from simulator.sweep.batch import learn_seeds

BOTH = pytest.mark.parametrize("agent", ["reinforce", "actor-critic"])
TEXTBOOK = {"alpha": 0.1, "entropy": 0, "value_alpha": 0.5, "scale_advantage": False}
LEFT, RIGHT = 0, 1


def drive(run, start, *actions):
    run.place(start - 1)  # states are named from 1
    return [run.step(action) for action in actions][-1]


def left_chance(run, state):
    return run.action_probabilities(state - 1)[LEFT]


def logistic(gap):
    return 1 / (1 + math.exp(-gap))


def v(run, *states):
    return run.learner.policy().learned_v([each - 1 for each in states]).tolist()


def compiled(run):
    if job := run.speed_up():
        job()
    return run


def test_actor_critic_by_hand():
    run = Run("rover", "actor-critic", **TEXTBOOK)
    exit_step = drive(run, 2, LEFT, LEFT)
    assert (exit_step.advantage, v(run, 1, 2)) == (100, [50, 0])
    assert str(exit_step.equation).endswith("50.0 ← 0.0 + 0.5 · 100.0")
    assert not run.arrays()["preferences"].any()  # an exit is no choice

    step = drive(run, 2, LEFT)  # A = 0 + 0.5 · 50 − 0, and each h moves by 0.1 · 25 · ½
    assert (step.advantage, v(run, 2)) == (25, [12.5])
    assert left_chance(run, 2) == pytest.approx(logistic(2.5))
    assert (step.before.values[LEFT], step.after.values[LEFT]) == (0.5, left_chance(run, 2))
    assert str(step.equation) == (
        "25.00 = 0.00 + 0.5 · 50.00 − 0.00\n1.25 = 0.1 ( 25.00 · 0.50 ) so 50.0% → 92.4%"
    )


def test_a_time_limit_is_no_ending_for_the_critic():
    run = Run("rover", "actor-critic", **TEXTBOOK)
    drive(run, 2, LEFT, LEFT)
    run.set(max_steps=1)
    step = drive(run, 2, LEFT)
    assert step.truncated and step.advantage == 25


def test_reinforce_by_hand_without_gamma_to_the_t():
    run = Run("rover", "reinforce", **TEXTBOOK)
    assert not drive(run, 3, LEFT, LEFT).equation.lines
    assert not run.arrays()["preferences"].any()
    step = run.step()
    assert [credit.value for credit in step.credited] == [25, 50, 100]
    assert v(run, 3, 2, 1) == [12.5, 25, 50]
    assert left_chance(run, 3) == pytest.approx(logistic(2.5))
    assert left_chance(run, 2) == pytest.approx(logistic(5))
    assert step.revision.after.values[LEFT] == pytest.approx(logistic(2.5))

    # G = 40 / 8 is less than the baseline, so a move that was paid becomes less likely.
    step = drive(run, 3, RIGHT, RIGHT, RIGHT, RIGHT)
    assert step.advantage == 5 - 12.5
    assert left_chance(run, 3) == pytest.approx(logistic(2.5 + 2 * 0.75 * logistic(2.5)))


def test_without_a_baseline_the_advantage_is_the_return():
    run = Run("rover", "reinforce", baseline=False, **TEXTBOOK)
    assert [drive(run, 3, LEFT, LEFT, LEFT).advantage for _ in range(2)] == [25, 25]
    assert run.learner.policy().learned_v([0]) is None


def test_placing_drops_the_episode_and_a_new_gamma_counts_at_once():
    run = Run("rover", "reinforce", **TEXTBOOK)
    drive(run, 5, LEFT)
    drive(run, 3, LEFT, LEFT)
    run.set(gamma=0.9)
    assert [credit.value for credit in run.step().credited] == [81, 90, 100]
    assert left_chance(run, 5) == 0.5


def test_reinforce_on_the_bandit_is_the_gradient_bandit():
    run, preferences, baseline = Run("bandit", "reinforce"), np.zeros(10), 0.0
    for _ in range(50):
        step, chances = run.step(), np.exp(preferences) / np.exp(preferences).sum()
        preferences += 0.1 * (step.reward - baseline) * (np.eye(10)[step.action_index] - chances)
        baseline += 0.1 * (step.reward - baseline)
    np.testing.assert_allclose(run.arrays()["preferences"][0], preferences)


@pytest.fixture(scope="module")
def tiled_actor():
    return Run("mountain-car", "actor-critic", tilings=2, tiles=2, **TEXTBOOK).learner.actor


@settings(max_examples=25)
@given(
    st.lists(st.floats(-3, 3), min_size=6, max_size=6), st.integers(0, 2), st.floats(-5, 5),
    st.floats(0, 1),
)  # fmt: skip
def test_the_update_is_the_gradient(tiled_actor, weights, action, advantage, bonus):
    def objective(rows):
        chances = np.exp(rows.sum(axis=0)) / np.exp(rows.sum(axis=0)).sum()
        return advantage * np.log(chances[action]) - bonus * chances @ np.log(chances)

    rows, active = np.reshape(weights, (2, 3)), np.array([1, 11])
    nudges = 1e-5 * np.eye(6).reshape(6, 2, 3)
    slopes = [(objective(rows + each) - objective(rows - each)) / 2e-5 for each in nudges]
    actor = tiled_actor._replace(entropy_bonus=bonus)
    actor.preferences[active] = rows
    improve(actor, active, action, advantage, 2.0)  # each of two tiles takes α / 2
    np.testing.assert_allclose((actor.preferences[active] - rows).ravel(), slopes, atol=1e-6)


def test_the_baseline_keeps_the_mean_update_and_lowers_its_variance():
    """With γ = 1 the mean update is the gradient of the exact value of the starts."""
    chosen = TEXTBOOK | {"alpha": 1e-9, "gamma": 1, "value_alpha": 0.05}
    updates = {}
    for baseline in (False, True):
        run = Run("rover", "reinforce", baseline=baseline, **chosen)
        state, sums = 3, []
        for _ in range(700):
            run.train(episodes=1)
            sums.append(run.arrays()["preferences"][state, LEFT] / 1e-9)
        updates[baseline] = np.diff(sums)[100:]

    def value(preference):
        chances = np.full((run.world.model.size, 2), 0.5)
        chances[state] = logistic(preference), logistic(-preference)
        return answer(run.world, 1, chances, None).v[run.world.model.openings].mean()

    gradient = (value(1e-4) - value(-1e-4)) / 2e-4
    for each in updates.values():
        assert abs(each.mean() - gradient) < 3 * each.std() / math.sqrt(len(each))
    assert updates[True].var() < updates[False].var() / 3


@BOTH
def test_the_unit_of_reward_is_no_matter(agent):
    small, large = (Run("rover", agent, left_reward=100 * k, right_reward=40 * k) for k in (1, 512))
    small.train(300), large.train(300)
    assert small.arrays()["preferences"].any()
    np.testing.assert_array_equal(small.arrays()["preferences"], large.arrays()["preferences"])


@pytest.mark.parametrize(
    ("world", "agent"),
    [
        ("gridworld", "reinforce"),
        ("gridworld", "actor-critic"),
        pytest.param("mountain-car", "actor-critic", marks=pytest.mark.slow),
    ],
)
def test_single_steps_equal_the_compiled_loop_which_solves_the_world(world, agent):
    stepped, fast = Run(world, agent), compiled(Run(world, agent))
    for _ in range(250):
        stepped.step()
    fast.train(250)
    for name, array in stepped.arrays().items():
        np.testing.assert_array_equal(array, fast.arrays()[name], name)
    if fast.world.finite:
        fast.train(60_000)
        assert fast.solved()
    else:
        fast.train(100_000)
        steps = fast.steps
        fast.train(episodes=50)
        assert (fast.steps - steps) / 50 < 140


@BOTH
def test_the_rover_finds_the_far_reward_and_v_nears_that_of_its_policy(agent):
    run = compiled(Run("rover", agent, value_alpha=0.01))
    run.train(30_000)
    states, policy = np.arange(run.world.model.size), run.learner.policy()
    true = answer(run.world, 0.5, policy.chances(states), None).v
    assert run.solved()
    np.testing.assert_allclose(policy.learned_v(states), true, atol=1.5)


@BOTH
def test_a_missing_action_is_never_taken_and_a_saved_run_goes_on_alike(agent, tmp_path):
    run = Run("mdp:max-bias", agent)
    run.train(201)
    run.save(tmp_path / "run.qscope")
    loaded = Run.load(tmp_path / "run.qscope")
    run.train(100), loaded.train(100)
    np.testing.assert_array_equal(run.arrays()["preferences"], loaded.arrays()["preferences"])
    missing = ~run.world.allowed
    assert not run.arrays()["visits"][missing].any()
    assert not run.learner.policy().chances(np.arange(len(missing)))[missing].any()


@pytest.mark.parametrize(
    ("name", "value"),
    [("preferences", -math.inf), ("v", math.nan), ("largest_advantage", -1), ("moves_rows", 99)],
)
def test_arrays_that_it_could_not_have_made_are_refused(name, value):
    run = Run("rover", "reinforce")
    drive(run, 4, LEFT)
    run.learner.check()
    run.arrays()[name].flat[0] = value
    with pytest.raises((QscopeError, ValueError)):
        run.learner.check()


@BOTH
def test_extreme_sliders_leave_it_finite_and_a_broken_value_stops_it(agent):
    extremes = {"alpha": 100, "entropy": 1, "value_alpha": 1, "gamma": 1, "left_reward": 1e6}
    run = Run("rover", agent, scale_advantage=False, **extremes)
    run.train(500)
    run.learner.check()
    assert str(run.step().equation).count("?") == 0
    before = run.arrays()["preferences"].copy()
    run.arrays()["v"][:] = math.nan
    with pytest.raises(LearningStopped, match="not a finite number"):
        run.train(500)
    np.testing.assert_array_equal(run.arrays()["preferences"], before)


@BOTH
def test_it_keeps_what_it_knew_on_a_larger_map(agent):
    run = Run("gridworld", agent)
    run.train(500)
    layout, before = run.world.layout, run.arrays()["preferences"].copy()
    larger = layout.resized(5, 6)
    old_rows, new_rows = layout.surviving(larger)
    run.edit(larger)
    np.testing.assert_array_equal(run.arrays()["preferences"][new_rows], before[old_rows])
    run.train(300)
    run.learner.check()


@pytest.mark.slow
def test_many_runs_measure_its_moves():
    setup = set_up("rover", "reinforce", 0, {})
    curves = learn_seeds(setup, range(3), "step", 2000, "best-action").curves
    assert curves[:, -10:].mean() > 75


def test_preferences_are_never_measured_as_if_they_were_q():
    with pytest.raises(QscopeError, match="no measure 'distance'"):
        learn_seeds(set_up("rover", "reinforce", 0, {}), range(3), "step", 2000, "distance")


def test_its_probabilities_are_exported(qscope, tmp_path):
    run = Run("rover", "actor-critic")
    run.train(200)
    run.save(tmp_path / "run.qscope")
    assert qscope(f"export {tmp_path}/run.qscope {tmp_path}/p.csv --what policy")[0] == 0
    with (tmp_path / "p.csv").open(encoding="utf-8-sig") as file:
        rows = {(row["state"], row["action"]): row for row in csv.DictReader(file)}
    assert len(rows) == 8
    assert float(rows["4", "left"]["probability"]) == pytest.approx(left_chance(run, 4))
    assert float(rows["4", "left"]["v_star"]) == 12.5


def test_the_window_sets_the_true_values_beside_the_critic(open_window):
    window = open_window("rover", "actor-critic")
    window.until(lambda: window.ui.find("true V at state 2"))
    # At random, V(2) = (100 + V(3)) / 4, and so on along the line.
    equations = np.eye(4) - (np.eye(4, k=1) + np.eye(4, k=-1)) / 4
    true = np.linalg.solve(equations, [25, 0, 0, 10])[0]
    tip = window.ui.find("true V at state 2").tip
    assert f"best policy 50, its policy {true:.2f}, learned V 0" in tip
