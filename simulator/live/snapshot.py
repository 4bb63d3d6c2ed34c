"""What the learner's thread shows the window. Nothing in it changes afterwards."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from simulator.estimate import Estimate
from simulator.history import Record
from simulator.marks import Mark
from simulator.settings import Values
from simulator.setup import Setup
from simulator.step import Step
from simulator.worlds.base import World


class Offer(NamedTuple):
    label: str
    command: Callable[[Any], None]  # given the driver
    help: str


@dataclass(frozen=True, eq=False)
class Notice:
    text: str
    offers: tuple[Offer, ...] = ()
    is_error: bool = False
    seconds: float | None = None  # after which it goes by itself

    @property
    def is_passing(self) -> bool:
        """A remark that needs no answer, and so no card of its own."""
        return self.seconds is not None and not self.offers


class Ghost(NamedTuple):
    """An earlier run's curve, to draw faintly."""

    name: str
    record: Record
    marks: tuple[Mark, ...]


@dataclass(frozen=True, eq=False)
class RunView:
    setup: Setup  # for its names and declarations; its world belongs to the learner's thread
    world: World  # a twin, replaced whenever the world changes
    settings: Values
    steps: int
    episodes: int
    state: Any
    scene: Any
    step: Step | None  # the last one, if it was taken slowly enough to be explained
    step_time: float
    step_seconds: float
    estimate: Estimate
    record: Record
    marks: tuple[Mark, ...]
    ghosts: tuple[Ghost, ...]


@dataclass(frozen=True, eq=False)
class Snapshot:
    run: RunView | None
    playing: bool
    outrun: bool  # too fast to watch, so the stage shows the greedy policy instead
    speed: float
    rising: bool
    achieved: float
    busy: str
    notice: Notice | None
    remark: str
    commands_done: int
