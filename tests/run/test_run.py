"""One stream of experience at every speed, and the rest of `Run`'s promises."""

import itertools

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from simulator import QscopeError, Run
from simulator.engine import fast_loops

FALLING = {
    "epsilon": 1, "epsilon_schedule": "linear", "epsilon_end": 0.1, "epsilon_steps": 300,
    "alpha": 0.01, "alpha_schedule": "exponential", "alpha_end": 0.001, "alpha_steps": 350,
    "max_steps": 30,
}  # fmt: skip
AGENT_SETTINGS = {
    "q-learning": {},
    "dqn": {"warm_up": 20, "update_every": 3, "batch": 16, "width": 16, "buffer": 100, "n_step": 3},
}
WORLD_CHANGES = {
    "rover": {"slip": 0.3, "left_reward": -5},
    "gridworld": {"slip": 0, "step_reward": -0.04, "reward_on": "arrival"},
    "pendulum": {"ending_charge": False},
    "lander": {"max_steps": 12},
}


def by_single_steps(run, steps):
    for _ in range(steps):
        run.step()


def by_uneven_slices(run, steps):
    last = run.steps + steps
    for size in itertools.cycle([1, 17, 2, 40, 5]):
        run.train(min(size, last - run.steps), episodes=2)
        if run.steps == last:
            return


def at_full_speed(run, steps):
    if compile_loop := run.speed_up():
        compile_loop()
    run.train(steps)


def while_looking(run, steps):
    for part in (steps // 2, steps - steps // 2):
        run.train(part)
        run.q_values(run.state)[:] = 99
        run.policy()(run.state)
    if run.steps == steps:
        run.solved()


def outcome(world, agent, go, seed=3):
    run = Run(world, agent, seed, **FALLING, **AGENT_SETTINGS[agent])
    for changes in ({}, {"gamma": 0.8, "epsilon_end": 0.3}, WORLD_CHANGES[world], {"alpha": 0.02}):
        run.set(**changes)
        go(run, 111)
    learner = run.learner
    beliefs = learner.agent.weights if agent == "dqn" else learner.table.q
    assert beliefs.any()
    return beliefs.tobytes(), run.record.episodes.tobytes(), np.array(run.state).tobytes()


@pytest.mark.parametrize("agent", AGENT_SETTINGS)
@pytest.mark.parametrize("world", WORLD_CHANGES)
def test_one_seed_gives_the_same_bits_at_every_speed(world, agent, monkeypatch):
    monkeypatch.setattr(fast_loops, "compiled", {})  # so that the slices run as plain Python
    expected = outcome(world, agent, by_single_steps)
    for go in (by_uneven_slices, while_looking, at_full_speed):
        assert outcome(world, agent, go) == expected, go.__name__
    assert bool(fast_loops.compiled) == (agent == "q-learning" and world != "lander")
    assert outcome(world, agent, at_full_speed, seed=4) != expected


@pytest.mark.parametrize("world", ["gridworld", "pendulum"])
def test_the_compiled_loop_does_not_drift_over_a_long_run(world, monkeypatch):
    monkeypatch.setattr(fast_loops, "compiled", {})
    plain, compiled = Run(world, "q-learning"), Run(world, "q-learning")
    plain.advance(25_000)
    compiled.train(25_000)
    assert fast_loops.compiled
    assert_array_equal(compiled.learner.table.q, plain.learner.table.q)


def test_train_stops_at_whichever_comes_first():
    run = Run("rover")
    run.train(steps=1000, episodes=3)
    assert (run.episodes, run.steps) == (3, run.record.episodes[-1, 0])
    steps = run.steps
    run.train(steps=5, episodes=1000)
    run.train(0)
    assert run.steps == steps + 5


def test_epsilon_falls_until_it_is_set():
    run = Run("rover", epsilon=1, epsilon_schedule="linear", epsilon_end=0.2, epsilon_steps=100)
    run.train(50)
    assert run.settings["epsilon"] == pytest.approx(0.6)
    run.set(epsilon=0.5)
    run.train(200)
    assert run.settings["epsilon"] == 0.5
    run.explore_again()
    run.train(25)
    assert run.settings["epsilon"] == pytest.approx(0.8)


def test_a_drag_leaves_one_mark():
    run = Run("rover")
    for index, gamma in enumerate((0.6, 0.7, 0.9)):
        run.train(10)
        run.change({"gamma": gamma}, continuing=index > 0)
    assert [mark[:3] for mark in run.marks] == [(10, 30, "γ 0.5 → 0.9")]


def test_the_user_may_place_the_agent_and_choose_its_action():
    run = Run("rover")
    run.place("4")
    steps = [run.step("right"), run.step(1), run.step(np.int64(0))]
    assert [(step.state, step.reward, step.terminated, step.choice) for step in steps] == [
        (3, 0, False, "user"), (4, 0, False, "user"), (5, 40, True, "exit"),
    ]  # fmt: skip


def test_a_policy_is_frozen_and_plays_the_stock_environment():
    run = Run("rover")
    run.train(5000)
    act = run.policy()
    run.set(gamma=0.9)
    run.train(10_000)
    assert [act(state) for state in range(1, 5)] == [0, 0, 0, 1]
    env = gymnasium.make("qscope/Rover-v0")
    (state, _), act = env.reset(seed=0), run.policy()
    terminated = truncated = False
    while not (terminated or truncated):
        state, reward, terminated, truncated, _ = env.step(act(state))
    assert (terminated, reward) == (True, 100)


def test_a_policy_holds_its_action_as_it_was_trained_to():
    act = Run("pendulum", "q-learning", hold=4).policy()  # all ties, so each choice is random
    held = np.array([act(np.zeros(4)) for _ in range(80)]).reshape(-1, 4)
    assert (held == held[:, :1]).all()
    assert set(held[:, 0]) == {0, 1, 2}


@pytest.mark.parametrize("world", ["rover", "gridworld"])
def test_a_world_with_unbounded_values_is_never_solved(world):
    run = Run(world, gamma=1, step_reward=1)
    run.train(1000)
    assert run.solved() is False


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: Run("rovr"), "no world 'rovr'; did you mean 'rover'?"),
        (lambda: Run("rover", "qlearning"), "did you mean 'q-learning'?"),
        (lambda: Run("rover", gama=1), "no setting 'gama'; did you mean 'gamma'?"),
        (lambda: Run("rover", seed=-1), "the seed must be a whole number"),
        (lambda: Run("rover", seed=0.5), "the seed must be a whole number"),
        (lambda: Run("rover").train(), "say how long to train"),
        (lambda: Run("rover").train(-1), "steps must be a whole number"),
        (lambda: Run("rover").train(float("nan")), "steps must be a whole number"),
        (lambda: Run("rover").step(2), "no action '2'"),
        (lambda: Run("rover").q_values(6), "no state 6"),
        (lambda: Run("pendulum", "q-learning").q_values([0, 1]), "a state is 4 numbers"),
        (lambda: Run("pendulum", "q-learning", gamma=1), "gamma must be from 0 to 0.999"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(QscopeError) as raised:
        mistake()
    assert message in str(raised.value)


@pytest.mark.parametrize("refused", [{"hold": 2}, {"epsilon": 7}])
def test_a_refused_change_changes_nothing(refused):
    run = Run("pendulum", "q-learning", hold=4)
    before = run.settings
    with pytest.raises(QscopeError):
        run.set(gamma=0.5, **refused)
    assert (run.settings, run.marks) == (before, ())
