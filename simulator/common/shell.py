"""Commands for the user to paste, written for their shell and for the way Qscope was started."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).parents[2]
# Where the launchers put the uv that they fetch.
FETCHED_UV = os.pathsep.join(str(ROOT / ".uv" / each) for each in ("bin", "Scripts"))


def qscope_command(*arguments: object, anywhere: bool = False) -> str:
    """For the terminal that Qscope was started in or, with `anywhere`, for one in any folder."""
    words = [_shortened(word) if isinstance(word, Path) and not anywhere else word
             for word in _qscope()]  # fmt: skip
    return joined([str(word) for word in (*words, *arguments)])


def install_commands(*packages: str, removing: Sequence[str] = ()) -> str:
    """For the Python that is running. Each is on a new line, as PowerShell 5.1 has no `&&`."""
    python = sys.executable
    has_pip = find_spec("pip") is not None  # an environment that uv made has none
    if not has_pip and (uv := shutil.which("uv") or shutil.which("uv", path=FETCHED_UV)):
        pip, target, unasked, commands = [uv, "pip"], ["--python", python], [], []
    else:
        pip, target, unasked = [python, "-m", "pip"], [], ["-y"]
        commands = [] if has_pip else [[python, "-m", "ensurepip"]]
    if removing:
        commands.append([*pip, "uninstall", *unasked, *removing, *target])
    commands.append([*pip, "install", *packages, *target])
    return "".join(f"\n  {joined(command)}" for command in commands)


def joined(words: Sequence[str]) -> str:
    is_git_bash = "MSYSTEM" in os.environ
    return joined_for_windows(words) if os.name == "nt" and not is_git_bash else shlex.join(words)


def joined_for_windows(words: Sequence[str]) -> str:
    """One line that cmd and PowerShell read alike, since either may be the one it is pasted in."""
    # PowerShell takes a line that starts with a quote for text, and cmd refuses its `&`.
    return " ".join([_quoted_within(words[0]), *map(_windows_argument, words[1:])])


def _windows_argument(word: str) -> str:
    if re.fullmatch(r"[\w.:/\\=+-]+", word):
        return word
    # Both shells would expand $NAME or %NAME% inside one pair of quotes.
    return _quoted_within(word) if re.search(r"[$%]|\\$", word) else f'"{word}"'


def _quoted_within(word: str) -> str:
    """Only the awkward characters, with any backslash that would otherwise escape the quote."""
    return re.sub(r"(\\*[^\w.:/\\-])+", r'"\g<0>"', word)


def _qscope() -> list[str | Path]:
    if launcher := os.environ.get("QSCOPE_LAUNCHER"):
        return [Path(launcher)]
    started = Path(sys.argv[0]).absolute()
    if started.stem == "qscope" and started.suffix != ".py":
        return ["qscope" if _is_on_path("qscope", started) else started]
    is_checkout = (ROOT / "pyproject.toml").exists() and (ROOT / "main.py").exists()
    start: list[str | Path] = [ROOT / "main.py"] if is_checkout else ["-m", "simulator"]
    return [Path(sys.executable), *start]


def _is_on_path(name: str, program: Path) -> bool:
    """Links are not followed: an environment's Python is a link to one without its packages."""
    found = shutil.which(name)
    return found is not None and Path(found).parent == program.parent


def _shortened(path: Path) -> str:
    name = path.name.removesuffix(".exe")
    if path == Path(sys.executable) and _is_on_path(name, path):
        return name
    try:
        return f".{os.sep}{path.relative_to(Path.cwd())}"
    except (ValueError, OSError):  # it is elsewhere, or the current folder is gone
        return str(path)
