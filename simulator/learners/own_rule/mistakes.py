"""The usual mistakes, each as a wrong line of a right rule, to match the user's against."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from agents.expected_sarsa import expected_sarsa
from agents.q_learning import q_learning
from agents.rule import Rule
from agents.sarsa import sarsa
from simulator.learners.own_rule.probes import Call, close

REFERENCES: dict[str, Rule] = {
    "q-learning": q_learning,
    "sarsa": sarsa,
    "expected-sarsa": expected_sarsa,
}


class Mistake(NamedTuple):
    name: str
    advice: str
    line: str  # which of the lines of `_new_value` it stands in for
    wrong: Callable[..., Any]  # given the call, then the terms that its line is made from


def _ahead_of(rule: Rule) -> Callable[[Call], float]:
    return lambda c: rule(*c._replace(step=c.step._replace(terminated=False))).next_value


def _row(c: Call) -> Any:
    return c.q[c.step.next_state]


MISTAKES = (
    Mistake(
        "bootstrapping past a terminal state",
        "When step.terminated, nothing follows: the next value is 0.",
        "next", lambda c, ahead: ahead,
    ),
    Mistake(
        "the terminal test the wrong way round",
        "The next value is 0 when step.terminated, and only then.",
        "next", lambda c, ahead: ahead if c.step.terminated else 0.0,
    ),
    Mistake(
        "never looking ahead", "The target is the reward plus gamma times the next value.",
        "next", lambda c, ahead: 0.0,
    ),
    Mistake(
        "no discount", "Multiply the next value by gamma.",
        "target", lambda c, ahead: c.step.reward + ahead,
    ),
    Mistake(
        "discounting the reward", "gamma multiplies only the next value; the reward comes now.",
        "target", lambda c, ahead: c.gamma * (c.step.reward + ahead),
    ),
    Mistake(
        "no reward", "Add step.reward to the target.", "target", lambda c, ahead: c.gamma * ahead
    ),
    Mistake(
        "dropping the last reward", "A terminal step still pays: its target is the reward.",
        "target", lambda c, ahead: 0.0 if c.step.terminated else c.step.reward + c.gamma * ahead,
    ),
    Mistake(
        "the taken action in place of the max",
        "Q-learning uses the best value at the next state, whatever it does there. "
        "If SARSA is what you meant, add --against sarsa.",
        "ahead", _ahead_of(sarsa),
    ),
    Mistake(
        "the max in place of what the policy does",
        "That is Q-learning. SARSA uses step.next_action; Expected SARSA averages over the policy.",
        "ahead", _ahead_of(q_learning),
    ),
    Mistake(
        "the policy's average in place of one action's value",
        "If Expected SARSA is what you meant, add --against expected-sarsa.",
        "ahead", _ahead_of(expected_sarsa),
    ),
    Mistake(
        "this step's action at the next state",
        "step.action was chosen for step.state; at the next state the choice is made afresh.",
        "ahead", lambda c: _row(c)[c.step.action],
    ),
    Mistake(
        "argmax in place of max", "argmax is which action is best; max is what it is worth.",
        "ahead", lambda c: _row(c).argmax(),
    ),
    Mistake(
        "looking ahead from the old state", "The next value is read from q[step.next_state].",
        "ahead", lambda c: c.q[c.step.state].max(),
    ),
    Mistake(
        "a max that starts from 0", "All the values may be negative; start from the first of them.",
        "ahead", lambda c: max(0.0, _row(c).max()),
    ),
    Mistake(
        "the max of the whole table", "Take it over one row, q[step.next_state].",
        "ahead", lambda c: c.q.max(),
    ),
    Mistake(
        "min in place of max", "The agent seeks the largest value.",
        "ahead", lambda c: _row(c).min(),
    ),
    Mistake(
        "a plain average of the next values", "The actions are not all equally likely.",
        "ahead", lambda c: _row(c).mean(),
    ),
    Mistake(
        "no learning rate", "Move only alpha of the way to the target.",
        "new", lambda c, old, target: target,
    ),
    Mistake(
        "the error's sign reversed", "The TD error is target − old, and is added.",
        "new", lambda c, old, target: old - c.alpha * (target - old),
    ),
    Mistake(
        "not subtracting the old value", "Add alpha times (target − old), not times the target.",
        "new", lambda c, old, target: old + c.alpha * target,
    ),
    Mistake(
        "the old value outside the bracket", "alpha multiplies the whole of (target − old).",
        "new", lambda c, old, target: c.alpha * target,
    ),
    Mistake(
        "returning the change in place of the new value", "new is old plus the change.",
        "new", lambda c, old, target: c.alpha * (target - old),
    ),
    Mistake(
        "alpha and 1 − alpha swapped", "The target gets alpha, and the old value the rest.",
        "new", lambda c, old, target: c.alpha * old + (1 - c.alpha) * target,
    ),
    Mistake(
        "alpha and gamma swapped", "The arguments are (q, step, alpha, gamma, epsilon).",
        "call", lambda c: c._replace(alpha=c.gamma, gamma=c.alpha),
    ),
)  # fmt: skip


def _new_value(reference: Rule, mistakes: Sequence[Mistake], c: Call) -> float:
    wrong = {each.line: each.wrong for each in mistakes}

    def line(name: str, right: Any, *terms: float) -> Any:
        return wrong[name](c, *terms) if name in wrong else right

    c = line("call", c)
    old = c.q[c.step.state, c.step.action]
    ahead = line("ahead", _ahead_of(reference)(c))
    ahead = line("next", 0.0 if c.step.terminated else ahead, ahead)
    target = line("target", c.step.reward + c.gamma * ahead, ahead)
    return float(line("new", old + c.alpha * (target - old), old, target))


def diagnose(reference: Rule, calls: Sequence[Call], values: Sequence[float]) -> Sequence[Mistake]:
    """The fewest mistakes that give these new values on every call; none if no three do."""
    for count in range(4):
        for mistakes in combinations(MISTAKES, count):
            if len({each.line for each in mistakes}) == count and all(
                close(_new_value(reference, mistakes, call), value)
                for call, value in zip(calls, values, strict=True)
            ):
                return mistakes
    return ()
