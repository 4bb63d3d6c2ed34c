import errno
import io
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from processes import ROOT, output_of
from saved_runs import CASES, TABLES, description, go_to, meddle, rewritten, same

from simulator import QscopeError, Run
from simulator.cli import qscope
from simulator.run.experiment import read_experiment
from simulator.run.saving import storage
from simulator.run.saving.migrations import FORMAT
from simulator.run.timeline import Timeline


def test_resuming_in_a_new_process_equals_never_stopping(tmp_path):
    unbroken = []
    for index, (world, agent, settings) in enumerate(CASES):
        unbroken.append(Run(world, agent, seed=index, **settings))
        meddle(unbroken[-1])
        unbroken[-1].save(tmp_path / f"{index}.qscope")
        unbroken[-1].train(500)
    resume = (
        "import sys, pathlib; from simulator import Run\n"
        "for path in pathlib.Path(sys.argv[1]).iterdir():\n"
        "    run = Run.load(path); run.train(500); run.save(path)"
    )
    output_of("-c", resume, str(tmp_path))
    for index, run in enumerate(unbroken):
        same(run, Run.load(tmp_path / f"{index}.qscope"))


def test_a_saved_map_needs_no_file(tmp_path):
    (tmp_path / "map.txt").write_text("slip = 0.1\nS . 3\n")
    Run(tmp_path / "map.txt").save(tmp_path / "run.qscope")
    (tmp_path / "map.txt").unlink()
    run = Run.load(tmp_path / "run.qscope")
    assert (run.settings["slip"], run.world.layout.rewards.tolist()) == (0.1, [[0, 0, 3]])


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests" / "saved").glob("*.qscope")), ids=lambda p: p.name
)
def test_files_of_every_format_still_open_whole(path):
    expected = json.loads(path.with_suffix(".json").read_text("utf-8"))
    run = Run.load(path)
    assert (run.steps, run.episodes, len(run.log)) == tuple(expected["counts"])
    assert expected["settings"].items() <= run.settings.items()
    if "q" in expected:
        assert run.q_values(run.state) == pytest.approx(expected["q"], rel=1e-4)
    else:
        assert run.action_probabilities(run.state) == pytest.approx(expected["chances"], rel=1e-4)
    if whole := expected.get("experiment"):
        experiment = read_experiment(path)
        assert {name: each.steps for name, each in experiment.runs.items()} == whole["positions"]
        assert [each.step for each in run.past.checkpoints] == whole["checkpoints"]
        assert [each.name for each in experiment.pins] == whole["pins"]
        assert bool(experiment.lesson) == whole["lesson"]
    run.train(50)


def test_there_is_a_file_of_the_present_format():
    assert list((ROOT / "tests" / "saved").glob(f"format-{FORMAT}-*.qscope"))


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    path = tmp_path_factory.mktemp("sound") / "run.qscope"
    run = Run("gridworld", "sarsa", **TABLES)
    meddle(run)
    run.save(path)
    return path


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def test_each_kind_of_wrong_file_is_named(sound, tmp_path):
    def refusal(path):
        with pytest.raises(QscopeError) as refused:
            Run.load(path)
        return str(refused.value)

    other = tmp_path / "other.qscope"
    assert "No such file" in refusal(other)
    other.write_bytes(sound.read_bytes()[:2000])
    assert "cut short" in refusal(other)
    other.write_text("hello")
    assert "not a saved Qscope run" in refusal(other)
    os.truncate(other, storage.LARGEST_FILE + 1)
    assert "over 512 MB" in refusal(other)
    newer = json.dumps(description(sound) | {"qscope_format": 99})
    assert "newer Qscope" in refusal(rewritten(sound, {"run.json": newer}))
    assert "over 32 MB" in refusal(rewritten(sound, {"run.json": " " * 2**25 + "{}"}))
    no_action = json.dumps(description(sound) | {"log": [[3, "act", []]]})
    assert "damaged" in refusal(rewritten(sound, {"run.json": no_action}))
    assert "damaged" in refusal(rewritten(sound, {"q.npy": npy(np.zeros((10**6, 4)))}))
    assert "damaged" in refusal(rewritten(sound, {"q.npy": npy(np.array([print]))}))
    assert "damaged" in refusal(rewritten(sound, {"pending.npy": npy(np.array([10**9, 0]))}))


def opens_or_is_refused(path):
    try:
        run = Run.load(path)
    except QscopeError as error:
        assert str(path) in str(error)
    else:
        line = Timeline(run)
        for step in (run.steps - 1, 260, 0, run.steps):
            if line.reaches(step):
                go_to(line, step)
        assert run.step().story


@given(st.data())
def test_damaged_bytes_never_crash(sound, data):
    content = bytearray(sound.read_bytes())
    for _ in range(data.draw(st.integers(1, 4))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    (path := sound.with_name("bytes.qscope")).write_bytes(content)
    opens_or_is_refused(path)


@given(st.data(), st.sampled_from([None, -1, 10**30, 0.5, "x", [], [1], {}, float("nan")]))
def test_a_damaged_description_never_crashes(sound, data, wrong):
    whole = holder = description(sound)
    while True:
        key = data.draw(
            st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder)))
        )
        if not (
            isinstance(holder[key], dict | list) and holder[key] and data.draw(st.integers(0, 3))
        ):
            break
        holder = holder[key]
    holder[key] = wrong
    opens_or_is_refused(rewritten(sound, {"run.json": json.dumps(whole)}))


def test_a_full_disk_leaves_the_earlier_file(sound, tmp_path, monkeypatch):
    (path := tmp_path / "run.qscope").write_bytes(sound.read_bytes())

    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(storage.npy, "write_array", full)
    with pytest.raises(QscopeError, match="No space left"):
        Run("rover").save(path)
    assert path.read_bytes() == sound.read_bytes()
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_during_a_save_leaves_the_earlier_file(sound, tmp_path):
    (path := tmp_path / "run.qscope").write_bytes(sound.read_bytes())
    stuck = (
        "import sys, time; from simulator import Run\n"
        "from simulator.run.saving import storage\n"
        "storage.npy.write_array = lambda *_, **__: (print(flush=True), time.sleep(60))\n"
        "Run('rover').save(sys.argv[1])"
    )
    command = [sys.executable, "-c", stuck, path]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as saver:
        assert saver.stdout.readline()
        saver.kill()
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == sound.read_bytes()


def test_train_saves_resumes_and_keeps_a_run_that_it_replaces(tmp_path, own_home, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(line):
        return json.loads(
            CliRunner().invoke(qscope, f"{line} --json", catch_exceptions=False).stdout
        )

    command("train rover --set gamma=0.9 --steps 3000 --save a.qscope")
    resumed = command("train a.qscope --steps 3000 --save a.qscope")
    assert resumed["q"] == command("train rover --set gamma=0.9 --steps 6000")["q"]
    evaluated = command("evaluate a.qscope --episodes 20")
    assert (evaluated["episodes"], evaluated["mean_return"], evaluated["std_return"]) == (
        20,
        100,
        0,
    )
    command("train gridworld --steps 10 --save a.qscope")
    assert sorted(Run.load(path).steps for path in own_home.rglob("*.qscope")) == [3000, 6000]
