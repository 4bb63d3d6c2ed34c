"""Where to slice what was learned of a continuous world when there is no user to choose."""

import numpy as np

from agents.rule import Array
from simulator.common.words import brief
from simulator.evaluation.rollout import Rollout, viewing_rng
from simulator.evaluation.slices import Slice, slice_through
from simulator.learners.policy import Policy
from simulator.run.run import Run
from simulator.worlds.continuous import changing_first
from simulator.worlds.world import ContinuousWorld

MOST_LISTED, SOME = 10, 4  # of the numbers that a slice holds still


def bin_centres(world: ContinuousWorld, cells: Array) -> Array:
    """A state for each of these rows of a table."""
    places = np.unravel_index(cells, [axis.bins for axis in world.axes])
    centres = [
        axis.low + (place + 0.5) * (axis.high - axis.low) / axis.bins
        for axis, place in zip(world.axes, places, strict=True)
    ]
    return np.stack(centres, axis=-1).round(12) + 0.0  # no −0


def usual_slice(run: Run, world: ContinuousWorld, policy: Policy) -> Slice:
    return slice_through(world, policy, _usual_state(run, world, policy), world.slice_axes)


def _usual_state(run: Run, world: ContinuousWorld, policy: Policy) -> list[float]:
    """Where the agent spends its time, since elsewhere its values mean little."""
    if table := policy.estimate and policy.estimate.table:
        visits = table.counts.sum(axis=1).reshape([axis.bins for axis in world.axes])
        along = np.broadcast_to(visits.sum(axis=world.slice_axes, keepdims=True), visits.shape)
        return list(bin_centres(world, np.array([along.argmax()]))[0])
    rollout = Rollout(world, 1, world.step_limit, viewing_rng(run.setup.seed))
    states = np.array([state for _ in range(5) for state in rollout.episode(policy).states])
    # States with a flag set, such as a leg on the ground, leave little to decide.
    free = ~states[:, [axis.is_flag for axis in world.axes]].any(axis=1)
    usual = np.median(states[free] if free.any() else states, axis=0)
    return list(np.where([axis.whole for axis in world.axes], usual.round(), usual.round(2)) + 0.0)


def held_still(world: ContinuousWorld, cut: Slice) -> str:
    held = [
        f"{world.axes[index].symbol} = {brief(cut.states[0, 0, index])}"
        for index in changing_first(world.axes)
        if index not in world.slice_axes
    ]
    if len(held) > MOST_LISTED:
        held[SOME:] = [f"and {len(held) - SOME} more at their usual values"]
    return ", ".join(held)
