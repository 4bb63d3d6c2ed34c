"""A gridworld: walls, terminal cells and a slippery floor. State = row × columns + column."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simulator.settings import Effect, Setting, Values
from simulator.words import share_of_moves
from simulator.worlds.base import GAMMA, MAX_STEPS, Action, Array, Outcome, Tuning
from simulator.worlds.finite import REWARD_ON, STEP_REWARD, FiniteWorld
from simulator.worlds.gridmap import Cell, GridMap

MOVES = np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])
# For each action: the intended direction, then the two sideways ones.
DIRECTIONS = (np.arange(4)[:, None] + np.array([0, -1, 1])) % 4
SLIP = Setting(
    "slip", "Slip", 0.2, "The chance of moving sideways instead, split evenly between both sides.",
    effect=Effect.PHYSICS,
    meaning=lambda slip: share_of_moves(slip, "goes sideways", "go sideways"),
)  # fmt: skip
FOUR_BY_THREE = GridMap(
    np.array([[0, 0, 0, 3], [0, 2, 0, 3], [1, 0, 0, 0]]),
    np.array([[0, 0, 0, 1.0], [0, 0, 0, -1], [0, 0, 0, 0]]),
)


class Gridworld(FiniteWorld):
    kind = "gridworld"
    about = "A slippery grid with a wall, a goal and a pit."
    actions = tuple(Action(name, f"chose {name}", name) for name in ("up", "right", "down", "left"))
    term_names = ("step", "cell")
    tuning = {
        "table": Tuning(
            {"alpha": 0.5, "alpha_schedule": "exponential", "alpha_end": 0.01,
             "alpha_steps": 40_000, "epsilon_end": 0.2, "epsilon_steps": 3000},
            effort=2500,
        ),
        # Values are right only where it keeps going, and only the squared loss averages slips.
        "network": Tuning(
            {"alpha": 0.002, "alpha_steps": 30_000, "epsilon_end": 0.5, "epsilon_steps": 4000,
             "warm_up": 200, "update_every": 8, "batch": 256, "n_step": 1, "tau": 0.2,
             "loss": "squared", "reward_scale": 1.0},
            effort=8000,
        ),
    }  # fmt: skip

    def __init__(self, layout: GridMap = FOUR_BY_THREE, **chosen: Any) -> None:
        self.layout = layout
        super().__init__(**chosen)

    def declare(self) -> Sequence[Setting]:
        return GAMMA, SLIP, STEP_REWARD, REWARD_ON, MAX_STEPS

    def configure(self, values: Values) -> None:
        cells, paid = self.layout.cells.ravel(), self.layout.rewards.ravel()
        self.weights = np.array([values["step_reward"], 1.0])
        self.states = np.flatnonzero(cells != Cell.WALL)
        self.terminal = cells == Cell.TERMINAL
        self.payouts, self.pays_on_leaving = paid, values["reward_on"] == "leaving"
        still = self.terminal | (cells == Cell.WALL)

        there = self._destinations()
        there[still] = np.flatnonzero(still)[:, None]
        terms = np.zeros((*there.shape, 2))
        terms[~still, :, 0] = 1
        if self.pays_on_leaving:
            terms[self.terminal, :, 1] = paid[self.terminal, None]
            ends = np.broadcast_to(still[:, None], there.shape)
        else:
            terms[~still, :, 1] = paid[there[~still]]
            ends = still[there]
        slip = values["slip"]
        self.build_model(
            (1 - slip, slip / 2, slip / 2),
            there[:, DIRECTIONS],
            terms[:, DIRECTIONS],
            ends[:, DIRECTIONS],
            np.flatnonzero(cells == Cell.START),
        )

    def _destinations(self) -> Array:
        """For each cell and direction, the cell that the move ends in."""
        blocked = np.pad(self.layout.cells == Cell.WALL, 1, constant_values=True)
        rows, columns = (index.reshape(-1, 1) for index in np.indices(self.layout.shape))
        free = ~blocked[rows + MOVES[:, 0] + 1, columns + MOVES[:, 1] + 1]
        there: Array = (rows + free * MOVES[:, 0]) * self.layout.shape[1]
        there += columns + free * MOVES[:, 1]
        return there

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

    def narrate(self, state: int, action: int, outcome: Outcome) -> str:
        if self.terminal[state]:
            return "Here any action pays and ends the episode."
        went = self.actions[self.direction(action, outcome.detail)].name
        slipped = f"slipped {went}ward and " if outcome.detail else ""
        if outcome.state == state:
            return f"It {slipped}was blocked."
        return f"It {slipped}arrived at {self.place_name(outcome.state)}."
