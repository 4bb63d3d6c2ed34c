"""A page's figure of many runs: what the page may ask for."""

from typing import Any

from simulator.common.errors import QscopeError, unknown
from simulator.sweep.many_runs import MOST_COMPARISONS

KEYS = "runs", "episodes", "steps", "measure", "comparisons", "map"


def check_table(table: dict[str, Any]) -> None:
    """As far as it can be checked without a world."""
    for key in table.keys() - KEYS:
        raise unknown("key of many_runs", key, KEYS)
    for key in table.keys() & {"runs", "episodes", "steps"}:
        if type(table[key]) is not int or table[key] < 1:
            raise QscopeError(f"{key} in many_runs must be a whole number, 1 or more")
    if ("episodes" in table) == ("steps" in table):
        raise QscopeError("many_runs needs either episodes or steps, as in { episodes = 500 }")
    if not isinstance(table.get("measure", ""), str):
        raise QscopeError("measure in many_runs must be text in quotes")
    match table.get("comparisons", []):
        case [*listed] if all(each and isinstance(each, dict) for each in listed):
            if len(listed) > MOST_COMPARISONS:
                raise QscopeError(f"many_runs takes at most {MOST_COMPARISONS} comparisons")
        case _:
            raise QscopeError('comparisons must be a list such as [{ agent = "sarsa" }]')
    match table.get("map"):
        case None:
            pass
        case [str(across), str(up)] if across != up:
            pass
        case _:
            raise QscopeError('map takes two different settings, as in ["alpha", "epsilon"]')
