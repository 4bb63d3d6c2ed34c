"""Timing, and Markdown tables that say whether each target was met."""

import argparse
import importlib.util
import math
import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median

Options = argparse.Namespace
targets: list[tuple[str, ...]] = []
FIRST_FRESH_SEED = 1000  # nothing is tuned on the seeds from here up


def seeds_for(options: Options, count: int) -> range:
    """A quick run is for checking while tuning, so it leaves the fresh seeds unseen."""
    return range(1) if options.quick else range(FIRST_FRESH_SEED, FIRST_FRESH_SEED + count)


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def number(value: float) -> str:
    if not math.isfinite(value):
        return "never"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def spread(values: Iterable[float], scale: float = 1) -> str:
    """The median, then the least and the most."""
    values = sorted(value * scale for value in values)
    ends = f" ({number(values[0])} to {number(values[-1])})" if len(values) > 1 else ""
    return number(median(values)) + ends


def table(title: str, head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come."""
    print(f"\n### {title}\n\n| {' | '.join(head)} |\n|{' --- |' * len(head)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def target(what: str, figure: float, unit: str, must: float, aim: float | None, most: bool) -> None:
    """`most` says that the marks are ceilings. A figure of NaN could not be measured."""

    def outcome(mark: float | None) -> str:
        if mark is None:
            return ""
        met = figure <= mark if most else figure >= mark
        word = "not measured" if math.isnan(figure) else "met" if met else "**missed**"
        return f"{'≤' if most else '≥'} {mark:g}{unit}: {word}"

    shown = "" if math.isnan(figure) else number(figure) + unit * math.isfinite(figure)
    targets.append((what, shown, outcome(must), outcome(aim)))


def at_most(what: str, figure: float, unit: str, must: float, aim: float | None = None) -> None:
    target(what, figure, unit, must, aim, most=True)


def at_least(what: str, figure: float, unit: str, must: float, aim: float | None = None) -> None:
    target(what, figure, unit, must, aim, most=False)


def has_peer(module: str) -> bool:
    found = importlib.util.find_spec(module) is not None
    if not found:
        print(f"\n`{module}` is not installed, so it is left out: `pip install -e '.[peers]'`.")
    return found
