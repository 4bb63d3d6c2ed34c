"""DQN's recipes and switches: targets by hand, one stream at any speed, and the extremes."""

import contextlib
import time

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal

from agents.dqn.recipe import TARGET, TRAINED
from agents.network import Shape
from agents.optimiser import TORCH
from simulator import LearningStopped, Run
from simulator.common.settings import Effect
from simulator.evaluation import exact
from simulator.learners.dqn.recipes import RECIPES, differences
from simulator.learners.dqn.settings import SETTINGS
from simulator.run.setup import set_up
from simulator.worlds.gridmap import Cell, GridMap

SHAPES = ["all-qs", "one-q"]


def known_networks(recipe, **settings):
    """On the rover, two networks that say the same in every state, and disagree on the best."""
    run = Run("rover", "dqn", recipe=recipe, layers=0, step_reward=1, reward_scale=0.5, **settings)
    agent = run.learner.agent
    for name, q in ((TRAINED, [2, 6]), (TARGET, [20, 12])):
        matrix, bias = agent.networks[name][0]
        matrix[:], bias[:] = 0, np.array(q) * 0.5
    run.place("4")
    return run


@pytest.mark.parametrize(
    ("recipe", "settings", "target", "symbol", "loss"),
    [
        # r = 1, γ = 0.5 and Q(s,a; w) = 2. The loss is taken on half the error.
        ("online", {}, 1 + 0.5 * 2, "next Q of older copy's best move", 0),
        ("online", {"gamma": 1}, 1 + 2, "next Q of older copy's best move", 0.5**2),
        ("fitted", {}, 1 + 0.5 * 20, "max Q(s′,a′), by older copy", 4.5**2),
        ("tuned", {"loss": "huber"}, 1 + 0.5 * 12, "best next Q, by older copy", 2.5 - 0.5),
        ("tuned", {"loss": "huber", "gamma": 0}, 1, "best next Q, by older copy", 0.5**2 / 2),
        ("tuned", {"target_network": "none"}, 1 + 0.5 * 6, "max Q(s′,a′)", 1**2),
    ],
)
def test_target_and_loss_by_hand(recipe, settings, target, symbol, loss):
    at_once = {"warm_up": 1, "update_every": 1, "batches": 1, "alpha": 0}
    run = known_networks(recipe, **at_once | settings)
    step = run.step("left")
    assert (step.old, step.target) == (2, target)
    assert step.equation.lines[0][-1].symbol == symbol
    assert run.learner.inside().training.tolist() == [[1, pytest.approx(loss), 2]]


def test_a_two_step_target_by_hand():
    run = known_networks("tuned", n_step=2, loss="huber")
    run.step("left"), run.step("left")
    story, equation = run.learner.inside().explain(0)
    assert story.startswith("Step 1, 1 step ago: it ")
    assert str(equation).splitlines() == [
        "4.50 = 1.00 + 0.5 · 1.00 + 0.25 · 12.00",
        "0.75 = | 0.5 · ( 4.50 − 2.00 ) | − ½",
    ]


def test_online_trains_on_each_step_and_its_target_is_one_update_behind():
    run = Run("rover", "dqn", recipe="online")
    agent = run.learner.agent
    for count in range(1, 20):
        before = agent.weights.copy()
        assert "this very step" in run.step().equation.remark
        assert (agent.updates, agent.latest_batch.tolist()) == (count, [count - 1])
        assert_array_equal(agent.target_weights, before)
        assert (agent.weights != before).any()


def test_fitted_makes_every_target_from_the_old_network_then_swaps(monkeypatch):
    run = Run("rover", "dqn", recipe="fitted", batches=5)
    agent = run.learner.agent
    old, train_on, unmoved = agent.weights.copy(), agent.train_on, []

    def watched(batch, targets, alpha):
        unmoved.append(np.array_equal(agent.target_weights, old))
        return train_on(batch, targets, alpha)

    monkeypatch.setattr(agent, "train_on", watched)
    run.train(498)
    assert run.step().equation.remark == "Stored for training, which comes in 1 step."
    assert_array_equal(agent.weights, old)
    assert run.step().equation.remark == "Stored. It then trained on 5 batches of 128."
    assert unmoved == [True] * 5
    assert (agent.weights != old).any()
    assert_array_equal(agent.target_weights, agent.weights)


