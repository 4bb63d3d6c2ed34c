"""Feeding a rule the same transitions as a reference, simplest first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agents.rule import Transition, Update
from simulator.learners.own_rule.loading import OwnRule
from simulator.learners.own_rule.mistakes import REFERENCES, Mistake, diagnose
from simulator.learners.own_rule.probes import Call, close, random_calls

RANDOM_CASES = 200


class Difference(NamedTuple):
    number: int  # from 1
    about: str
    call: Call
    yours: Update
    expected: Update
    mistakes: Sequence[Mistake]

    @property
    def terms(self) -> list[str]:
        return _differing(self.yours, self.expected)


def _differing(yours: Update, expected: Update) -> list[str]:
    terms = zip(Update._fields, yours, expected, strict=True)
    return [name for name, one, other in terms if not close(one, other)]


def _case(
    old: float, ahead: list[float], next_action: int = 0, ends: bool = False, reward: float = 10
) -> Call:
    """Numbers that can be followed by hand."""
    q = np.array([[0, old, 0, 0], ahead], float)
    return Call(q, Transition(0, 1, float(reward), 1, next_action, ends), 0.1, 0.5, 0.2)


def cases() -> list[tuple[str, Call]]:
    varied = [4.0, 2, 8, 6]
    return [
        ("a reward, with nothing learned yet", _case(0, [0] * 4)),
        ("a value learned before", _case(2, [0] * 4)),
        ("a next state that is worth something", _case(2, [8] * 4)),
        ("next actions that differ, and the best is taken", _case(2, varied, 2)),
        ("a next action that is not the best", _case(2, varied, 3)),
        ("a step that ends the episode", _case(2, varied, ends=True)),
        ("negative values", _case(-2, [-4, -6, -2, -8], 1, reward=-1)),
        ("a tie for the best next action", _case(2, [8, 2, 8, 6], 1)),
        *(("random numbers", call) for call in random_calls(RANDOM_CASES)),
    ]


def first_difference(rule: OwnRule, against: str) -> Difference | None:
    reference = REFERENCES[against]
    abouts, calls = zip(*cases(), strict=True)
    answers = [rule(*call) for call in calls]
    for index, (call, yours) in enumerate(zip(calls, answers, strict=True)):
        expected = Update(*map(float, reference(*call)))
        if _differing(yours, expected):
            mistakes = diagnose(reference, calls, [each.new for each in answers])
            return Difference(index + 1, abouts[index], call, yours, expected, mistakes)
    return None
