"""How closely a student can read each answer off the window."""

import math
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.words import decimals_for
from simulator.evaluation.exact_solution import solve
from simulator.lessons.lesson import Page
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import Figure

COUNTS = "episodes", "path_steps", "learned_states", "weights", "highest", "lowest"
# The window prints no such number; at most, it can be judged from a chart.
NOT_PRINTED = (
    "mean", "greedy_value", "visited", "overall", "overall_lead", "peak", "peak_lead", "at",
    "at_lead",
)  # fmt: skip
WITHHELD = "distance", "regret"  # in an assignment


def measure_of(page: Page) -> list[object]:
    """Its answer; in a race, that of each racer."""
    return page.answer[1:] if page.answer[:1] == ["lead"] else page.answer


def is_count(page: Page) -> bool:
    measure = measure_of(page)
    return measure == ["training_step", "states"] or (bool(measure) and measure[0] in COUNTS)


def rounding(page: Page, run: RunView, figure: Figure | None) -> float:
    """How far the number in the window may be from an answer that is to be read off it."""
    if not page.ask_after:
        return 0
    if figure and page.answer[0] == "final_lead":
        return sum(_half_digit([figure.series[n - 1].final], 3) for n in page.answer[1:])
    racers = (run, run.rival) if run.rival and page.answer[0] == "lead" else (run,)
    return sum(_rounding_in(each, str(measure_of(page)[0])) for each in racers)


def _rounding_in(run: RunView, name: str) -> float:
    if name in ("learned_q", "learned_v", "largest_q") and (world := run.world.clone().finite):
        # A cell has room for about two digits of the largest value on the map.
        sizes = list(run.estimate.state_values(np.array(world.states))) if run.estimate else []
        with suppress(QscopeError):
            sizes.append(solve(world, run.settings["gamma"]).size)
        return _half_digit([each / 2 for each in sizes], 2)
    if name == "update" and (step := run.step):
        return max(_half_digit([step.old, step.target], 4), 0.0005)
    return {"training_step": 0.0005, "probability": 0.5}.get(name, 0)


def _half_digit(values: Iterable[float], digits: int) -> float:
    size = max((abs(each) for each in values if math.isfinite(each)), default=0)
    return 0.5 * 10.0 ** -decimals_for(size, digits) if size else 0
