"""A run that was learned where numbers round differently is never swapped for another."""

import json
import zipfile

import numpy as np
import pytest
from gestures import arrived, drop, go_back
from processes import ROOT
from saved_runs import description, rewritten

from agents.dqn.gradient import Trainer
from simulator import QscopeError, Run
from simulator.cli import main
from simulator.run import past
from simulator.run.timeline import Timeline

WORLD, STEPS = "pendulum", 1500


def weights(estimate):
    return np.concatenate([part.ravel() for layer in estimate.layers for part in layer])


@pytest.fixture(scope="module")
def foreign(tmp_path_factory):
    """The file, and the weights that its run had at each step."""
    path, descend, history = tmp_path_factory.mktemp("foreign") / "run.qscope", Trainer.descend, {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trainer, "descend", lambda *given: descend(*given[:-1], given[-1] * 1.000001))
        patch.setattr(past, "CHECKPOINT_SECONDS", 0)
        learning = Run(WORLD, "dqn")
        while learning.steps < STEPS:
            history[learning.steps] = weights(learning.learner.estimate())
            learning.train(1)
        history[STEPS] = weights(learning.learner.estimate())
        learning.save(path)
    return path, history


def shows_the_saved_agent(window, history):
    arrived(window)
    return np.array_equal(weights(window.run.estimate), history[window.run.steps])


def test_back_goes_by_stored_steps_and_says_so(open_window, foreign):
    path, history = foreign
    window = open_window("rover")
    drop(window, path)
    window.press("b")
    assert shows_the_saved_agent(window, history)
    assert 0.7 * STEPS < window.run.steps < STEPS - 1
    assert f"This is step {window.run.steps:,}, the nearest that was saved" in window.text()
    window.press("n")
    assert shows_the_saved_agent(window, history) and window.run.steps == STEPS
    assert "nearest" not in window.text()


def test_playing_through_it_arrives_at_the_saved_agent(open_window, foreign):
    path, history = foreign
    window = open_window("rover", speed=2000)
    drop(window, path)
    go_back(window, 0.5)
    assert shows_the_saved_agent(window, history) and window.run.steps < 0.7 * STEPS
    window.play_until(lambda: window.run.steps > STEPS + 20)
    went_on = Run.load(path)
    went_on.train(window.run.steps - STEPS)
    assert np.array_equal(weights(window.run.estimate), weights(went_on.learner.estimate()))
    steps = window.run.steps
    window.press("b")
    arrived(window)
    assert window.run.steps == steps - 1


def test_a_fork_of_it_races_and_the_saved_future_is_kept(open_window, foreign):
    path, history = foreign
    window = open_window("rover", speed=2000)
    drop(window, path)
    window.press("b")
    arrived(window)
    start = window.run.steps
    window.press("f", "n")
    arrived(window)
    assert window.run.steps == window.run.rival.steps == start + 1
    assert np.array_equal(weights(Run.load(path).learner.estimate()), history[STEPS])


def test_a_format_1_file_of_it_goes_back_only_to_the_start(foreign):
    path, history = foreign
    old = description(path) | {"qscope_format": 1}
    line = Timeline(Run.load(rewritten(path, {"run.json": json.dumps(old)})))
    assert not line.reaches(STEPS - 1)
    with pytest.raises(QscopeError, match="rounds numbers differently"):
        line.jump_toward(STEPS - 1)
    for step in (0, STEPS):
        line.jump_toward(step)
        assert np.array_equal(weights(line.run.learner.estimate()), history[step])


def test_its_steps_are_not_exported_from_another_run(foreign, tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["export", str(foreign[0]), str(tmp_path / "steps.csv"), "--what", "steps"])
    assert "rounds numbers differently" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["table", "planner"])
def test_a_format_1_file_that_repeats_can_be_stepped_through(name):
    line = Timeline(Run.load(ROOT / "tests" / "saved" / f"format-1-{name}.qscope"))
    assert line.reaches(line.end - 1)


def test_a_damaged_checkpoint_leaves_the_run_as_it_was(foreign):
    path, history = foreign
    damaged = description(path)
    step = damaged["checkpoints"][-1]["progress"]["steps"]
    damaged["checkpoints"][-1]["arrays"]["weights"]["shape"] = [3]
    line = Timeline(Run.load(rewritten(path, {"run.json": json.dumps(damaged)})))
    with pytest.raises(QscopeError, match=f"step {step:,} is damaged"):
        line.jump_toward(step)
    assert np.array_equal(weights(line.run.learner.estimate()), history[STEPS])


def test_checkpoints_share_their_blocks_in_the_file(foreign):
    with zipfile.ZipFile(foreign[0]) as archive:
        written = sum(each.file_size for each in archive.infolist() if ".npy" in each.filename)
    stored = Run.load(foreign[0]).past.checkpoints
    assert written < sum(len(block) for each in stored for block in each.blocks())
