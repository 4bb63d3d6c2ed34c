"""A car too weak to drive straight up the hill, as in Gymnasium's MountainCar-v0.

v ← v + push − gravity · cos 3x
x ← x + v
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import gymnasium
import numpy as np
from numpy.random import Generator

from simulator.common.settings import Effect, Setting, Values
from simulator.worlds.base import (
    GAMMA,
    MAX_STEPS,
    Action,
    Actions,
    Dynamics,
    Goal,
    Narrator,
    Outcome,
    Scoring,
)
from simulator.worlds.continuous import HOLD, Axis, Push, bounded
from simulator.worlds.world import ContinuousWorld

State = tuple[float, float]  # position and speed
WALL, FLAG, END = -1.2, 0.5, 0.6
TOP_SPEED = 0.07
FIRM_SHOVE = 0.03  # the speed that it adds


class Car(NamedTuple):
    force: float
    gravity: float
    hold: int


def next_frame(car: Car, state: State, action: int) -> State:
    position, speed = state
    speed += (action - 1) * car.force - math.cos(3 * position) * car.gravity
    speed = _within(speed, -TOP_SPEED, TOP_SPEED)
    position = _within(position + speed, WALL, END)
    return position, 0.0 if position == WALL and speed < 0 else speed


def _within(number: float, low: float, high: float) -> float:
    return low if number < low else high if number > high else number


def start_in_valley(car: Car, rng: Generator) -> State:
    return -0.6 + 0.2 * rng.random(), 0.0


def advance(car: Car, state: State, action: int, rng: Generator) -> Outcome:
    reward, arrived = 0.0, False
    while reward > -car.hold and not arrived:
        state = next_frame(car, state, action)
        reward, arrived = reward - 1, state[0] >= FLAG and state[1] >= 0
    return Outcome(state, reward, arrived, 0, reward)


PHYSICS = (
    Setting(
        "force", "Engine", 0.001,
        "The speed that a push adds in one frame. While it is well below gravity, the car must "
        "back up the other hill first.",
        low=0.0002, high=0.004, scale="log", effect=Effect.PHYSICS,
        meaning=lambda force: f"{force / 0.001:.0%} of the usual power",
    ),
    Setting(
        "gravity", "Gravity", 0.0025,
        "The speed that the steepest part of the hill takes away in one frame.",
        low=0.0005, high=0.005, scale="log", effect=Effect.PHYSICS, fold="Physics",
        meaning=lambda gravity: f"{gravity / 0.0025:.0%} of the usual pull",
    ),
)  # fmt: skip
GOAL = Goal(
    "its score averages −120 or better over 100 new episodes with no random moves",
    lambda episode: episode.score,
    pass_mark=-120,
    score_line=-120,
)


class MountainCar(ContinuousWorld):
    kind = "mountain-car"
    about = "Drive a weak car up a hill, by first backing away from it. Every step costs 1."
    default_agent = "sarsa"
    actions = Actions([
        Action("left", "pushed left", "left"),
        Action("coast", "coasted", "down", idle=True),
        Action("right", "pushed right", "right"),
    ])  # fmt: skip
    axes = (
        Axis("x", "position", WALL, FLAG, 20, 1 / 0.6, centre=-0.4),
        Axis("v", "speed", -TOP_SPEED, TOP_SPEED, 20, 1 / 0.04),
    )
    slice_axes = (0, 1)
    dynamics = Dynamics(start_in_valley, advance, compilable=True)
    physics: Car
    frame_seconds = 1 / 30
    frame_limit = 200
    narrator = Narrator("reached the flag")
    scoring = Scoring("score", "Score", GOAL)
    observation_space = gymnasium.spaces.Box(
        np.array([WALL, -TOP_SPEED]), np.array([END, TOP_SPEED]), dtype=np.float64
    )

    def declare(self) -> Sequence[Setting]:
        return replace(GAMMA, default=1.0, scale="horizon"), *PHYSICS, HOLD, MAX_STEPS

    def configure(self, values: Values) -> None:
        self.hold = values["hold"]
        self.physics = Car(values["force"], values["gravity"], self.hold)

    @property
    def task(self) -> str:
        pay = "Every step pays −1"
        if self.hold > 1:
            pay = f"A step here is {self.hold} frames, and each pays −1"
        return f"Reach the flag on the hill. {pay}, so sooner is better."

    def shoved(self, state: State, push: Push) -> State:
        return state[0], _within(state[1] + FIRM_SHOVE * bounded(push)[0], -TOP_SPEED, TOP_SPEED)
