"""Copies of a run to go back to. They share unchanged blocks, and thin out with age."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agents.rule import Array
from simulator.run.state import RunState

# A checkpoint follows this much work, which is then the most that going back has to redo.
CHECKPOINT_SECONDS = 0.03
BLOCK = 64 * 1024  # saved files refer to blocks of this size
MOST_KEPT = 120
DENSE_STEPS = 1000  # checkpoints that cover the latest steps are the last to go
FILE_BUDGET, MOST_IN_FILE = 12 * 2**20, 24  # beyond the furthest step's own arrays


class Packed(NamedTuple):
    """An array cut into immutable blocks, which other copies of it can share."""

    shape: tuple[int, ...]
    dtype: np.dtype[np.generic]
    blocks: tuple[bytes, ...]

    def unpacked(self) -> Array:
        return np.frombuffer(b"".join(self.blocks), self.dtype).reshape(self.shape)

    def fits(self, array: Array) -> bool:
        size = sum(map(len, self.blocks))
        return (self.shape, self.dtype, size) == (array.shape, array.dtype, array.nbytes)


def pack(array: Array, earlier: Packed | None = None) -> Packed:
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
    run_state: RunState
    arrays: Mapping[str, Packed]

    @property
    def step(self) -> int:
        return self.run_state.progress.steps

    @property
    def order(self) -> tuple[int, int]:
        """Its place in time: the steps taken, then the events logged."""
        return self.step, self.run_state.events

    def blocks(self) -> Iterator[bytes]:
        return (block for packed in self.arrays.values() for block in packed.blocks)

    def same_as(self, other: "Checkpoint") -> bool:
        """Whether both have learned, earned and drawn the same, to the last bit."""
        ours, theirs = self.run_state, other.run_state
        shared = self.arrays.keys() & other.arrays.keys()  # an older file holds fewer
        same = all(self.arrays[name] == other.arrays[name] for name in shared)
        return same and (ours.progress, ours.rng) == (theirs.progress, theirs.rng)


def worth_storing(
    every: Iterable[Checkpoint], needed: Collection[int], preferred: Collection[int] = ()
) -> list[Checkpoint]:
    """As many as a file has room for, one a step. It always has the first, last and `needed`."""
    by_step = {each.step: each for each in sorted(every, key=lambda each: each.order)}
    stored, furthest = Checkpoints(by_step.values()), max(by_step)
    budget = FILE_BUDGET + Checkpoints([by_step[furthest]]).size
    stored.thin(furthest, budget, MOST_IN_FILE, needed, preferred, dense_steps=0)
    return stored.kept


class Checkpoints:
    """In order of time, with the memory that they take."""

    def __init__(self, kept: Iterable[Checkpoint] = ()) -> None:
        self.kept: list[Checkpoint] = []
        self.size = 0  # bytes, counting a shared block once
        self._uses: Counter[int] = Counter()
        for checkpoint in kept:
            self.insert(checkpoint)

    def insert(self, checkpoint: Checkpoint) -> None:
        """Unless it has one of the same step and events."""
        if any(each.order == checkpoint.order for each in self.kept):
            return
        self.kept = sorted([*self.kept, checkpoint], key=lambda each: each.order)
        for block in checkpoint.blocks():
            if not self._uses[id(block)]:
                self.size += len(block)
            self._uses[id(block)] += 1

    def drop_after(self, step: int, events: int) -> None:
        for checkpoint in [each for each in self.kept if each.order > (step, events)]:
            self._remove(checkpoint)

    def thin(
        self,
        now: int,
        budget: int,
        most: int = MOST_KEPT,
        needed: Collection[int] = (),
        preferred: Collection[int] = (),
        dense_steps: int = DENSE_STEPS,
    ) -> None:
        """Drop those whose loss leaves the smallest gap for their distance from `now`.

        The first and the last are kept even past the budget, which is in bytes.
        """

        def worth(index: int) -> tuple[bool, float]:
            earlier, later = self.kept[index - 1].step, self.kept[index + 1].step
            step = self.kept[index].step
            is_recent = later > now - dense_steps and step <= now
            return is_recent or step in preferred, (later - earlier) / (abs(now - step) + 1)

        while len(self.kept) > most or self.size > budget:
            inner = range(1, len(self.kept) - 1)
            if not (spare := [index for index in inner if self.kept[index].step not in needed]):
                return
            self._remove(self.kept[min(spare, key=worth)])

    def _remove(self, checkpoint: Checkpoint) -> None:
        self.kept.remove(checkpoint)
        for block in checkpoint.blocks():
            self._uses[id(block)] -= 1
            if not self._uses[id(block)]:
                self.size -= len(block)
                del self._uses[id(block)]
