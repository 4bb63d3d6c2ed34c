"""Compiling the user's rule. Unlike Qscope's own code, it has every index checked."""

import ctypes
import inspect
import math
import re
import warnings
from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np

from agents.rule import Array, Rule, Transition, Update
from simulator.learners.own_rule import fast_limits  # noqa: F401
from simulator.learners.own_rule.guard import FAILED, failed_when_compiled
from simulator.learners.own_rule.loading import MODULE, NeverEnds, OwnRule
from simulator.learners.own_rule.loops import unstoppable_if_compiled
from simulator.learners.own_rule.probes import random_calls

TRIALS = 1000
_WHOLE, _REAL = ctypes.c_int64, ctypes.c_double
_wide: Any = np.int64


class StaysPlain(Exception):
    """Why a rule is not compiled."""


def _note_failure(*numbers: Any) -> None:
    failed_when_compiled(Transition(*numbers[:6]), *numbers[6:])


# The one way back into Python from a loop that runs without the GIL.
_report = ctypes.CFUNCTYPE(
    None, _WHOLE, _WHOLE, _REAL, _WHOLE, _WHOLE, ctypes.c_bool, _REAL, _REAL, _REAL
)(_note_failure)


def compile_rule(rule: OwnRule, shape: tuple[int, ...]) -> Rule:
    """A guarded rule for a compiled loop to call, on tables of this shape."""
    if why := unstoppable_if_compiled(rule.tree):
        raise StaysPlain(why)
    calls = random_calls(TRIALS, shape)
    try:
        plain = rule.try_on(calls)
    except NeverEnds:
        raise StaysPlain("it does not end on some made-up steps") from None
    if None in plain:
        raise StaysPlain("it fails on some made-up steps")
    try:
        with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
            fast = _guarded(rule.function, tuple(map(numba.typeof, calls[0])))
    except Exception as error:  # numba has many kinds, and not all are its own
        lines = re.findall(rf'{re.escape(rule.file.short)}", line (\d+)', str(error))
        raise StaysPlain(f"numba cannot compile {f'line {lines[0]}' if lines else 'it'}") from error
    # Single steps are always plain Python, and a replay must give the same numbers at any speed.
    if any(fast(*call) != answer for call, answer in zip(calls, plain, strict=True)):
        raise StaysPlain("compiled, it rounds differently (try x * x for x**2, and math for np)")

    def widened(q: Array, step: Transition, alpha: float, gamma: float, epsilon: float) -> Update:
        # The loop's whole numbers come in several widths, and `fast` takes one.
        state, action, reward, next_state, next_action, ended = step
        wide = Transition(
            _wide(state), _wide(action), reward, _wide(next_state), _wide(next_action), ended
        )
        return fast(q, wide, alpha, gamma, epsilon)

    return widened


def _checked(function: Any, made: dict[Any, Any]) -> Any:
    """A copy for numba, calling copies of its helpers so that their indices are checked too."""
    if function not in made:
        names = {name: each for name, each in function.__globals__.items() if name != "__name__"}
        copy = FunctionType(
            function.__code__, names, None, function.__defaults__, function.__closure__
        )
        made[function] = numba.njit(boundscheck=True)(copy)
        for name, each in list(names.items()):
            if inspect.isfunction(each) and str(each.__module__).startswith((MODULE, "agents.")):
                names[name] = _checked(each, made)
    return made[function]


def _guarded(function: Callable[..., Any], types: tuple[Any, ...]) -> Rule:
    checked = _checked(function, {})
    read_only = types[0].copy(readonly=True)
    nan, report = FAILED.new, _report

    def call(q: Array, step: Transition, alpha: float, gamma: float, epsilon: float) -> Update:
        old, ahead, target, error, new = checked(q, step, alpha, gamma, epsilon)
        return Update(float(old), float(ahead), float(target), float(error), float(new))

    # Given its types, it takes the table only as read-only: a rule that writes does not compile.
    typed = numba.njit([(read_only, *types[1:])])(call)

    def safely(q: Array, step: Transition, alpha: float, gamma: float, epsilon: float) -> Update:
        try:
            update: Update = typed(q, step, alpha, gamma, epsilon)
        except Exception:
            update = Update(nan, nan, nan, nan, nan)
        finite = True
        for value in update:
            finite &= math.isfinite(value)
        if finite:
            return update
        state, action, reward, next_state, next_action, ended = step
        report(state, action, reward, next_state, next_action, ended, alpha, gamma, epsilon)
        return Update(nan, nan, nan, nan, nan)

    return cast(Rule, numba.njit([types])(safely))
