"""The commands say what state a run is in."""

import json

import pytest

from simulator import LearningStopped, Run
from simulator.common.words import brief, compact


@pytest.fixture(autouse=True)
def in_an_empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def test_a_q_that_ran_away_is_named_when_the_run_goes_on(qscope):
    run = Run("gridworld", "dqn", width=16, batch=16, warm_up=20, update_every=1, alpha=0.5,
              alpha_schedule="constant", target_network="none", layer_norm=False)  # fmt: skip
    assert not run.learner.warning
    with pytest.raises(LearningStopped):
        run.train(200)
    run.save("wild.qscope")
    for line in "train wild.qscope --steps 1", "evaluate wild.qscope --episodes 1 --longest 5":
        code, _, err = qscope(line)
        assert code == 0 and "Q ran away to" in err and "no target network" in err


def test_until_solved_leaves_a_solved_run_where_it_is(qscope):
    first = json.loads(qscope("train rover --until-solved --save a.qscope --json")[1])
    code, out, err = qscope("train a.qscope --until-solved --json")
    assert (code, json.loads(out)) == (0, first | {"seconds": 0})
    assert "already solved" in err


def test_evaluate_uses_the_worlds_words_for_the_time_limit(qscope):
    Run("helicopter", max_steps=2).save("a.qscope")
    assert "3 still flying at the time limit" in qscope("evaluate a.qscope --episodes 3")[1]
    result = json.loads(qscope("evaluate a.qscope --episodes 3 --json")[1])
    assert result["endings"] == {"timed out": 3}


def test_ctrl_c_during_start_up_says_that_nothing_was_saved(qscope, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Run, "__init__", interrupt)
    said = "qscope: interrupted before learning began; nothing was saved\n"
    assert qscope("train rover --steps 10 --save a.qscope") == (130, "", said)


def test_beyond_billions_there_is_one_way_to_write_a_number():
    assert (compact(5e9), compact(-5e12), brief(-5e12)) == ("5B", "−5.0e12", "−5.0e12")
