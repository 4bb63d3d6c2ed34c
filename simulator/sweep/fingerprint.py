"""A digest of all that decides a trial's numbers, so that only a current one is reused."""

import ast
import hashlib
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from simulator.learners.own_rule.file import text_of
from simulator.run.setup import Setup
from simulator.worlds.gym import as_gym
from simulator.worlds.gym.env_file import importing_beside
from simulator.worlds.gym.origin import Origin, imported_by

OWN = ("agents", "simulator")
LIBRARIES = ("Box2D", "gymnasium", "numba", "numpy", "scipy", "torch")
# These parts of `simulator` only show results.
SHOWING = {"cli", "export", "lessons", "session", "ui"}
INSTALLED = {"site-packages", "dist-packages"}


def digest_of(*parts: str | bytes) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part.encode() if isinstance(part, str) else part).digest())
    return digest.hexdigest()[:16]


def code_fingerprint(setup: Setup) -> str:
    """What a sweep's trials share: Qscope, its libraries, and a Gymnasium environment."""
    root = Path(__file__).parents[2]
    parts: list[str | bytes] = [
        path.read_bytes()
        for name in OWN
        for path in _files(name)
        if not SHOWING & set(path.parts[len(root.parts) :])
    ]
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):  # Box2D is optional
            parts.append(metadata.version(name))
    if gym_world := as_gym(setup.world):
        parts += _environment(gym_world.origin, setup.world_name)
    return digest_of(*parts)


def setup_fingerprint(setup: Setup) -> str:
    """What one combination adds: every setting's value, defaults too, and a rule's code."""
    return digest_of(repr(sorted(setup.values.items())), rule_fingerprint(setup.agent.name))


def rule_fingerprint(agent: object) -> str:
    """Of a rule's file and what it imports. Empty for a built-in agent."""
    rule = text_of(agent)
    return rule and digest_of(rule, *_sources(_imports(rule)))


def _environment(origin: Origin, name: str) -> list[str | bytes]:
    if origin.options is None:  # nothing tells whether this object is like an earlier one
        return [secrets.token_hex()]
    if file := origin.file:
        with importing_beside(file):
            code: list[str | bytes] = [file.text, *_sources(_imports(file.text))]
    else:
        classes = type(origin.build().unwrapped).__mro__
        code = [*_sources([imported_by(name), *(kind.__module__ for kind in classes)])]
    # A sample of its steps also shows a change outside its code, such as in a data file.
    play = repr(origin.sample) if origin.replays else ""
    return [origin.id, play, *code]


def _sources(modules: Iterable[str]) -> Iterator[bytes]:
    """The code of these modules' packages, and of what the user's own files import in turn."""
    waiting, seen = sorted(modules), {"", *OWN, *LIBRARIES, *sys.stdlib_module_names}
    while waiting:
        if (name := waiting.pop().partition(".")[0]) in seen:
            continue
        seen.add(name)
        for path in _files(name):
            yield (code := path.read_bytes())
            if not INSTALLED & set(path.parts):
                waiting += _imports(code)


def _files(name: str) -> list[Path]:
    if name == "__main__":
        file = getattr(sys.modules[name], "__file__", None)
    elif (spec := find_spec(name)) and spec.submodule_search_locations:
        folders = map(Path, spec.submodule_search_locations)
        return sorted(path for each in folders for path in each.rglob("*.py") if path.is_file())
    else:
        file = spec and spec.origin
    return [Path(file)] if file and Path(file).is_file() else []


def _imports(code: str | bytes) -> list[str]:
    names: list[str] = []
    with suppress(SyntaxError, ValueError):  # what is not Python imports nothing
        for node in ast.walk(ast.parse(code)):
            if isinstance(node, ast.Import):
                names += [each.name for each in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return names
