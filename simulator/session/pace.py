"""How fast the window plays a run."""

import math

import numpy as np

from simulator.worlds.world import World

SLOW_SECONDS = 4.0
COMPETENT_SECONDS = 24.0
# The pace levels off at this many times the usual effort a second, so the curve stays readable.
PLATEAU = 0.5
LOWEST_PLATEAU = 1000.0


def natural_rate(world: World) -> float:
    """Steps a second at which a world is pleasant to watch: real time, if it has any."""
    return 1 / world.continuous.step_seconds if world.continuous else 4.0


def fastest_watchable(world: World) -> float:
    """Past this many steps a second, learning is too fast to watch."""
    return 4 * natural_rate(world) if world.continuous else 20.0


class RisingPace:
    """Slow at first, then exponentially faster, to take `effort` steps by `COMPETENT_SECONDS`."""

    def __init__(self, first_rate: float, effort: int) -> None:
        self._seconds = 0.0
        self._first_rate = first_rate
        self._top_rate = max(effort * PLATEAU, LOWEST_PLATEAU)
        growths = np.linspace(0.05, 1, 200)
        rising = np.expm1(growths * (COMPETENT_SECONDS - SLOW_SECONDS)) / growths
        self._growth = float(np.interp(effort, first_rate * (SLOW_SECONDS + rising), growths))

    @property
    def rate(self) -> float:
        exponent = min(self._growth * max(self._seconds - SLOW_SECONDS, 0), 50)
        return min(self._first_rate * math.exp(exponent), self._top_rate)

    def elapse(self, seconds: float) -> None:
        self._seconds += seconds

    def hurry(self) -> None:
        """Jump to the top rate, so that relearning takes seconds."""
        needed = math.log(self._top_rate / self._first_rate) / self._growth
        self._seconds = max(self._seconds, SLOW_SECONDS + needed)


class Meter:
    """Steps a second, as really achieved."""

    def __init__(self) -> None:
        self.rate = 0.0
        self._steps, self._seconds = 0, 0.0

    def count(self, steps: int, seconds: float) -> None:
        self._steps += steps
        self._seconds += seconds
        if self._seconds > 0.5:
            self.rate = self._steps / self._seconds
            self._steps, self._seconds = 0, 0.0
