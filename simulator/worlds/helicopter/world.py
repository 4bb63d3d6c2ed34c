"""Hovering a helicopter in gusts."""

import math
from collections.abc import Sequence
from dataclasses import replace

import gymnasium
import numpy as np

from simulator.common.settings import Effect, Setting, Values
from simulator.common.words import brief
from simulator.worlds.base import (
    GAMMA,
    MAX_STEPS,
    TIMED_OUT,
    Action,
    Actions,
    Dynamics,
    Episode,
    Goal,
    Narrator,
    Outcome,
    Scoring,
)
from simulator.worlds.continuous import Axis, Push, bounded
from simulator.worlds.helicopter import motion
from simulator.worlds.helicopter.motion import BOX, STEP_SECONDS, Conditions, State, fate_of
from simulator.worlds.world import ContinuousWorld

SECONDS = 30
STEPS = round(SECONDS / STEP_SECONDS)
SHOVE_SPEED = 1.5  # what a firm shove adds, in m/s
# Where each gust comes from, as seen from behind the pad.
SOURCES = (
    "behind and to the right", "the right", "ahead and to the right", "ahead",
    "ahead and to the left", "the left", "behind and to the left", "behind",
)  # fmt: skip


def _crosswind(speed: float) -> str:
    if speed == 0:
        return "0 m/s"
    return f"{brief(abs(speed))} m/s {'→' if speed > 0 else '←'}"


SETTINGS = (
    Setting(
        "gusts", "Gusts", 6.0,
        "About once a second a gust of this speed, in m/s, strikes from a random side for one "
        "step. It pushes the helicopter and tips its rotor.",
        low=0, high=20, effect=Effect.PHYSICS,
        meaning=lambda speed: f"{brief(speed)} m/s, about once a second" if speed else "none",
    ),
    Setting(
        "wind", "Crosswind", 0.0,
        "A steady wind, in m/s, blowing to the right if positive. The agent cannot see it.",
        low=-5, high=5, effect=Effect.PHYSICS,
        meaning=_crosswind,
    ),
    Setting(
        "shaping", "Charge for drifting", True,
        "Not in the lecture: each step also costs 1 for each metre that it will soon be from the "
        "mark. Without it, the agent learns only from leaving the box and from crashing. The "
        "score never includes it.",
        effect=Effect.ANSWER,
        meaning=lambda on: "a hint at every step" if on else "only the lecture's +1 and −1000",
    ),
)  # fmt: skip


def hovered(episode: Episode) -> bool:
    """Only a flight that never left the box scores every second."""
    return episode.score >= SECONDS


GOAL = Goal(
    f"it hovers for all {SECONDS} seconds, within {brief(BOX)} m of the mark each way and 45° "
    "of straight ahead, in 45 of 50 new flights with no random moves",
    hovered,
    pass_mark=0.9,
    score_line=SECONDS,
    episodes=50,
)


class HelicopterNarrator(Narrator):
    at_time_limit = "still flying at the time limit"

    def result(self, state: State, action: int, outcome: Outcome) -> str:
        if (gust := motion.gust_of(outcome.detail)) and not outcome.terminated:
            return f"A gust struck from {SOURCES[gust - 1]}."
        return super().result(state, action, outcome)

    def ending(self, detail: int) -> str:
        return TIMED_OUT if detail < 0 else self.endings[fate_of(detail)]


class Helicopter(ContinuousWorld):
    kind = "helicopter"
    about = "Hover in gusts: +1 for each second in the box, −1000 for a crash."
    default_agent = "dqn"
    actions = Actions([
        Action("still", "held the sticks still", "x", idle=True),
        Action("forward", "pushed the stick forward", "up"),
        Action("back", "pulled the stick back", "down"),
        Action("left", "moved the stick left", "left"),
        Action("right", "moved the stick right", "right"),
        Action("climb", "gave the rotor more lift", "w"),
        Action("sink", "gave the rotor less lift", "s"),
        Action("turn L", "pressed the left pedal", "a"),
        Action("turn R", "pressed the right pedal", "d"),
    ])  # fmt: skip
    axes = (
        Axis("x", "position ahead", -3, 3, 3, 1),
        Axis("y", "position to the left", -3, 3, 3, 1),
        Axis("z", "height above the hover point", -3, 3, 3, 1),
        Axis("φ", "roll to the right", -0.4, 0.4, 2, 6),
        Axis("θ", "pitch, nose down", -0.4, 0.4, 2, 6),
        Axis("ψ", "yaw to the left", -1.2, 1.2, 2, 2.5),
        Axis("vx", "speed ahead", -2, 2, 3, 1.5),
        Axis("vy", "speed to the left", -2, 2, 3, 1.5),
        Axis("vz", "upward speed", -2, 2, 3, 1.5),
        Axis("p", "roll rate", -0.8, 0.8, 2, 2),
        Axis("q", "pitch rate", -0.8, 0.8, 2, 2),
        Axis("r", "yaw rate", -0.8, 0.8, 2, 1),
    )
    slice_axes = (0, 2)
    dynamics = Dynamics(motion.start, motion.advance, compilable=True)
    physics: Conditions
    frame_seconds = STEP_SECONDS
    frame_limit = STEPS
    term_names = ("flown well", "crash", "drifting")
    narrator = HelicopterNarrator("hit the ground", "tipped over", "flew away")
    scoring = Scoring("score", "Score", GOAL)

    def declare(self) -> Sequence[Setting]:
        gamma = replace(GAMMA, default=0.96, scale="horizon")
        return gamma, *SETTINGS, replace(MAX_STEPS, default=STEPS)

    def configure(self, values: Values) -> None:
        shaping = float(values["shaping"])
        self.weights = np.array([1.0, motion.CRASH, shaping])
        self.physics = Conditions(float(values["gusts"]), float(values["wind"]), shaping)
        bound = np.array([100, 100, 100, math.pi, math.pi, math.pi, *[1000] * 6])
        self.observation_space = gymnasium.spaces.Box(-bound, bound, dtype=np.float64)

    @property
    def task(self) -> str:
        drifting = "; drifting costs a little each step" if self.physics.shaping else ""
        return f"Hover in the box. A second in it pays +1, a crash −1000{drifting}."

    def reward_terms(
        self, state: State, action: int, reward: float, detail: int
    ) -> Sequence[float]:
        fate = fate_of(detail)
        drifting = reward - motion.lecture_reward(fate)
        flown_well = STEP_SECONDS if fate == motion.HOVERING else 0.0
        crashed = fate < motion.HOVERING
        return flown_well, float(crashed), drifting

    def shoved(self, state: State, push: Push) -> State:
        right, up = bounded(push)
        vx, vy, vz = state[6:9]
        return *state[:6], vx, vy - SHOVE_SPEED * right, vz + SHOVE_SPEED * up, *state[9:]
