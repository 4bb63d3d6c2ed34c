"""The random numbers of a seed, as bytes that compiled code can copy into a generator."""

import ctypes
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from agents.rule import Array


class _State(ctypes.Structure):
    """NumPy's `pcg64_state`."""

    _fields_ = (
        ("stream", ctypes.POINTER(ctypes.c_uint8 * 32)),
        ("spare", ctypes.c_uint8 * 8),  # half a draw, and whether it is still unused
    )


def live_state(rng: Generator) -> tuple[Array, Array]:
    """The generator's own memory, good for as long as the generator is kept."""
    state = _State.from_address(rng.bit_generator.ctypes.state_address)
    return np.frombuffer(state.stream.contents, np.uint8), np.frombuffer(state.spare, np.uint8)


@lru_cache(maxsize=2**14)  # seeding takes as long as a short run, and figures share their seeds
def _stream(seed: int) -> bytes:
    rng = np.random.default_rng(seed)
    return live_state(rng)[0].tobytes()


def fresh_states(seeds: list[int]) -> tuple[Array, Array]:
    """What `live_state` holds in each seed's new generator. The second is alike for all."""
    streams = np.frombuffer(bytearray().join(map(_stream, seeds)), np.uint8)
    return streams.reshape(len(seeds), -1), np.zeros((1, _State.spare.size), np.uint8)