def test_a_hard_target_is_copied_on_time():
    run = Run("rover", "dqn", replay=False, target_network="hard", target_every=3)
    agent, copied = run.learner.agent, []
    for _ in range(6):
        run.step()
        copied.append(np.array_equal(agent.target_weights, agent.weights))
    assert copied == [False, False, True] * 2


def test_a_recipe_lies_over_the_worlds_tuning_and_under_the_users_settings():
    values = set_up("lander", "dqn", 0, {"recipe": "fitted", "batch": 7}).values
    expected = {"gamma": 0.985, "buffer": 10_000, "loss": "squared", "hold": 4, "batch": 7}
    assert {name: values[name] for name in expected} == expected


def test_differences_follow_the_values():
    def listed(world, **settings):
        setup = set_up(world, "dqn", 0, settings)
        return differences(setup.values, setup.world)

    assert {"1 step = 4 frames", "Large errors count less (Huber loss)"} <= set(listed("lander"))
    assert "1 step = 2 frames" in listed("lander", hold=2)
    assert listed("gridworld", recipe="fitted", alpha=0.001) == []
    assert listed("gridworld", recipe="fitted", alpha=0.001, target_network="none") == [
        "No target network"
    ]
    # Without replay, n_step does not apply.
    assert listed("gridworld", recipe="online", alpha=0.001, epsilon=0, n_step=3) == [
        "Each weight has its own step size (Adam)"
    ]


@pytest.mark.parametrize("hidden", [(), (5, 4)])
@pytest.mark.parametrize("action_is_input", [False, True])
def test_both_shapes_in_numpy_and_torch(hidden, action_is_input):
    shape, rng = Shape(3, hidden, 2, action_is_input), np.random.default_rng(0)
    weights, states = shape.initial_weights(rng), rng.normal(size=(6, 3)).astype(np.float32)
    layers = shape.layers(weights)

    def plainly(signal):
        for matrix, bias in layers[:-1]:
            signal = np.maximum(signal @ matrix + bias, 0)
        return signal @ layers[-1][0] + layers[-1][1]

    expected = [
        [plainly(np.r_[state, one_hot])[0] for one_hot in np.eye(2)]
        if action_is_input
        else plainly(state)
        for state in states
    ]
    assert_allclose(shape.outputs(layers, states), expected, atol=1e-6)
    by_torch = shape.outputs(shape.layers(torch.tensor(weights)), torch.tensor(states), TORCH)
    assert_allclose(by_torch.numpy(), expected, atol=1e-6)


def test_the_one_q_shape_learns_the_rover():
    run = Run("rover", "dqn", network_shape="one-q", epsilon=1)
    run.train(2000)
    assert_allclose(run.q_values("3"), [25, 6.25], atol=2)


def corridors(rows, columns):
    cells = np.full((rows, columns), Cell.FLOOR)
    cells[0, 0], cells[-1, -1] = Cell.START, Cell.TERMINAL
    return GridMap(cells, 1.0 * (cells == Cell.TERMINAL))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_grown_map_keeps_the_values_of_its_old_cells(shape):
    run = Run(set_up("gridworld", "dqn", 0, {"network_shape": shape}, corridors(2, 3)))
    run.train(250)
    before = run.q_values(4)
    run.edit(corridors(3, 4))
    assert_allclose(run.q_values(5), before, atol=1e-6)
    run.train(250)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("recipe", RECIPES)
def test_single_steps_and_slices_agree_to_the_bit(recipe, shape):
    def outcome(go):
        small = {"warm_up": 20, "update_every": 7, "batch": 16, "buffer": 150, "width": 16}
        small |= {"batches": 3} if recipe == "fitted" else {}
        run = Run("pendulum", "dqn", 1, recipe=recipe, network_shape=shape, **small)
        for changes in ({}, {"buffer": 100}, {"replay": recipe == "online"}):
            run.set(**changes)
            go(run)
        agent = run.learner.agent
        arrays = agent.weights, agent.target_weights, agent.trainer.moments()["square"]
        return [each.tobytes() for each in (*arrays, run.learner.training_log, run.record.episodes)]

    def by_steps(run):
        for _ in range(120):
            assert len(run.step().equation.remark) <= 110

    def by_slices(run):
        for size in (1, 17, 2, 100):
            run.train(size)
            run.learner.inside().explain(0)

    assert outcome(by_steps) == outcome(by_slices) == outcome(lambda run: run.train(120))


