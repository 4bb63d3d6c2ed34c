"""Gymnasium's environments, and the user's own, as worlds."""

import contextlib
import json
import sys

import gymnasium
import numpy as np
import pytest
from environments import Corridor, LockedCorridor, TabledCorridor, Treadmill, Wayward, shaped
from gymnasium import spaces, wrappers
from numpy.testing import assert_allclose, assert_array_equal

from simulator import QscopeError, Run
from simulator.cli import main
from simulator.common.errors import LearningStopped
from simulator.evaluation.exact_solution import optimal_q
from simulator.run.saving.storage import Untrusted
from simulator.run.timeline import Timeline
from simulator.worlds.gym.known import KNOWN


def mean_return(run, name, episodes):
    """On Gymnasium's own environment, with none of Qscope's stepping."""
    env, total = gymnasium.make(name), 0.0
    for seed in range(episodes):
        act, (observation, _), over = run.policy(), env.reset(seed=seed), False
        while not over:
            observation, reward, terminated, truncated, _ = env.step(act(observation))
            total, over = total + reward, terminated or truncated
    return total / episodes


def assert_same(run, other):
    assert run.progress == other.progress
    assert_array_equal(run.state, other.state)
    for name, array in run.arrays().items():
        assert_array_equal(array, other.arrays()[name], name)


def go_to(timeline, step):
    timeline.jump_toward(step)
    while timeline.run.steps < step:
        timeline.replay_toward(step, 1000)


@pytest.mark.parametrize("name", KNOWN)
def test_states_and_actions_are_the_environments_own(name):
    run, env = Run(f"gym:{name}", "q-learning"), gymnasium.make(name)
    step = run.step()
    assert step.state in env.observation_space and step.action in env.action_space
    assert run.step(step.action).action_index == step.action_index
    assert run.policy()(env.reset(seed=0)[0]) in env.action_space
    assert run.q_values(step.state).shape == (len(run.world.actions),)
    assert (
        run.world.scoring.goal and run.world.scoring.goal.pass_mark
    ) == env.spec.reward_threshold
    if limit := env.spec.max_episode_steps:
        assert run.settings["max_steps"] * run.settings.get("hold", 1) == limit


@pytest.mark.parametrize(
    ("name", "steps", "episodes", "least"),
    [
        ("FrozenLake-v1", 1_000_000, 300, 0.68),
        ("CliffWalking-v1", 30_000, 1, -13),
        ("Taxi-v4", 300_000, 100, 7.3),
        ("Blackjack-v1", 20_000, 2000, -0.12),  # random play loses 0.39
        ("MountainCar-v0", 12_000, 10, -150),  # and here 200
    ],
)
def test_it_learns_on_its_defaults(name, steps, episodes, least):
    run = Run(f"gym:{name}")
    run.train(steps)
    assert mean_return(run, name, episodes) >= least


@pytest.mark.parametrize("name", ["FrozenLake-v1", "Taxi-v4", "CliffWalkingSlippery-v1"])
def test_exact_values_satisfy_bellmans_equation_on_gymnasiums_table(name):
    q = optimal_q(Run(f"gym:{name}").world, 0.9)
    backed_up = [
        [
            sum(p * (r + 0.9 * q[s].max() * (not end)) for p, s, r, end in row[a])
            for a in sorted(row)
        ]
        for _, row in sorted(gymnasium.make(name).unwrapped.P.items())
    ]
    assert_allclose(q, backed_up, atol=1e-7)


@pytest.mark.parametrize(
    ("make", "agent"),
    [(Corridor, None), (TabledCorridor, None), (TabledCorridor, "value-iteration")],
)
def test_spaces_that_do_not_start_at_zero(make, agent):
    run = Run(make(), agent, gamma=0.5)
    assert bool(run.world.finite) == (make is TabledCorridor)
    if agent is None:
        step = run.step(0)
        assert (step.state, step.action, step.action_index, step.next_state) == (10, 0, 1, 11)
        with pytest.raises(QscopeError, match="no action 1"):
            run.step(1)
    run.train(3000)
    assert_allclose(
        [run.q_values(state) for state in (10, 11, 12)],
        [[0.125, 0.25], [0.125, 0.5], [0.25, 1]],
        atol=0.01,
    )
    assert run.policy()(11) == 0
    with pytest.raises(QscopeError, match="no state 0"):
        run.q_values(0)


