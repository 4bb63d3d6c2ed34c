"""Sweeps: every combination of some settings, over many seeds, in other processes."""

from simulator.sweep.engine import run_sweep
from simulator.sweep.plan import Combination, SweepPlan, plan_sweep, split_values
from simulator.sweep.summary import Standing, summarise
from simulator.sweep.trial import Result

__all__ = [
    "Combination",
    "Result",
    "Standing",
    "SweepPlan",
    "plan_sweep",
    "run_sweep",
    "split_values",
    "summarise",
]
