"""A small helicopter as a rigid body. x is ahead, y to the left and z up from the hover point.

Positive roll φ leans right, pitch θ dips the nose and yaw ψ turns it left; p, q and r are the
rates of turn about the body's own axes. docs/helicopter.md states the equations.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from simulator.worlds.base import Outcome
from simulator.worlds.pendulum.motion import wrapped

# x, y, z, φ, θ, ψ, then vx, vy, vz, p, q, r
State = tuple[float, float, float, float, float, float, float, float, float, float, float, float]
Vector = tuple[float, float, float]
Sticks = tuple[float, float, float, float]  # to the right, forward, collective, left pedal

STEP_SECONDS = 0.1
GRAVITY = 9.8
INERTIA = 0.2, 0.4, 0.35  # about the body's axes, in kg m²
# Forces are for each kilogram, and torques for each unit of inertia.
COLLECTIVE, CYCLIC, PEDAL = 3.0, 2.0, 2.5
DRAG, HEAVE_DRAG, DAMPING = 0.1, 0.8, 3.0
FLAPBACK = 0.4  # the rotor tips away from oncoming air, which makes a hover unstable
TWIST = 0.5  # more collective turns the body against the rotor

ALTITUDE = 3.0  # how far below the hover point its skids touch the ground
BOX, HEADING = 2.0, math.pi / 4  # flying well is within these of the hover point and of ahead
RANGE, STEEPEST = 6.0, 1.0  # past these it is lost
CRASH = -1000.0
GUST_CHANCE, BEARINGS = 0.1, 8

GROUNDED, TIPPED, FLEW_AWAY, HOVERING, ADRIFT = range(5)
FATES = 5
# One row for each action.
STICKS = (
    (0.0, 0.0, 0.0, 0.0),
    (0.0, 1.0, 0.0, 0.0), (0.0, -1.0, 0.0, 0.0), (-1.0, 0.0, 0.0, 0.0), (1.0, 0.0, 0.0, 0.0),
    (0.0, 0.0, 1.0, 0.0), (0.0, 0.0, -1.0, 0.0), (0.0, 0.0, 0.0, 1.0), (0.0, 0.0, 0.0, -1.0),
)  # fmt: skip


class Conditions(NamedTuple):
    gusts: float
    wind: float
    shaping: float


def fate_of(detail: int) -> int:
    return detail % FATES


def gust_of(detail: int) -> int:
    """0 for none; else it blew toward this many eighths of a turn to the left of ahead."""
    return detail // FATES


def bearing(gust: int) -> tuple[float, float]:
    angle = gust * math.tau / BEARINGS
    return math.cos(angle), math.sin(angle)


def body_axes(roll: float, pitch: float, yaw: float) -> tuple[Vector, Vector, Vector]:
    """Where the nose, the left side and the mast point."""
    sr, cr, sp, cp = math.sin(roll), math.cos(roll), math.sin(pitch), math.cos(pitch)
    sy, cy = math.sin(yaw), math.cos(yaw)
    return (
        (cy * cp, sy * cp, -sp),
        (cy * sp * sr - sy * cr, sy * sp * sr + cy * cr, cp * sr),
        (cy * sp * cr + sy * sr, sy * sp * cr - cy * sr, cp * cr),
    )


def rates(state: State, sticks: Sticks, wind: tuple[float, float]) -> State:
    """How fast each of the twelve numbers changes."""
    _, _, _, roll, pitch, yaw, vx, vy, vz, p, q, r = state
    right, forward, collective, pedal = sticks
    nose, left, mast = body_axes(roll, pitch, yaw)
    air_x, air_y = vx - wind[0], vy - wind[1]
    air_ahead = nose[0] * air_x + nose[1] * air_y + nose[2] * vz
    air_left = left[0] * air_x + left[1] * air_y + left[2] * vz
    thrust, (ix, iy, iz) = GRAVITY + COLLECTIVE * collective, INERTIA
    sin_roll, cos_roll = math.sin(roll), math.cos(roll)
    turning = (q * sin_roll + r * cos_roll) / math.cos(pitch)
    return (
        vx, vy, vz,
        p + turning * math.sin(pitch), q * cos_roll - r * sin_roll, turning,
        thrust * mast[0] - DRAG * air_x,
        thrust * mast[1] - DRAG * air_y,
        thrust * mast[2] - HEAVE_DRAG * vz - GRAVITY,
        (iy - iz) / ix * q * r - DAMPING * p + CYCLIC * right + FLAPBACK * air_left,
        (iz - ix) / iy * r * p - DAMPING * q + CYCLIC * forward - FLAPBACK * air_ahead,
        (ix - iy) / iz * p * q - DAMPING * r + PEDAL * pedal - TWIST * collective,
    )  # fmt: skip


def _plus(state: State, slope: State, seconds: float) -> State:
    # Spelt out, because compiled code cannot build a tuple in a loop.
    x, y, z, roll, pitch, yaw, vx, vy, vz, p, q, r = state
    dx, dy, dz, droll, dpitch, dyaw, dvx, dvy, dvz, dp, dq, dr = slope
    return (
        x + seconds * dx, y + seconds * dy, z + seconds * dz,
        roll + seconds * droll, pitch + seconds * dpitch, yaw + seconds * dyaw,
        vx + seconds * dvx, vy + seconds * dvy, vz + seconds * dvz,
        p + seconds * dp, q + seconds * dq, r + seconds * dr,
    )  # fmt: skip


def flown(state: State, sticks: Sticks, wind: tuple[float, float]) -> State:
    """A tenth of a second later, by the fourth-order Runge–Kutta method, with ψ from −π to π."""
    slope = rates(state, sticks, wind)
    end = _plus(state, slope, STEP_SECONDS / 6)
    for reach, weight in ((0.5, 2.0), (0.5, 2.0), (1.0, 1.0)):
        slope = rates(_plus(state, slope, reach * STEP_SECONDS), sticks, wind)
        end = _plus(end, slope, weight * STEP_SECONDS / 6)
    x, y, z, roll, pitch, yaw, vx, vy, vz, p, q, r = end
    return x, y, z, roll, pitch, wrapped(yaw), vx, vy, vz, p, q, r


def fate(state: State) -> int:
    x, y, z, roll, pitch, yaw = state[:6]
    farthest = max(abs(x), abs(y), abs(z))
    if z <= -ALTITUDE:
        return GROUNDED
    if max(abs(roll), abs(pitch)) > STEEPEST:
        return TIPPED
    if farthest > RANGE:
        return FLEW_AWAY
    return HOVERING if farthest <= BOX and abs(yaw) <= HEADING else ADRIFT


def unrest(state: State) -> float:
    """About how far off the mark it will be in a second, so that heading back counts as good."""
    x, y, z, roll, pitch, yaw, vx, vy, vz, p, q, r = state
    roll, pitch, yaw = roll + p / DAMPING, pitch + q / DAMPING, yaw + r / DAMPING
    x, y, z = x + vx + GRAVITY / 2 * pitch, y + vy - GRAVITY / 2 * roll, z + vz
    return math.sqrt(x * x + y * y + z * z + 4 * yaw * yaw)


def lecture_reward(fate: int) -> float:
    return STEP_SECONDS if fate == HOVERING else 0.0 if fate == ADRIFT else CRASH


def start(conditions: Conditions, rng: Generator) -> State:
    return (
        _within(1.0, rng), _within(1.0, rng), _within(1.0, rng),
        _within(0.05, rng), _within(0.05, rng), _within(0.4, rng),
        _within(0.3, rng), _within(0.3, rng), _within(0.3, rng),
        0.0, 0.0, 0.0,
    )  # fmt: skip


def _within(most: float, rng: Generator) -> float:
    return most * (2 * rng.random() - 1)


def advance(conditions: Conditions, state: State, action: int, rng: Generator) -> Outcome:
    """A gust lasts one step, so the twelve numbers are all there is to know."""
    draw = rng.random()
    gust = 1 + int(draw / GUST_CHANCE * BEARINGS) if draw < GUST_CHANCE else 0
    speed = conditions.gusts if gust else 0.0
    ahead, left = bearing(gust)
    after = flown(state, STICKS[action], (speed * ahead, speed * left - conditions.wind))
    became = fate(after)
    score = lecture_reward(became)
    reward = score - conditions.shaping * unrest(after)
    detail = became + FATES * (gust if speed else 0)
    return Outcome(after, reward, became < HOVERING, detail, score)
