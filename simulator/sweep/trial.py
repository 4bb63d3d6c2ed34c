"""A sweep's trials: each is a run of one combination from one seed."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from simulator.engine.compiler import WORTH_COMPILING
from simulator.sweep.plan import SweepPlan, Trial
from simulator.sweep.trainer import Combination, Result, Trainer, Unwanted, message_of

_trainers: WeakKeyDictionary[SweepPlan, dict[Combination, Trainer]] = WeakKeyDictionary()


def run_trial(plan: SweepPlan, trial: Trial, unwanted: Unwanted = lambda: False) -> Result:
    """A failure comes back as a result. So does giving up, once `unwanted` says so."""
    trainers = _trainers.setdefault(plan, {})
    if trial.combination not in trainers:
        is_long = plan.steps is None or plan.steps * plan.seeds > WORTH_COMPILING
        try:
            trainers[trial.combination] = Trainer(
                plan.setup(trial), plan.unit, plan.length, plan.measure_name, is_long
            )
        except Exception as error:
            return Result(*trial, error=message_of(error))
    result = trainers[trial.combination].result(trial.seed, unwanted, plan.tested)
    return replace(result, combination=trial.combination)
