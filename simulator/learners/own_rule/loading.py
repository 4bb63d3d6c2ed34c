"""Loading a rule's text as a function. Every fault is reported with its file, line and cause."""

import ast
import importlib
import inspect
import math
import reprlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from agents.rule import Array, Rule, Transition, Update
from simulator.common.errors import LearningStopped
from simulator.common.user_code import ENDLESS_CALL, line_and_cause
from simulator.common.watchdog import Endless, watched
from simulator.learners.own_rule.file import RuleFile
from simulator.learners.own_rule.loops import NAMES, EndlessLoop, limit_loops
from simulator.learners.own_rule.probes import Call, close, random_calls

MODULE = "qscope_rule"
NUMBERS = float, int, np.floating, np.integer
SIGNATURE = "(q, step, alpha, gamma, epsilon)"
RETURNS = f"Update({', '.join(Update._fields)})"
ENDLESS_LOOP = "this loop does not end, so it was stopped"


class RuleFault(LearningStopped):
    """Something is wrong with the user's rule."""


class NeverEnds(RuleFault):
    """It had to be stopped."""


class OwnRule:
    def __init__(self, file: RuleFile) -> None:
        self.file, self._quiet = file, False
        names: dict[str, Any] = {"__name__": MODULE, "__file__": str(file), **NAMES}
        names |= {"print": self._print, "input": _no_input}
        if "numba" in file.text:  # it may compile functions of its own
            importlib.import_module("simulator.learners.own_rule.fast_limits")
        try:
            self.tree = ast.parse(file.text, str(file))
            limit_loops(self.tree)
            watched(exec, compile(self.tree, str(file), "exec"), names)
        except (Exception, SystemExit, Endless) as error:
            raise self._raised(error) from error
        self.function = self._find(names)
        self._calls = random_calls(16)
        self._answers = self.try_on(self._calls)
        if self.try_on(self._calls) != self._answers:
            raise self._fault(
                "it gave two answers to the same step. A rule may use only its arguments, with no "
                "memory or random numbers of its own, or its run could not be replayed"
            )
        self.reads_next_action = self._reads_next_action()

    def __call__(
        self, q: Array, step: Transition, alpha: float, gamma: float, epsilon: float
    ) -> Update:
        """Five finite numbers, or a `RuleFault`."""
        q = q.view()
        q.flags.writeable = False
        try:
            with np.errstate(all="ignore", divide="raise"):
                result = watched(self.function, q, step, alpha, gamma, epsilon)
        except (Exception, SystemExit, Endless) as error:
            raise self._raised(error) from error
        if not isinstance(result, tuple) or len(result) != len(Update._fields):
            raise self._returned(f"{_shown(result)}, not {RETURNS}")
        for name, value in zip(Update._fields, result, strict=True):
            if not isinstance(value, NUMBERS):
                raise self._returned(f"{_shown(value)} for {name}, which must be one number")
            if not abs(value if isinstance(value, int) else float(value)) <= sys.float_info.max:
                raise self._returned(f"{_shown(value)} for {name}, which must be a finite number")
        return Update(*map(float, result))

    def try_on(self, calls: list[Call]) -> list[Update | None]:
        """None where it fails. These steps are made up, so what it prints of them is dropped.

        `NeverEnds` is raised, since waiting for every one of them would take minutes.
        """
        answers: list[Update | None] = []
        self._quiet = True
        try:
            for call in calls:
                try:
                    answers.append(self(*call))
                except NeverEnds:
                    raise
                except RuleFault:
                    answers.append(None)
        finally:
            self._quiet = False
        return answers

    def _reads_next_action(self) -> bool:
        """Whether it reads a′, by name or by unpacking `step`."""
        if any(getattr(node, "attr", "") == "next_action" for node in ast.walk(self.tree)):
            return True
        others = [call._replace(step=call.step._replace(next_action=0)) for call in self._calls]
        return self.try_on(others) != self._answers

    def looks_ahead_like(self, other: Rule) -> bool:
        return all(
            answer and close(answer.next_value, other(*call).next_value)
            for call, answer in zip(self._calls, self._answers, strict=True)
            if not call.step.terminated
        )

    def _print(self, *values: object, **options: Any) -> None:
        # To standard error, since with --json standard output must hold only the JSON.
        if not self._quiet:
            with suppress(OSError):  # a closed terminal is no fault of the rule
                print(*values, **{"file": sys.stderr, **options})

    def _find(self, names: dict[str, Any]) -> Callable[..., Any]:
        own = {
            name: each
            for name, each in names.items()
            if inspect.isfunction(each) and each.__module__ == MODULE
        }
        fitting = [name for name in own if name[0] != "_" and _takes_five(own[name])]
        stem = Path(self.file).stem
        if callable(names.get("rule")):
            found = ["rule"]
        elif stem in fitting:
            found = [stem]
        else:
            found = fitting
        if len(found) > 1:
            raise RuleFault(
                f"{self.file.short}: {' and '.join(found)} could each be the rule; name one `rule`"
            )
        if not found or not _takes_five(names[found[0]]):
            raise RuleFault(f"{self.file.short} has no rule: write `def rule{SIGNATURE}:`")
        function: Callable[..., Any] = names[found[0]]
        return function

    def _fault(
        self, cause: str, line: int | None = None, kind: type[RuleFault] = RuleFault
    ) -> RuleFault:
        line = line or self._first_line
        return kind(f"{self.file.short}{f', line {line}' if line else ''}: {cause}")

    @property
    def _first_line(self) -> int | None:
        code = getattr(getattr(self, "function", None), "__code__", None)
        return code.co_firstlineno if code and code.co_filename == self.file else None

    def _raised(self, error: BaseException) -> RuleFault:
        line, cause = line_and_cause(error, self.file)
        if isinstance(error, Endless):
            cause = ENDLESS_LOOP if isinstance(error, EndlessLoop) else ENDLESS_CALL
            return self._fault(cause, line, NeverEnds)
        if isinstance(error, ValueError) and "read-only" in cause:
            cause = "a rule must not write to q; return the value as `new`, and Qscope stores it"
        return self._fault(cause, line)

    def _returned(self, what: str) -> RuleFault:
        """Blames the function's `return` if it has just the one, or else its first line."""
        lines = [
            node.lineno
            for function in self.tree.body
            if function.lineno == self._first_line
            for node in ast.walk(function)
            if isinstance(node, ast.Return)
        ]
        return self._fault(f"it returned {what}", lines[0] if len(lines) == 1 else None)


def _no_input(prompt: object = "") -> str:
    raise RuntimeError("a rule cannot wait for input")


def _takes_five(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(*Call._fields)
    except (TypeError, ValueError):
        return False
    return True


def _shown(value: object) -> str:
    if isinstance(value, float):
        return "NaN" if math.isnan(value) else f"{value:g}"
    return "an array" if isinstance(value, np.ndarray) else reprlib.repr(value)


@lru_cache(maxsize=64)
def _loaded(path: str, text: str) -> OwnRule:
    return OwnRule(RuleFile(path, text))


def load_rule(file: RuleFile) -> OwnRule:
    """One for each text, so that going back to an earlier one finds it compiled."""
    return _loaded(str(file), file.text)
