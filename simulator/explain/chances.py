"""The terms that the equations of all agents with learned probabilities share."""

from simulator.explain.equation import Line, Term, line


def advantage_term(advantage: float, symbol: str = "advantage") -> Term:
    return Term(
        symbol, advantage, "error",
        "How much better the action turned out than was expected. Above 0 it is made likelier, "
        "and below 0 less likely.",
    )  # fmt: skip


def chance_term(chance: float, symbol: str = "π(a|s)") -> Term:
    return Term(symbol, chance, "old", "The chance of that action, before learning.", True)


def chance_moved(before: float, after: float) -> Line:
    """π(a|s) → new π(a|s), to end a line with."""
    words = "Its chance after learning. What one action gains, the others lose."
    return line(chance_term(before), "→", Term("new π(a|s)", after, "result", words, True))
