"""Defaults for a stepped environment that nobody has described, from what it shows of itself."""

import math
from collections.abc import Sequence

import numpy as np

from simulator.worlds.base import Tuning
from simulator.worlds.continuous import Axis
from simulator.worlds.gym.known import Known, tuned
from simulator.worlds.gym.origin import Origin
from simulator.worlds.gym.probe import Seen
from simulator.worlds.gym.whole_defaults import suits_a_table

LONGEST_HOLD = 4  # frames, or twice that where rewards give no hint
LONGEST_STEP_SECONDS = 0.3
FEWEST_DECISIONS = 50  # within the time limit
USUAL_REWARD_SCALE, LARGEST_USUAL_REWARD = 0.1, 100


def usual_agent(origin: Origin, axes: Sequence[Axis]) -> str:
    tabular = origin.observations.ranges and suits_a_table(origin, axes)
    return "q-learning" if tabular else "dqn"


def usual_tuning(origin: Origin, axes: Sequence[Axis], known: Known) -> dict[str, Tuning]:
    pairs = _cells(axes) * len(origin.actions.names)
    # What is known of an environment was tuned on top of the plain defaults.
    if origin.observations.ranges or known.tuning:
        return tuned(_plain(pairs), known)
    return _for_real_numbers(origin, pairs)


def _plain(pairs: float) -> dict[str, Tuning]:
    """Knowing nothing of the task: explore for long, and let α fall in case it is random."""
    effort = _effort(30 * pairs)
    table = {
        "alpha": 0.3, "alpha_schedule": "exponential", "alpha_end": 0.01,
        "alpha_steps": 10 * effort, "epsilon_steps": 2 * effort,
    }  # fmt: skip
    network = {"epsilon_steps": 5000, "alpha_steps": 100_000, "n_step": 3, "update_every": 4}
    return {"table": Tuning(table, effort), "network": Tuning(network, 20_000)}


def _for_real_numbers(origin: Origin, pairs: float) -> dict[str, Tuning]:
    hold = _hold(origin)
    effort = _effort(500 * math.sqrt(pairs))  # the more cells, the smaller the share that is met
    # A bin's value is an average over the states met in it. So ε must end low, or the table
    # learns the states that exploring meets and not those that the greedy policy does.
    table = {
        "hold": hold, "alpha": 0.5, "alpha_schedule": "exponential", "alpha_end": 0.02,
        "alpha_steps": 3 * effort, "epsilon_end": 0.05, "epsilon_steps": effort,
    }  # fmt: skip
    network = {
        "hold": hold, "alpha": 0.007, "alpha_end": 0.0001, "alpha_steps": 60_000,
        "epsilon_steps": 3000, "batch": 192, "update_every": 4, "tau": 0.15,
        "gamma": 0.985 if hold >= LONGEST_HOLD else 0.99,  # long steps see as far with less
        "reward_scale": _reward_scale(origin.sample),
    }  # fmt: skip
    return {"table": Tuning(table, effort), "network": Tuning(network, 20_000)}


def _hold(origin: Origin) -> int:
    """Fewer, weightier decisions are easier to learn, where one frame changes little."""
    sample = origin.sample
    if any(each.terminated or not (each.state and each.next_state) for each in sample):
        return 1  # a few wrong moves end an episode
    before = np.array([each.state for each in sample])
    after = np.array([each.next_state for each in sample])
    if len(np.unique(after.round(6), axis=0)) < 0.9 * len(after):
        return 1  # it moves between places, and a held action would jump over some
    moves = np.abs(after - before).mean(axis=0)
    moving = moves > 0
    # How long the quickest number takes to move by its own standard deviation.
    frames = np.min(after.std(axis=0)[moving] / moves[moving], initial=LONGEST_HOLD)
    if _rewards_give_no_hint(sample):
        frames *= 2  # the goal has to be found by chance, and held actions go further
    frames = min(
        frames,
        LONGEST_STEP_SECONDS / origin.frame_seconds,
        (origin.limit or math.inf) / FEWEST_DECISIONS,
    )
    return 1 << int(math.log2(max(frames, 1)))


def _rewards_give_no_hint(sample: Sequence[Seen]) -> bool:
    """Whether each action paid the same wherever it was taken."""
    paid = {(each.action, each.reward) for each in sample}
    return len(paid) == len({action for action, _ in paid})


def _reward_scale(sample: Sequence[Seen]) -> float:
    """Large rewards are scaled down. Small ones are left, since a large one may not be seen yet."""
    largest = max(LARGEST_USUAL_REWARD, *(abs(each.reward) for each in sample))
    tens = math.ceil(math.log10(largest / LARGEST_USUAL_REWARD))
    return USUAL_REWARD_SCALE / 10.0 ** min(tens, 3)


def _effort(steps: float) -> int:
    return int(float(f"{min(max(steps, 2000), 200_000):.1g}"))


def _cells(axes: Sequence[Axis]) -> float:
    return math.prod(float(axis.bins) for axis in axes)
