"""The linear system and quadratic Q-learning, against answers worked out another way."""

import csv
import json

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import solve_discrete_are

from agents import quadratic_q as rule
from agents.experience import Experience
from simulator import QscopeError, Run
from simulator.cli import main
from simulator.common.errors import LearningStopped
from simulator.run.timeline import Timeline
from simulator.worlds.presets import presets_of

A, B = np.array([[0.9, 0.3], [-0.3, 0.9]]), np.array([0, 0.5])
ENTRIES = "a11", "a12", "a21", "a22", "b1", "b2"


def scipys_gain(a, b, gamma=0.9, cost=1.0):
    b = np.reshape(b, (2, 1))
    p = solve_discrete_are(gamma**0.5 * a, b, np.eye(2), [[cost / gamma]])
    return np.linalg.solve(cost + gamma * b.T @ p @ b, gamma * b.T @ p @ a)[0]


def gain_of(run):
    """Read off its behaviour, so in terms of what it observes."""
    act = run.policy()
    return -np.array([act(seen)[0] for seen in np.eye(2)])


def near(gain, exact):
    return np.linalg.norm(gain - exact) <= 0.01 * max(np.linalg.norm(exact), 1e-3)


def assert_same(run, other):
    assert (run.progress, run.scene) == (other.progress, other.scene)
    for name, array in run.arrays().items():
        assert_array_equal(array, other.arrays()[name], name)


def test_the_environment_follows_its_equations():
    env = gymnasium.make("qscope/Linear-v0", c12=0.5, c21=-1, action_cost=2)
    assert isinstance(env.action_space, gymnasium.spaces.Box)
    c = np.array([[1, 0.5], [-1, 1]])
    state = np.linalg.solve(c, env.reset(seed=0)[0])
    assert state @ state == pytest.approx(1)
    for action in (0.3, -1.0, 2.5):
        seen, reward, terminated, truncated, _ = env.step(np.array([action]))
        assert reward == pytest.approx(-state @ state - 2 * action**2)
        state = A @ state + B * action
        assert_allclose(seen, c @ state)
        assert not terminated and not truncated


def test_one_update_by_hand():
    h = np.array([[-2.0, 0, 0], [0, -3, -1], [0, -1, -2]])
    step = Experience(np.array([1.0, 0]), (1.0,), -2.0, np.array([0, 2.0]), False, False, 0)
    # Q(y′,a) = −12 − 4a − 2a², which peaks at a = −1.
    assert rule.quadratic_q(h, step, alpha=0.5, gamma=0.5) == (-4, -10, -7, -3, -5.5)


def test_q_moves_as_the_equation_says():
    run, damped = Run("linear", seed=1, epsilon_steps=100, method="step-by-step"), 0
    for _ in range(400):
        before = run.learner.estimate()
        step = run.step()
        z, terms = np.append(step.state, step.action), step.equation.lines[1]
        alpha = next(term.value for term in terms if term.symbol == "α")
        damped += alpha < 0.3
        assert (alpha == 0.3) == (z @ z >= 0.1**2)
        assert step.old == pytest.approx(z @ before.h @ z)
        assert step.new == pytest.approx(step.old + alpha * (step.target - step.old))
        assert step.new == pytest.approx(z @ run.learner.h @ z)
    assert damped


