"""Recognising the interface of Gym before 0.26, and saying which lines to change."""

import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from simulator.common.errors import QscopeError
from simulator.common.settings import Values
from simulator.worlds.gym.env_file import EnvFault, EnvFile, EnvNeverEnds, class_in, contents_of

Change = tuple[int, str]  # a line's number, and what to write there
SEED = "write `def reset(self, seed=None, options=None):`, then `super().reset(seed=seed)`"
RESET = "reset must return two things: `return observation, {}`"
STEP = "step must return five things: `return observation, reward, terminated, False, {}`"


class OldInterface(QscopeError):
    """The file is written for the old Gym, which comes before any other problem."""


def refuse_old_api(file: EnvFile, options: Values) -> None:
    """It runs the file to find out. Other faults, except endless code, are left for later."""
    try:
        tree = ast.parse(file.text)
    except (SyntaxError, ValueError):
        return
    lines, changes = re.split(r"\r\n?|\n", file.text), set()
    for number in _imports_of_gym(tree):
        line = re.sub(r"\bimport gym\b(?![.]| as)", "import gymnasium as gym", lines[number - 1])
        lines[number - 1] = re.sub(r"\b(from|import) gym\b", r"\1 gymnasium", line)
        changes.add((number, f"write `{lines[number - 1].strip()}`"))
    # With its imports mended it can be run, so that one message has all the rest too.
    ported = file._replace(text="\n".join(lines)) if changes else file
    found = [set(_changes(ported, tree, each, options)) for each in _suspects(ported)]
    if all(found):
        changes = changes.union(*found)
    if changes:
        listed = "".join(f"\n  line {n}: {to}" if n else f"\n  {to}" for n, to in sorted(changes))
        raise OldInterface(
            f"{file.short} is written for the old Gym interface. For Gymnasium:{listed}"
        )


def _imports_of_gym(tree: ast.Module) -> Iterator[int]:
    """Not those in a `try` or an `if`, which may be there only in case Gymnasium is missing."""
    for node in tree.body:
        modules = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        modules += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
        if any(each.partition(".")[0] == "gym" for each in modules):
            yield node.lineno


def _suspects(file: EnvFile) -> list[type]:
    try:
        classes = contents_of(file).classes
    except EnvNeverEnds:
        raise
    except EnvFault:
        return []
    with suppress(QscopeError):
        return [class_in(file)]
    return [] if file.class_name else list(classes.values())


def _changes(file: EnvFile, tree: ast.Module, kind: Any, options: Values) -> Iterator[Change]:
    try:
        inspect.signature(kind.reset).bind(None, seed=0)
    except TypeError:
        yield from ((each.lineno, SEED) for each in _definition(file, tree, kind.reset))
    try:
        quiet = {"render_mode": None} if "render_mode" in inspect.signature(kind).parameters else {}
        env = file.call(partial(kind, **{**options, **quiet}))
        first = file.call(env.reset)
        if not (isinstance(first, tuple | list) and len(first) == 2 and _is_info(first[1])):
            yield from _at_returns(file, tree, kind.reset, RESET)
        result = file.call(lambda: _first_step(env))
        if isinstance(result, tuple | list) and len(result) == 4:
            yield from _at_returns(file, tree, kind.step, STEP)
    except EnvNeverEnds:
        raise
    except EnvFault:
        return


def _first_step(env: Any) -> Any:
    env.action_space.seed(0)
    return env.step(env.action_space.sample())


def _is_info(second: object) -> bool:
    """Otherwise the pair is itself an observation, such as (row, column)."""
    return second is None or isinstance(second, dict)


def _definition(file: EnvFile, tree: ast.Module, method: Any) -> list[ast.FunctionDef]:
    code = getattr(inspect.unwrap(method), "__code__", None)
    return [
        node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef) and code and code.co_filename == file.path
        if code.co_firstlineno in (node.lineno, *(each.lineno for each in node.decorator_list))
    ]


def _at_returns(file: EnvFile, tree: ast.Module, method: Any, what: str) -> list[Change]:
    for function in _definition(file, tree, method):
        returns = [node for node in ast.walk(function) if isinstance(node, ast.Return)]
        return [(node.lineno, what) for node in returns] or [(function.lineno, what)]
    return [(0, what)]
