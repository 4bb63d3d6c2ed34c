"""The environment under test: how to build it, call it, and point at its lines."""

import ast
import inspect
import re
import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any, NamedTuple

import gymnasium

from simulator.common.errors import QscopeError, unknown
from simulator.common.settings import Values
from simulator.common.user_code import ENDLESS_CALL, line_and_cause, read_python
from simulator.common.watchdog import Endless, watched
from simulator.worlds.gym.arguments import CLASH, arguments_of, keywords, takes
from simulator.worlds.gym.env_file import EnvFile, contents_of
from simulator.worlds.gym.from_file import maker_in
from simulator.worlds.gym.old_api import refuse_old_api
from simulator.worlds.gym.origin import USUAL, Env, Registered, registered_maker

UNSEEDED = re.compile(r"((np|numpy)\.)?random\.\w+|.*_space\.sample")


class Violation(NamedTuple):
    kind: str
    message: str
    file: str
    line: int | None


class Stopped(Exception):
    """After this problem it cannot be played any further."""

    def __init__(self, problem: Violation) -> None:
        self.problem = problem


class Subject:
    def __init__(
        self, build: Callable[[], Env], limit: int | None, file: EnvFile | None = None
    ) -> None:
        self.build, self.limit, self._file = build, limit, file
        self.env = build()
        self.path = file.path if file else _file_of(type(self.env.unwrapped).step)
        self._returned_at: dict[str, int] = {}

    def call(self, function: Callable[..., Any], *arguments: Any, doing: str) -> Any:
        try:
            return watched(function, *arguments)
        except (Exception, SystemExit, Endless) as error:
            line, cause = line_and_cause(error, self.path)
            endless = isinstance(error, Endless)
            message = f"In {doing}, {ENDLESS_CALL}." if endless else f"{doing} raised {cause}"
            raise Stopped(Violation("error", message, self.path, line)) from error

    def traced(self, function: Callable[[], Any]) -> Any:
        """Notes which `return` of reset or step was reached."""

        def note(frame: FrameType, event: str, result: object) -> None:
            code = frame.f_code
            is_ours = event == "return" and code.co_filename == self.path
            if is_ours and code.co_name in ("reset", "step"):
                self._returned_at[code.co_name] = frame.f_lineno

        before = sys.getprofile()
        sys.setprofile(note)
        try:
            return function()
        finally:
            sys.setprofile(before)

    def at_return(self, method: str, kind: str, message: str) -> Violation:
        return Violation(kind, message, self.path, self._returned_at.get(method))

    def at_definition(self, method: str, kind: str, message: str) -> Violation:
        function = getattr(type(self.env.unwrapped), method)
        line = function.__code__.co_firstlineno if _file_of(function) == self.path else None
        return Violation(kind, message, self.path, line)

    def unseeded_call(self) -> tuple[int, str] | None:
        """The first call in its class that draws from a generator other than its own."""
        try:
            tree = ast.parse(self._file.text if self._file else read_python(self.path, "checking"))
        except (QscopeError, SyntaxError):
            return None
        names = {each.__name__ for each in type(self.env.unwrapped).__mro__}
        calls = [
            (node.lineno, ast.unparse(node.func))
            for each in ast.walk(tree)
            if isinstance(each, ast.ClassDef) and each.name in names
            for node in ast.walk(each)
            if isinstance(node, ast.Call)
        ]
        return min((call for call in calls if UNSEEDED.fullmatch(call[1])), default=None)


def _file_of(function: Any) -> str:
    return function.__code__.co_filename if inspect.isfunction(function) else ""


def _keywords(maker: Callable[..., Any], fixed: Values, title: str, given: Values) -> Values:
    """The constructor's arguments, read from `--set` as the other commands read them."""
    arguments = arguments_of(maker, fixed, title, ())
    given = {
        name if name in arguments else name.removeprefix(CLASH): text
        for name, text in given.items()
    }
    for name in given:
        if not arguments:
            raise QscopeError(f"{title} has no arguments to set, so no '{name}'")
        if name not in arguments:
            raise QscopeError(f"{title} has {unknown('argument', name, arguments)}")
    windowless = {"render_mode": None} if takes(maker, "render_mode") else {}
    return {**fixed, **keywords(arguments, given, title), **windowless}


def from_file(file: EnvFile, given: Values) -> Subject:
    kind, fixed = maker_in(file)
    try:
        options = _keywords(kind, fixed, kind.__name__, given)
    except QscopeError:
        refuse_old_api(file, {})  # which comes first
        raise
    refuse_old_api(file, options)
    spec = contents_of(file).specs.get(kind)
    build = partial(file.call, partial(kind, **options))
    return Subject(build, spec.max_episode_steps if spec else None, file)


def from_id(name: str, given: Values) -> Subject:
    maker = registered_maker(name)
    options = _keywords(*maker, name, given) if maker else {}

    def make() -> Env:
        try:
            return gymnasium.make(name, **options, disable_env_checker=True)
        except Exception:
            Registered(name, options)  # fails too, in the words that every command uses
            raise

    def build() -> Env:
        """Without the wrappers that would trip over a wrong return before it is seen."""
        env = make()
        while isinstance(env, USUAL):
            env = env.env
        return env

    spec = make().spec
    return Subject(build, spec.max_episode_steps if spec else None)
