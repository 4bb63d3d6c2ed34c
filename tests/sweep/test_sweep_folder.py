"""A sweep's folder gives back only current trials, and loses nothing that it held."""

import shutil

import gymnasium
import pytest
from processes import ROOT, output_of
from sweeps import plan_of, rows_of

from simulator.cli import main
from simulator.sweep import Result, plan_sweep
from simulator.sweep.store import Store

ROVER = "sweep rover --vary alpha=0.1,0.5 --steps 300 --jobs 1"
# Stores a trial without running it, and says whether one was there already.
WAS_STORED = """
import sys
from pathlib import Path
from simulator.sweep import Result, plan_sweep
from simulator.sweep.store import Store
plan = plan_sweep(sys.argv[1], sys.argv[2], {}, {"alpha": [0.5]}, 1, 50)
store = Store(Path("out"), plan)
print(store.load(plan.trials[0]) is not None)
store.save(Result(*plan.trials[0]))
"""
ENVIRONMENT = """
import gymnasium
from prize import PRIZE

class Corridor(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        return 0, {}

    def step(self, action):
        return int(action), PRIZE, bool(action), False, {}

gymnasium.register("Corridor-v0", Corridor)
"""


def sweep(folder, seeds=1):
    main([*ROVER.split(), "--seeds", str(seeds), "--out", str(folder)])


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def was_stored(folder, world="rover", agent="sarsa"):
    path = {} if (folder / "simulator").exists() else {"PYTHONPATH": str(ROOT)}
    return output_of("-B", "-c", WAS_STORED, world, agent, cwd=folder, **path) == "True"


def test_a_change_to_the_built_in_code_or_defaults_is_noticed(tmp_path):
    for name in ("agents", "assets", "simulator"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    assert not was_stored(tmp_path)
    edit(tmp_path / "simulator/ui/launch.py", "import ", "import  ")
    assert was_stored(tmp_path)
    edit(tmp_path / "agents/sarsa.py", "gamma * next_value", "next_value")
    assert not was_stored(tmp_path)
    edit(tmp_path / "simulator/engine/schedules.py", '"Exploration", 1.0', '"Exploration", 0.9')
    assert not was_stored(tmp_path)
    assert len(list(tmp_path.glob("out/trials/*"))) == 3


def test_a_change_to_an_environment_or_to_what_a_rule_imports_is_noticed(tmp_path):
    (tmp_path / "corridor.py").write_text(ENVIRONMENT)
    (tmp_path / "prize.py").write_text("PRIZE = 1.0\nRARE_PRIZE = 5\n")
    (tmp_path / "helper.py").write_text("SCALE = 1\n")
    (tmp_path / "mine.py").write_bytes((ROOT / "agents/sarsa.py").read_bytes() + b"import helper\n")
    names = tmp_path, "gym:corridor:Corridor-v0", "mine.py"
    assert [was_stored(*names), was_stored(*names)] == [False, True]
    edit(tmp_path / "prize.py", "= 5", "= 6")
    assert not was_stored(*names)
    edit(tmp_path / "helper.py", "= 1", "= 2")
    assert not was_stored(*names)


def test_a_wrapped_environment_is_never_taken_for_another(tmp_path):
    def plan(scale):
        env = gymnasium.wrappers.TransformReward(gymnasium.make("CartPole-v1"), lambda r: scale * r)
        return plan_sweep(env, "sarsa", {}, {"alpha": [0.5]}, 1, 50)

    first = plan(1)
    Store(tmp_path, first).save(Result(*first.trials[0]))
    assert Store(tmp_path, plan(2)).load(first.trials[0]) is None


def test_an_earlier_versions_folder_goes_on_and_loses_nothing(tmp_path, capsys):
    shutil.copytree(ROOT / "tests/saved/format-1-sweep", tmp_path, dirs_exist_ok=True)
    before = files_in(tmp_path)
    del before[tmp_path / "sweep.json"]
    assert Store(tmp_path, plan_of()).load(plan_of().trials[0]) is None
    sweep(tmp_path)
    assert "ranking.earlier-1.csv" in capsys.readouterr().err
    assert set(before.values()) < set(files_in(tmp_path).values())
    assert rows_of(tmp_path / "trials.csv")[0]["steps"] == "300"


def test_only_a_file_that_the_user_touched_is_copied(tmp_path):
    sweep(tmp_path)
    (tmp_path / "ranking.csv").write_text("my notes")
    sweep(tmp_path, seeds=2)
    (copy,) = tmp_path.glob("*earlier*")
    assert (copy.name, copy.read_text()) == ("ranking.earlier-1.csv", "my notes")
    assert rows_of(tmp_path / "ranking.csv")[0]["seeds"] == "2"


@pytest.mark.parametrize("name", ["ranking.csv", "curves.png", "sweep.json"])
def test_a_folder_with_the_users_own_file_is_refused(name, tmp_path, capsys):
    (tmp_path / name).write_text("mine")
    with pytest.raises(SystemExit, match="2"):
        sweep(tmp_path)
    assert "choose another folder" in capsys.readouterr().err
    assert files_in(tmp_path) == {tmp_path / name: b"mine"}
