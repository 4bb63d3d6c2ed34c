import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.bins import Bins
from agents.features import active_rows, active_tiles, tile_corners, tile_features
from simulator import Run
from simulator.common.errors import QscopeError
from simulator.engine import fast_loops

SQUARE = Bins(np.zeros(2), np.full(2, 4.0), np.array([4, 4]))  # from 0 to 1, four tiles across
inside = st.floats(0, 0.999)


@given(inside, inside, st.integers(1, 9))
def test_a_state_lies_in_one_tile_of_each_tiling(x, y, tilings):
    features = tile_features(SQUARE, tilings)
    active = active_tiles(features, (x, y))
    assert (active // features.size).tolist() == list(range(tilings))
    assert active.tolist() == active_rows(features, np.array([(x, y)]))[0].tolist()
    low, high = tile_corners(features, active)
    assert np.all((low - 1e-12 <= (x, y)) & (high + 1e-12 >= (x, y)))
    assert high - low == pytest.approx(np.full((tilings, 2), 0.25))


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "expected-sarsa"])
def test_an_update_by_hand_reaches_neighbours_by_the_tiles_that_they_share(agent):
    run = Run("mountain-car", agent, alpha=0.5, gamma=0.5, initial_q=-8)
    run.place((-0.5, 0.001))
    step = run.step("right")
    # δ = −1 + 0.5 · (−8) + 8 = 3, so Q moves by 1.5 and each of 8 weights by 0.1875.
    assert (step.old, step.target, step.new) == (-8, -5, -6.5)
    assert (step.tiles.before, step.tiles.after) == ((-1,) * 8, (-0.8125,) * 8)
    assert "α/8" in step.equation.remark
    for eighths in range(10):  # of a tile's width, each of which leaves one more tile behind
        q = run.q_values((-0.5 + eighths * 1.7 / 64, 0.001))
        assert q.tolist() == [-8, -8, -8 + 0.1875 * max(8 - eighths, 0)]


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "expected-sarsa"])
def test_the_update_is_the_gradient_of_the_squared_error_with_its_target_held(agent):
    run = Run("mountain-car", agent, alpha=0.3, epsilon=0.4, tilings=3, tiles=2)
    weights, policy = run.learner.arrays()["weights"], run.learner.policy(frozen=False)
    weights[:] = np.random.default_rng(0).normal(size=weights.shape)
    before, frozen = weights.copy(), run.learner.policy()
    step = run.step()
    ahead = frozen.q_at(step.next_state)
    next_value = {
        "q-learning": ahead.max(),
        "sarsa": ahead[step.next_actions[0]],
        "expected-sarsa": 0.6 * ahead.max() + 0.4 * ahead.mean(),
    }[agent]
    moved, gradient = weights - before, np.zeros_like(weights)
    for index in np.ndindex(weights.shape):
        for nudge in (1e-5, -1e-5):
            weights[:] = before
            weights[index] += nudge
            loss = (next_value - 1 - policy.q_at(step.state)[step.action]) ** 2 / 2
            gradient[index] += loss / (2 * nudge)
    assert moved == pytest.approx(-0.3 / 3 * gradient, abs=1e-8)
    assert np.count_nonzero(moved) == 3


def test_n_steps_move_the_tiles_of_the_state_that_was_left_then():
    run = Run("mountain-car", n_step=3, alpha=0.5)
    first, second, third = (run.step() for _ in range(3))
    assert first.tiles is second.tiles is None
    assert (third.target, third.tiles.action, third.tiles.share) == (-3, first.action, -1.5 / 8)
    assert run.q_values(first.state)[first.action] == -1.5


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "expected-sarsa"])
def test_one_tiling_is_a_table(agent):
    same = {"alpha": 0.5, "epsilon": 0.2, "hold": 1, "max_steps": 60, "trace_decay": 0}
    tiled = Run("mountain-car", agent, tilings=1, tiles=6, **same)
    table = Run("mountain-car", agent, features="bins", bins=6, **same)
    for run in (tiled, table):
        run.train(500)
    assert np.array_equal(tiled.learner.arrays()["weights"], table.learner.arrays()["q"])


@pytest.mark.parametrize(
    "settings",
    [{"epsilon": 0.1}, {"n_step": 4}, {"exploration": "ucb"}, {"exploration": "softmax"}],
)
def test_single_steps_the_compiled_loop_and_a_saved_run_agree(settings, tmp_path, monkeypatch):
    fast, slow = (Run("mountain-car", max_steps=70, **settings) for _ in range(2))
    if job := fast.speed_up():
        job()
    fast.train(101)
    fast.save(tmp_path / "car.qscope")
    fast = Run.load(tmp_path / "car.qscope")
    fast.train(99)
    monkeypatch.setattr(fast_loops, "compiled", {})
    for _ in range(200):
        slow.step()
    assert np.array_equal(fast.state, slow.state)
    for name, array in slow.learner.arrays().items():
        assert np.array_equal(array, fast.learner.arrays()[name]), name


def test_the_books_experiment():
    firsts, lasts = [], []
    for seed in range(40):
        run = Run("mountain-car", seed=seed, alpha=0.5, epsilon=0, max_steps=10**8)
        if job := run.speed_up():
            job()
        ends = []
        for episodes in (1, 399, 100):
            run.train(steps=200_000, episodes=episodes)
            ends.append(run.steps)
        firsts.append(ends[0])
        if run.episodes == 500:
            lasts.append((ends[2] - ends[1]) / 100)
    # With no random moves and no time limit, a rare run dithers in the valley for ever.
    assert len(lasts) >= 39
    for found, known in ((firsts, 1600), (lasts, 117)):  # the known means are of 30 runs
        error = np.std(found, ddof=1) * np.sqrt(1 / len(found) + 1 / 30)
        assert np.mean(found) == pytest.approx(known, abs=3 * error)


def test_defaults_solve_the_car():
    for seed in range(3):
        run = Run("mountain-car", seed=seed)
        run.train(300_000)
        assert run.solved()


@pytest.mark.parametrize(
    ("world", "agent", "settings", "why"),
    [
        ("helicopter", "sarsa", {}, "more than 5,000,000 weights; try --agent dqn"),
        ("pendulum", "sarsa", {"tiles": 40}, "set fewer tiles or tilings"),
        ("mountain-car", "sarsa", {"trace_decay": 0.5}, "tiles cannot use trace_decay"),
        ("mountain-car", "assets/rule_template.py", {}, "cannot use tiles; set features=bins"),
        ("gridworld", "sarsa", {}, "need a state of real numbers"),
    ],
)
def test_what_tiles_cannot_do_is_refused(world, agent, settings, why):
    with pytest.raises(QscopeError, match=why):
        Run(world, agent, features="tiles", **settings)


def test_setting_bins_or_tiles_alone_chooses_them():
    assert Run("mountain-car", bins=10).learner.arrays()["q"].shape == (100, 3)
    assert Run("pendulum", "sarsa", tilings=2, tiles=2).learner.arrays()["weights"].shape == (
        162,
        3,
    )
