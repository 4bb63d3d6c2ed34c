"""Sets up .venv for `run` and `run.cmd`. It runs on Python 3.8 or newer, with no libraries.

bootstrap.py ready [test]     succeeds if nothing needs doing; run by .venv's Python
bootstrap.py install [test]   makes or mends .venv; with `test`, adds the test tools
bootstrap.py test [ARGS]      runs the tests on every core
"""

from __future__ import annotations

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
WINDOWS = os.name == "nt"
PYTHON = VENV / ("Scripts/python.exe" if WINDOWS else "bin/python")
RECORD = VENV / "qscope.json"  # what was installed, and where
UNFINISHED = VENV / "qscope-unfinished"  # left behind if installing is cut short
UV = "uv>=0.14,<0.15"
PYTHONS = "cpython>=3.11,<3.14"
IS_SUPPORTED = """import sys, sysconfig
assert (3, 11) <= sys.version_info < (3, 14) and sys.implementation.name == "cpython"
assert sys.maxsize > 2**32 and not sysconfig.get_config_var("Py_GIL_DISABLED")"""
# The headings in requirements.txt that begin its second and third parts.
OPTIONAL, TESTS = "# Optional", "# Tests"
# uv does not read pip's settings. It has the same options for some, and variables for others.
PIP_OPTIONS = "index-url", "extra-index-url", "find-links", "constraint", "trusted-host"
PIP_VARIABLES = {"cert": "SSL_CERT_FILE", "client-cert": "SSL_CLIENT_CERT", "proxy": "ALL_PROXY"}


