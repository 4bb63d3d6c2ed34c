"""A point mass m on a light rod of length l, on a cart of mass M; θ from upright.

l θ̈ + ẍ cos θ − g sin θ = 0
(M + m) ẍ + m l (θ̈ cos θ − θ̇² sin θ) = F
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import gymnasium
import numpy as np
from numpy.random import Generator

from simulator.settings import Effect, Setting, Values
from simulator.worlds.base import (
    GAMMA,
    MAX_STEPS,
    TIMED_OUT,
    Action,
    Dynamics,
    Goal,
    Outcome,
    Tuning,
)
from simulator.worlds.continuous import HOLD, Axis, ContinuousWorld

State = tuple[float, float, float, float]  # x, ẋ, θ, θ̇
FRAME_SECONDS = 0.02
TRACK = 2.4
FALLEN = 0.5
FELL, LEFT_TRACK, GOING = range(3)

CHARGE = Setting(
    "ending_charge", "Charge for ending", True,
    "Every reward is negative, so falling at once would be the best plan. Falling or leaving the "
    "track therefore pays the worst step's cost for ever: −0.25 / (1 − γ).",
    effect=Effect.ANSWER,
    meaning=lambda on: "a fall costs −0.25 / (1 − γ)" if on else "falling early now pays",
)  # fmt: skip


class Cart(NamedTuple):
    cart_mass: float
    pole_mass: float
    length: float
    gravity: float
    force: float
    hold: int
    charge: float


def accelerations(cart: Cart, theta: float, spin: float, force: float) -> tuple[float, float]:
    """The two equations solved for ẍ and θ̈."""
    sin, cos = math.sin(theta), math.cos(theta)
    pull = cart.pole_mass * sin * (cart.length * spin * spin - cart.gravity * cos)
    x_acceleration = (force + pull) / (cart.cart_mass + cart.pole_mass * sin * sin)
    return x_acceleration, (cart.gravity * sin - x_acceleration * cos) / cart.length


def next_frame(cart: Cart, state: State, force: float) -> State:
    """One step of fourth-order Runge–Kutta."""
    x, speed, theta, spin = state
    dt, half = FRAME_SECONDS, FRAME_SECONDS / 2
    a1, b1 = accelerations(cart, theta, spin, force)
    a2, b2 = accelerations(cart, theta + half * spin, spin + half * b1, force)
    a3, b3 = accelerations(cart, theta + half * (spin + half * b1), spin + half * b2, force)
    a4, b4 = accelerations(cart, theta + dt * (spin + half * b2), spin + dt * b3, force)
    return (
        x + dt * (speed + dt / 6 * (a1 + a2 + a3)),
        speed + dt / 6 * (a1 + 2 * (a2 + a3) + a4),
        theta + dt * (spin + dt / 6 * (b1 + b2 + b3)),
        spin + dt / 6 * (b1 + 2 * (b2 + b3) + b4),
    )


def restart(cart: Cart, rng: Generator) -> State:
    return _near_zero(rng), _near_zero(rng), _near_zero(rng), _near_zero(rng)


def _near_zero(rng: Generator) -> float:
    return 0.1 * rng.random() - 0.05


def advance(cart: Cart, state: State, action: int, rng: Generator) -> Outcome:
    """The reward is −θ², averaged over the frames of the step. The score is seconds upright."""
    cost, frames, detail = 0.0, 0, GOING
    while frames < cart.hold and detail == GOING:
        state = next_frame(cart, state, (action - 1) * cart.force)
        cost += state[2] * state[2]
        frames += 1
        if abs(state[2]) > FALLEN:
            detail = FELL
        elif abs(state[0]) > TRACK:
            detail = LEFT_TRACK
    ended = detail != GOING
    reward = -cost / frames + (cart.charge if ended else 0.0)
    return Outcome(state, reward, ended, detail, frames * FRAME_SECONDS)


class Pendulum(ContinuousWorld):
    kind = "pendulum"
    about = "Balance a pendulum by pushing its cart. The reward is −θ²."
    default_agent = "dqn"
    actions = (
        Action("left", "pushed left", "left"),
        Action("none", "did not push", "down"),
        Action("right", "pushed right", "right"),
    )
    axes = (
        Axis("x", "cart position", -TRACK, TRACK, 7, 1 / 1.2),
        Axis("vx", "cart speed", -2.8, 2.8, 7, 1),
        Axis("θ", "angle", -0.2, 0.2, 8, 1 / 0.15),
        Axis("ω", "angular speed", -2, 2, 15, 1 / 0.7),
    )
    slice_axes = (2, 3)
    dynamics = Dynamics(restart, advance, compilable=True)
    physics: Cart
    frame_seconds = FRAME_SECONDS
    frame_limit = 500
    term_names = ("−θ²", "charge for ending")
    endings = ("fell", "left the track")
    score_name, score_title = "seconds upright", "Seconds upright"
    goal = Goal(
        "it stays up for 10 seconds in 95 of 100 fresh greedy episodes",
        lambda episode: episode.ending == TIMED_OUT,
        pass_mark=0.95,
        score_line=10,
    )
    tuning = {
        # No reward mentions the track until it ends, so ε stays high to keep finding its ends.
        "table": Tuning(
            {"hold": 4, "alpha": 0.15, "alpha_schedule": "exponential", "alpha_end": 0.001,
             "alpha_steps": 4_000_000, "epsilon_end": 0.3, "epsilon_steps": 150_000},
            effort=800_000,
        ),
        "network": Tuning({"hold": 4, "epsilon_end": 0.2, "reward_scale": 1.0}, effort=3000),
    }  # fmt: skip

    def declare(self) -> Sequence[Setting]:
        # γ stays below 1 because the charge for ending divides by 1 − γ.
        return replace(GAMMA, default=0.97, high=0.999, scale="horizon"), CHARGE, HOLD, MAX_STEPS

    def configure(self, values: Values) -> None:
        charge = -FALLEN * FALLEN / (1 - values["gamma"]) if values["ending_charge"] else 0.0
        self.hold = values["hold"]
        self.weights = np.array([1.0, charge])
        self.physics = Cart(1.0, 0.1, 1.0, 9.8, 10.0, self.hold, charge)
        bound = np.array([2 * TRACK, 1000, math.pi, 1000])
        self.observation_space = gymnasium.spaces.Box(-bound, bound, dtype=np.float64)

    def reward_terms(
        self, state: State, action: int, reward: float, detail: int
    ) -> Sequence[float]:
        ended = float(detail != GOING)
        return reward - ended * self.physics.charge, ended
