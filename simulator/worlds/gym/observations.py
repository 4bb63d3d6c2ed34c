"""Gymnasium's observations, however nested, as a row of numbers, and back."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space, spaces

from simulator.common.errors import QscopeError
from simulator.common.words import brief
from simulator.worlds.base import finite_numbers
from simulator.worlds.gym.spaces import named

MOST_NUMBERS = 512  # DQN keeps two observations for each step in its replay buffer
MOST_REMEMBERED = 5000  # observations of whole numbers, once they have been read
NUMERIC = spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary, spaces.Box
Keys = tuple[Any, ...]  # that lead to a part, through Dicts and Tuples


class Number(NamedTuple):
    """One number of an observation, as its space declares it."""

    symbol: str
    name: str
    low: float
    high: float
    whole: bool
    boxed: bool  # it is in a Box, so it may be an amount, and its bounds may be loose

    def takes(self, value: float) -> bool:
        return value.is_integer() and self.low <= value <= self.high


class Observations:
    """If all its numbers are whole, `ranges` says which values each can take."""

    def __init__(self, space: Space[Any]) -> None:
        self.space = space
        parts = dict(_parts(space, ()))
        faults = {keys: fault for keys, part in parts.items() if (fault := _fault(part))}
        self.left_out = [f"{_path(keys)} ({fault})" for keys, fault in faults.items()]
        self._parts = {keys: part for keys, part in parts.items() if keys not in faults}
        self._sizes = [_size(part) for part in self._parts.values()]
        self.size = sum(self._sizes)
        if not 0 < self.size <= MOST_NUMBERS:
            found = f"has {self.size:,} numbers"
            if faults and not self._parts:
                found = f"is {faults[()]}" if () in faults else f"has only {self._listed}"
            raise QscopeError(
                f"its observation {found}, and Qscope takes 1 to {MOST_NUMBERS} numbers, in "
                "Discrete, MultiDiscrete, MultiBinary and Box spaces, or Dicts and Tuples of those"
            )
        self.declared = list(self._declared())
        self.ranges: list[range] = []
        if all(each.whole for each in self.declared):
            self.ranges = [range(int(each.low), int(each.high) + 1) for each in self.declared]
        whole = [(index, each) for index, each in enumerate(self.declared) if each.whole]
        self._discrete = [(index, each) for index, each in whole if not each.boxed]
        self._boxed = [(index, each) for index, each in whole if each.boxed]
        self._vector = (
            space.shape if isinstance(space, spaces.Box) and space.shape[1:] == () else None
        )
        self._met: dict[Any, tuple[float, ...] | None] = {}

    @property
    def _listed(self) -> str:
        return " and ".join(self.left_out)

    @property
    def remark(self) -> str:
        """What the agent does not see, if anything."""
        return f"The agent learns without {self._listed}." if self.left_out else ""

    def numbers(self, observation: Any) -> tuple[float, ...] | None:
        """None if it is no such observation. A Box's bounds are often loose, so do not count."""
        # This is asked at every step, so the two usual forms are spared the general way.
        kind = type(observation)
        if kind is np.ndarray and observation.shape == self._vector:
            if observation.dtype.kind == "f":
                numbers = tuple(observation.tolist())
                if math.isfinite(sum(numbers)):
                    return numbers
        elif self.ranges and (kind is tuple or kind is int):
            try:
                return self._met[observation]
            except KeyError:
                if len(self._met) < MOST_REMEMBERED:
                    return self._met.setdefault(observation, self._read(observation))
            except TypeError:  # it holds an array
                pass
        return self._read(observation)

    def _read(self, observation: Any) -> tuple[float, ...] | None:
        numbers: tuple[float, ...] = ()
        for keys, size in zip(self._parts, self._sizes, strict=True):
            part = finite_numbers(_part_of(observation, self.space, keys), size)
            if part is None:
                return None
            numbers += part
        return numbers if all(each.takes(numbers[at]) for at, each in self._discrete) else None

    def stray(self, numbers: tuple[float, ...]) -> str:
        """A number, if any, that breaks a Box of whole numbers, and so has no row in a table."""
        for index, each in self._boxed:
            if not each.takes(numbers[index]):
                return (
                    f"{each.symbol} = {brief(numbers[index], 6)}, though its Box holds whole "
                    f"numbers from {each.low:,} to {each.high:,}"
                )
        return ""

    def own(self, numbers: Any) -> Any:
        """A part that was left out is missing from its Dict, or None in its Tuple."""
        return self._own(self.space, (), iter(numbers))

    def _own(self, space: Any, keys: Keys, numbers: Iterator[float]) -> Any:
        if isinstance(space, spaces.Dict | spaces.Tuple):
            own = {key: self._own(part, (*keys, key), numbers) for key, part in _inside(space)}
            if isinstance(space, spaces.Tuple):
                return tuple(own.values())
            return {key: part for key, part in own.items() if part is not None}
        if keys not in self._parts:
            return None
        if isinstance(space, spaces.Discrete):
            return int(next(numbers))
        taken = [next(numbers) for _ in range(_size(space))]
        return np.array(taken, space.dtype).reshape(space.shape)

    def _declared(self) -> Iterator[Number]:
        has_names = any(isinstance(key, str) for keys in self._parts for key in keys)
        index = 0
        for keys, part in self._parts.items():
            boxed = isinstance(part, spaces.Box)
            whole = not np.issubdtype(part.dtype, np.floating)
            is_grid = sum(side > 1 for side in part.shape) > 1
            for place, low, high in zip(np.ndindex(part.shape), *_bounds(part), strict=True):
                symbol, name = f"s{index}", f"number {index} of the state"
                if has_names or is_grid:
                    within = f"[{','.join(map(str, place))}]" if _size(part) > 1 else ""
                    symbol = _path(keys) + within
                    name = f"the observation's {symbol}"
                elif self.size == 1:
                    symbol, name = "s", "the state"
                least, most = (int(low), int(high)) if whole else (low, high)
                yield Number(symbol, name, least, most, whole, boxed)
                index += 1


