"""A small MDP as its author wrote it: named states and actions, and a row for each outcome."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from simulator.common.errors import QscopeError, require
from simulator.common.settings import Values

MOST_STATES, MOST_ACTIONS, MOST_ROWS = 200, 60, 10_000
MOST_OUTCOMES = MOST_STATES  # of one action in one state
LIMITS = f"{MOST_STATES} states, {MOST_ACTIONS} actions and {MOST_ROWS:,} rows"


class Row(NamedTuple):
    state: str
    action: str
    next: str
    probability: float
    reward: float
    spread: float  # the reward's standard deviation


@dataclass(frozen=True)
class MdpTable:
    rows: tuple[Row, ...]
    starts: tuple[str, ...]
    reading: str = field(default="", compare=False)  # how its file was read, if that may surprise

    @cached_property
    def acting(self) -> tuple[str, ...]:
        """The states that have rows."""
        return _distinct(row.state for row in self.rows)

    @cached_property
    def states(self) -> tuple[str, ...]:
        """The terminal ones come last."""
        return _distinct((*self.acting, *(row.next for row in self.rows)))

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return _distinct(row.action for row in self.rows)

    @cached_property
    def outcomes(self) -> dict[tuple[str, str], list[Row]]:
        """The rows of each state and action."""
        grouped: dict[tuple[str, str], list[Row]] = {}
        for row in self.rows:
            grouped.setdefault((row.state, row.action), []).append(row)
        return grouped

    @cached_property
    def reachable(self) -> set[str]:
        onward: dict[str, set[str]] = {}
        for row in self.rows:
            onward.setdefault(row.state, set()).add(row.next)
        seen, frontier = set[str](), set(self.starts)
        while frontier:
            seen |= frontier
            frontier = {there for here in frontier for there in onward.get(here, ())} - seen
        return seen

    def check_size(self) -> None:
        for count, most, what in (
            (len(self.rows), MOST_ROWS, "rows"),
            (len(self.states), MOST_STATES, "states"),
            (len(self.actions), MOST_ACTIONS, "actions"),
        ):
            if count > most:
                raise QscopeError(f"it has {count:,} {what}; the limit for an MDP is {LIMITS}")
        for (state, action), rows in self.outcomes.items():
            if len(rows) > MOST_OUTCOMES:
                raise QscopeError(
                    f"'{action}' in '{state}' has {len(rows):,} rows; the limit is {MOST_OUTCOMES}"
                )

    def to_json(self) -> dict[str, Any]:
        return {"rows": [list(row) for row in self.rows], "starts": list(self.starts)}

    @classmethod
    def from_json(cls, saved: Values) -> Self:
        rows = (Row._make([*map(str, row[:3]), *map(float, row[3:])]) for row in saved["rows"])
        table = cls(tuple(rows), tuple(saved["starts"]))
        table.check_size()
        require(table.starts and set(table.starts) <= set(table.acting))
        for row in table.rows:
            require(row.probability > 0 and row.spread >= 0)
            require(math.isfinite(row.reward + row.spread))
        for outcomes in table.outcomes.values():
            require(math.isclose(sum(row.probability for row in outcomes), 1))
        return table


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
