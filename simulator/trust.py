"""Runs are passed around, so opening one never runs code that it names unless the user agrees."""

from collections.abc import Sequence

from simulator.errors import QscopeError
from simulator.settings import Values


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
    if str(description["agent"]).lower().endswith(".py") or description.get("rule"):
        code.append(f"the rule {description['agent']!r}")
    return code
