"""Planning a small sweep, and reading what it wrote."""

import csv

from simulator.sweep import plan_sweep


def plan_of(world="rover", agent=None, settings=None, seeds=2, steps=300, **vary):
    return plan_sweep(world, agent, settings or {}, vary or {"alpha": [0.1, 0.5]}, seeds, steps)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
