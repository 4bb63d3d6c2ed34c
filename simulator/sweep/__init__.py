"""Sweeps: every combination of some settings, over many seeds."""

from simulator.sweep.engine import run_sweep
from simulator.sweep.plan import SweepPlan, plan_sweep, split_values
from simulator.sweep.summary import Standing, summarise
from simulator.sweep.trainer import Combination, Result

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
