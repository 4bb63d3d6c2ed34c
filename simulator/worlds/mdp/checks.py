"""The mistakes that are made in typing an MDP, each with its line."""

import difflib
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from simulator.common.errors import QscopeError
from simulator.common.words import brief
from simulator.worlds.mdp.table import MdpTable, Row

MOST_LINES_NAMED = 6


class Written(NamedTuple):
    line: int
    row: Row


def check_repeats(written: Sequence[Written]) -> None:
    """One next state may have several rows, if each pays differently."""
    first: dict[Row, int] = {}
    for line, row in written:
        if (earlier := first.setdefault(row._replace(probability=0), line)) != line:
            raise QscopeError(
                f"line {line}: line {earlier} already says that '{row.action}' leads from "
                f"'{row.state}' to '{row.next}'; keep one row, with the whole probability"
            )


def check_spelling(written: Sequence[Written], table: MdpTable, meant: Collection[str]) -> None:
    """A slip would make a new state: a terminal one, or one that nothing leads to."""
    acting, entered = set(table.acting), {row.next for row in table.rows}
    mentions = [(line, name) for line, row in written for name in (row.state, row.next)]
    counts = Counter(name for _, name in mentions)
    # Of two names that are nearly alike, the one that comes later in this order is the slip.
    names = sorted(counts, key=lambda name: (name not in acting & entered, -counts[name]))
    doubted = set(names) - (acting & entered) - set(meant)
    for line, name in mentions:
        if name not in doubted:
            continue
        doubted.remove(name)
        if other := next((each for each in names[: names.index(name)] if _nearly(name, each)), ""):
            fault, kept = (
                (f"nothing leads to '{name}'", "states")
                if name in acting
                else (f"'{name}' has no row of its own", "terminal")
            )
            raise QscopeError(
                f"line {line}: {fault}; did you mean '{other}'? If it is a state of its own, "
                f"write '{kept} = {name}' above the table"
            )


def _nearly(one: str, other: str) -> bool:
    """One slip of the hand apart. Names in a series, such as s1 and s2 or exit A and B, are not."""
    if _run_together(one) == _run_together(other):
        return True
    if min(len(one), len(other)) < 3 or _without_index(one) == _without_index(other):
        return False
    one, other = one.casefold(), other.casefold()
    start = _shared_start(one, other)
    end = _shared_start(one[start:][::-1], other[start:][::-1])
    ours, theirs = one[start : len(one) - end], other[start : len(other) - end]
    if max(len(ours), len(theirs)) == 1 or (len(ours) == 2 and ours == theirs[::-1]):
        return True
    return bool(difflib.get_close_matches(one, [other], cutoff=0.88))


def _shared_start(one: str, other: str) -> int:
    length = min(len(one), len(other))
    return next((at for at in range(length) if one[at] != other[at]), length)


def _run_together(name: str) -> str:
    name = unicodedata.normalize("NFKC", name)  # full-width letters are the same letters
    return re.sub(r"(?<=[^\W\d])[ _-]+", "", name.casefold()).rstrip(".")


def _without_index(name: str) -> str:
    name = re.sub(r"(?<=[a-z])[A-Z]\b", "", name)
    return re.sub(r"(?<![^\W\d_])[^\W\d_](?![^\W\d_])|[\W\d_]", "", name)


def summing_to_one(written: Sequence[Written]) -> tuple[Row, ...]:
    """The rows that can happen. Thirds written as 0.333 are made up to 1."""
    pairs: dict[tuple[str, str], list[Written]] = {}
    for each in written:
        pairs.setdefault(each.row[:2], []).append(each)
    totals = {}
    for (state, action), outcomes in pairs.items():
        total = totals[state, action] = math.fsum(row.probability for _, row in outcomes)
        if abs(total - 1) > 1e-7 + sum(_rounding(row.probability) for _, row in outcomes):
            lines = [str(line) for line, _ in outcomes]
            listed = ", ".join(lines[:MOST_LINES_NAMED]) + ", …" * (len(lines) > MOST_LINES_NAMED)
            where = f" (lines {listed})" if len(lines) > 1 else ""
            hint = "; a fraction such as 1/3 is exact" if abs(total - 1) < 0.025 else ""
            hint = hint or _misspelt_action(pairs, state, action)
            raise QscopeError(
                f"line {lines[0]}: the probabilities of '{action}' in '{state}'{where} "
                f"sum to {brief(total, 8)}, not 1{hint}"
            )
    return tuple(
        row._replace(probability=row.probability / totals[row[:2]])
        for _, row in written
        if row.probability
    )


def _misspelt_action(
    pairs: Mapping[tuple[str, str], list[Written]], state: str, action: str
) -> str:
    """A slip in an action's name splits its rows between two actions."""
    for (its_state, other), outcomes in pairs.items():
        if its_state == state and other != action and _nearly(action, other):
            return f"; line {outcomes[0].line} has '{other}': is one of the two misspelt?"
    return ""


def _rounding(probability: float) -> float:
    """How far off it may be. With only one or two decimals it is taken at its word."""
    decimals = next((n for n in range(16) if abs(round(probability, n) - probability) < 1e-15), 16)
    return 0.5 * 10.0**-decimals if decimals > 2 else 0.0