class SetupFailed(Exception):
    """The message says what to do about it."""


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def quietly(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def requirements() -> tuple[list[str], list[str], list[str]]:
    """What Qscope needs, what it can do without, and the test tools."""
    needed, _, rest = (ROOT / "requirements.txt").read_text("utf-8").partition(f"\n{OPTIONAL}")
    optional, _, tests = rest.partition(f"\n{TESTS}")

    def lines(part: str) -> list[str]:
        return [line for line in part.splitlines() if line.strip() and not line.startswith("#")]

    return lines(needed), lines(OPTIONAL + optional), lines(TESTS + tests)


def wanted(tests: bool) -> list[str]:
    needed, optional, tools = requirements()
    return needed + optional + (tools if tests else [])


def read_record() -> dict[str, Any]:
    try:
        return dict(json.loads(RECORD.read_text("utf-8")))
    except (OSError, ValueError):
        return {}


def package_folders() -> list[str]:
    pattern = "Lib/site-packages/*" if WINDOWS else "lib/*/site-packages/*"
    found = [each for each in VENV.glob(pattern) if each.name.isidentifier()]
    return [each.relative_to(VENV).as_posix() for each in found if each.name != "__pycache__"]


def is_damaged() -> bool:
    folders = read_record().get("folders", [])
    return UNFINISHED.exists() or not all((VENV / each).exists() for each in folders)


def is_ready(tests: bool) -> bool:
    record = read_record()
    return (
        record.get("place") == str(VENV.resolve())
        and record.get("python") == list(sys.version_info[:2])
        and set(wanted(tests)) <= set(record.get("requirements", []))
        and not is_damaged()
    )


def succeeds(*command: str | Path) -> bool:
    try:
        return quietly(*command).returncode == 0
    except OSError:
        return False


def is_supported(python: str | Path) -> bool:
    return succeeds(python, "-I", "-c", IS_SUPPORTED)


def pip_settings(listing: str) -> dict[str, str]:
    """Those in force for `pip install`, from what `pip config list` prints."""
    pairs = [line.partition("=") for line in listing.splitlines()]
    return {
        name[len(section) :]: ast.literal_eval(value)
        for section in ("global.", "install.", ":env:.")  # each overrides the one before
        for name, _, value in pairs
        if name.startswith(section)
    }


def uv_options(settings: dict[str, str]) -> list[str]:
    """Options with which uv finds packages where pip would."""
    options = ["--index-strategy=unsafe-best-match"] if settings.get("extra-index-url") else []
    for name in PIP_OPTIONS:
        options += [f"--{name}={each}" for each in settings.get(name, "").split()]
    if settings.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        options.append("--no-index")
    return options


def find_uv() -> str:
    """The uv that started this script, or a copy of Qscope's own. Empty if none will run."""
    folder = ROOT / ".uv"
    places = os.pathsep.join(str(folder / each) for each in ("bin", "Scripts"))
    uv = os.environ.get("UV") or shutil.which("uv", path=places)
    if not uv:
        say("Fetching uv, which installs the rest.")
        pip = [sys.executable, "-m", "pip", "install", "--no-user", "--only-binary=:all:"]
        subprocess.run(
            [*pip, "-qq", "--disable-pip-version-check", "--upgrade", f"--target={folder}", UV],
            env={**os.environ, "PIP_REQUIRE_VIRTUALENV": "0"},
            check=False,
        )
        uv = shutil.which("uv", path=places) or shutil.which("uv")
    if uv and succeeds(uv, "--version"):
        return uv
    say("uv cannot be fetched or does not run here, so pip is used, which is slower.")
    return ""


def why_start_afresh() -> str:
    """Empty if .venv can be kept, with whatever the user has added to it."""
    record, place = read_record(), str(VENV.resolve())
    if not os.path.lexists(VENV):
        return "Making .venv."
    if record.get("place", place) != place:
        return ".venv was made in another folder, so it is being made again."
    if not (VENV / "pyvenv.cfg").exists() or not is_supported(PYTHON):
        return ".venv has no working Python from 3.11 to 3.13, so it is being made again."
    return ""


def make_venv(uv: str) -> None:
    """With this Python if it will do, else with another that is installed, else a fetched one."""
    own = getattr(sys, "_base_executable", sys.executable)
    by_uv = [uv, "venv", "--no-project", str(VENV), "--python"]
    if is_supported(own):
        ways = [[*by_uv, own] if uv else [own, "-m", "venv", str(VENV)]]
    else:
        say(f"This Python ({sys.version.split()[0]}) will not do. Finding or fetching another.")
        ways = [[*by_uv, PYTHONS], [*by_uv, PYTHONS, "--managed-python"]] if uv else []
    for way in ways:
        if VENV.is_symlink() or VENV.is_file():
            VENV.unlink()
        elif VENV.exists():
            shutil.rmtree(VENV)
        if subprocess.call(way):
            break
        if is_supported(PYTHON):
            return
    raise SetupFailed(
        "Qscope needs a 64-bit Python 3.11, 3.12 or 3.13, and .venv could not be made with one. "
        "Install Python 3.13 from python.org, then run this again."
    )


def install_optional(installer: list[str], requirement: str) -> bool:
    """False if it is worth trying again. Whether there is a build decides, and not its marker."""
    pin = requirement.partition(";")[0]
    plan = quietly(*installer, "--dry-run", pin)
    # pip says the same of a network that is down, but only after retrying.
    by_pip = "No matching distribution" in plan.stderr and "Retrying" not in plan.stderr
    if by_pip or "No solution found" in plan.stderr:
        say(f"{pin} has no build for this computer.")
        return True
    if "+ nvidia-" in plan.stderr:
        say(
            "This build of PyTorch brings about 3 GB of CUDA, which Qscope does not use. To do "
            "without, press Ctrl+C and run: UV_TORCH_BACKEND=cpu ./run"
        )
    return subprocess.call([*installer, pin]) == 0


def install(tests: bool) -> None:
    say("Setting up Qscope. The first time, this can take a few minutes.")
    settings = pip_settings(quietly(sys.executable, "-m", "pip", "config", "list").stdout)
    for name, variable in PIP_VARIABLES.items():
        if settings.get(name):
            os.environ.setdefault(variable, settings[name])
    os.environ.setdefault("UV_LINK_MODE", "copy")  # OneDrive's folders refuse links
    uv = find_uv()
    if why := why_start_afresh():
        say(why)
        make_venv(uv)

    if uv:
        installer = [uv, "pip", "install", "--python", str(PYTHON), "--compile-bytecode"]
        installer += uv_options(settings)
    else:
        installer = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    installer.append("--only-binary=:all:")
    was_damaged = is_damaged()
    if was_damaged:
        say("Part of .venv is missing, so its packages are being installed again.")
        installer.append("--force-reinstall")
    needed, optional, tools = requirements()
    # Held to the tested versions, or an optional package could bring another NumPy.
    pins = VENV / "qscope-pins.txt"
    pins.write_text("\n".join(needed), "utf-8")
    installer.append(f"--constraint={pins.as_uri()}")

    UNFINISHED.touch()
    say(f"Installing the libraries{' and the test tools' if tests else ''}.")
    if subprocess.call([*installer, "pip", *needed, *(tools if tests else [])]):
        if not was_damaged:
            UNFINISHED.unlink()  # uv stopped by itself, and what was there still works
        raise SetupFailed(
            "The libraries could not be installed; the reason is above. Check the network and "
            "the free disk space, then run this again."
        )
    done = wanted(tests)
    for requirement in optional:
        name = requirement.partition("=")[0]
        say(f"Installing {name}.")
        if not install_optional(installer, requirement):
            say(f"{name} could not be installed. It will be tried again at the next start.")
            done.remove(requirement)
    write_record(done)
    UNFINISHED.unlink()
    subprocess.call([str(PYTHON), "-I", str(ROOT / "simulator" / "common" / "optional.py")])
    say("Qscope is set up.")


def write_record(installed: list[str]) -> None:
    version = quietly(PYTHON, "-I", "-c", "import sys; print(list(sys.version_info[:2]))").stdout
    record = {
        "place": str(VENV.resolve()),
        "python": json.loads(version),
        "requirements": installed,
        "folders": package_folders(),
    }
    RECORD.write_text(json.dumps(record, indent=1), "utf-8")


def run_tests(arguments: list[str]) -> int:
    """Of two -n options, pytest takes the later."""
    command = [sys.executable, "-m", "pytest", "-n", "logical", *arguments]
    os.chdir(ROOT)
    if not WINDOWS:
        os.execv(sys.executable, command)
    return subprocess.call(command)


def main(action: str, *arguments: str) -> int:
    tests = arguments == ("test",)
    if action == "ready":
        return 0 if is_ready(tests) else 1
    if action == "test":
        return run_tests(list(arguments))
    try:
        install(tests)
    except SetupFailed as failure:
        say(str(failure))
        return 1
    except OSError as error:
        say(f"Setting up failed: {error}")
        say(f"Close any other Qscope, check that you may write to {ROOT}, and run this again.")
        return 1
    except KeyboardInterrupt:
        say("Stopped. Run this again to finish setting up.")
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