def _inside(space: Any) -> list[tuple[Any, Space[Any]]]:
    return list(space.items() if isinstance(space, spaces.Dict) else enumerate(space.spaces))


def _parts(space: Space[Any], keys: Keys) -> Iterator[tuple[Keys, Any]]:
    if isinstance(space, spaces.Dict | spaces.Tuple):
        for key, part in _inside(space):
            yield from _parts(part, (*keys, key))
    else:
        yield keys, space


def _part_of(observation: Any, space: Any, keys: Keys) -> Any:
    """None if it has no such part."""
    try:
        for key in keys:
            if isinstance(space, spaces.Tuple) and len(observation) != len(space):
                return None
            observation, space = observation[key], space[key]
    except (LookupError, TypeError):
        return None
    return observation


def _path(keys: Keys) -> str:
    path = "".join(f".{key}" if isinstance(key, str) else f"[{key}]" for key in keys)
    return path[1:] if path.startswith(".") else f"s{path}"


def _size(part: Any) -> int:
    return int(math.prod(part.shape))


def _fault(part: Space[Any]) -> str:
    """Why it cannot be used."""
    if not isinstance(part, NUMERIC):
        return f"{named(part)}, not a fixed set of numbers"
    return f"{named(part)}, with {_size(part):,} numbers" if _size(part) > MOST_NUMBERS else ""


def _bounds(part: Any) -> tuple[list[Any], list[Any]]:
    if isinstance(part, spaces.Box):
        low, high = part.low, part.high
    elif isinstance(part, spaces.MultiBinary):
        low, high = np.zeros(part.shape), np.ones(part.shape)
    else:
        low = part.start
        high = low + ((part.n if isinstance(part, spaces.Discrete) else part.nvec) - 1)
    return np.ravel(low).tolist(), np.ravel(high).tolist()
