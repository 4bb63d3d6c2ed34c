"""Where there is only one action, Q(s,a) is V(s), and the screen says so."""

import re

from simulator.explain.equation import Equation
from simulator.worlds.world import World

# In order: a maximum or mean over one action, the action as an argument, and the letter itself.
IN_TERMS_OF_V = (
    (r"(?:max|mean|\bE) (?=Q)", ""),
    (r"\bQ([₁₂]?)\((s′?)([₀-₉ₜ₊ₙ]*), ?(?:[^();]|\([^()]*\))*", r"V\1(\2\3"),
    (r"\(s,a\) is “[^”]*” at", "s is"),
    (r"(?<!\bat )\bQ(?![A-Za-z0-9]|-learning)", "V"),  # but a state may be called Q
)


def worded(world: World, text: str) -> str:
    """Qscope's own text about values, as it reads in this world. Not for a user's names."""
    if not world.has_choices:
        for pattern, replacement in IN_TERMS_OF_V:
            text = re.sub(pattern, replacement, text)
    return text


def worded_equation(world: World, equation: Equation) -> Equation:
    if world.has_choices:
        return equation
    lines = tuple(
        # A term that is already a V may hold the name of a state.
        tuple(
            term
            if term.symbol.startswith("V(")
            else term._replace(symbol=worded(world, term.symbol))
            for term in terms
        )
        for terms in equation.lines
    )
    return equation._replace(lines=lines, remark=worded(world, equation.remark))
