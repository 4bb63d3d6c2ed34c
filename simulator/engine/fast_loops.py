"""The compiled loops of this process: one for each kind of world and mind."""

from typing import Any

from simulator.engine.compiler import compile_for
from simulator.engine.loop import Loop, Mind, make_loop
from simulator.worlds.base import Dynamics

compiled: dict[tuple[Dynamics, Mind], Loop] = {}


def fast_loop(dynamics: Dynamics, mind: Mind, arguments: tuple[Any, ...]) -> Loop:
    """For arguments of these types. The first call compiles it, which takes seconds."""
    if (dynamics, mind) not in compiled:
        compiled[dynamics, mind] = compile_for(make_loop(dynamics, mind), arguments)
    return compiled[dynamics, mind]
