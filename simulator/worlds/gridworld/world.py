"""A gridworld: walls, rewards, cliffs, wind, jumps and slips. State = row × columns + column."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import share_of_moves
from simulator.worlds.base import (
    GAMMA,
    MAX_STEPS,
    Action,
    Actions,
    Array,
    Narrator,
    Outcome,
)
from simulator.worlds.finite import RANDOM_STARTS, REWARD_ON, STEP_REWARD
from simulator.worlds.gridmap import Cell, GridMap
from simulator.worlds.gridworld.mapreach import why_nothing_to_win
from simulator.worlds.gridworld.moves import moves_on
from simulator.worlds.model import TO_START
from simulator.worlds.task import exits_task, steps_task
from simulator.worlds.world import FiniteNarrator, FiniteWorld

CLIFF_REWARD = -100.0
STEP, CELL, EDGE = range(3)  # the terms of a reward
# For each action: the intended direction, then the two sideways ones.
DIRECTIONS = (np.arange(4)[:, None] + np.array([0, -1, 1])) % 4
SLIP = Setting(
    "slip", "Slip", 0.2, "The chance of moving sideways instead, split evenly between both sides.",
    effect=Effect.PHYSICS,
    meaning=lambda slip: share_of_moves(slip, "goes sideways", "go sideways"),
)  # fmt: skip
EDGE_REWARD = replace(
    STEP_REWARD, name="edge_reward", label="Reward at the edge", fold="Episodes",
    help="Added when the edge of the map stops a move.",
)  # fmt: skip
SETTINGS = GAMMA, SLIP, STEP_REWARD, EDGE_REWARD, REWARD_ON, MAX_STEPS, RANDOM_STARTS
FOUR_BY_THREE = GridMap(
    np.array([[0, 0, 0, 3], [0, 2, 0, 3], [1, 0, 0, 0]]),
    np.array([[0, 0, 0, 1.0], [0, 0, 0, -1], [0, 0, 0, 0]]),
)


class Gridworld(FiniteWorld):
    kind = "gridworld"
    layout: GridMap
    about = "A slippery grid with a wall, a goal and a pit."
    actions = Actions(
        Action(name, f"chose {name}", name) for name in ("up", "right", "down", "left")
    )
    term_names = ("step", "cell", "edge")

    def __init__(self, layout: GridMap = FOUR_BY_THREE, **chosen: Any) -> None:
        self.layout = layout
        super().__init__(**chosen)

    def declare(self) -> Sequence[Setting]:
        return SETTINGS

    def configure(self, values: Values) -> None:
        cells = self.layout.cells.ravel()
        self._nothing_to_win: str | None = None  # worked out when it is first asked for
        self.weights = np.array([values["step_reward"], 1.0, values["edge_reward"]])
        self.states = np.flatnonzero(cells != Cell.WALL)
        self.terminal, self.cliff = cells == Cell.TERMINAL, cells == Cell.CLIFF
        self.payouts = self.layout.rewards.ravel()
        self.pays_on_leaving = values["reward_on"] == "leaving"
        self.jumps = {self.state_at(jump.source): jump for jump in self.layout.jumps}
        # Nobody stands on a wall or a cliff. One painted under the agent just ends its episode.
        still = (cells != Cell.FLOOR) & (cells != Cell.START)
        there, terms, ends, self._falls = self._sure_moves(still)

        self._task = self._describe_task()
        slip = self._slip = values["slip"]
        ways = DIRECTIONS if slip else DIRECTIONS[:, :1]
        self.build_model(
            (1 - slip, slip / 2, slip / 2),
            there.take(ways, axis=1),
            terms.take(ways, axis=1),
            ends.take(ways, axis=1),
            np.flatnonzero(cells == Cell.START),
            np.flatnonzero(~still) if values["random_starts"] else None,
        )

    def _describe_task(self) -> str:
        step, _, edge = self.weights
        moves = steps_task(
            step,
            a_jump=[jump.reward for jump in self.layout.jumps],
            the_cliff=[CLIFF_REWARD] if self.cliff.any() else [],
            hitting_the_edge=[step + edge] if edge else [],
        )
        return f"{exits_task(np.unique(self.payouts[self.terminal]).tolist(), step)} {moves}"

    @property
    def task(self) -> str:
        return self._task

    @property
    def slip(self) -> float:
        return float(self._slip)

    @property
    def steps_cost(self) -> bool:
        return bool(self.weights[STEP] < 0)

    @property
    def nothing_to_win(self) -> str:
        if self._nothing_to_win is None:
            self._nothing_to_win = why_nothing_to_win(self.layout, self.model, self.steps_cost)
        return self._nothing_to_win

    @property
    def remarks(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.layout.reading, self.nothing_to_win)))

    def _sure_moves(self, still: Array) -> tuple[Array, Array, Array, Array]:
        """By [state, direction]: the next state, the reward's terms, if it ends and if it falls."""
        there, at_edge = moves_on(self.layout)
        terms = np.zeros((*there.shape, len(self.term_names)))
        terms[:, :, STEP] = 1
        terms[:, :, EDGE] = at_edge
        for state, jump in self.jumps.items():
            there[state] = self.state_at(jump.target)
            terms[state] = 0, jump.reward, 0
        there[still] = np.flatnonzero(still)[:, None]
        falls = self.cliff[there] & ~still[:, None]
        terms[falls] = 0, CLIFF_REWARD, 0

        ends = np.broadcast_to(still[:, None], there.shape)
        if self.pays_on_leaving:
            terms[still] = 0
            terms[self.terminal, :, CELL] = self.payouts[self.terminal, None]
        else:
            terms[:, :, CELL] += self.payouts[there]
            terms[still] = 0
            ends = ends | self.terminal[there]
        there[falls] = TO_START
        return there, terms, ends, falls

    def state_at(self, position: tuple[int, int]) -> int:
        return position[0] * self.layout.shape[1] + position[1]

    def fell(self, state: int, action: int, branch: int) -> bool:
        """Whether that step went over a cliff."""
        return bool(self._falls[state, self.direction(action, branch)])

    def position(self, state: int) -> tuple[int, int]:
        return divmod(int(state), self.layout.shape[1])

    @staticmethod
    def direction(action: int, branch: int) -> int:
        """Which way an action really went."""
        return int(DIRECTIONS[action, branch])

    def label(self, state: int) -> str:
        return "{},{}".format(*self.position(state))

    def place_name(self, state: int) -> str:
        return f"({self.label(state)})"

    @property
    def narrator(self) -> Narrator:
        return GridNarrator(self)


