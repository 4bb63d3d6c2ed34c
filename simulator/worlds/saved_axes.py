"""The ranges, bins and scales that a run was built with, as a file keeps them.

What an agent has learned means something only under these, so they are never worked out again.
"""

import math
from collections.abc import Sequence
from typing import Any

from simulator.common.errors import QscopeError, require
from simulator.common.settings import Values
from simulator.worlds.continuous import Axis
from simulator.worlds.gym.axes import declared_axes
from simulator.worlds.gym.stepped import SteppedGym
from simulator.worlds.world import World

DECLARED = "declared"  # stands for those that format 1 took from an environment's bounds
KEPT = {"low": float, "high": float, "bins": int, "scale": float, "centre": float}
KEPT |= {"whole": bool, "one_hot": bool}
SavedAxes = Sequence[Values] | str | None


def axes_to_json(axes: Sequence[Axis]) -> list[Values]:
    return [{name: kind(getattr(axis, name)) for name, kind in KEPT.items()} for axis in axes]


def axes_for(world: World, saved: SavedAxes) -> tuple[Axis, ...]:
    """The world's own, unless others were saved."""
    if world.continuous is None:
        return ()
    world = world.continuous
    if saved is None:
        return world.axes
    if saved == DECLARED:
        assert isinstance(world, SteppedGym)
        return world.axes if world.axes == world.known.axes else declared_axes(world.origin)
    if len(saved) != len(world.axes):
        raise _changed(world)
    return tuple(_axis(world, *pair) for pair in zip(world.axes, saved, strict=True))


def _axis(world: World, own: Axis, saved: Any) -> Axis:
    axis = own._replace(**{name: kind(saved[name]) for name, kind in KEPT.items()})
    require(all(map(math.isfinite, (axis.low, axis.high, axis.scale, axis.centre))))
    require(axis.low < axis.high and axis.bins > 0 and (axis.whole or not axis.one_hot))
    same_values = (own.low, own.high, own.bins) == (axis.low, axis.high, axis.bins)
    if axis.whole and not (own.whole and same_values):
        raise _changed(world)
    return axis


def _changed(world: World) -> QscopeError:
    return QscopeError(
        f"the observations of {world.title} are not those that this run learned from"
    )
