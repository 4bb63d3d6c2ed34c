"""How long a table needs on a map, and so how slowly ε and α should fall."""

import numpy as np

from simulator.common.settings import Values
from simulator.worlds.base import MAX_STEPS, Tuning
from simulator.worlds.model import TO_START, Model


def extent(model: Model) -> tuple[int, int]:
    """How many states can be reached from the starts, and how many steps away the farthest is."""
    seen = np.zeros(model.size, bool)
    frontier, depth = model.starts, 0
    while len(frontier):
        seen[frontier] = True
        there = np.unique(model.next_state[frontier])
        frontier, depth = there[(there != TO_START) & ~seen[there]], depth + 1
    return int(seen.sum()), depth


def _round(number: float) -> int:
    return int(float(f"{number:.2g}"))


def table_tuning(model: Model, values: Values) -> Tuning:
    """Values travel back a step for each visit, so the work grows as states × distance."""
    states, depth = extent(model)
    # Many starts make every state near one, but the way to a reward is no shorter for that.
    depth = max(depth, round(states**0.5))
    slippery, hurried = values["slip"] > 0, values["step_reward"] < 0
    # A cost per step makes the untried look best, which explores far better than chance does.
    work = states * depth * (6 if hurried else 10) * (1 + 6 * values["slip"])
    effort = _round(max(work, 1500))
    defaults = {
        # Where moves slip, a large α inflates the values of actions that are then rarely retried.
        "alpha": 0.3 if slippery else 0.5,
        "alpha_schedule": "exponential" if slippery else "constant",
        "alpha_end": 0.001,
        "alpha_steps": 50 * effort,
        "epsilon_end": 0.1 if hurried and not slippery else 0.3,
        "epsilon_steps": _round(effort / 3) if hurried else 3 * effort,
        # Long enough for a random walk to stumble on the far end.
        "max_steps": min(max(_round(states * depth), MAX_STEPS.default), int(MAX_STEPS.high)),
    }
    return Tuning(defaults, effort)
