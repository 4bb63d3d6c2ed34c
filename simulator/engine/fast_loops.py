"""The compiled loops of this process: one for each kind of world and agent."""

from typing import Any

from simulator.engine.compiler import compile_for
from simulator.engine.loop import AgentFunctions, Loop, make_loop
from simulator.worlds.base import Dynamics

compiled: dict[tuple[Dynamics, AgentFunctions], Loop] = {}


def fast_loop(dynamics: Dynamics, functions: AgentFunctions, arguments: tuple[Any, ...]) -> Loop:
    """For arguments of these types. The first call compiles it, which takes seconds."""
    if (dynamics, functions) not in compiled:
        compiled[dynamics, functions] = compile_for(make_loop(dynamics, functions), arguments)
    return compiled[dynamics, functions]
