"""Output survives a Windows pipe, and the commands that Qscope prints run as they are."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from processes import ROOT, home_in, output_of, python

from assets import FOLDER
from simulator import Run
from simulator.cli import main, qscope
from simulator.common import shell
from simulator.run.command_line import command_for
from simulator.session.notices import Notices

WINDOWS_PIPE = {"PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0", "PYTHONPATH": str(ROOT)}
EACH_COMMAND = """
import contextlib, json, sys
from simulator.cli import main
for arguments in json.loads(sys.argv[1]):
    with contextlib.suppress(SystemExit):
        main(arguments)
"""
WORDS = [
    "gridworld:cliff", "gamma=0.9", "reward=-1e-05", "alpha=0.1,0.5", "a;b", "dask[distributed]",
    r"C:\Users\Zoë O'Neil\my map (2).txt", "R & D.txt", "地图.txt", r"C:\a\$HOME b.txt",
    "wet 50%.txt", "@home", "#1.txt",
]  # fmt: skip
SHELLS = {
    "sh": ["-c"], "bash": ["-c"], "zsh": ["-c"], "cmd": ["/c"],
    "powershell": ["-NoProfile", "-Command"], "pwsh": ["-NoProfile", "-Command"],
}  # fmt: skip
OWN_SHELL = "cmd" if os.name == "nt" else "sh"


def typed_in(name, line, folder):
    # cmd does not read quotes as other programs do, so its line is not made from a list.
    command = f'cmd /s /c "{line}"' if name == "cmd" else [name, *SHELLS[name], line]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def started_plainly(monkeypatch):
    monkeypatch.delenv("QSCOPE_LAUNCHER", raising=False)
    monkeypatch.delenv("MSYSTEM", raising=False)


def test_every_command_prints_through_a_windows_pipe(tmp_path):
    (tmp_path / "作业").mkdir()
    (tmp_path / "作业" / "a.handin.json").write_text("{")
    shutil.copy(FOLDER / "example_assignment.toml", tmp_path)
    said_by = {
        "mark example_assignment.toml 作业 --out βαθμοί.csv": "βαθμοί.csv",
        "list": "gridworld:cliff",
        "list rover": "γ",
        "solve gridworld:cliff": "is −",
        "train rover --steps 50 --save бег.qscope": "Saved бег.qscope",
        "evaluate бег.qscope --episodes 2": "greedy",
        "export бег.qscope 表.csv": "Wrote 表.csv",
        "sweep rover --vary alpha=0.5 --seeds 1 --steps 50 --out σάρωση": "In σάρωση",
        "check --template قاعدة.py": "Wrote قاعدة.py",
        "check قاعدة.py --against sarsa": "← differs",
        "window 地图.txt": "地图.txt",
    }
    assert {line.split()[0] for line in said_by} == set(qscope.commands)
    lines = [*said_by, "--help", *(f"{name} --help" for name in qscope.commands)]
    given = json.dumps([line.split() for line in lines])
    done = python("-c", EACH_COMMAND, given, cwd=tmp_path, **WINDOWS_PIPE, **home_in(tmp_path))
    assert done.returncode == 0, done.stderr
    assert not [each for each in said_by.values() if each not in done.stdout + done.stderr]
    assert done.stdout.count("Usage:") == len(qscope.commands) + 1


def test_a_students_script_prints_a_step_through_a_windows_pipe():
    script = "from simulator import Run; s = Run('rover').step(); print(s.story, s.equation)"
    step = Run("rover").step()
    expected = f"{step.story} {step.equation}"
    with pytest.raises(UnicodeEncodeError):
        expected.encode("cp1252")
    assert output_of("-c", script, **WINDOWS_PIPE) == expected


@pytest.mark.parametrize("name", SHELLS)
def test_a_shell_reads_back_the_words(name, tmp_path):
    for_windows = name in ("cmd", "powershell", "pwsh")
    if not shutil.which(name) or (os.name == "nt" and not for_windows):
        pytest.skip(f"there is no {name}")
    if not typed_in(name, "echo hello", tmp_path):
        pytest.skip(f"{name} does nothing here, as under Wine")
    (tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))", "utf-8")
    (folder := tmp_path / "Zoë O'Neil (1), B").mkdir()
    if os.name == "nt":
        (launcher := folder / "run.cmd").write_text(f'@"{sys.executable}" echo.py %*', "oem")
    else:
        (launcher := folder / "run").write_text(f'#!/bin/sh\n"{sys.executable}" echo.py "$@"')
        launcher.chmod(0o755)
    join = shell.joined_for_windows if for_windows else shell.joined
    words = [each for each in WORDS if name != "cmd" or "%" not in each]  # Wine's cmd drops any %
    assert json.loads(typed_in(name, join([str(launcher), *words]), tmp_path)) == words


def test_windows_gets_no_single_quotes_and_no_quote_at_the_start():
    words = [r"C:\Users\Ann Lee\run.cmd", r"C:\my maps\a.txt", "--vary", "alpha=0.1,0.5"]
    line = r'C:\Users\Ann" "Lee\run.cmd "C:\my maps\a.txt" --vary "alpha=0.1,0.5"'
    assert shell.joined_for_windows(words) == line


def test_a_hint_names_the_launcher_that_started_qscope(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("QSCOPE_LAUNCHER", str(tmp_path / "run"))
    assert shell.qscope_command("list") == f".{os.sep}run list"
    assert shell.qscope_command(anywhere=True) == shell.joined([str(tmp_path / "run")])


def test_the_installed_command_is_named_in_full_unless_it_is_on_the_path(tmp_path, monkeypatch):
    (installed := tmp_path / ("qscope.exe" if os.name == "nt" else "qscope")).touch(0o755)
    monkeypatch.setattr(sys, "argv", [str(installed)])
    monkeypatch.setenv("PATH", str(tmp_path))
    assert shell.qscope_command("list") == "qscope list"
    monkeypatch.setenv("PATH", "")
    assert shell.qscope_command() == shell.joined([str(installed)])


def test_the_hint_in_an_error_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        main(["check", "Zoë's rule, 2.py"])
    typed_in(OWN_SHELL, capsys.readouterr().err.partition("run:")[2].strip(), tmp_path)
    assert (tmp_path / "Zoë's rule, 2.py").exists()


def test_a_copied_command_finds_its_files_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Zoë's map, 2.txt").write_text("S..G\n", "utf-8")
    main(["check", "--template", "my rule.py"])
    run = Run("Zoë's map, 2.txt", "my rule.py", 3, gamma=0.75)
    start = shell.qscope_command(anywhere=True)
    line = command_for(run.setup, {"gamma": 0.75}).replace(start, f"{start} train")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    result = json.loads(typed_in(OWN_SHELL, f"{line} --steps 200 --json", elsewhere))
    run.train(200)
    assert result["q"] == run.learner.estimate().q(run.world.states).tolist()


@pytest.mark.parametrize(
    ("pip", "uv", "expected"),
    [
        (True, "uv", ["py -m pip uninstall -y old", "py -m pip install new"]),
        (None, "uv", ["uv pip uninstall old --python py", "uv pip install new --python py"]),
        (None, None, ["py -m ensurepip", "py -m pip uninstall -y old", "py -m pip install new"]),
    ],
)
def test_packages_are_installed_with_what_there_is(pip, uv, expected, monkeypatch):
    monkeypatch.setattr(sys, "executable", "py")
    monkeypatch.setattr(shell, "find_spec", lambda _: pip)
    monkeypatch.setattr(shutil, "which", lambda *_, **__: uv)
    assert shell.install_commands("new", removing=["old"]).split("\n  ") == ["", *expected]


def test_the_window_puts_no_full_stop_after_a_command():
    notices, message = Notices(), f"run:{shell.install_commands('new')}"
    notices.complain(message)
    assert notices.card.text == message


def test_gymnasiums_own_hint_is_made_to_fit(monkeypatch, capsys):
    import gymnasium

    def make(*_, **__):
        raise gymnasium.error.DependencyNotInstalled('No X, run `pip install "gymnasium[x]"`')

    monkeypatch.setattr(gymnasium, "make", make)
    with pytest.raises(SystemExit):
        main(["list", "gym:Ant-v5"])
    assert shell.install_commands("gymnasium[x]") in capsys.readouterr().err