def test_a_table_that_does_not_describe_the_environment_is_not_used():
    lying = TabledCorridor()
    lying.P = {state: {-1: [(1, 10, 0, False)], 0: [(1, 10, 0, False)]} for state in range(10, 14)}
    doubled = wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda reward: 2 * reward)
    for env in (lying, doubled, gymnasium.make("Taxi-v4", fickle_passenger=True)):
        assert Run(env).world.finite is None


def test_uneven_starts_keep_their_chances():
    env = gymnasium.make("FrozenLake-v1")
    env.unwrapped.initial_state_distrib = np.array([0.6, 0.4] + [0] * 14)
    assert Run(env).world.model.starts.tolist() == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("limit", [None, 2])
def test_running_out_of_time_is_not_an_ending(limit):
    env = wrappers.TimeLimit(Treadmill(), limit) if limit else Treadmill()
    run = Run(env, gamma=0.5, alpha=0.5)
    last = [run.step() for _ in range(limit or 3)][-1]
    assert (last.terminated, last.truncated, run.episodes) == (False, True, 1)
    run.train(200)
    assert run.q_values(0) == pytest.approx([2])


def test_max_steps_can_exceed_gymnasiums_limit():
    run = Run("gym:Pendulum-v1", "q-learning", hold=1, max_steps=250)
    run.train(episodes=1)
    assert run.steps == 250


def test_a_continuous_action_is_the_nearest_on_offer():
    run = Run("gym:Pendulum-v1", "q-learning")
    assert run.step([0.8]).action.tolist() == [1]
    assert run.step("−2").action.tolist() == [-2]
    with pytest.raises(QscopeError, match="no action"):
        run.step([2.5])


@pytest.mark.parametrize(
    ("world", "reason"),
    [
        (shaped(spaces.Box(0, 255, (84, 84, 3))), r"Box of shape \(84, 84, 3\).*1 to 512"),
        (shaped(spaces.Dict(a=spaces.Text(2))), r"has only a \(a Text"),
        (shaped(actions=spaces.Box(-1, 1, (4,))), "4 continuous numbers"),
        (shaped(actions=spaces.Box(-np.inf, np.inf, (1,))), "no bounds"),
        (shaped(actions=spaces.MultiBinary(3)), "action is a MultiBinary"),
        ("gym:Taxy-v4", "Did you mean: `Taxi`"),
        ("gym:", "give a Gymnasium id"),
        ("gym:no_such_module:Thing-v0", "no_such_module"),
        ("Taxi-v4", "did you mean 'gym:Taxi-v4'"),
        (Corridor, "one gymnasium.Env"),
    ],
)
def test_what_cannot_be_used_is_refused_with_the_reason(world, reason):
    with pytest.raises(QscopeError, match=reason):
        Run(world)


def test_a_table_too_large_to_hold_is_refused():
    with pytest.raises(QscopeError, match="try --agent dqn"):
        Run(shaped(spaces.Box(0, 1, (40,))), "q-learning")


@pytest.mark.parametrize("agent", ["sarsa", "dqn"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("step", "RuntimeError: the motor burnt out"),
        ("reset", "OSError: no power"),
        ("reward", "reward of NaN"),
        ("state", "returned NaN"),
    ],
)
def test_a_failure_stops_learning_and_leaves_the_run_whole(fault, message, agent):
    env = Corridor()
    run = Run(env, agent)
    run.train(50)
    env.fault = fault
    for go_on in (lambda: run.train(500), lambda: run.step(0)):
        with pytest.raises(LearningStopped, match=message):
            go_on()
    assert all(np.isfinite(array).all() for array in run.arrays().values())
    if agent == "sarsa":
        assert run.arrays()["counts_visits"].sum() == run.steps
    assert "act" not in [event.kind for event in run.log]


