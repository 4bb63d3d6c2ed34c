"""A rule that never raises. A fault becomes a NaN update, which stops the run."""

import math
import threading

from agents.rule import Array, Rule, Transition, Update
from simulator.learners.own_rule.loading import OwnRule, RuleFault

FAILED = Update(*[math.nan] * len(Update._fields))


class _Latest(threading.local):
    """Several runs may share a rule, but a thread steps one at a time."""

    fault = ""
    call: tuple[Transition, float, float, float] | None = None


_latest = _Latest()


def guarded(rule: OwnRule) -> Rule:
    def safely(q: Array, step: Transition, alpha: float, gamma: float, epsilon: float) -> Update:
        try:
            return rule(q, step, alpha, gamma, epsilon)
        except RuleFault as fault:
            _latest.fault, _latest.call = str(fault), None
            return FAILED

    return safely


def failed_when_compiled(step: Transition, alpha: float, gamma: float, epsilon: float) -> None:
    _latest.fault, _latest.call = "", (step, alpha, gamma, epsilon)


def latest_fault(rule: OwnRule, q: Array) -> str:
    """Machine code knows no line numbers, so the step that failed there is tried in Python."""
    if _latest.call:
        guarded(rule)(q, *_latest.call)
    return _latest.fault or f"{rule.file.short}: it failed when compiled, though not in Python"
