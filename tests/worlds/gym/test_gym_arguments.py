"""An environment made with other arguments, wrapped or altered is taken as it is."""

import json
import pickle

import gymnasium
import pytest
from gymnasium import wrappers
from hypothesis import given
from hypothesis import strategies as st
from own_environments import written

from simulator import Run
from simulator.cli import main
from simulator.common.errors import QscopeError
from simulator.run.command_line import command_for
from simulator.sweep.plan import split_values
from simulator.worlds.gym.arguments import arguments_of


@pytest.mark.parametrize(
    ("more", "moves"), [([], 6), (["map_name=8x8"], 14), (["desc=['SF', 'HG']"], 2)]
)
def test_set_takes_a_constructors_arguments(capsys, more, moves):
    settings = [word for each in ["is_slippery=False", *more] for word in ("--set", each)]
    main(["solve", "gym:FrozenLake-v1", *settings, "--json"])
    assert json.loads(capsys.readouterr().out)["v"][0] == pytest.approx(0.99 ** (moves - 1))


def test_they_are_saved_and_copied(tmp_path):
    run = Run("gym:FrozenLake-v1", is_slippery=False, desc=["SFF", "HFG"])
    run.save(tmp_path / "run.qscope")
    loaded = Run.load(tmp_path / "run.qscope")
    assert loaded.world.model.probability.shape == (6, 4, 1)
    command = command_for(loaded.setup, loaded.setup.chosen)
    assert "is_slippery=off" in command and "HFG" in command
    with pytest.raises(QscopeError, match="cannot change during a run"):
        run.set(is_slippery=True)


def test_each_arrives_as_its_own_type_and_a_clash_gets_a_prefix(tmp_path):
    typed = {"env_max_steps": "12", "colour": "8", "greased": "on", "fees": "(1, 0.5)"}
    run = Run(written(tmp_path), max_steps=30, **typed)
    assert run.world.origin.build().unwrapped.given == (12, "8", True, (1, 0.5))
    assert run.settings["max_steps"] == 30
    assert split_values("(1, 2), [3, 4],5") == ["(1, 2)", "[3, 4]", "5"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"is_slipery": False}, "did you mean 'is_slippery'"),
        ({"success_rate": "high"}, "must be a number"),
        ({"desc": "[SF, FG]"}, "put text in quotes"),
        ({"desc": print}, "hand it to Run"),
        ({"map_name": "9x9"}, "cannot be made: KeyError: '9x9'"),
    ],
)
def test_a_bad_one_says_why(settings, message):
    with pytest.raises(QscopeError, match=message):
        Run("gym:FrozenLake-v1", **settings)


ATOMS = st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9)


@given(ATOMS | st.lists(ATOMS | st.text()) | st.tuples(ATOMS, ATOMS))
def test_a_value_survives_saving_and_typing(value):
    argument = arguments_of(lambda thing=None: None, {}, "", ())["thing"]
    kept = argument.parse(value)
    for again in (json.loads(json.dumps(kept)), argument.show(kept)):
        assert repr(argument.passed(argument.parse(again))) == repr(value)


def test_a_slip_is_told_as_one():
    run, told = Run("gym:FrozenLake-v1"), {}
    for _ in range(40):
        run.place(0)
        step = run.step("right")
        told[step.next_state] = step.story
    assert all("tried to go right" in story for story in told.values())
    assert "slipped down" in told[4] and "slipped, and stayed" in told[0] and "slip" not in told[1]
    assert "went right" in Run("gym:FrozenLake-v1", is_slippery=False).step("right").story


def test_a_wrapper_that_only_counts_keeps_the_model_and_another_is_named():
    lake = gymnasium.make("FrozenLake8x8-v1")
    assert Run(wrappers.RecordEpisodeStatistics(lake), "value-iteration").world.model.size == 64
    with pytest.raises(QscopeError, match="ClipReward around it"):
        Run(wrappers.ClipReward(lake, 0, 0.5), "value-iteration")


def test_an_altered_lander_is_tested_as_it_is_trained(tmp_path):
    pytest.importorskip("Box2D")
    env = gymnasium.make("LunarLander-v3")
    env.unwrapped.gravity = -5.5
    run = Run(env, "dqn")
    clone = pickle.loads(pickle.dumps(run.world.origin)).build()
    clone.reset(seed=0)
    assert clone.unwrapped.world.gravity[1] == -5.5 and run.world.scoring.goal is None
    with pytest.raises(QscopeError, match="there is no saving"):
        run.save(tmp_path / "run.qscope")
    assert not Run(gymnasium.make("LunarLander-v3"), "dqn").world.limits.cannot


def test_a_threshold_belongs_to_the_task_as_registered(tmp_path):
    short = Run(gymnasium.make("CartPole-v1", max_episode_steps=60), "q-learning")
    short.save(tmp_path / "run.qscope")
    assert short.solved() is None and Run.load(tmp_path / "run.qscope").world.scoring.goal is None
    assert Run("gym:CartPole-v1", "q-learning", sutton_barto_reward=True).world.scoring.goal is None
    usual = Run("gym:CartPole-v1", "q-learning", sutton_barto_reward=False)
    assert usual.world.scoring.goal.pass_mark == 475
