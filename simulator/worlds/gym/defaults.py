"""Defaults for a stepped environment that nobody has described, from what it shows of itself."""

import math
from collections.abc import Sequence

from simulator.worlds.base import Tuning
from simulator.worlds.continuous import Axis
from simulator.worlds.gym.origin import Origin

LARGEST_USUAL_TABLE = 100_000  # cells, beyond which a network is the default


def usual_agent(origin: Origin, axes: Sequence[Axis]) -> str:
    tabular = origin.observations.ranges and _cells(axes) <= LARGEST_USUAL_TABLE
    return "q-learning" if tabular else "dqn"


def usual_tuning(origin: Origin, axes: Sequence[Axis]) -> dict[str, Tuning]:
    """Knowing nothing of the task: explore for long, and let α fall in case it is random."""
    pairs = _cells(axes) * len(origin.actions.names)
    effort = int(float(f"{min(max(30 * pairs, 2000), 200_000):.1g}"))
    table = {
        "alpha": 0.3, "alpha_schedule": "exponential", "alpha_end": 0.01,
        "alpha_steps": 10 * effort, "epsilon_steps": 2 * effort,
    }  # fmt: skip
    network = {"epsilon_steps": 5000, "alpha_steps": 100_000, "n_step": 3, "update_every": 4}
    return {"table": Tuning(table, effort), "network": Tuning(network, 20_000)}


def _cells(axes: Sequence[Axis]) -> float:
    return math.prod(float(axis.bins) for axis in axes)
