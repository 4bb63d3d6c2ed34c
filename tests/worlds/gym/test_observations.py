"""Nested and whole-number observations, the scaling of inputs, and bins."""

import json

import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from observed import Drift, Quiz, Seek
from processes import SAVED

from simulator import QscopeError, Run
from simulator.common.errors import LearningStopped
from simulator.export.cut import held_still, usual_slice
from simulator.run.timeline import Timeline
from simulator.worlds.gym.observations import Observations

SAMPLES = sorted((SAVED / "gym").glob("*.qscope"))


def answers(run, env):
    return [run.policy()(each) for each in env.shown]


def test_neighbouring_whole_numbers_never_share_a_row():
    env = Quiz(spaces.Box(-20, 20, (3,), np.int16), *(np.array([5, n, -20]) for n in (6, 7, 8)))
    run = Run(env, "q-learning")
    run.train(2000)
    assert_allclose([run.q_values(each) for each in env.shown], np.eye(3), atol=1e-6)
    assert run.q_values([5, 9, -20]).tolist() == [0, 0, 0]
    with pytest.raises(QscopeError, match="s1 = 21, though its Box holds whole numbers"):
        run.q_values([5, 21, -20])


@pytest.mark.parametrize("stray", [4, 1.5])
def test_a_number_that_has_no_row_stops_learning(stray):
    run = Run(env := Quiz(spaces.Box(0, 3, (1,), int), [0], [3]))
    env.shown = [stray], [stray]
    with pytest.raises(LearningStopped, match=f"s = {stray}, though .* from 0 to 3"):
        run.train(10)


@pytest.mark.parametrize(
    ("space", "usual", "mark"),
    [
        (spaces.Box(0, 255, (6, 5, 2), np.uint8), 3, 4),
        (spaces.Box(-np.inf, np.inf, (6, 5, 2), np.int64), 900, 901),
        (spaces.Box(-1000, 1000, (60,), np.float32), 0.001, 0.002),
        (spaces.Box(-np.inf, np.inf, (60,), np.float32), 40_000, 90_000),
    ],
)
def test_a_network_sees_small_differences_whatever_the_bounds(space, usual, mark):
    shown = np.where(np.eye(3, 60, 20), mark, usual).astype(space.dtype).reshape(3, *space.shape)
    run = Run(env := Quiz(space, *shown), "dqn")
    inputs = run.world.features(shown.reshape(3, 60).astype(np.float32))
    assert_allclose(inputs[:, 20:23], 2 * np.eye(3) - 1, atol=1e-4)
    assert_allclose(inputs[:, :20], 0, atol=1e-4)
    run.train(700)
    assert answers(run, env) == [0, 1, 2]


@pytest.mark.parametrize("agent", ["q-learning", "dqn"])
def test_a_nested_observation_is_learned_without_its_text(agent):
    lamp = spaces.Tuple([spaces.Discrete(2, start=4), spaces.Box(0, 1, (1,))])
    space = spaces.Dict(hint=spaces.Text(9), room=spaces.Dict(lamp=lamp))
    shown = [{"hint": "look", "room": {"lamp": each}} for each in [(4, [0]), (5, [0]), (5, [1])]]
    run = Run(env := Quiz(space, *shown), agent)
    run.train(1000)
    assert answers(run, env) == [0, 1, 2]
    assert run.step().state["room"] in space["room"]
    assert [axis.symbol for axis in run.world.axes] == ["room.lamp[0]", "room.lamp[1]"]
    assert "without hint (a Text" in run.world.remarks[0]


def test_a_table_is_usual_only_where_it_learns_soon():
    few = Quiz(spaces.Box(0, 9, (4,), int), [0] * 4, [1] * 4)
    usual = [Run(env).agent.name for env in (Seek(4), few, Seek(10, boxed=False), Seek(10))]
    assert usual == ["q-learning"] * 3 + ["dqn"]


def test_a_target_anywhere_on_a_large_grid_is_found_on_defaults():
    run, env, arrivals = Run(Seek(10)), Seek(10), 0
    run.train(25_000)
    act = run.policy()
    for seed in range(100):
        observation, _ = env.reset(seed=seed)
        for _ in range(30):
            observation, _, arrived, _, _ = env.step(act(observation))
            if arrived:
                arrivals += 1
                break
    assert arrivals >= 99


def test_an_export_names_only_some_of_many_numbers():
    run = Run(Quiz(spaces.Box(0, 9, (40,), int), *np.eye(2, 40, 30)))
    caption = held_still(run.world, usual_slice(run, run.world, run.learner.estimate()))
    assert caption == "s0 = 0, s1 = 0, s2 = 0, s3 = 0, and 34 more at their usual values"


