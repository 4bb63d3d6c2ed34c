"""A learner's defaults on one world, and the rules that several families choose them by."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from simulator.common.settings import Values
from simulator.worlds.continuous import Seen
from simulator.worlds.world import ContinuousWorld, FiniteWorld, World

LONGEST_HOLD = 4  # frames, or twice that where rewards give no hint
LONGEST_STEP_SECONDS = 0.3
FEWEST_DECISIONS = 50  # within the time limit


class Tuning(NamedTuple):
    defaults: Values
    effort: int  # about how many steps it takes to become competent; paces the window
    caveat: str = ""


def adjusted(usual: Tuning, changes: Tuning | None) -> Tuning:
    if changes is None:
        return usual
    return Tuning({**usual.defaults, **changes.defaults}, changes.effort, usual.caveat)


def tuning_for(
    world: World,
    tuned: Mapping[str, Tuning],
    adjustments: Mapping[str, Tuning],
    by_rule: Callable[[World], Tuning],
) -> Tuning:
    """A family's entry for the preset or kind, or else its rule's; then the preset's adjustment."""
    usual = tuned.get(world.preset) or tuned.get(world.kind) or by_rule(world)
    return adjusted(usual, adjustments.get(world.preset))


def for_rover(usual: Tuning, rover: FiniteWorld) -> Tuning:
    """A random walk needs the square of a distance to cover it. The usual line has six states."""
    stretch = max(len(rover.states) / 6, 1) ** 2
    slower = {"epsilon_steps": round(usual.defaults["epsilon_steps"] * stretch)}
    return adjusted(usual, Tuning(slower, round(usual.effort * stretch)))


def must_be_measured(world: ContinuousWorld) -> bool:
    """Whether it has real numbers that nobody has described, so random play must show them."""
    return not (world.whole_numbers or world.preset) and bool(world.random_play)


def usual_hold(world: ContinuousWorld) -> int:
    """Fewer, weightier decisions are easier to learn, where one frame changes little."""
    sample = world.random_play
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
    most = min(LONGEST_STEP_SECONDS / world.frame_seconds, world.frame_limit / FEWEST_DECISIONS)
    return 1 << int(math.log2(max(min(frames, most), 1)))


def _rewards_give_no_hint(sample: Sequence[Seen]) -> bool:
    """Whether each action paid the same wherever it was taken."""
    paid = {(each.action, each.reward) for each in sample}
    return len(paid) == len({action for action, _ in paid})
