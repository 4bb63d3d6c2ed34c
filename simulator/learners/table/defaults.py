"""The hyperparameters that a table starts from. A world with no entry gets a general rule's."""

import math

import numpy as np

from simulator.common.settings import Values
from simulator.learners.tuning import (
    Tuning,
    for_rover,
    must_be_measured,
    tuning_for,
    usual_hold,
)
from simulator.worlds.base import MAX_STEPS
from simulator.worlds.mdp.world import Mdp
from simulator.worlds.model import TO_START, Model
from simulator.worlds.world import ContinuousWorld, FiniteWorld, World

ROVER = Tuning({"alpha": 0.5, "epsilon_end": 0.2, "epsilon_steps": 400}, effort=300)
GREEDY: Values = {"epsilon": 0.0, "epsilon_schedule": "constant"}  # where there is no choice
# By preset or else by kind, in place of the general rules.
TUNED = {
    # Each estimate is the plain average of its arm's rewards.
    "bandit": Tuning(
        {"epsilon": 0.1, "epsilon_schedule": "constant", "alpha_schedule": "visits",
         "visit_exponent": 1.0}, 1000,
    ),
    # These two are set as in Sutton & Barto's experiments.
    "mdp:random-walk": Tuning({"alpha": 0.05, "initial_q": 0.5, **GREEDY}, 900),
    "mdp:max-bias": Tuning({"alpha": 0.1, "epsilon": 0.1, "epsilon_schedule": "constant"}, 400),
    # No reward mentions the track until it ends, so ε stays high to keep finding its ends.
    "pendulum": Tuning(
        {"hold": 4, "alpha": 0.15, "alpha_schedule": "exponential", "alpha_end": 0.001,
         "alpha_steps": 4_000_000, "epsilon_end": 0.3, "epsilon_steps": 150_000}, 800_000,
    ),
    # With traces a value rests more on real rewards, and less on the next bin's blurred value.
    "pendulum:swing-up": Tuning(
        {"hold": 4, "alpha": 0.5, "alpha_schedule": "exponential", "alpha_end": 0.002,
         "alpha_steps": 7_000_000, "epsilon_end": 0.1, "epsilon_steps": 1_000_000,
         "trace_decay": 0.7}, 2_000_000,
        "A table learns to swing up, but needs millions of steps, since no cell learns from its "
        "neighbours. DQN needs no bins, and far fewer steps.",
    ),
    "lander": Tuning(
        {"hold": 4, "alpha": 0.2, "epsilon_end": 0.05, "epsilon_steps": 50_000}, 60_000,
        "A table is hopeless here. Even six coarse bins for each number make 186,624 cells, and "
        "no cell learns from its neighbours. DQN generalises between them.",
    ),
    "helicopter": Tuning(
        {"alpha": 0.2, "epsilon_end": 0.1, "epsilon_steps": 200_000}, 2_000_000,
        "A table is hopeless here. Two or three bins for each of twelve numbers already make "
        "46,656 cells, far too coarse to hover by; ten each would make a trillion. DQN needs no "
        "bins.",
    ),
}  # fmt: skip
# By preset, on top of the rest. These cannot go in a map file, whose `alpha` would reach DQN too.
ADJUSTMENTS = {
    # α stays 0.5 for the first 200 steps, so that they can be checked by hand. Beside the pit two
    # actions are nearly as good: a high ε takes it there often, and a low α tells them apart.
    "gridworld": Tuning(
        {"alpha": 0.5, "alpha_schedule": "linear", "alpha_end": 0.004, "alpha_steps": 14_000,
         "epsilon_end": 0.4, "epsilon_steps": 3000}, 2500,
    ),
    # Many actions are nearly as good as the best, so α must end very low to tell them apart.
    "gridworld:frozen-lake-8x8": Tuning({"alpha_end": 0.0003, "alpha_steps": 4_000_000}, 200_000),
    # The near exit is found first, and only steady exploring shows that the far one is better.
    "gridworld:discount": Tuning(
        {"alpha_steps": 150_000, "epsilon_end": 0.7, "epsilon_steps": 60_000}, 15_000
    ),
    # With less exploring it may keep to the longer way round for a long time.
    "gridworld:maze": Tuning({"epsilon_end": 0.5}, 7000),
    "gridworld:four-rooms": Tuning({}, 12_000),
    "gym:FrozenLake-v1": Tuning(
        {"alpha_steps": 1_000_000, "epsilon_steps": 30_000, "epsilon_end": 0.3}, 40_000
    ),
    "gym:Blackjack-v1": Tuning(
        {"alpha_schedule": "visits", "visit_exponent": 0.9, "epsilon_end": 0.2,
         "epsilon_steps": 50_000}, 30_000,
    ),
    "gym:MountainCar-v0": Tuning({"hold": 4, "epsilon_steps": 5000, "epsilon_end": 0.02}, 30_000),
}  # fmt: skip


