"""The Mars rover: a line of states with a reward at each end."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import share_of_moves
from simulator.worlds.base import GAMMA, MAX_STEPS, Action, Actions, Narrator, Outcome
from simulator.worlds.finite import RANDOM_STARTS, REWARD_ON, STEP_REWARD
from simulator.worlds.task import amount, steps_task
from simulator.worlds.world import FiniteNarrator, FiniteWorld

LENGTH = Setting(
    "length", "Length", 6, "How many states there are, both ends included.",
    low=3, high=30, effect=Effect.RESTART,
)  # fmt: skip
SLIP = Setting(
    "slip", "Slip", 0.0, "The chance that the rover goes the opposite way.",
    effect=Effect.PHYSICS,
    meaning=lambda slip: share_of_moves(slip, "goes the wrong way", "go the wrong way"),
)  # fmt: skip


def _end_reward(side: str, default: float) -> Setting:
    return replace(
        STEP_REWARD, name=f"{side}_reward", label=f"{side.title()} reward", default=default,
        help=f"What the {side} end pays. Reaching it ends the episode.", slider=(-100, 200),
    )  # fmt: skip


class Rover(FiniteWorld):
    kind = "rover"
    about = "A rover on a line of six states: a large reward far away, a smaller one near."
    actions = Actions(
        (Action("left", "chose left", "left"), Action("right", "chose right", "right"))
    )
    term_names = ("left end", "right end", "step")

    def declare(self) -> Sequence[Setting]:
        return (
            replace(GAMMA, default=0.5),
            SLIP,
            _end_reward("left", 100.0),
            _end_reward("right", 40.0),
            replace(STEP_REWARD, slider=(-20, 20)),
            LENGTH,
            REWARD_ON,
            MAX_STEPS,
            # It starts anywhere as it is, so there is no switch to show.
            replace(RANDOM_STARTS, applies=lambda values: False),
        )

    def configure(self, values: Values) -> None:
        length = values["length"]
        self.weights = np.array([values[f"{name}_reward"] for name in ("left", "right", "step")])
        self.states = np.arange(length)
        left_end, right_end = self.states == 0, self.states == length - 1
        self.terminal = left_end | right_end
        paid = np.stack([left_end, right_end, ~self.terminal], axis=1).astype(float)
        self.payouts = paid @ self.weights
        self.pays_on_leaving = values["reward_on"] == "leaving"

        here = np.broadcast_to(self.states[:, None, None], (length, 2, 2))
        moves = np.array([[-1, 1], [1, -1]])  # for each action: as meant, and slipping
        there = np.where(self.terminal[here], here, here + moves)
        if self.pays_on_leaving:
            terms, ends = paid[here], self.terminal[here]
        else:
            terms, ends = paid[there], self.terminal[there]
            terms[..., 2] = 1  # the step onto an end is paid for too
            terms[self.terminal] = 0
        slip = values["slip"]
        self.build_model((1 - slip, slip), there, terms, ends, self.states[1:-1])

    @property
    def task(self) -> str:
        left, right, step = self.weights
        ends = f"The left end pays {amount(left)} and the right end {amount(right)}."
        return f"Collect the most reward. {ends} {steps_task(step)}"

    def label(self, state: int) -> str:
        return str(state + 1)

    @property
    def narrator(self) -> Narrator:
        return RoverNarrator(self)


class RoverNarrator(FiniteNarrator):
    def result(self, state: int, action: int, outcome: Outcome) -> str:
        world = self.world
        if world.is_exit(state):
            return "That pays the reward and ends the episode."
        if world.terminal[state]:
            return "Here any action pays and ends the episode."
        arrival = world.place_name(outcome.state)
        if outcome.detail:
            return f"It slipped {world.actions[1 - action].name} instead, to {arrival}."
        return f"It arrived in {arrival}."
