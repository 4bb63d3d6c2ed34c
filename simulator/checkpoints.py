"""Copies of a run to go back to. They share unchanged blocks, and thin out with age."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.moment import Event, Moment
from simulator.run import Run

BLOCK = 64 * 1024
BUDGET = 24 * 2**20  # bytes; the first checkpoint and the last are kept even past it
NETWORK_SHARES = 3  # of that, for a network, which takes much longer to replay
MOST = 120
DENSE_STEPS = 1000  # those that cover the latest steps are the last to go


class Packed(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[np.generic]
    blocks: tuple[bytes, ...]

    def unpacked(self) -> Array:
        return np.frombuffer(b"".join(self.blocks), self.dtype).reshape(self.shape)


def _packed(array: Array, earlier: Packed | None) -> Packed:
    raw = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    known = earlier.blocks if earlier else ()
    blocks: list[bytes] = []
    for index, start in enumerate(range(0, len(raw), BLOCK)):
        block = raw[start : start + BLOCK].tobytes()
        # The same as last time, or as the block before: long runs of zeros are common.
        alike = (each for each in (*known[index : index + 1], *blocks[-1:]) if each == block)
        blocks.append(next(alike, block))
    return Packed(array.shape, array.dtype, tuple(blocks))


@dataclass(frozen=True, eq=False)
class Checkpoint:
    moment: Moment
    arrays: Mapping[str, Packed]

    @classmethod
    def of(cls, run: Run, earlier: "Checkpoint | None" = None) -> "Checkpoint":
        known = earlier.arrays if earlier else {}
        arrays = {name: _packed(array, known.get(name)) for name, array in run.arrays().items()}
        return cls(run.moment(), arrays)

    @property
    def step(self) -> int:
        return self.moment.progress.steps

    @property
    def order(self) -> tuple[int, int]:
        return self.step, self.moment.events

    def blocks(self) -> Iterator[bytes]:
        return (block for packed in self.arrays.values() for block in packed.blocks)

    def restore(self, run: Run, log: list[Event]) -> None:
        run.restore(self.moment, log, partial(_fill, self.arrays))


def _fill(arrays: Mapping[str, Packed], name: str, array: Array) -> None:
    array[...] = arrays[name].unpacked()


class Checkpoints:
    """In order of time."""

    def __init__(self, kept: list[Checkpoint]) -> None:
        self.kept: list[Checkpoint] = []
        self.size = 0  # bytes, counting a shared block once
        self._uses: Counter[int] = Counter()
        for checkpoint in kept:
            self._insert(checkpoint)

    def before(self, step: int) -> Checkpoint:
        """The latest at or before a step."""
        return next((each for each in reversed(self.kept) if each.step <= step), self.kept[0])

    def take(self, run: Run) -> Checkpoint:
        checkpoint = Checkpoint.of(run, self.before(run.steps) if self.kept else None)
        if all(each.order != checkpoint.order for each in self.kept):
            self._insert(checkpoint)
            shares = NETWORK_SHARES if run.setup.agent.family == "network" else 1
            self.thin(run.steps, BUDGET * shares)
        return checkpoint

    def drop_after(self, step: int, events: int) -> None:
        for checkpoint in [each for each in self.kept if each.order > (step, events)]:
            self._remove(checkpoint)

    def thin(self, now: int, budget: int) -> None:
        """Drop those whose loss leaves the smallest gap for their distance from `now`."""

        def worth(index: int) -> tuple[bool, float]:
            earlier, later = self.kept[index - 1].step, self.kept[index + 1].step
            step = self.kept[index].step
            is_recent = later > now - DENSE_STEPS and step <= now
            return is_recent, (later - earlier) / (abs(now - step) + 1)

        while len(self.kept) > 2 and (len(self.kept) > MOST or self.size > budget):
            self._remove(self.kept[min(range(1, len(self.kept) - 1), key=worth)])

    def _insert(self, checkpoint: Checkpoint) -> None:
        self.kept = sorted([*self.kept, checkpoint], key=lambda each: each.order)
        for block in checkpoint.blocks():
            if not self._uses[id(block)]:
                self.size += len(block)
            self._uses[id(block)] += 1

    def _remove(self, checkpoint: Checkpoint) -> None:
        self.kept.remove(checkpoint)
        for block in checkpoint.blocks():
            self._uses[id(block)] -= 1
            if not self._uses[id(block)]:
                self.size -= len(block)
                del self._uses[id(block)]