def defaults(world: World) -> Tuning:
    return tuning_for(world, TUNED, ADJUSTMENTS, _by_rule)


def _by_rule(world: World) -> Tuning:
    if isinstance(world, Mdp):
        return _from_table(world)
    if finite := world.finite:
        return for_rover(ROVER, finite) if world.kind == "rover" else _from_model(finite)
    return _from_bins(world.continuous) if world.continuous else Tuning({}, 2000)


def _from_model(world: FiniteWorld) -> Tuning:
    """Values travel back a step for each visit, so the work grows as states × distance."""
    states, depth = extent(world.model)
    # Many starts make every state near one, but the way to a reward is no shorter for that.
    depth = max(depth, round(states**0.5))
    slippery, hurried = world.slip > 0, world.steps_cost
    # A cost per step makes the untried look best, which explores far better than chance does.
    effort = _round(max(states * depth * (6 if hurried else 10) * (1 + 6 * world.slip), 1500))
    values = {
        # Where moves slip, a large α inflates the values of actions that are then rarely retried.
        "alpha": 0.3 if slippery else 0.5,
        "alpha_schedule": "exponential" if slippery else "constant",
        "alpha_end": 0.001,
        "alpha_steps": 50 * effort,
        "epsilon_end": 0.1 if hurried and not slippery else 0.3,
        "epsilon_steps": _round(effort / 3) if hurried else 3 * effort,
    }
    if world.layout:  # a map has no time limit of its own; this lets a random walk cross it
        longest = max(_round(states * depth), MAX_STEPS.default)
        values["max_steps"] = min(longest, int(MAX_STEPS.high))
    return Tuning(values, effort)


def _from_table(world: Mdp) -> Tuning:
    """Each outcome must be met many times, and values travel back only a step for each visit."""
    effort = _round(max(20 * len(world.table.rows) * extent(world.model)[1], 1500))
    is_random = world.slip > 0 or len(world.model.spread) > 0
    exploring = {"epsilon_end": 0.3, "epsilon_steps": 3 * effort} if world.has_choices else GREEDY
    return Tuning(
        {"alpha": 0.5, "alpha_schedule": "exponential" if is_random else "constant",
         "alpha_end": 0.002, "alpha_steps": 8 * effort, **exploring}, effort,
    )  # fmt: skip


def _from_bins(world: ContinuousWorld) -> Tuning:
    pairs = math.prod(float(axis.bins) for axis in world.axes) * len(world.actions)
    if not must_be_measured(world):
        # Knowing nothing of the task: explore for long, and let α fall in case it is random.
        effort = _effort(30 * pairs)
        return Tuning(
            {"alpha": 0.3, "alpha_schedule": "exponential", "alpha_end": 0.01,
             "alpha_steps": 10 * effort, "epsilon_steps": 2 * effort}, effort,
        )  # fmt: skip
    effort = _effort(500 * math.sqrt(pairs))  # the more cells, the smaller the share that is met
    # A bin's value is an average over the states met in it. So ε must end low, or the table
    # learns the states that exploring meets and not those that the greedy policy does.
    return Tuning(
        {"hold": usual_hold(world), "alpha": 0.5, "alpha_schedule": "exponential",
         "alpha_end": 0.02, "alpha_steps": 3 * effort, "epsilon_end": 0.05,
         "epsilon_steps": effort}, effort,
    )  # fmt: skip


def extent(model: Model) -> tuple[int, int]:
    """How many states can be reached from the starts, and how many steps away the farthest is."""
    seen = np.zeros(model.size, bool)
    frontier, depth = model.starts, 0
    while len(frontier):
        seen[frontier] = True
        there = np.unique(model.next_state[frontier])
        frontier, depth = there[(there != TO_START) & ~seen[there]], depth + 1
    return int(seen.sum()), depth


def _round(number: float, digits: int = 2) -> int:
    return int(float(f"{number:.{digits}g}"))


def _effort(steps: float) -> int:
    return _round(min(max(steps, 2000), 200_000), digits=1)