@pytest.mark.parametrize("bad", [{}, {"agent": [0, 0]}, {"agent": [0], "target": [1, 1]}, 3, "a"])
def test_what_is_no_such_observation_is_refused(bad):
    with pytest.raises(QscopeError, match="no state"):
        Run(Seek(3)).q_values(bad)


shapes = st.lists(st.integers(1, 3), max_size=3).map(tuple)
leaves = st.one_of(
    st.builds(spaces.Discrete, st.integers(1, 9), start=st.integers(-3, 3)),
    st.builds(spaces.MultiBinary, shapes.filter(bool)),
    st.builds(spaces.MultiDiscrete, shapes.filter(bool).map(lambda shape: np.full(shape, 3))),
    st.builds(spaces.Box, st.just(0), st.just(1), shapes, st.sampled_from(["f", "d", "B", "q"])),
)
nested = st.recursive(
    leaves,
    lambda parts: (
        st.lists(parts, min_size=1).map(spaces.Tuple)
        | st.dictionaries(st.sampled_from("abc"), parts, min_size=1).map(spaces.Dict)
    ),
    max_leaves=5,
)


@given(nested)
def test_any_observation_comes_back_from_its_numbers(space):
    space.seed(0)
    observations, observation = Observations(space), space.sample()
    back = observations.own(observations.numbers(observation))
    assert_array_equal(spaces.flatten(space, back), spaces.flatten(space, observation))
    assert len({each.symbol for each in observations.declared}) == observations.size


@pytest.mark.parametrize(
    ("world", "settings", "bins"),
    [
        ("gym:CartPole-v1", {}, [3, 5, 8, 10]),
        ("gym:CartPole-v1", {"bins_0": 1, "bins_3": 12}, [1, 5, 8, 12]),
        ("pendulum", {"bins": 4, "bins_2": 9}, [4, 4, 9, 4]),
        ("lander", {"bins": 3}, [3] * 6 + [2, 2]),  # a leg is down or not
    ],
)
def test_bins_can_be_set_and_are_kept(world, settings, bins, tmp_path):
    run = Run(world, "q-learning", **settings)
    run.train(40)
    run.save(tmp_path / "run.qscope")
    for each in (run, Run.load(tmp_path / "run.qscope"), Timeline(run).copy().run):
        assert each.learner.estimate().bins.counts.tolist() == bins
        assert len(each.arrays()["q"]) == np.prod(bins)


@pytest.mark.parametrize(
    ("world", "agent", "reason"),
    [
        ("pendulum", "dqn", "only a table has"),
        ("pendulum", "sarsa", "set fewer bins"),
        ("gym:Blackjack-v1", "sarsa", "a row of its own"),
    ],
)
def test_bins_that_cannot_be_had_are_refused(world, agent, reason):
    with pytest.raises(QscopeError, match=reason):
        Run(world, agent, bins=200)


@pytest.mark.parametrize("agent", ["q-learning", "dqn"])
def test_a_reopened_agent_keeps_its_ranges_and_scales(agent, tmp_path, monkeypatch):
    run = Run("gym:Drift-v0", agent)
    states = [run.step().state for _ in range(20)]
    run.save(tmp_path / "run.qscope")
    monkeypatch.setattr("simulator.worlds.gym.probe.REPEATS", (1,))
    monkeypatch.setattr("simulator.worlds.gym.probe.SURVEY_STEPS", 3)
    assert Run("gym:Drift-v0", agent).world.axes != run.world.axes
    loaded = Run.load(tmp_path / "run.qscope")
    for each in (loaded, Timeline(loaded).copy().run):
        assert_array_equal([*map(each.q_values, states)], [*map(run.q_values, states)])


def test_a_run_does_not_open_on_other_observations(tmp_path, monkeypatch):
    Run("gym:Drift-v0", "q-learning").save(tmp_path / "run.qscope")
    monkeypatch.setattr(Drift, "observation_space", spaces.Box(0, 1, (3,)))
    with pytest.raises(QscopeError, match="not those that this run learned from"):
        Run.load(tmp_path / "run.qscope")


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_an_environments_run_in_format_1_opens_the_same_and_goes_on(path, tmp_path):
    """The expected values are those of the version that saved it."""
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    close = {"rtol": 1e-3, "atol": 1e-4} if "network" in path.stem else {"rtol": 1e-12}
    Run.load(path, trust=True).save(tmp_path / "again.qscope")
    for file in (path, tmp_path / "again.qscope"):
        run = Run.load(file, trust=True)
        assert run.steps == expected["steps"]
        assert_allclose([*map(run.q_values, expected["states"])], expected["q"], **close)
        run.train(60)
        later = [*map(run.q_values, expected["states"])]
        assert_allclose(later, expected["q_60_steps_later"], **close)