def test_adams_state_can_be_carried_to_another_run_as_arrays():
    first, second = (Run("rover", "dqn", seed, replay=False) for seed in (0, 1))
    first.train(5)
    ours, theirs = first.learner.agent, second.learner.agent
    for name, array in theirs.trainer.moments().items():
        array[:] = ours.trainer.moments()[name]
    theirs.weights[:] = ours.weights
    theirs.target_weights[:] = ours.target_weights
    for agent in (ours, theirs):
        batch = ours.replay.batch(np.array([0]), 1)
        agent.train_on(batch, agent.targets(batch), 0.01)
    assert_array_equal(ours.weights, theirs.weights)
    assert theirs.trainer.moments()["count"] == 6


@pytest.mark.parametrize("seed", range(24))
def test_sliders_at_their_ends_leave_it_alive_or_stopped_with_finite_weights(seed):
    rng = np.random.default_rng(seed)

    def extreme(setting):
        if setting.choices or setting.is_switch:
            return rng.choice(setting.choices or ("on", "off"))
        return setting.at(rng.integers(2))

    world = ["rover", "gridworld", "pendulum"][seed % 3]
    settings = {each.name: extreme(each) for each in SETTINGS}
    run = Run(world, "dqn", seed, gamma=rng.choice([0, 0.999]), **settings)
    live = {each.name: extreme(each) for each in SETTINGS if each.effect < Effect.RESTART}
    with contextlib.suppress(LearningStopped):
        # The last round makes sure that it trains.
        for changes in ({}, live, {"warm_up": 1, "update_every": 1}):
            run.set(**changes)
            start = time.thread_time()
            for _ in range(30):
                run.step()
                if time.thread_time() - start > 0.05:
                    break
    assert np.isfinite(run.learner.agent.weights).all()
    inside = run.learner.inside()
    assert np.isfinite(inside.training).all()
    assert inside.explain(0)


@pytest.mark.parametrize(("layers", "width", "batch"), [(4, 256, 1024), (4, 256, 1), (1, 4, 1024)])
def test_the_heaviest_steps_are_short(layers, width, batch):
    heavy = {"layers": layers, "width": width, "batch": batch, "batches": 200, "n_step": 10}
    heavy |= {"network_shape": "one-q", "warm_up": 1, "update_every": 1}
    run = Run(set_up("gridworld", "dqn", 0, heavy, corridors(32, 32)))
    start = time.thread_time()
    run.step()
    assert run.learner.agent.updates == 1
    assert time.thread_time() - start < 1.5  # half a second, with room for a slow machine


@pytest.mark.slow
def test_exploring_for_ever_it_comes_within_5_percent_of_q_star_on_every_pair():
    run = Run("gridworld", "dqn", epsilon=1)
    states = run.world.states
    solution = exact.optimal_q(run.world.model, run.settings["gamma"])[states]
    run.train(100_000)  # by when α has long finished falling
    while np.abs(run.learner.estimate().q(states) - solution).max() > 0.05 * np.abs(solution).max():
        assert run.steps < 200_000
        run.train(20_000)


@pytest.mark.slow
def test_fitted_solves_the_lander_within_a_minute_on_4_seeds_of_5():
    pytest.importorskip("Box2D")

    def solves(seed):
        run, start = Run("lander", "dqn", seed, recipe="fitted"), time.thread_time()
        run.train(20_000)  # a check costs as much as 10,000 steps, so none is made early
        while time.thread_time() - start < 60:
            run.train(6000)
            if run.solved():
                return True
        return False

    solved = sum(map(solves, range(4)))
    assert solved == 4 or solved + solves(4) == 4
