"""The arguments of an environment's constructor, as settings."""

import ast
import inspect
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from simulator.common.errors import QscopeError
from simulator.common.settings import Effect, Setting, Values, parse_number

FOLD = "Constructor arguments"
REQUIRED = inspect.Parameter.empty
CLASH = "env_"  # goes before a name that one of Qscope's own settings has
WORDS = {"none": None, "true": True, "false": False, "on": True, "off": False}
# In place of a base class's default, which the class derived from it may or may not pass on.
NOT_GIVEN = "not given"


@dataclass(frozen=True)
class Argument(Setting):
    """Its value is a switch, a number or else text, so it can be saved, compared and typed."""

    keyword: str = ""
    original: Any = None  # the constructor's own default, whose type says what it takes

    @property
    def _is_number(self) -> bool:
        return type(self.original) in (int, float)

    @property
    def allowed(self) -> str:
        if isinstance(self.original, bool):
            return "on or off"
        if self._is_number:
            return "a number"
        return "text" if isinstance(self.original, str) else "a Python value"

    def parse(self, given: object) -> Any:
        if self.is_switch:
            return super().parse(given)
        if isinstance(given, str) and given == self.default == NOT_GIVEN:
            return given
        value = self._read(given.strip()) if isinstance(given, str) else _as_python(given)
        if not _is_plain(value):
            raise QscopeError(
                f"{self.name} can be a number, text, or a list of those, but not a "
                f"{type(value).__name__}; make the environment yourself and hand it to Run"
            )
        return _kept(value, self.original)

    def _read(self, text: str) -> Any:
        if isinstance(self.original, str):
            return None if text == "None" else text
        if text.lower() in WORDS:
            return WORDS[text.lower()]
        if self._is_number and text[:1] not in "([":
            is_whole = isinstance(self.original, int)
            if (number := parse_number(text, is_whole)) is None:
                raise QscopeError(f"{self.name} must be a number, not '{text}'")
            if not (is_whole and number.is_integer()):
                return number
            return int(text) if text.isdecimal() else int(number)
        try:
            return ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            if text.startswith(("(", "[", "{")):
                raise QscopeError(
                    f"{self.name} is not written as in Python: {text}. "
                    "Close each bracket, and put text in quotes, as in ['SF', 'FG']"
                ) from None
            return text

    def passed(self, value: Any) -> Any:
        """What the constructor gets for a value that `parse` gave."""
        return self._read(value) if isinstance(value, str) else value

    def show(self, value: Any) -> str:
        return super().show(value) if self.is_switch else str(value)


def _as_python(value: Any) -> Any:
    return value.item() if getattr(value, "shape", None) == () else value


def _is_plain(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False


def _kept(value: Any, original: Any) -> Any:
    if isinstance(original, str):
        return str(value)
    if type(value) is int and type(original) is float:
        return float(value)
    return value if type(value) in (int, float) else repr(value)


def arguments_of(
    maker: Callable[..., Any], fixed: Values, title: str, taken: Collection[str]
) -> dict[str, Argument]:
    """`fixed` is what it is registered with. `taken` has the names of the other settings."""
    arguments = {}
    known = {*fixed, *(name for name, _ in _parameters(maker, inherited=False))}
    for keyword, default in (dict(_parameters(maker)) | dict(fixed)).items():
        if keyword in ("render_mode", "max_episode_steps"):
            continue
        if default is not REQUIRED and not _is_plain(default):
            continue
        name = keyword.lower()
        name = CLASH + name if name in taken or name in arguments else name
        shown = default if isinstance(default, bool) else _kept(default, default)
        if default is REQUIRED or keyword not in known:
            shown = NOT_GIVEN
        arguments[name] = Argument(
            name, keyword, shown,
            f"Passed to {title}'s constructor as {keyword}.",
            effect=Effect.RESTART, fold=FOLD, keyword=keyword, original=default,
        )  # fmt: skip
    return arguments


def _parameters(maker: Any, inherited: bool = True) -> Iterator[tuple[str, Any]]:
    """With those of the classes that it is derived from, as far as `**kwargs` passes them on."""
    is_class = isinstance(maker, type)
    inits = (
        [each.__init__ for each in maker.__mro__ if "__init__" in vars(each)] if is_class else []
    )
    seen = set()
    for depth, function in enumerate(inits or [maker]):
        listed: list[inspect.Parameter] = []
        with suppress(TypeError, ValueError):  # one written in C may have no signature
            listed = list(inspect.signature(function).parameters.values())[is_class:]
        for each in listed:
            is_named = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
            if is_named and each.name not in seen and not (depth and each.default is REQUIRED):
                seen.add(each.name)
                yield each.name, each.default
        if not inherited or all(each.kind is not each.VAR_KEYWORD for each in listed):
            return


def takes(maker: Callable[..., Any], keyword: str) -> bool:
    return keyword in dict(_parameters(maker))


def differs(maker: Callable[..., Any], fixed: Values, options: Values) -> bool:
    """Whether these options make it anything but what it is registered as."""
    usual = dict(_parameters(maker)) | dict(fixed)
    return any(
        repr(value) != repr(usual.get(keyword, REQUIRED))
        for keyword, value in options.items()
        if keyword not in ("render_mode", "max_episode_steps")
    )


def keywords(arguments: dict[str, Argument], given: Values, title: str) -> dict[str, Any]:
    """Only what is given is passed; the rest is left to the constructor."""
    given = {name: value for name, value in given.items() if str(value) != NOT_GIVEN}
    for name, each in arguments.items():
        if each.original is REQUIRED and name not in given:
            raise QscopeError(
                f"{title} needs its argument {each.keyword}: give it as --set {name}=VALUE, "
                "or give it a default in __init__"
            )
    return {
        each.keyword: each.passed(each.parse(given[name]))
        for name, each in arguments.items()
        if name in given
    }
