"""An environment with no table, which is really stepped. Whole numbers get a bin each."""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting, Values
from simulator.worlds.base import Array, Dynamics, Narrator, Outcome, Scoring
from simulator.worlds.continuous import HOLD, Axis, Seen, changing_first
from simulator.worlds.gym.axes import axes_of
from simulator.worlds.gym.known import known_of
from simulator.worlds.gym.origin import Origin
from simulator.worlds.gym.play import Journal, Play, State, padded, why_no_replay, without_replay
from simulator.worlds.gym.world import GymWorld
from simulator.worlds.world import ContinuousWorld

LARGEST_USUAL_TABLE = 100_000  # rows
QUICK_TABLE = 2000  # rows, all of which are soon learned
FEW_STATES = 150  # met in random play


class SteppedNarrator(Narrator):
    def result(self, state: State, action: int, outcome: Outcome) -> str:
        return "The episode ended." if outcome.terminated else ""


class SteppedGym(GymWorld, ContinuousWorld):
    kind = "gym"
    dynamics = Dynamics(Play.restart, Play.advance, compilable=False)
    physics: Play
    narrator = SteppedNarrator()
    scoring = Scoring("return", "The environment's return")

    def __init__(self, origin: Origin) -> None:
        self.physics = Play(origin, origin.lend(), shared=True)
        self.observation_space = origin.observations.space
        known = known_of(origin)
        fits = len(known.axes) == origin.observations.size
        self.axes = known.axes if fits else axes_of(origin)
        super().__init__(origin)
        self.frame_seconds, self.frame_limit = origin.frame_seconds, self.limit
        across, up = sorted(changing_first(self.axes)[:2])
        self.slice_axes = known.slice_axes if fits else (across, up)
        self.whole_numbers = bool(origin.observations.ranges)
        self.real_time = not self.whole_numbers
        self.default_agent = "q-learning" if self._suits_a_table() else "dqn"
        cannot = without_replay(origin) or self.limits.cannot
        self.limits = self.limits._replace(cannot=cannot)
        if not origin.replays:
            self.no_pictures = f"it {why_no_replay(origin)}"

    def _suits_a_table(self) -> bool:
        """A table learns each state by itself. Among many, a network generalises between them."""
        origin, rows = self.origin, math.prod(axis.bins for axis in self.axes)
        if not self.whole_numbers or rows > LARGEST_USUAL_TABLE:
            return False
        # A lone number, or a name, says little about its neighbours.
        if rows <= QUICK_TABLE or sum(each.boxed for each in origin.observations.declared) < 2:
            return True
        return len(np.unique(origin.survey, axis=0)) <= FEW_STATES

    @property
    def random_play(self) -> Sequence[Seen]:
        return self.origin.sample

    @property
    def remarks(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.origin.observations.remark]))

    def declare(self) -> Sequence[Setting]:
        gamma, max_steps = super().declare()
        return gamma, HOLD, max_steps

    def configure(self, values: Values) -> None:
        self.hold = self.physics.hold = values["hold"]

    def use_axes(self, axes: Sequence[Axis]) -> None:
        super().use_axes(axes)
        self._one_hot = [index for index, axis in enumerate(axes) if axis.one_hot]
        self._scaled = [index for index, axis in enumerate(axes) if not axis.one_hot]
        pairs = zip(axes, self.origin.observations.declared, strict=False)
        self.physics.exact = all(axis.whole == number.whole for axis, number in pairs)

    def features(self, states: Array) -> Array:
        scaled = super().features(states)
        if not self._one_hot:
            return scaled
        parts = [
            np.floor(states[:, [index]] - self.axes[index].low) == np.arange(self.axes[index].bins)
            for index in self._one_hot
        ]
        return np.hstack([*parts, scaled[:, self._scaled]], dtype=np.float32)

    def observe(self, state: State) -> Any:
        return self.origin.observations.own(state)

    def state_of(self, observation: Any) -> State:
        numbers = self.origin.observations.numbers(observation)
        if numbers is None:
            space = " ".join(str(self.observation_space).split())
            raise QscopeError(f"no state {observation!r}; give an observation in {space}")
        if self.physics.exact and (stray := self.origin.observations.stray(numbers)):
            raise QscopeError(f"no state has {stray}")
        return padded(numbers)

    def scene(self, state: State) -> Journal:
        return self.physics.journal

    def placed(self, state: State) -> State:
        raise QscopeError(f"{self.title} cannot be put in a state: it has to get there")

    def clone(self) -> Self:
        clone = super().clone()
        clone.physics = Play(self.origin)
        clone.physics.hold, clone.physics.exact = self.hold, self.physics.exact
        return clone