def test_the_exact_q_is_the_limit_of_bellmans_equation():
    both, h = np.column_stack([A, B]), -np.eye(3)
    for _ in range(500):
        v = h[:2, :2] - np.outer(h[2, :2], h[2, :2]) / h[2, 2]
        h = -np.diag([1, 1, 0.2]) + 0.95 * both.T @ v @ both
    run = Run("linear", gamma=0.95, action_cost=0.2)
    assert_allclose(run.world.exact.h, h)
    run.train(150)
    assert_allclose(run.learner.h, h, atol=1e-6)
    keyed = np.array([[0.3, -0.7, action] for action in (-0.5, 0, 0.5)])
    assert_allclose(run.q_values([0.3, -0.7]), ((keyed @ h) * keyed).sum(axis=1), atol=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_step_by_step_reaches_scipys_gain(seed):
    run = Run("linear", seed=seed, method="step-by-step")
    assert run.solved() is False
    run.train(600)
    assert near(gain_of(run), scipys_gain(A, B)) and run.solved()


hundredths = st.integers(-200, 200).map(lambda number: number / 100)


@given(st.tuples(*[hundredths] * 6), st.floats(0.05, 0.99), st.integers(0, 1000))
def test_random_stable_systems_reach_scipys_gain(entries, radius, seed):
    a, b = np.reshape(entries[:4], (2, 2)), np.array(entries[4:])
    a = a * radius / max(np.abs(np.linalg.eigvals(a)).max(), radius)
    run = Run(
        "linear",
        seed=seed,
        method="step-by-step",
        **dict(zip(ENTRIES, [*a.ravel(), *b], strict=True)),
    )
    exact = scipys_gain(a, b)
    while run.steps < 10_000 and not near(gain_of(run), exact):
        run.train(200)
    assert near(gain_of(run), exact) and run.solved()


def test_it_follows_a_change_of_the_system_and_of_gamma():
    run = Run("linear", method="step-by-step")
    run.train(600)
    run.set(b1=0.7, gamma=0.6)
    assert not run.solved()
    run.train(2000)
    assert near(gain_of(run), scipys_gain(A, [0.7, 0.5], 0.6)) and run.solved()


def test_without_exploring_or_a_step_size_it_learns_no_gain():
    for held in ("epsilon", "alpha"):
        run = Run("linear", method="step-by-step", **{held: 0})
        run.train(500)
        assert not gain_of(run).any()


def test_step_by_step_on_the_presets():
    run = Run("linear:unstable", method="step-by-step")
    run.train(2000)
    assert near(gain_of(run), scipys_gain(A + 0.15 * np.eye(2), B))

    run = Run("linear:mixed", method="step-by-step")
    run.train(1000)
    assert near(gain_of(run) @ [[1, 0.5], [-1, 1]], scipys_gain(A, B)) and run.solved()

    run, gains = Run("linear:hidden", method="step-by-step", memory=0), []
    for _ in range(20):
        run.train(100)
        gains.append(gain_of(run))
    assert np.ptp(gains[10:], axis=0)[0] > 0.1 and not np.array(gains)[:, 1].any()
    assert run.solved() is False


@pytest.mark.parametrize("method", ["least-squares", "step-by-step"])
def test_divergence_stops_with_a_reason_and_keeps_finite_numbers(method):
    run = Run("linear:out-of-reach", method=method)
    with pytest.raises(LearningStopped, match=r"growing without bound.*B cannot reach"):
        run.train(5000)
    assert np.isfinite(run.learner.h).all()
    assert run.world.exact is None and run.solved() is False


def test_running_away_cuts_the_episode_off_and_still_counts_what_follows():
    run = Run("linear")
    run.train(30)
    step = run.step(200)
    assert (step.terminated, step.truncated) == (False, True)
    assert step.target < step.reward and "ran away" in step.story


@pytest.mark.parametrize("action", [-1, 0.3, np.array([0.3]), "0,3"])
def test_any_number_is_an_action(action):
    run = Run("linear")
    run.place((1, 0))
    step, number = run.step(action), -1 if isinstance(action, int) else 0.3
    assert (step.choice, step.action.tolist()) == ("user", [number])
    assert_allclose(step.next_state, A[:, 0] + B * number)


@pytest.mark.parametrize("action", ["left", np.nan, 1e300, [1, 2]])
def test_other_things_are_not(action):
    with pytest.raises(QscopeError, match="an action is one number"):
        Run("linear").step(action)


@pytest.mark.parametrize(
    ("world", "agent", "reason"),
    [
        *(("linear", agent, "a finite set") for agent in ("sarsa", "dqn", "value-iteration")),
        *((world, "quadratic-q", "a continuous action") for world in ("rover", "pendulum")),
    ],
)
def test_agents_that_do_not_fit_are_refused(world, agent, reason):
    with pytest.raises(QscopeError, match=f"it needs {reason}"):
        Run(world, agent)


def test_steps_and_slices_give_the_same_bits():
    whole, stepped, sliced = (Run("linear", seed=3) for _ in range(3))
    whole.train(210)
    for _ in range(210):
        stepped.step()
    for _ in range(30):
        sliced.train(7)
        sliced.solved()
    assert_same(whole, stepped)
    assert_same(whole, sliced)


@pytest.mark.parametrize("method", ["least-squares", "step-by-step"])
@pytest.mark.parametrize("world", ["linear", "linear:hidden"])
def test_saving_and_replaying_keep_the_whole_state(world, method, tmp_path):
    run = Run(world, seed=2, method=method)
    run.train(45)
    run.step(1 / 3)
    run.place((0.2, -0.9))
    run.train(3)
    run.shove((0.1, 0.4))
    run.train(4)
    run.set(a12=0.1)
    run.train(1)
    run.save(tmp_path / "run.qscope")
    loaded = Run.load(tmp_path / "run.qscope")
    assert_same(run, loaded)
    replay = Timeline(loaded).copy()
    replay.jump_toward(0)
    while replay.run.steps < run.steps:
        replay.replay_toward(run.steps, 10)
    assert_same(run, replay.run)
    run.train(50)
    loaded.train(50)
    assert_same(run, loaded)


def test_the_command_line(tmp_path, capsys):
    def said(*words):
        main([*map(str, words)])
        return capsys.readouterr().out

    def rows(what):
        said("export", saved, tmp_path / "out.csv", "--what", what)
        return list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))

    saved = tmp_path / "run.qscope"
    words = "train", "linear", "--set", "a11=0.5", "--until-solved", "--save", saved, "--json"
    assert json.loads(said(*words))["solved"] is True
    assert -5 < json.loads(said("evaluate", saved, "--json"))["mean_return"] < -1
    assert float(rows("q")[2]["a"]) == Run.load(saved).learner.h[2, 2]
    for row in rows("steps"):
        cost = sum(float(row[name]) ** 2 for name in ("y1", "y2", "action"))
        assert float(row["reward"]) == pytest.approx(-cost)


