"""Computers that have no build of torch, numba or Box2D, imitated by hiding them."""

import json
import os

import pytest
from processes import ROOT, SUPPORT, output_of, python

from simulator import Run
from simulator.learners.own_rule.file import write_template

LIBRARIES = "torch", "numba", "Box2D"


@pytest.fixture
def without(tmp_path):
    """An environment in which every Python, a sweep's workers too, lacks all three."""
    hide = f"import sys; sys.modules.update(dict.fromkeys({LIBRARIES}))"
    (tmp_path / "sitecustomize.py").write_text(hide)
    return {"PYTHONPATH": os.pathsep.join(map(str, (tmp_path, ROOT, SUPPORT)))}


def test_a_table_learns_and_is_judged_the_same_without_numba(without):
    script = """
from simulator import Run
run = Run("pendulum")
run.train(25_000)
print(run.agent.name, run.episodes, run.learner.arrays()["q"].sum(), run.solved())
"""
    run = Run("pendulum", "q-learning")
    run.train(25_000)
    expected = f"q-learning {run.episodes} {run.learner.arrays()['q'].sum()} {run.solved()}"
    assert output_of("-c", script, **without) == expected


def test_a_rule_of_ones_own_trains_and_says_why_it_is_slow(without, tmp_path):
    rule = tmp_path / "mine.py"
    write_template(rule)
    done = python("main.py", "train", "rover", "--agent", rule, "--steps", "21000", **without)
    assert done.returncode == 0, done.stderr
    assert "numba is not installed" in done.stderr


def test_a_sweep_runs(without, tmp_path):
    options = "--vary", "alpha=0.1,0.5", "--steps", "11000", "--seeds", "2", "--json"
    printed = output_of("main.py", "sweep", "rover", *options, "--out", tmp_path / "out", **without)
    assert json.loads(printed)["steps"] == 11_000
    assert list((tmp_path / "out").glob("*.csv"))


@pytest.mark.parametrize(
    ("asked", "why"),
    [(["rover", "--agent", "dqn"], "need PyTorch"), (["lander"], "needs Box2D")],
)
def test_what_cannot_run_says_why(without, asked, why):
    done = python("main.py", "train", *asked, "--steps", "10", **without)
    assert done.returncode != 0
    assert why in done.stderr
    assert "Traceback" not in done.stderr


def test_libraries_that_are_installed_but_do_not_load(tmp_path):
    for library in LIBRARIES:
        (tmp_path / f"{library}.py").write_text("raise OSError('a DLL is missing')")
    train = "main.py", "train", "rover", "--steps", "21000"
    table = python(*train, PYTHONPATH=str(tmp_path))
    network = python(*train, "--agent", "dqn", PYTHONPATH=str(tmp_path))
    assert table.returncode == 0 != network.returncode
    assert "numba is installed but does not load (a DLL is missing)" in table.stderr
    assert "PyTorch, which is installed but does not load (a DLL is missing)" in network.stderr


def test_the_window_stands_a_table_in_for_dqn_and_says_why(without, tmp_path):
    script = """
import platformdirs, pathlib, sys
home = pathlib.Path(sys.argv[1])
platformdirs.user_data_path = platformdirs.user_config_path = lambda *_, **__: home
from simulator.session.commands import opening
from window import Window
window = Window("pendulum")
assert "stands in for DQN" in window.text(), window.text()
window.session.send(lambda driver: opening.switch_agent(driver, "dqn"))
window.until(lambda: "dqn cannot run on this computer" in window.text())
print(window.run.agent.name)
window.app.close()
"""
    assert output_of("-c", script, tmp_path, **without).endswith("q-learning")


def test_setting_up_names_what_is_missing(without):
    notes = output_of("simulator/common/optional.py", **without).splitlines()
    names = "PyTorch", "numba", "Box2D"
    assert all(name in note for name, note in zip(names, notes, strict=True))
