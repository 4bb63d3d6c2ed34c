"""Where an episode is a single choice, an equation has no state, no γ and no next value."""

import re

from simulator.explain.equation import Equation, Line, Term, line

ERROR = "How far the reward was from the estimate. The estimate moves by α times this."


def without_future(equation: Equation) -> Equation:
    """A target that is only the reward is written as the reward."""
    lines = [tuple(map(_stateless, _undiscounted(terms))) for terms in equation.lines]
    if len(lines) == 2 and [term.role for term in lines[0]] == ["result", "sign", "reward"]:
        (target, _, reward), move = lines
        olds = [term for term in move if term.role == "old"]
        if olds and equation.td_error is not None:
            error = Term("error", equation.td_error, "error", ERROR)
            move = tuple(reward if term.symbol == target.symbol else term for term in move)
            lines = [line(error, "=", reward, "−", olds[0]), move]
            equation = equation._replace(td_error=None)
    return equation._replace(lines=tuple(lines))


def _undiscounted(terms: Line) -> Line:
    """Without "+ γ · 0"."""
    for at in range(len(terms) - 3):
        plus, gamma, _, later = terms[at : at + 4]
        if (plus.symbol, gamma.symbol, later.value) == ("+", "γ", 0):
            return terms[:at] + terms[at + 4 :]
    return terms


def _stateless(term: Term) -> Term:
    return term._replace(symbol=re.sub(r"(?<=\()s, ?|\|s(?=\))", "", term.symbol))
