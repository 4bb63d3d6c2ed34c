"""Balancing a pendulum by pushing its cart."""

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
    Goal,
    Narrator,
    Scoring,
)
from simulator.worlds.continuous import HOLD, Axis, Push, bounded
from simulator.worlds.pendulum.motion import (
    FRAME_SECONDS,
    GOING,
    TRACK,
    Cart,
    State,
    advance,
    start_upright,
    struck,
)
from simulator.worlds.world import ContinuousWorld

FALLEN = 0.5  # radians from upright

CHARGE = Setting(
    "ending_charge", "Charge for ending", True,
    "Every step costs something, so without a charge the agent would fall on purpose. Falling "
    "or leaving the track costs as much as the worst step repeated for ever: −0.25 / (1 − γ).",
    effect=Effect.ANSWER,
    meaning=lambda on: "a fall costs −0.25 / (1 − γ)" if on else "falling is a free way out",
)  # fmt: skip
PHYSICS = (
    Setting(
        "cart_mass", "Cart's mass", 1.0, "In kilograms. A heavy cart answers a push slowly.",
        low=0.5, high=5, scale="log", effect=Effect.PHYSICS, fold="Physics",
        meaning=lambda mass: f"{brief(mass)} kg",
    ),
    Setting(
        "pole_mass", "Ball's mass", 0.1,
        "The mass at the end of the rod, in kilograms. A heavy ball drags the cart about.",
        low=0.01, high=2, scale="log", effect=Effect.PHYSICS, fold="Physics",
        meaning=lambda mass: f"{brief(mass)} kg",
    ),
    Setting(
        "length", "Rod's length", 1.0, "In metres. A short rod falls faster than a long one.",
        low=0.25, high=2, effect=Effect.PHYSICS, meaning=lambda length: f"{brief(length)} m",
    ),
    Setting(
        "force", "Push", 10.0, "The force of a push on the cart, in newtons.",
        low=1, high=30, effect=Effect.PHYSICS, fold="Physics",
        meaning=lambda force: f"{brief(force)} N left or right",
    ),
    Setting(
        "gravity", "Gravity", 9.8,
        "How hard the ball is pulled down, in m/s². The Moon has 1.6 and Jupiter 25.",
        low=1, high=25, effect=Effect.PHYSICS,
        meaning=lambda gravity: f"{brief(gravity / 9.8, 2)} × the Earth's",
    ),
)  # fmt: skip
GOAL = Goal(
    "it stays up for 10 seconds in 95 of 100 new episodes with no random moves",
    lambda episode: episode.ending == TIMED_OUT,
    pass_mark=0.95,
    score_line=10,
)


class PendulumNarrator(Narrator):
    at_time_limit = "lasted to the time limit"


class Pendulum(ContinuousWorld):
    kind = "pendulum"
    about = "Balance a pendulum by pushing its cart. The more it tilts, the more a step costs."
    default_agent = "dqn"
    actions = Actions([
        Action("left", "pushed left", "left"),
        Action("none", "did not push", "down", idle=True),
        Action("right", "pushed right", "right"),
    ])  # fmt: skip
    axes = (
        Axis("x", "cart position", -TRACK, TRACK, 7, 1 / 1.2),
        Axis("vx", "cart speed", -2.8, 2.8, 7, 1),
        Axis("θ", "angle", -0.2, 0.2, 8, 1 / 0.15),
        Axis("ω", "angular speed", -2, 2, 15, 1 / 0.7),
    )
    slice_axes = (2, 3)
    dynamics = Dynamics(start_upright, advance, compilable=True)
    physics: Cart
    frame_seconds = FRAME_SECONDS
    frame_limit = 500
    fallen_angle: float | None = FALLEN  # None if it cannot fall
    upright_angle: float | None = None  # within which time is scored; None if all of it is
    shove_speed = 0.8  # what a firm shove would give a free bob, in m/s
    term_names = ("mean of −θ²", "charge for ending")
    narrator = PendulumNarrator("fell", "left the track")
    scoring = Scoring("seconds upright", "Seconds upright", GOAL)

    def declare(self) -> Sequence[Setting]:
        # γ stays below 1 because the charge for ending divides by 1 − γ.
        gamma = replace(GAMMA, default=0.97, high=0.999, scale="horizon")
        return gamma, CHARGE, *PHYSICS, HOLD, MAX_STEPS

    def configure(self, values: Values) -> None:
        worst = self.fallen_angle or math.pi
        charge = -worst * worst / (1 - values["gamma"]) if values["ending_charge"] else 0.0
        self.hold = values["hold"]
        self.weights = np.array([1.0, charge])
        self.physics = Cart(
            **{setting.name: values[setting.name] for setting in PHYSICS},
            hold=self.hold,
            charge=charge,
            fallen=self.fallen_angle or math.inf,
            upright=self.upright_angle or math.inf,
        )
        bound = np.array([2 * TRACK, 1000, math.pi, 1000])
        self.observation_space = gymnasium.spaces.Box(-bound, bound, dtype=np.float64)

    @property
    def task(self) -> str:
        goal, ending = "Keep the rod upright", "a fall"
        if self.fallen_angle is None:
            goal, ending = "Swing the rod up and hold it", "leaving the track"
        charge = f"; {ending} pays {brief(self.physics.charge)}" if self.physics.charge else ""
        why = ", like lying there for ever" if charge and self.fallen_angle else ""
        return f"{goal}. A step pays −θ² (θ is its tilt){charge}{why}."

    def reward_terms(
        self, state: State, action: int, reward: float, detail: int
    ) -> Sequence[float]:
        return (reward, 0.0) if detail == GOING else (reward - self.physics.charge, 1.0)

    def shoved(self, state: State, push: Push) -> State:
        right, up = bounded(push)
        firm = self.physics.pole_mass * self.shove_speed
        return struck(self.physics, state, firm * right, firm * up)
