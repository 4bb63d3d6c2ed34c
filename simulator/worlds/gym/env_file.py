"""A Python file that holds a Gymnasium environment: reading it, running it, finding the class."""

import ast
import hashlib
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import gymnasium
from gymnasium.envs.registration import EnvSpec

from simulator.common.errors import QscopeError, unknown
from simulator.common.user_code import ENDLESS_CALL, Interruptible, line_and_cause, read_python
from simulator.common.watchdog import Endless, watched

_NAME = re.compile(r"(?!gym:)(.*\.py)(?::([^:/\\]*))?", re.IGNORECASE | re.DOTALL)


class EnvFault(QscopeError):
    """The user's environment raised an error. The message names the file and the line."""


class EnvNeverEnds(EnvFault):
    """It had to be stopped."""


class SeveralEnvironments(QscopeError):
    """The file has more than one class that could be meant."""


class EnvFile(NamedTuple):
    """It carries the text, so a replay or another process gets the very code that was run."""

    path: str
    class_name: str  # empty for the only one
    text: str

    @property
    def short(self) -> str:
        return Path(self.path).name

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The result of some of its code, or an `EnvFault`."""
        try:
            return watched(function, *arguments)
        except (Exception, SystemExit, Endless) as error:
            line, cause = line_and_cause(error, self.path)
            place = f"{self.short}, line {line}" if line else self.short
            if isinstance(error, Endless):
                raise EnvNeverEnds(f"{place}: {ENDLESS_CALL}") from error
            raise EnvFault(f"{place}: {cause}") from error


class Contents(NamedTuple):
    names: dict[str, Any]
    classes: dict[str, type]  # the environments that the file itself defines
    specs: dict[type, EnvSpec]  # of those that it registers


def names_env_file(name: object) -> bool:
    """Whether a world's name has the form `FILE.py` or `FILE.py:Class`."""
    return bool(_NAME.fullmatch(str(name)))


def env_file(name: str, text: str) -> EnvFile:
    match = _NAME.fullmatch(name)
    if match is None:
        raise QscopeError(f"{name} is not a Python file; its name must end in .py")
    return EnvFile(match[1], match[2] or "", text)


def read_env_file(path_or_spec: str | os.PathLike[str]) -> EnvFile:
    file = env_file(os.fspath(path_or_spec), "")
    if not os.path.isfile(file.path):  # noqa: PTH113
        raise QscopeError(f"no file {file.path}")
    return file._replace(text=read_python(file.path, "an environment"))


def is_env_file(path: str | os.PathLike[str]) -> bool:
    """Whether it holds an environment and not a rule. Nothing is run, and it need not parse."""
    try:
        file = read_env_file(path)
    except QscopeError:
        return False
    signs = r"class\s+\w+\s*\([^)]*(Env|Wrapper)\b", r"(from|import)\s+gym(nasium)?\b"
    defined = set(re.findall(r"^[ \t]*def\s+(\w+)", file.text, re.MULTILINE))
    if file.class_name or _holds_a_map(file.text) or {"reset", "step"} <= defined:
        return True
    has_sign = any(re.search(rf"^[ \t]*{sign}", file.text, re.MULTILINE) for sign in signs)
    return has_sign and "rule" not in defined


def _holds_a_map(text: str) -> bool:
    """A list of rows or a long string, and no code."""
    is_data = not re.search(r"^\s*(def|class|from)\s", text, re.MULTILINE)
    return is_data and bool(re.search(r"""(=|^)\s*([\w.]+\()?([\[(]\s*[\["']|"{3})""", text))


def class_in(file: EnvFile) -> type:
    """The one that is named, or else the only one, or else the only one that is registered."""
    names, classes, specs = contents_of(file)
    if file.class_name:
        named = names.get(file.class_name)
        if isinstance(named, type) and issubclass(named, gymnasium.Env):
            return named
        if isinstance(named, type):
            raise _not_derived(file, file.class_name)
        if classes:
            raise QscopeError(
                f"{file.short} has {unknown('environment', file.class_name, classes)}"
            )
    bare = [each for each in classes.values() if not issubclass(each, gymnasium.Wrapper)]
    for found in (bare or list(classes.values()), list(specs)):
        if len(found) == 1:
            return found[0]
    if classes:
        *others, last = classes
        raise SeveralEnvironments(
            f"{file.short} has {len(classes)} environments, {', '.join(others)} and {last}; "
            f"name one, as in {file.path}:{last}"
        )
    for name, each in names.items():
        is_own = isinstance(each, type) and each.__module__ == names["__name__"]
        if is_own and hasattr(each, "reset") and hasattr(each, "step"):
            raise _not_derived(file, name)
    if _holds_a_map(file.text):
        as_map = Path(file.short).with_suffix(".txt")
        raise QscopeError(f"{file.short} has no environment. If it is a map, rename it {as_map}")
    raise QscopeError(
        f"{file.short} has no environment: no class in it is derived from gymnasium.Env. "
        f"If it is a learning rule, give it as --agent {file.path}"
    )


def _not_derived(file: EnvFile, name: str) -> QscopeError:
    return QscopeError(
        f"{file.short}: {name} is not a Gymnasium environment; write `class {name}(gymnasium.Env):`"
    )


def contents_of(file: EnvFile) -> Contents:
    """Each text is run once, so going back to an earlier one finds it ready."""
    return _contents(file._replace(class_name=""))


@lru_cache(maxsize=64)
def _contents(file: EnvFile) -> Contents:
    digest = hashlib.sha256(repr(file).encode()).hexdigest()[:12]
    module = ModuleType(f"qscope_environment_{digest}")
    names = vars(module)
    names |= {"__file__": file.path, "print": _print, "input": _no_input}
    sys.modules[module.__name__] = module  # dataclasses and pickle look for it there
    before = dict(gymnasium.registry)
    with importing_beside(file), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        file.call(_run, file, names)
    classes = {
        each.__name__: each
        for each in names.values()
        if isinstance(each, type)
        and issubclass(each, gymnasium.Env)
        and each.__module__ == module.__name__
    }
    return Contents(names, classes, _take_specs(classes, before))


@contextmanager
def importing_beside(file: EnvFile) -> Iterator[None]:
    """So that it can import the files in its folder."""
    sys.path.append(folder := str(Path(file.path).absolute().parent))
    try:
        yield
    finally:
        sys.path.remove(folder)


def _run(file: EnvFile, names: dict[str, Any]) -> None:
    tree = Interruptible().visit(ast.parse(file.text, file.path))
    exec(compile(tree, file.path, "exec"), names)


def _take_specs(classes: dict[str, type], before: dict[str, EnvSpec]) -> dict[type, EnvSpec]:
    """They leave the registry, where one text's class would outlive the next save."""
    specs: dict[type, EnvSpec] = {}
    for name, spec in list(gymnasium.registry.items()):
        entry = getattr(spec.entry_point, "__name__", str(spec.entry_point)).rpartition(":")[2]
        if spec is not before.get(name) and entry in classes:
            specs.setdefault(classes[entry], gymnasium.registry.pop(name))
            if name in before:
                gymnasium.registry[name] = before[name]
    return specs


def _print(*values: object, **options: Any) -> None:
    # Standard output may be promised to one JSON object.
    with suppress(OSError):
        print(*values, **{"file": sys.stderr, **options})


def _no_input(prompt: object = "") -> str:
    raise RuntimeError("an environment cannot wait for input")
