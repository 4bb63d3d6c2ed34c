"""One trial: a run of one combination from one seed. It is the same here and on a cluster."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean

from simulator.compiler import WORTH_COMPILING
from simulator.curves import Measure
from simulator.errors import QscopeError
from simulator.evaluation import judge
from simulator.run import Run
from simulator.stride import Stride
from simulator.sweep.plan import Combination, SweepPlan, Trial

LAST_SHARE = 0.1  # of the curve, that counts as its end
LOOK_UP_SECONDS = 0.1


@dataclass(frozen=True)
class Result:
    combination: Combination
    seed: int
    curve: tuple[float, ...] = ()  # on the plan's grid; empty if no episode ended
    greedy: float | None = None  # the final greedy policy on the same measure; may be infinite
    solved: bool | None = None
    episodes: int = 0
    seconds: float = field(default=0.0, compare=False)
    error: str = ""

    @property
    def mean(self) -> float | None:
        return fmean(self.curve) if self.curve else None

    @property
    def final(self) -> float | None:
        return fmean(self.curve[-math.ceil(LAST_SHARE * len(self.curve)) :]) if self.curve else None


def run_trial(
    plan: SweepPlan, trial: Trial, unwanted: Callable[[], bool] = lambda: False
) -> Result:
    """A failure comes back as a result. So does giving up, once `unwanted` says so."""
    try:
        return _learn(plan, trial, unwanted)
    except QscopeError as error:
        return Result(*trial, error=str(error))
    except Exception as error:
        return Result(*trial, error=f"{type(error).__name__}: {error}")


def _learn(plan: SweepPlan, trial: Trial, unwanted: Callable[[], bool]) -> Result:
    run, measure = Run.of(plan.setup(trial)), plan.measure
    if plan.steps * plan.seeds > WORTH_COMPILING and (speed_up := run.speed_up()):
        speed_up()  # now, so that it does not count as this combination's time
    points: list[float | None] = []
    seconds, summed, stride = 0.0, 0.0, Stride(LOOK_UP_SECONDS / 2)
    for step in plan.grid:
        episodes = run.episodes
        while run.steps < step:
            if unwanted():
                raise QscopeError("cancelled")
            steps, began = min(stride.steps, step - run.steps), time.perf_counter()
            run.train(steps)
            took = time.perf_counter() - began
            seconds += took
            stride.note(steps, took)
        point, summed = _point(run, measure, run.episodes - episodes, summed)
        points.append(point)
    verdict = judge(run.world, run.learner.estimate(), run.settings["gamma"], trial.seed, run.steps)
    greedy = verdict.means[measure.field or "discounted"]
    solved = None if verdict.solved is None else bool(verdict.solved)
    return Result(*trial, _filled(points), float(greedy), solved, run.episodes, seconds)


def _point(run: Run, measure: Measure, ended: int, before: float) -> tuple[float | None, float]:
    """The mean of the `ended` newest episodes, and the sum over all episodes so far."""
    if not ended:
        return None, before
    record = run.record
    # Only the buckets hold every episode of a fast run.
    summed = float(record.buckets[:, measure.column].sum())
    if not measure.noisy:
        return float(record.episodes[-1, measure.column]), summed
    return (summed - before) / ended, summed


def _filled(points: list[float | None]) -> tuple[float, ...]:
    """Where no episode ended the last value holds; the first also stands for the time it took."""
    known = [each for each in points if each is not None]
    if not known:
        return ()
    curve = [known[0]]
    for each in points:
        curve.append(curve[-1] if each is None else each)
    return tuple(curve[1:])
