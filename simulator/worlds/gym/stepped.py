"""An environment with no table, which is really stepped. Whole numbers get a bin each."""

import copy
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting, Values
from simulator.worlds.base import Ability, Array, Dynamics, Outcome
from simulator.worlds.continuous import HOLD, Axis, ContinuousWorld, Push, changing_first
from simulator.worlds.gym.axes import axes_of
from simulator.worlds.gym.defaults import usual_agent, usual_tuning
from simulator.worlds.gym.origin import Origin
from simulator.worlds.gym.play import Journal, Play, State, padded
from simulator.worlds.gym.whole_defaults import among_many_states
from simulator.worlds.gym.world import GymWorld


class SteppedGym(GymWorld, ContinuousWorld):
    kind = "gym"
    dynamics = Dynamics(Play.restart, Play.advance, compilable=False)
    physics: Play
    fallible = True
    score_name, score_title = "return", "The environment's return"

    def __init__(self, origin: Origin) -> None:
        self.physics = Play(origin, origin.lend(), shared=True)
        self.observation_space = origin.observations.space
        super().__init__(origin)
        self.frame_seconds, self.frame_limit = origin.frame_seconds, self.limit
        fits = len(self.known.axes) == origin.observations.size
        self.use_axes(self.known.axes if fits else axes_of(origin))
        across, up = sorted(changing_first(self.axes)[:2])
        self.slice_axes = self.known.slice_axes if fits else (across, up)
        self.real_time = not origin.observations.ranges
        self.default_agent = usual_agent(origin, self.axes)
        self.tuning = usual_tuning(origin, self.axes, self.known)
        if not origin.replays:
            self._do_without_replay()
        if origin.observations.ranges and self.default_agent == "dqn":
            network = among_many_states(self.tuning["network"], origin)
            self.tuning = {**self.tuning, "network": network}

    def _do_without_replay(self) -> None:
        lacking: list[Ability] = ["rewind", "save"]
        why = "does not repeat an episode from its seed"
        if not self.origin.rebuildable:
            lacking.append("rehearse")
            why = "cannot be copied"
        self.cannot = dict.fromkeys(lacking, f"{self.title} {why}")
        self.no_pictures = f"it {why}"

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

    def narrate(self, state: State, action: int, outcome: Outcome) -> str:
        return "The episode ended." if outcome.terminated else ""

    def scene(self, state: State) -> Journal:
        return self.physics.journal

    def placed(self, state: State) -> State:
        raise QscopeError(f"{self.title} cannot be put in a state: it has to get there")

    def shoved(self, state: State, push: Push) -> State:
        raise QscopeError(f"there is nothing to shove in {self.title}")

    def state_dict(self) -> Any:
        return None if "rewind" in self.cannot else self.physics.state_dict()

    def load_state_dict(self, state_dict: Any) -> None:
        self.insist("rewind")
        self.physics.load_state_dict(state_dict)

    def clone(self) -> Self:
        clone = copy.copy(self)
        clone.physics = Play(self.origin)
        clone.physics.hold, clone.physics.exact = self.hold, self.physics.exact
        return clone
