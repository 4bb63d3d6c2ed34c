"""Importing this lets numba compile the limits that are written into a rule's loops."""

import ctypes
from typing import Any

from numba import types
from numba.extending import intrinsic, overload, register_jitable

from simulator.common import watchdog
from simulator.learners.own_rule.loops import count_turn, stop_loop


def _elapsed(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = context.add_dynamic_addr(builder, ctypes.addressof(watchdog.elapsed), "clock")
        pointer = builder.bitcast(address, context.get_value_type(types.float64).as_pointer())
        # An ordinary load would be moved out of the loop, and never see the time change.
        return builder.load_atomic(pointer, "monotonic", 8)

    return types.float64(), generate


def _stop_loop() -> None:
    raise RuntimeError("this loop does not end")  # numba can raise only an `Exception`


_read_elapsed = intrinsic(_elapsed)
overload(watchdog.clock)(lambda: lambda: _read_elapsed())
overload(stop_loop)(lambda: _stop_loop)
register_jitable(forceinline=True)(count_turn)
