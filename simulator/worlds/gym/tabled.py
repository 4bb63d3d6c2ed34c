"""An environment that publishes its table. The table is sampled in its place."""

import math
from collections.abc import Sequence
from typing import Any, Self

import gymnasium
import numpy as np

from simulator.common.errors import QscopeError
from simulator.common.settings import Setting, Values
from simulator.worlds.base import Array, Narrator, Outcome
from simulator.worlds.finite import RANDOM_STARTS
from simulator.worlds.gym.origin import Origin
from simulator.worlds.gym.slips import DIRECTIONS, slip
from simulator.worlds.gym.world import GymWorld
from simulator.worlds.model import Model
from simulator.worlds.task import amounts
from simulator.worlds.world import NOWHERE as NOWHERE
from simulator.worlds.world import FiniteNarrator, FiniteWorld, World

WIDEST_BOARD = 10


class TabledGym(GymWorld, FiniteWorld):
    """Its states are numbered from 0, wherever the environment's own begin."""

    kind = "gym-table"
    pays_on_leaving = False
    reward_terms = World.reward_terms  # its table gives rewards whole

    def __init__(self, origin: Origin, model: Model) -> None:
        self.physics, self.first = model, origin.observations.ranges[0].start
        self.observation_space = gymnasium.spaces.Discrete(model.size, start=self.first)
        self.states, self.payouts = np.arange(model.size), np.zeros(model.size)
        self.terminal = _endings(model)
        super().__init__(origin)
        if model.probability.max(axis=2).min() < 1:  # so a move may go astray
            self.actions = self._actions(
                each._replace(past=f"tried to go {each.name}") if each.name in DIRECTIONS else each
                for each in self.actions
            )
        env = origin.specimen()
        core = env.unwrapped
        self.boards = self.known.boards(self.states) if self.known.boards else _boards(core, model)
        if not self.no_pictures and not _keeps_state_in_s(env):
            self.no_pictures = "it cannot be put in a given state, having no attribute s"

    def declare(self) -> Sequence[Setting]:
        return *super().declare(), RANDOM_STARTS

    def configure(self, values: Values) -> None:
        anywhere = np.flatnonzero(~self.terminal).astype(np.int32)
        openings = anywhere if values["random_starts"] else self.model.starts
        self.physics = self.model._replace(openings=openings)

    @property
    def _pays(self) -> str:
        model = self.model
        possible = (model.probability > 0) & ~self.terminal[:, None, None]
        return f"A step pays {amounts(np.unique(model.reward[possible]).tolist() or [0])}."

    def take_on(self, other: Self) -> None:
        super().take_on(other)
        self.terminal, self.boards = other.terminal, other.boards

    def board_of(self, state: int) -> Array:
        return np.asarray(self.boards[np.argwhere(self.boards == state)[0, 0]])

    def observe(self, state: int) -> int:
        return int(state) + self.first

    def state_of(self, observation: Any) -> int:
        numbers = self.origin.observations.numbers(observation)
        if numbers is None:
            raise QscopeError(
                f"no state {observation!r}; give a number from {self.first} to "
                f"{self.first + self.model.size - 1}"
            )
        return int(numbers[0]) - self.first

    @property
    def narrator(self) -> Narrator:
        return TabledNarrator(self)


class TabledNarrator(FiniteNarrator):
    world: TabledGym

    def result(self, state: int, action: int, outcome: Outcome) -> str:
        world = self.world
        there = world.place_name(outcome.state)
        chances = world.model.probability[state, action]
        places = world.model.next_state[state, action]
        asked, stayed = world.actions[action].name, outcome.state == state
        if how := slip(world.boards, asked, state, outcome.state, places[chances > 0]):
            if outcome.terminated:
                return f"It {how}, and the episode ended in {there}."
            return f"It {how}, and stayed there." if stayed else f"It {how}, to {there}."
        chance = float(chances[places == outcome.state].sum())
        odds = "" if math.isclose(chance, 1) else f", which has a chance of {chance:.2g}"
        if outcome.terminated:
            return f"The episode ended in {there}{odds}."
        return f"It stayed there{odds}." if stayed else f"That led to {there}{odds}."


def _endings(model: Model) -> Array:
    """The states that episodes end in, and never go on from."""
    ending, possible = np.zeros(model.size, bool), model.probability > 0
    ending[model.next_state[possible & model.terminated]] = True
    ending[model.next_state[possible & ~model.terminated]] = False
    ending[model.starts] = False
    return ending


def _boards(core: Any, model: Model) -> Array:
    """States as [board, row, column]: in its own grid if it has one, or else in reading order."""
    shape = getattr(core, "shape", np.shape(getattr(core, "desc", ())))
    if isinstance(shape, tuple) and len(shape) == 2 and math.prod(shape) == model.size:
        rows, columns = shape
    else:
        columns = min(math.ceil(math.sqrt(model.size)), WIDEST_BOARD)
        rows = min(math.ceil(model.size / columns), WIDEST_BOARD)
    places = np.arange(math.ceil(model.size / (rows * columns)) * rows * columns)
    return np.where(places < model.size, places, NOWHERE).reshape(-1, rows, columns)


def _keeps_state_in_s(env: Any) -> bool:
    """As Gymnasium's own tabled environments do."""
    observation, _ = env.reset(seed=0)
    return bool(np.array_equal(getattr(env.unwrapped, "s", None), observation))  # type: ignore[arg-type]