def test_a_run_that_met_a_failure_goes_on_and_replays_exactly():
    env = Corridor()
    run = Run(env)
    run.train(50)
    env.fault = "step"
    with pytest.raises(LearningStopped):
        run.train(10)
    env.fault = None
    run.train(50)
    replay = Timeline(run).copy()
    replay.jump_toward(0)
    while replay.run.steps < 100:
        replay.replay_toward(100, 1000)
    assert_same(replay.run, run)


@pytest.mark.parametrize("name", ["Blackjack-v1", "Pendulum-v1", "Taxi-v4"])
def test_saving_and_going_back_in_mid_episode(name, tmp_path):
    run, unbroken = (Run(f"gym:{name}", "q-learning") for _ in range(2))
    run.train(137)
    run.save(tmp_path / "run.qscope")
    timeline = Timeline(Run.load(tmp_path / "run.qscope"))
    timeline.advance(80)
    go_to(timeline, 150)
    unbroken.train(150)
    assert_same(timeline.run, unbroken)


def test_a_handed_environment_is_saved_only_if_an_id_builds_it(tmp_path):
    path = tmp_path / "run.qscope"
    Run(gymnasium.make("FrozenLake-v1", map_name="8x8", max_episode_steps=7)).save(path)
    loaded = Run.load(path)
    assert (loaded.world.model.size, loaded.settings["max_steps"]) == (64, 7)
    altered = gymnasium.make("MountainCar-v0")
    altered.unwrapped.goal_position = 0.3
    for env in (altered, Corridor()):
        with pytest.raises(QscopeError, match="no Gymnasium id builds"):
            Run(env, "q-learning").save(path)


def test_its_owner_may_play_a_handed_environment_between_steps():
    env = gymnasium.make("CartPole-v1")
    run, undisturbed = Run(env, "q-learning"), Run(gymnasium.make("CartPole-v1"), "q-learning")
    run.train(5)
    env.reset()
    run.train(50)
    undisturbed.train(55)
    assert_same(run, undisturbed)


@pytest.mark.parametrize(
    ("make", "why"), [(LockedCorridor, "cannot be copied"), (Wayward, "does not repeat")]
)
def test_one_that_cannot_be_replayed_learns_and_says_what_it_lacks(make, why, tmp_path):
    run = Run(make(), "q-learning")
    run.train(100)
    timeline = Timeline(run)
    for doing in (timeline.copy, lambda: timeline.jump_toward(3), lambda: run.save(tmp_path / "r")):
        with pytest.raises(QscopeError, match=why):
            doing()
    timeline.advance(10)
    assert run.steps == 110 and run.policy()(run.state) in make.action_space


def test_a_module_that_a_saved_run_names_is_imported_only_on_trust(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(gymnasium.envs.registration, "registry", dict(gymnasium.registry))
    (tmp_path / "homework.py").write_text(
        "import gymnasium\ngymnasium.register('Hall-v0', 'environments:Corridor')\n"
    )
    Run("gym:homework:Hall-v0").save(path := tmp_path / "run.qscope")
    del sys.modules["homework"]
    with pytest.raises(Untrusted, match="the module 'homework'"):
        Run.load(path)
    assert "homework" not in sys.modules
    assert Run.load(path, trust=True).state == 10
    del sys.modules["homework"]


def test_solve_train_export_and_sweep_on_the_command_line(tmp_path, monkeypatch, capsys):
    def qscope(line):
        with contextlib.suppress(SystemExit):
            main([*line.split(), "--json"])
        out, err = capsys.readouterr()
        assert not err
        return json.loads(out)

    monkeypatch.chdir(tmp_path)
    assert "gym:Taxi-v4" in [each["name"] for each in qscope("list")["gymnasium"]]
    solved = qscope("solve gym:CliffWalking-v1 --set gamma=1")
    assert (solved["states"][36], solved["v"][36]) == ("36", pytest.approx(-13))
    assert qscope("train gym:Blackjack-v1 --steps 200 --save b.qscope")["solved"] is None
    for what in ("q", "steps"):
        qscope(f"export b.qscope b.csv --what {what}")
        assert '"sum","dealer","ace","action"' in (tmp_path / "b.csv").read_text("utf-8")
    qscope("sweep gym:FrozenLake-v1 --vary epsilon=0.1,1 --seeds 1 --steps 200 --out swept")
    assert (tmp_path / "swept" / "ranking.csv").exists()
