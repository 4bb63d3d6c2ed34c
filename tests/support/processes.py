"""Running Python afresh, for what one process cannot show."""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

from simulator.common.shell import qscope_command

ROOT = Path(__file__).parents[2]
SUPPORT, SAVED = ROOT / "tests" / "support", ROOT / "tests" / "saved"


def home_in(folder):
    """The variables that move the user's data and preferences, on Linux, macOS and Windows."""
    names = "XDG_DATA_HOME", "XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"
    return dict.fromkeys(names, str(folder))


def python(*arguments, cwd=ROOT, **environment):
    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=os.environ | environment,
        capture_output=True, encoding="utf-8", timeout=300, check=False,
    )  # fmt: skip


def arguments_of(command):
    """Without its quotes. How real shells read them is tested in test_shells.py."""
    given = command.removeprefix(qscope_command(anywhere=True))
    return shlex.split(given.replace("\\", "\\\\") if os.name == "nt" else given)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def output_of(*arguments, **options):
    done = python(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
