"""A page's figure of many runs: what the page asks for, and the answers that can be read off it."""

from collections.abc import Callable
from typing import Any

from simulator.common.errors import QscopeError, unknown
from simulator.common.words import brief, plural
from simulator.sweep.many_runs import MOST_COMPARISONS, Figure, Series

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


def check_series(table: dict[str, Any], *numbers: Any) -> None:
    if not table:
        raise QscopeError("this answer is read off a figure, so the page needs many_runs")
    count = 1 + len(table.get("comparisons", []))
    for number in numbers:
        if type(number) is not int or not 1 <= number <= count:
            raise QscopeError(
                f"there is no series {number!r}: 1 is the run's own set-up, "
                f"and the page has {plural(count - 1, 'comparison')} after it"
            )


def _series(figure: Figure, number: int) -> Series:
    series = figure.series[number - 1]
    if not series.runs:
        raise QscopeError(f"every run of {series.label} failed: {series.error}")
    return series


def final(figure: Figure, series: int) -> float:
    return _series(figure, series).final


def final_lead(figure: Figure, series: int, over: int) -> float:
    return final(figure, series) - final(figure, over)


FIGURE_ANSWERS: dict[str, Callable[..., float]] = {"final": final, "final_lead": final_lead}


def finals_in_words(figure: Figure, *numbers: int) -> str:
    series = [_series(figure, number) for number in numbers]
    runs = plural(min(each.runs for each in series), "run")
    finals = " and ".join(f"{brief(each.final)} for {each.label}" for each in series)
    return f"Over {runs} each, the final mean is {finals}."
