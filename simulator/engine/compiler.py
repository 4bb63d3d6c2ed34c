"""Compiling a plain Python loop, and every function it calls, with numba."""

import contextlib
import hashlib
import inspect
import re
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from agents.rule import Array
from simulator.common import optional
from simulator.common.errors import QscopeError
from simulator.engine.loop import Loop, LoopResult

# Plain Python takes about this many steps in the time that loading the compiled loop does.
WORTH_COMPILING = 20_000
# Nothing in the loop allocates, so reference counting, which would cost more than the work, is off.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
# numba then lets no function return a row of an array, so such a one is written into its callers.
INLINED = OPTIONS | {"_nrt": True, "inline": "always"}

AnyLoop = TypeVar("AnyLoop", bound=Callable[..., Any])  # of eight arguments

_lock = threading.Lock()
_registered: set[Callable[..., Any]] = set()


def _reach(function: Callable[..., Any], found: list[Any]) -> list[Any]:
    """Add to `found` the functions and named tuples that `function` uses, however indirectly."""
    names = inspect.getclosurevars(function)
    for used in (*names.nonlocals.values(), *names.globals.values()):
        is_record = inspect.isclass(used) and issubclass(used, tuple)
        if (inspect.isfunction(used) or is_record) and used not in found:
            found.append(used)
            if not is_record:
                _reach(used, found)
    return found


def _entry_to(loop: Loop) -> Loop:
    """Without reference counting, numba leaks at every call that is given a random generator.

    So it is on here, once around the whole loop. The arguments are named since numba is slow to
    find the types of `*arguments`.
    """

    def entry(a: Any, b: Any, c: Any, d: Any, e: Any, f: Any, g: Any, h: Any) -> LoopResult:
        return loop(a, b, c, d, e, f, g, h)

    return entry


def compile_for(loop: AnyLoop, arguments: tuple[Any, ...], cache: bool = True) -> AnyLoop:
    """Machine code for `loop` on arguments of these types. It runs without the GIL.

    Without numba it is `loop` itself, which gives the same numbers more slowly.
    """
    if optional.load("numba"):
        return loop
    import numba
    from numba.extending import register_jitable

    from simulator.engine.helper_compiler import HelperCompiler

    as_helper = partial(register_jitable, pipeline_class=HelperCompiler, no_cfunc_wrapper=True)

    used = _reach(loop, [])
    # numba's cache watches only the entry's own file. Naming it after every source it draws on
    # means that an edited rule is never run stale.
    digest = hashlib.sha256()
    for each in (loop, *used):
        digest.update(each.__qualname__.encode() + Path(inspect.getfile(each)).read_bytes())
    name = f"loop_{digest.hexdigest()[:16]}"
    # Cached code is linked by name, so each loop needs its own, or one would run for another.
    loop.__qualname__ = f"inner_{name}"
    with _lock:
        for helper in set(filter(inspect.isfunction, used)) - _registered:
            gives_array = helper.__annotations__.get("return") is Array
            as_helper(forceinline=True, **(INLINED if gives_array else OPTIONS))(helper)
            _registered.add(helper)
        entry = _entry_to(as_helper(**OPTIONS)(loop))
    entry.__qualname__ = name
    compiled = numba.njit(nogil=True)(entry)
    if cache:
        with contextlib.suppress(RuntimeError):  # nowhere to write: it compiles on every launch
            compiled.enable_caching()
    try:
        compiled.compile(tuple(numba.typeof(argument) for argument in arguments))
    except numba.TypingError as error:
        where = re.findall(r'([\w.]+\.py)", (line \d+)', str(error))
        raise QscopeError(
            f"numba cannot compile {', '.join(where[0]) if where else 'the loop'}; "
            "use only numbers and `math` there, or declare it with compilable=False"
        ) from error
    return cast(AnyLoop, compiled)


def as_argument(loop: Any, arguments: tuple[Any, ...]) -> Any:
    """A compiled loop, for other compiled code to call by its address on such arguments."""
    import numba

    types = tuple(numba.typeof(argument) for argument in arguments)
    loop.compile(types)
    return numba.types.CompileResultWAP(loop.overloads[types])
