"""A step of the user's rule: its own numbers, and where they break the usual equation."""

import math
from dataclasses import replace

from agents.q_learning import q_learning
from agents.rule import Array, Rule, Transition, Update
from agents.table import Table
from simulator.common.words import brief
from simulator.explain.equation import Equation, Line, Term, table_equation
from simulator.explain.step import Explanation
from simulator.learners.own_rule.probes import close
from simulator.learners.table.methods import Method
from simulator.learners.table.recorder import UpdateRecorder
from simulator.worlds.world import World

UNRECOGNISED = Method(q_learning, "your next value", lambda ahead: ((), ""))


class OwnRuleRecorder(UpdateRecorder):
    def __init__(self, method: Method, table: Table, like: Rule | None) -> None:
        super().__init__(method, table)
        self._like, self._usual_next = like, math.nan

    def rule(
        self, q: Array, step: Transition, alpha: float, gamma: float, epsilon: float
    ) -> Update:
        if self._real is None and self._like:
            self._usual_next = self._like(q, step, alpha, gamma, epsilon).next_value
        return super().rule(q, step, alpha, gamma, epsilon)

    def explanation(self, world: World) -> Explanation:
        assert self._real is not None
        (step, alpha, _, _, update), gamma = self._real, self._table.gamma
        if not close(update.next_value, self._usual_next):
            self._method = UNRECOGNISED
        usual = super().explanation(world)
        if not math.isfinite(update.new):
            return usual
        equation, stored = usual.equation, float(self._before[step.state, step.action])
        breaks = []
        if step.terminated and update.next_value:
            symbol = UNRECOGNISED.next_symbol
            equation = table_equation(update, step.reward, alpha, gamma, symbol)
            breaks.append("nothing follows, so the next value is 0")
        first, second = equation.lines
        if not close(update.old, stored):
            second = _renamed(second, "Q(s,a)", "your old")
            breaks.append(f"Q(s,a) is {brief(stored, 5)}")
        if not close(update.target, target := step.reward + gamma * update.next_value):
            first = _renamed(first, "=", "≠")
            breaks.append(f"the target is {brief(target, 5)}")
        if not close(update.td_error, error := update.target - update.old):
            breaks.append(f"the TD error is {brief(error, 5)}")
        if not close(update.new, new := update.old + alpha * error):
            second = _renamed(second, "←", "≠")
            breaks.append(f"the new Q is {brief(new, 5)}")
        # The remark has room for one break, and the first usually causes the others.
        remark = f"Not the usual equation, where {breaks[0]}." if breaks else equation.remark
        equation = Equation((first, second), update.td_error, equation.change, remark)
        return replace(usual, update=update._replace(old=stored), equation=equation)


def _renamed(line: Line, symbol: str, to: str) -> Line:
    return tuple(Term(to, *term[1:]) if term.symbol == symbol else term for term in line)
