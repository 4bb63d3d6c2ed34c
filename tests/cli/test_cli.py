"""The commands that open no window."""

import json
import signal

import pytest
from numpy.testing import assert_allclose
from processes import python
from reference import ROVER_Q

from simulator import Run
from simulator.learners import AGENTS
from simulator.worlds import WORLDS


@pytest.fixture
def result(qscope):
    def call(line):
        code, out, err = qscope(f"{line} --json")
        assert (code, err) == (0, "")
        return json.loads(out)

    return call


def test_list_names_every_world_and_agent(qscope, result):
    listed = result("list")
    assert [world["name"] for world in listed["worlds"]] == list(WORLDS)
    assert [agent["name"] for agent in listed["agents"]] == list(AGENTS)
    _, out, _ = qscope("list")
    assert {line.split()[0] for line in out.splitlines() if line} >= {*WORLDS, *AGENTS}


def test_list_gives_a_worlds_settings_with_its_own_defaults(result):
    defaults = {each["name"]: each["default"] for each in result("list rover")["settings"]}
    assert defaults["gamma"] == 0.5
    assert "batch" not in defaults
    assert "batch" in [each["name"] for each in result("list rover --agent dqn")["settings"]]


def test_train_gives_the_same_numbers_as_python(result):
    trained = result("train gridworld --steps 3000 --seed 5 --set gamma=0,8 --set Step-Reward=-0.1")
    run = Run("gridworld", seed=5, gamma=0.8, step_reward=-0.1)
    run.train(3000)
    assert (trained["steps"], trained["episodes"]) == (3000, run.episodes)
    assert trained["actions"] == ["up", "right", "down", "left"]
    assert trained["states"][3:6] == ["0,3", "1,0", "1,2"]
    assert trained["q"] == [run.q_values(state).tolist() for state in trained["states"]]


def test_train_prints_a_table_for_people(qscope):
    code, out, _ = qscope("train rover --steps 2000 --set alpha=1 --set epsilon=1")
    rows = [line.split() for line in out.splitlines()]
    assert (code, rows[0]) == (0, ["state", "left", "right", "V", "best"])
    assert rows[5] == ["5", "6.25", "20.00", "20.00", "right"]
    assert (rows[-1][0], rows[-1][-1]) == ("2,000", "yes")


def test_train_by_episodes_on_a_continuous_world(result):
    trained = result("train pendulum --agent q-learning --episodes 7")
    assert (trained["episodes"], trained["solved"], "q" in trained) == (7, False, False)


def test_until_solved_stops_there_or_says_that_it_gave_up(qscope, result):
    trained = result("train rover --until-solved --steps 100000")
    assert trained["solved"] is True
    assert trained["steps"] < 100_000
    code, out, err = qscope("train gridworld --until-solved --steps 3 --json")
    assert (code, json.loads(out)["solved"]) == (0, False)
    assert "not solved within the cap" in err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("trian rover", "did you mean 'train'?"),
        ("train", "WORLD"),
        ("train rovr --steps 1", "did you mean 'rover'?"),
        ("train rover", "say how long to train"),
        ("train rover --steps -1", "--steps"),
        ("train rover --steps 1 --seed x", "--seed"),
        ("train rover --steps 1 --agent dq", "did you mean 'dqn'?"),
        ("train rover --steps 1 --set gamma", "--set takes NAME=VALUE"),
        ("train rover --steps 1 --set gamma=2", "gamma must be from 0 to 1, not 2"),
        ("train rover --steps 1 --set seed=2", "seed is not a setting"),
        ("train rover --steps 1 --set self=2", "no setting 'self'"),
        ("list mars", "no world 'mars'"),
        ("mine.toml --seed 3", "a lesson sets up its own run"),
        ("rover --speed 0", "--speed takes"),
    ],
)
def test_a_mistake_exits_with_2_and_one_line(qscope, line, message):
    code, out, err = qscope(line)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert message in err


def test_ctrl_c_stops_between_steps(qscope, monkeypatch):
    train, handler = Run.train, signal.getsignal(signal.SIGINT)

    def interrupted(run, *arguments):
        signal.raise_signal(signal.SIGINT)
        train(run, 42)

    monkeypatch.setattr(Run, "train", interrupted)
    stopped = qscope("train rover --steps 1000000 --json")
    assert stopped == (130, "", "qscope: interrupted at step 42\n")
    assert signal.getsignal(signal.SIGINT) is handler


def test_json_is_alone_on_a_real_standard_output():
    done = python("main.py", "train", "rover", "--steps", "10000", "--json")
    assert (done.returncode, done.stderr) == (0, "")
    trained = json.loads(done.stdout)
    assert (trained["states"], trained["solved"]) == (list("123456"), True)
    assert_allclose(trained["q"][1:5], ROVER_Q[0.5, 0], atol=0.01)


def test_the_lander_adds_nothing_to_standard_output():
    pytest.importorskip("Box2D")
    done = python("main.py", "train", "lander", "--agent", "q-learning", "--steps", "5", "--json")
    assert (done.returncode, done.stderr, json.loads(done.stdout)["steps"]) == (0, "", 5)


def test_a_real_mistake_shows_no_traceback():
    done = python("main.py", "train", "rover", "--steps", "1", "--set", "gama=1")
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "qscope: no setting 'gama'; did you mean 'gamma'?\n"
