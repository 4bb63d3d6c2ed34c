"""What a lesson can ask about a figure of many runs."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.words import plural
from simulator.lessons.measures import Reading
from simulator.sweep.many_runs import Figure, Series

# What a figure is of, by the name of the measure.
QUANTITIES = {
    "return": "averaged a return of {}",
    "total": "averaged {} an episode",
    "score": "averaged a score of {}",
    "length": "averaged {} steps an episode",
    "distance": "averaged a worst error of {}",
    "rms-error": "averaged an RMS error of {}",
    "regret": "averaged a regret of {}",
    "best-action": "averaged {} best choices",
    "wrong-start": "made a wrong first move {} of the time",
}


def _series(figure: Figure, number: int) -> Series:
    series = figure.series[number - 1]
    if not series.runs:
        raise QscopeError(f"every run of {series.label} failed: {series.error}")
    return series


def _quantity(figure: Figure) -> str:
    if figure.options.measure == "return" and figure.world.one_step:
        return "averaged {} a pull"
    return QUANTITIES[figure.options.measure]


def _read(
    figure: Figure, when: str, read: Callable[[Series], float], numbers: Sequence[int]
) -> Reading:
    """The figure of one series, or that less the figure of a second. All are named."""
    series = [_series(figure, number) for number in numbers]
    unit, values = "%" * figure.title.endswith("%"), [read(each) for each in series]
    opening, closing = _quantity(figure).split("{}")
    runs = plural(min(each.runs for each in series), "run")
    before = f"{when} {runs}, {series[0].label} {opening}".strip()
    if len(series) == 1:
        return Reading(values[0], before, closing, unit)
    first, *others = (Reading(value, "", unit=unit).figure(3) for value in values)
    words = f"{before} {first}{closing}"
    # Beside a setting's value, a bare figure would run into it.
    link = "; {} averaged {}" if any("=" in each.label for each in series) else ", {} {}"
    words += "".join(map(link.format, (each.label for each in series[1:]), others))
    return Reading(values[0] - values[1], words, is_gap=True)


def _final(figure: Figure, *numbers: int) -> Reading:
    return _read(figure, "At the end of", lambda series: series.final, numbers)


def _overall(figure: Figure, *numbers: int) -> Reading:
    def mean(series: Series) -> float:
        return float(np.average(series.mean, weights=np.diff(figure.points, prepend=0)))

    return _read(figure, "Over the whole of", mean, numbers)


def _peak(figure: Figure, *numbers: int) -> Reading:
    return _read(figure, "At its peak over", lambda series: float(series.mean.max()), numbers)


def _at(figure: Figure, point: int, *numbers: int) -> Reading:
    nearest = int(np.abs(figure.points - point).argmin())
    when = f"At {figure.unit} {figure.points[nearest]:,} of"
    return _read(figure, when, lambda series: float(series.mean[nearest]), numbers)


def _ranked(figure: Figure, sign: int) -> Reading:
    numbers = range(1, len(figure.series) + 1)
    ranked = sorted(numbers, key=lambda number: -sign * _series(figure, number).final)
    return _final(figure, *ranked)._replace(value=ranked[0])


FIGURE_ANSWERS: dict[str, Callable[..., Reading]] = {
    "final": lambda figure, series: _final(figure, series),
    "final_lead": lambda figure, series, other: _final(figure, series, other),
    "overall": lambda figure, series: _overall(figure, series),
    "overall_lead": lambda figure, series, other: _overall(figure, series, other),
    "peak": lambda figure, series: _peak(figure, series),
    "peak_lead": lambda figure, series, other: _peak(figure, series, other),
    "at": lambda figure, series, point: _at(figure, point, series),
    "at_lead": lambda figure, series, other, point: _at(figure, point, series, other),
    "highest": lambda figure: _ranked(figure, 1),
    "lowest": lambda figure: _ranked(figure, -1),
}


def check_figure_answer(table: dict[str, Any], name: str, *arguments: Any) -> None:
    """Against a page's `many_runs`."""
    given = inspect.signature(FIGURE_ANSWERS[name]).bind(None, *arguments).arguments
    if not table:
        raise QscopeError("this answer is read off a figure, so the page needs many_runs")
    count, length = 1 + len(table.get("comparisons", [])), table.get("episodes") or table["steps"]
    for role, number in list(given.items())[1:]:
        if role == "point" and (type(number) is not int or not 1 <= number <= length):
            raise QscopeError(f"there is no point {number!r}: the figure goes from 1 to {length}")
        if role != "point" and (type(number) is not int or not 1 <= number <= count):
            raise QscopeError(
                f"there is no series {number!r}: 1 is the run's own set-up, "
                f"and the page has {plural(count - 1, 'comparison')} after it"
            )
