"""A question's answer, and whether a guess is right. The window and `qscope mark` share it."""

import math
from typing import Any, NamedTuple

from simulator.common.errors import QscopeError
from simulator.common.words import brief
from simulator.lessons import on_screen
from simulator.lessons.bookmark import Marked
from simulator.lessons.figure_answers import FIGURE_ANSWERS
from simulator.lessons.lesson import Page
from simulator.lessons.measures import MEASURES
from simulator.session.snapshot import RunView
from simulator.sweep.many_runs import Figure

USUAL_TOLERANCE = 0.02  # of the answer


class Found(NamedTuple):
    value: float | list[str]  # a figure, or the actions or the option that are right
    sentence: str  # that gives it, and says what it is a figure of
    rounding: float = 0  # of the number in the window, if it is to be read off that


def work_out(page: Page, run: RunView, figure: Figure | None = None) -> Found:
    """It may solve the world, so it belongs on a worker."""
    name, *arguments = page.answer
    if page.is_fixed:
        (given,) = arguments
        shown = f"“{given}”" if page.options else brief(given, 6)
        return Found([given] if page.options else float(given), f"The answer is {shown}.")
    if page.asks_about_figure:
        reading = FIGURE_ANSWERS[name](figure, *arguments)
    else:
        reading = MEASURES[name](run, *arguments)
    value = reading.value if isinstance(reading.value, list) else float(reading.value)
    if isinstance(value, float) and math.isnan(value):
        raise QscopeError("the run's values are no longer numbers")
    sentence = reading.sentence(typed=not page.choices)
    return Found(value, sentence, on_screen.rounding(page, run, figure))


def right_answer(page: Page, value: float | list[str]) -> float | list[str]:
    """The number to type, or the buttons that are right."""
    if isinstance(value, list) or not page.choices:
        return value
    return [label for label, (low, high) in page.choices.items() if low <= value <= high]


def passing(page: Page, found: Found, assignment: bool) -> tuple[float, float] | None:
    """The lowest and highest number that is right, if a number is to be typed."""
    answer = right_answer(page, found.value)
    if isinstance(answer, list) or not math.isfinite(answer):
        return None
    margin = tolerance(page, answer, found.rounding, assignment)
    # Twelve digits leave out the hair by which a computer's sums are off.
    return float(f"{answer - margin:.12g}"), float(f"{answer + margin:.12g}")


def tolerance(page: Page, answer: float, rounding: float = 0, assignment: bool = False) -> float:
    """How far off a typed number may be."""
    if page.within is not None and (assignment or page.is_fixed):
        return page.within
    if on_screen.is_count(page) and (assignment or page.ask_after):
        return page.within or 0
    return max(page.within or 0, USUAL_TOLERANCE * abs(answer), rounding)


def is_right(
    page: Page,
    value: float | list[str],
    guess: Any,
    rounding: float = 0,
    assignment: bool = False,
) -> bool:
    right = right_answer(page, value)
    if isinstance(right, list):
        return guess in right
    if type(guess) not in (int, float) or not abs(guess) < 1e300:
        return False
    # A guess on the very edge passes, though 0.4 − 0.3 is a hair over 0.1 to a computer.
    margin = tolerance(page, right, rounding, assignment) * (1 + 1e-9) + 1e-9
    return math.isfinite(right) and bool(abs(guess - right) <= margin)


def judge(page: Page, found: Found, guess: Any) -> Marked:
    right = is_right(page, found.value, guess, found.rounding)
    if not isinstance(answer := right_answer(page, found.value), list):
        margin = tolerance(page, answer, found.rounding)
        shown = (
            f"{USUAL_TOLERANCE:.0%}" if margin == USUAL_TOLERANCE * abs(answer) else brief(margin)
        )
        aside = "" if right or not margin else f" Within {shown} counts as right."
        return Marked(right, f"You said {brief(guess, 6)}. {found.sentence}{aside}")
    said = f"You said “{guess}”"
    if page.options and right:
        return Marked(right, f"{said}.")
    if page.choices and not right:
        said += f"; the answer is “{answer[0]}”" if answer else "; none of the choices fits"
    return Marked(right, f"{said}. {found.sentence}")
