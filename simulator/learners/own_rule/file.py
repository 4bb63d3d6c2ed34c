"""A rule's file, as text. Nothing here runs it."""

import os
from pathlib import Path
from typing import Self

from assets import FOLDER
from simulator.common.errors import QscopeError
from simulator.common.files import write_new
from simulator.common.shell import qscope_command
from simulator.common.user_code import read_python

SUFFIX = ".py"


class RuleFile(str):
    """A path that carries the file's text.

    It is the agent's name, so a copy, a replay or a sweep's worker gets the very rule that was
    run, whatever has become of the file.
    """

    text: str

    def __new__(cls, path: str, text: str = "") -> Self:
        file = super().__new__(cls, path)
        file.text = text
        return file

    @property
    def short(self) -> str:
        return Path(self).name


def is_rule(name: object) -> bool:
    return str(name).lower().endswith(SUFFIX)


def text_of(agent: object) -> str:
    """Empty for the name of a built-in agent."""
    return agent.text if isinstance(agent, RuleFile) else ""


def read_rule(path: str | os.PathLike[str]) -> RuleFile:
    name = os.fspath(path)
    if not os.path.isfile(name):  # noqa: PTH113
        start = qscope_command("check", "--template", name)
        raise QscopeError(f"no file {name}; to start one, run:\n  {start}")
    return RuleFile(name, read_python(name, "a rule"))


def write_template(path: Path) -> None:
    if not is_rule(path):
        raise QscopeError(f"a rule's name ends in {SUFFIX}, as in {path.stem}{SUFFIX}")
    write_new(path, (FOLDER / "rule_template.py").read_bytes())
