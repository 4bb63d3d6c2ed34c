"""An update as an equation with its real numbers, for a panel to lay out."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

from agents.rule import Update
from simulator.common.words import brief, decimals_for, fixed, power_of

Role = Literal["old", "reward", "next", "error", "setting", "result", "sign"]
MOST_DECIMALS = 7


class Term(NamedTuple):
    symbol: str
    value: float | None = None
    role: Role = "sign"
    help: str = ""  # in place of the usual words for its role or symbol
    is_chance: bool = False  # so written as a percentage


Line = tuple[Term, ...]


def line(*parts: Term | str) -> Line:
    return tuple(Term(part) if isinstance(part, str) else part for part in parts)


class Equation(NamedTuple):
    lines: tuple[Line, ...]
    td_error: float | None = None
    change: float = 0.0  # the smallest difference that its digits must show
    remark: str = ""

    @property
    def decimals(self) -> int:
        sizes = [
            abs(term.value)
            for terms in self.lines
            for term in terms
            if term.value is not None and math.isfinite(term.value) and term.role != "setting"
        ]
        decimals = min(decimals_for(max(sizes, default=0), 4), 3)
        if self.change:
            decimals = max(decimals, decimals_for(self.change, 2))
        return min(decimals, MOST_DECIMALS)

    def number(self, term: Term) -> str:
        if term.value is None:
            return term.symbol
        if math.isnan(term.value):
            return "?"
        if term.is_chance:
            return f"{term.value:.{self._chance_decimals}%}"
        return brief(term.value, 4) if term.role == "setting" else fixed(term.value, self.decimals)

    @property
    def _chance_decimals(self) -> int:
        """Enough to tell its chances apart, within reason."""
        chances = [term.value or 0 for terms in self.lines for term in terms if term.is_chance]
        gap = 100 * (max(chances) - min(chances))
        return min(max(decimals_for(gap, 1), 1), 4) if gap else 1

    def masked(self) -> "Equation":
        """With what it works out left for someone to guess."""
        results = {terms[0].symbol for terms in self.lines}
        lines = tuple(
            tuple(
                term._replace(value=math.nan) if term.symbol in results else term for term in terms
            )
            for terms in self.lines
        )
        return Equation(lines)

    def __str__(self) -> str:
        return "\n".join(" ".join(map(self.number, terms)) for terms in self.lines)


def target_line(
    target: float, rewards: Sequence[float], gamma: float, next_term: Term | None
) -> Line:
    """target = r + γ · next value; with several rewards, each under its own power of γ."""

    def discount(power: int) -> Term:
        return Term(power_of("γ", power), gamma**power, "setting")

    parts: list[Term | str] = [Term("target", target, "result"), "="]
    if len(rewards) == 1:
        parts.append(Term("r", rewards[0], "reward"))
    elif len(rewards) <= 3:
        parts.append(Term("r₁", rewards[0], "reward"))
        for power, reward in enumerate(rewards[1:], start=1):
            parts += ["+", discount(power), "·", Term("r" + "₁₂₃"[power], reward, "reward")]
    else:
        total = sum(reward * gamma**power for power, reward in enumerate(rewards))
        parts.append(Term(f"r₁ + γr₂ + … ({len(rewards)} rewards)", total, "reward"))
    nothing = Term("nothing follows", 0.0, "next")
    return line(*parts, "+", discount(len(rewards)), "·", next_term or nothing)


def table_equation(
    update: Update, reward: float, alpha: float, gamma: float, next_symbol: str | None
) -> Equation:
    """First the target, then the move toward it. No `next_symbol` means a terminal step."""
    next_term = Term(next_symbol, update.next_value, "next") if next_symbol else None
    old = Term("Q(s,a)", update.old, "old")
    move = line(
        Term("new Q(s,a)", update.new, "result"), "←", old, "+", Term("α", alpha, "setting"),
        "(", Term("target", update.target, "result"), "−", old, ")",
    )  # fmt: skip
    lines = target_line(update.target, [reward], gamma, next_term), move
    return Equation(lines, update.td_error, update.new - update.old)


def error_line(target: float, old: float, symbol: str = "Q(s,a)") -> Line:
    error = Term("TD error", target - old, "error")
    return line(error, "=", Term("target", target, "result"), "−", Term(symbol, old, "old"))
