"""What is wrong with a value that an environment returned, in plain words."""

import numbers
import reprlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import Space, spaces
from gymnasium.utils.env_checker import data_equivalence


def shown(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"np.array({reprlib.repr(value.tolist())})"
    return reprlib.repr(value.item() if isinstance(value, np.generic) else value)


def same(first: Any, second: Any) -> bool:
    """NaN is the same as NaN here: it is another problem, named once."""
    return bool(data_equivalence(first, second, exact=True)) or repr(first) == repr(second)


def is_finite_number(value: Any) -> bool:
    value = value[()] if isinstance(value, np.ndarray) else value
    return isinstance(value, numbers.Real | np.bool_) and abs(value) < np.inf  # type: ignore[operator]


def arrays_in(value: Any) -> Iterator[Any]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, dict | tuple | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from arrays_in(part)


def why_outside(value: Any, space: Space[Any], name: str = "observation") -> str:
    """Empty if it is in the space."""
    try:
        if value in space:
            return ""
    except (TypeError, ValueError, OverflowError):
        pass
    parts: dict[Any, Space[Any]] = {}
    if isinstance(space, spaces.Dict):
        if not isinstance(value, dict) or set(value) != set(space.spaces):
            return f"{name} is {shown(value)}, but must be a dict with the keys {[*space.spaces]}"
        parts = dict(space.spaces)
    if isinstance(space, spaces.Tuple):
        if not isinstance(value, tuple | list) or len(value) != len(space):
            return f"{name} is {shown(value)}, but must be a tuple of {len(space)} things"
        parts = dict(enumerate(space.spaces))
    for key, part in parts.items():
        if why := why_outside(value[key], part, f"{name}[{key!r}]"):
            return why
    if isinstance(space, spaces.Discrete):
        ends = f"from {space.start} to {space.start + space.n - 1}"
        return f"{name} is {shown(value)}, but {space} holds only the integers {ends}"
    if isinstance(space, spaces.Box) and (why := _why_outside_box(value, space, name)):
        return why
    return f"{name} is {shown(value)}, which is not in {space}"


def _why_outside_box(value: Any, box: spaces.Box, name: str) -> str:
    try:
        array = np.asarray(value, float)
    except (TypeError, ValueError, OverflowError):
        return ""
    if array.shape != box.shape:
        return f"{name} has the shape {array.shape}, but the Box has the shape {box.shape}"
    if isinstance(value, np.ndarray) and not np.can_cast(value.dtype, box.dtype):
        return (
            f"{name} holds {value.dtype} numbers, but the Box holds {box.dtype}; "
            f"add `.astype(np.{box.dtype})`"
        )
    for at in map(tuple, np.argwhere(~((box.low <= array) & (array <= box.high))).tolist()):
        return (
            f"{name}{list(at) or ''} is {array[at]:.9g}, but the Box allows only "
            f"{box.low[at]:g} to {box.high[at]:g}"
        )
    return ""
