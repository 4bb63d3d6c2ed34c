"""The launchers and their set-up, with a stand-in for uv so that nothing is downloaded."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from processes import ROOT

import bootstrap

UV = """
import os, pathlib, sys, venv
arguments = sys.argv[1:]
if arguments == ["--version"]:
    sys.exit()
with open(os.environ["CALLS"], "a") as calls:
    print(*arguments, file=calls)
if arguments[0] == "venv":
    venv.create(arguments[2], symlinks=True)
elif arguments[-1].startswith("torch") and (fault := os.environ.get("TORCH_FAULT")):
    sys.exit(fault)
else:
    python = pathlib.Path(arguments[3])
    (next(python.parents[1].glob("lib/*/site-packages")) / "numpy").mkdir(exist_ok=True)
"""
MAIN = """
import json, os, sys
print(json.dumps([os.environ["QSCOPE_LAUNCHER"], *sys.argv[1:]]))
sys.exit(7)
"""


class Checkout:
    def __init__(self, folder):
        self.root, self.calls, self.uv = folder / "für (alle)", folder / "calls", folder / "uv"
        (self.root / "simulator" / "common").mkdir(parents=True)
        for name in "run", "bootstrap.py", "requirements.txt", "simulator/common/optional.py":
            shutil.copy(ROOT / name, self.root / name)
        (self.root / "main.py").write_text(MAIN)
        self.uv.write_text(f"#!/usr/bin/env python3\n{UV}")
        self.uv.chmod(0o755)

    def run(self, *arguments, **more):
        """Returns what uv was asked to do."""
        self.calls.write_text("")
        given = {"UV": str(self.uv), "CALLS": str(self.calls), "PYTHON": sys.executable}
        self.done = subprocess.run(
            [self.root / "run", *arguments], env=os.environ | given | more,
            capture_output=True, encoding="utf-8", check=False,
        )  # fmt: skip
        return self.calls.read_text()


@pytest.fixture
def checkout(tmp_path):
    if os.name == "nt":
        pytest.skip("Windows has no bash")
    return Checkout(tmp_path)


def test_it_sets_up_once_and_adds_the_test_tools_only_for_tests(checkout):
    asked = checkout.run("a b", "", "é", PIP_FIND_LINKS="/wheels")
    assert "torch==" in asked and "--find-links=/wheels" in asked and "pytest==" not in asked
    assert json.loads(checkout.done.stdout) == [str(checkout.root / "run"), "a b", "", "é"]
    assert checkout.done.returncode == 7
    assert checkout.run() == checkout.done.stderr == ""
    asked = checkout.run("test")
    assert "pytest==" in asked and "venv --no-project" not in asked
    assert checkout.run("test") == checkout.run() == ""


def test_it_mends_a_moved_broken_or_half_made_venv(checkout):
    checkout.run()
    checkout.root = checkout.root.rename(checkout.root.with_name("moved"))
    venv = checkout.root / ".venv"
    assert checkout.run().startswith("venv")
    (venv / "bin/python").unlink()
    assert checkout.run().startswith("venv")
    next(venv.glob("lib/*/site-packages/numpy")).rmdir()
    assert "--force-reinstall" in checkout.run()
    (venv / bootstrap.UNFINISHED.name).touch()
    assert "--force-reinstall" in checkout.run()
    assert checkout.run() == ""


def test_a_failed_download_is_tried_again_and_a_missing_build_is_not(checkout):
    checkout.run(TORCH_FAULT="the network is down")
    assert checkout.done.returncode == 7
    assert "torch==" in checkout.run(TORCH_FAULT="No solution found")
    assert "need PyTorch" in checkout.done.stderr
    assert checkout.run() == ""


def test_pips_settings_reach_uv_in_pips_order_of_precedence():
    listing = r"""
:env:.find-links='C:\\wheels'
download.no-index='true'
global.extra-index-url='\nhttps://a.example\nhttps://b.example'
global.find-links='/overridden'
global.index-url='https://overridden.example'
install.index-url='https://mirror.example/?a=b'
"""
    assert bootstrap.uv_options(bootstrap.pip_settings(listing)) == [
        "--index-strategy=unsafe-best-match",
        "--index-url=https://mirror.example/?a=b",
        "--extra-index-url=https://a.example",
        "--extra-index-url=https://b.example",
        r"--find-links=C:\wheels",
    ]


def test_pyproject_accepts_the_tested_versions_on_the_same_computers():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    ranges = {each.name: each for each in map(Requirement, project["dependencies"])}
    pins = {each.name: each for each in map(Requirement, bootstrap.wanted(tests=False))}
    assert ranges.keys() == pins.keys()
    for name, pin in pins.items():
        assert next(iter(pin.specifier)).version in ranges[name].specifier
        assert pin.marker == ranges[name].marker


@pytest.mark.parametrize(
    ("system", "machine", "version", "expected"),
    [
        ("linux", "x86_64", "#1 SMP", "Box2D numba torch"),
        ("linux", "aarch64", "#1 SMP", "numba torch"),
        ("win32", "AMD64", "10.0.26100", "Box2D numba torch"),
        ("win32", "ARM64", "10.0.26100", "numba"),
        ("darwin", "arm64", "Darwin Kernel Version 23.6.0", "Box2D numba torch"),
        ("darwin", "arm64", "Darwin Kernel Version 22.6.0", "Box2D numba"),
        ("darwin", "x86_64", "Darwin Kernel Version 23.6.0", "Box2D"),
    ],
)
def test_each_computer_is_asked_only_for_what_is_built_for_it(system, machine, version, expected):
    computer = {"sys_platform": system, "platform_machine": machine, "platform_version": version}
    optional = map(Requirement, bootstrap.requirements()[1])
    computer["python_version"] = "3.13"
    assert [each.name for each in optional if each.marker.evaluate(computer)] == expected.split()


def test_each_launcher_has_the_line_endings_of_its_shell():
    batch = (ROOT / "run.cmd").read_bytes()
    assert batch.isascii() and batch.count(b"\n") == batch.count(b"\r\n")
    assert b"\r" not in (ROOT / "run").read_bytes()