def test_acting_and_dragging_in_the_window(open_window):
    window = open_window("linear")
    window.press("left")
    assert window.run.step.action.tolist() == [-0.5]
    curve = window.ui.find("action curve").rect
    window.click((curve.left + 0.6 * curve.width, curve.centery))
    assert window.run.step.action[0] == pytest.approx(0.3, abs=0.011)
    assert "as you asked" in window.text()
    scene = window.ui.find("scene").rect
    window.drag(scene.center, (scene.centerx + min(scene.size) / 3, scene.centery))
    assert window.run.scene == pytest.approx((1, 0), abs=0.011)
    window.press("n", "b", "b")
    assert window.run.steps == 1


def test_editing_the_matrices_in_the_window(open_window):
    window = open_window("linear")
    window.enter("a11", 0.5)
    cell = window.ui.find("b1 value").rect
    window.drag(cell.center, (cell.centerx + 20, cell.centery), (cell.centerx + 40, cell.centery))
    assert (window.run.settings["a11"], window.run.settings["b1"]) == (0.5, pytest.approx(0.4))
    assert not window.ui.typing
    exact = scipys_gain(A - [[0.4, 0], [0, 0]], [0.4, 0.5])
    assert f"{exact[1]:.4f}" in window.text()
    window.press("h")
    assert f"{exact[1]:.4f}" not in window.text()
    window.click("agent")
    assert [choice.label for choice in window.ui.menu[2]] == ["Quadratic Q-learning"]


def test_learning_and_forking_in_the_window(open_window):
    window = open_window("rover", speed=2000)
    window.click("More", "menu Linear")
    window.play_until(lambda: window.run.evaluation and window.run.evaluation.solved)
    assert "✓ Solved" in window.text() and "GAIN ERROR" in window.text()
    window.press("f", "n")
    assert window.run.scene == window.run.rival.scene


def test_the_window_pauses_on_divergence(open_window):
    window = open_window("linear:out-of-reach", speed=2000)
    window.press("space")
    window.until(lambda: window.run.steps and not window.context.snapshot.playing)
    assert "growing without bound" in window.text() and "B cannot reach" in window.text()


def test_every_view_of_every_preset_is_drawn(open_window):
    window = open_window("linear", size=(1280, 720))
    for preset in presets_of("linear"):
        window.click("preset", f"menu {preset.title}")
        window.press("n", "right")
        for view in window.painter.views():
            window.click(view)
            assert "Riccati" in window.text()
