"""Runs are passed around, so opening one never runs code that it names unless the user agrees."""

from collections.abc import Sequence

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.learners.own_rule.file import is_rule
from simulator.worlds.gym.env_file import names_env_file
from simulator.worlds.gym.origin import KIND, imported_by


class Untrusted(QscopeError):
    """A saved run names code, and nobody has agreed to run it. None of it has been run."""

    def __init__(self, file: object, code: Sequence[str]) -> None:
        super().__init__(file, code)
        self.code = " and ".join(code)
        self._file = file

    def __str__(self) -> str:
        return (
            f"{self._file} would run Python code: {self.code}. "
            "If you trust whoever made it, add --trust (in Python, trust=True)"
        )


def code_named(description: Values) -> list[str]:
    """Each piece of code that opening a saved description would import or run, in words."""
    code = []
    for run in filter(None, (description, description.get("rival"))):
        if is_rule(run["agent"]):
            code.append(f"the rule {run['agent']!r}")
        world = run["world"]
        if world["kind"] == KIND and names_env_file(world["name"]):
            code.append(f"the environment {world['name']!r}")
        elif world["kind"] == KIND and (module := imported_by(world["name"])):
            code.append(f"the module {module!r}")
    return list(dict.fromkeys(code))
