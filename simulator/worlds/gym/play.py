"""Stepping an environment, with a journal from which the episode can be played again."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from simulator.common.errors import QscopeError, WorldFailed, require
from simulator.worlds.base import ABILITIES, CUT_OFF, Ability, EpisodeState, Limits, Outcome
from simulator.worlds.box2d_leak import stop_box2d_leaking
from simulator.worlds.gym.origin import Env, Origin, message_of
from simulator.worlds.gym.shortcuts import seeded_reset, with_quick_action_check

State = tuple[float, ...]


class Journal(NamedTuple):
    """An episode so far."""

    seed: int
    frames: tuple[int, ...]  # the action of each


class Play(EpisodeState):
    """The environment is built when first needed, so an idle clone costs nothing."""

    def __init__(self, origin: Origin, env: Env | None = None, shared: bool = False) -> None:
        self.origin, self.env, self.hold = origin, env, 1
        self.exact = True  # whether a Box of whole numbers is held to its bounds
        self._shared = shared and env is not None  # with its owner, who may play it too
        self._left_at: Any = None  # its `_random_state` after the latest step taken here
        self._seed = 0
        self._frames: list[int] = []
        self._state: State = ()
        self._fault = "has not been reset"  # empty while an episode can go on

    @property
    def journal(self) -> Journal:
        return Journal(self._seed, tuple(self._frames))

    def restart(self, rng: Generator) -> State:
        # Above the seeds that people pick by hand, and within what any generator accepts.
        return self.begin(2**20 + int(rng.random() * (2**31 - 2**20)))

    def advance(self, state: Any, action: int, rng: Generator) -> Outcome:
        if self._fault:
            raise self._failure(self._fault)
        if self._shared and self._left_at != self._random_state() and self.origin.replays:
            self.replay(self.journal)  # its owner has played it meanwhile
        total, frames_left, terminated, truncated = 0.0, self.hold, False, False
        while frames_left and not (terminated or truncated):
            reward, terminated, truncated = self.frame(int(action))
            total, frames_left = total + reward, frames_left - 1
        detail = CUT_OFF if truncated and not terminated else 0
        return Outcome(self._state, total, terminated, detail, total)

    def begin(self, seed: int) -> State:
        if self.env is None:
            self.env = with_quick_action_check(self.origin.build())
        stop_box2d_leaking()
        self._seed, self._frames = seed, []
        try:
            observation, _ = seeded_reset(self.env, seed)
        except Exception as error:
            raise self._failure(f"raised in reset(): {message_of(error)}") from error
        self._take(observation)
        self._fault = ""
        return self._state

    def frame(self, action: int) -> tuple[float, bool, bool]:
        assert self.env is not None
        try:
            observation, paid, ended, cut, _ = self.env.step(self.origin.actions.own(action))
            reward, terminated, truncated = float(paid), bool(ended), bool(cut)
        except Exception as error:
            raise self._failure(f"raised in step(): {message_of(error)}") from error
        if ended is not terminated and not _is_truth_value(ended, paid):
            raise self._failure(
                f"returned terminated = {ended}, which is not True or False. The order is "
                "observation, reward, terminated, truncated, info; `qscope check` finds the line"
            )
        if not math.isfinite(reward):
            raise self._failure(f"returned a reward of {'NaN' if math.isnan(reward) else reward}")
        self._take(observation)
        self._frames.append(action)
        return reward, terminated, truncated

    def replay(self, journal: Journal) -> None:
        self.begin(journal.seed)
        for action in journal.frames:
            self.frame(action)

    def state_dict(self) -> Any:
        return None if self._fault or not self.origin.replays else [*self.journal, self._state]

    def load_state_dict(self, state_dict: Any) -> None:
        Limits(without_replay(self.origin)).insist("rewind")
        if state_dict is None:
            self._fault = "had failed in reset()"
            return
        seed, frames, state = state_dict
        actions = range(len(self.origin.actions.names))
        require(isinstance(seed, int) and seed >= 0 and all(each in actions for each in frames))
        self.replay(Journal(seed, tuple(frames)))
        # Loosely, since another machine's arithmetic may differ in the last digits.
        pairs = zip(self._state, state, strict=True)
        if not all(math.isclose(*pair, rel_tol=1e-3, abs_tol=1e-3) for pair in pairs):
            raise QscopeError(f"{self.origin.title} did not repeat its episode from the same seed")

    def _take(self, observation: Any) -> None:
        numbers = self.origin.observations.numbers(observation)
        if numbers is None:
            shown = " ".join(str(observation).replace("nan", "NaN").split())[:80]
            raise self._failure(f"returned {shown}, which is not one of its observations")
        if self.exact and (stray := self.origin.observations.stray(numbers)):
            raise self._failure(f"returned {stray}")
        self._state = padded(numbers)
        if self._shared:
            self._left_at = self._random_state()

    def _random_state(self) -> Any:
        """Changes whenever anyone resets it with a seed, or it draws a random number."""
        assert self.env is not None
        generator = self.env.unwrapped.np_random
        return generator, generator.bit_generator.state

    def _failure(self, fault: str) -> WorldFailed:
        self._fault = fault
        return WorldFailed(f"{self.origin.title} {fault}")


def _is_truth_value(flag: Any, reward: Any) -> bool:
    """0 and 1 will do, unless the reward is True or False: then the two have been swapped."""
    if isinstance(flag, bool | np.bool_) or np.asarray(flag).dtype == bool:
        return True
    return flag in (0, 1) and not isinstance(reward, bool | np.bool_)


def why_no_replay(origin: Origin) -> str:
    return "does not repeat an episode from its seed" if origin.rebuildable else "cannot be copied"


def without_replay(origin: Origin) -> dict[Ability, str]:
    """What cannot be done, and why, unless a journal plays an episode again."""
    if origin.replays:
        return {}
    lacking: list[Ability] = ["rewind", "save"] if origin.rebuildable else list(ABILITIES)
    return dict.fromkeys(lacking, f"{origin.title} {why_no_replay(origin)}")


def padded(numbers: State) -> State:
    """A heatmap needs two axes, so a lone number gets a constant companion."""
    return numbers if len(numbers) > 1 else (*numbers, 0.0)