class GridNarrator(FiniteNarrator):
    world: Gridworld

    def result(self, state: int, action: int, outcome: Outcome) -> str:
        world = self.world
        if world.is_exit(state):
            return "That pays the reward and ends the episode."
        if world.terminal[state]:
            return "Here any action pays and ends the episode."
        if world.layout.cells.flat[state] in (Cell.WALL, Cell.CLIFF):
            return "Nothing can stand here, so the episode ends."
        arrival = world.place_name(outcome.state)
        if state in world.jumps:
            return f"Here any action jumps to {arrival}."
        went = world.actions[world.direction(action, outcome.detail)].name
        slipped = f"slipped {went}ward and " if outcome.detail else ""
        if world.fell(state, action, outcome.detail):
            return f"It {slipped}fell off the cliff, back to the start."
        if wind := world.layout.wind[world.position(state)[1]]:
            blowing = f"a wind of {abs(wind)} {'up' if wind > 0 else 'down'}ward"
            return f"In {blowing}, it {slipped}ended at {arrival}."
        if outcome.state == state:
            at_edge = world.reward_terms(state, action, outcome.reward, outcome.detail)[EDGE]
            return f"It {slipped}was blocked{' by the edge' if at_edge else ''}."
        return f"It {slipped}arrived at {arrival}."
