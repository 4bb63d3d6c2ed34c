"""A point mass m on a light rod of length l, on a cart of mass M; θ from upright.

l θ̈ + ẍ cos θ − g sin θ = 0
(M + m) ẍ + m l (θ̈ cos θ − θ̇² sin θ) = F
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from simulator.worlds.base import Outcome

State = tuple[float, float, float, float]  # x, ẋ, θ, θ̇
FRAME_SECONDS = 0.02
TRACK = 2.4
FELL, LEFT_TRACK, GOING = range(3)
# A frame is cut into pieces, so that the motion turns through at most this many radians in each.
LONGEST_TURN, MOST_PIECES = 0.3, 200
NEAR_UPRIGHT = 0.6


class Cart(NamedTuple):
    cart_mass: float
    pole_mass: float
    length: float
    gravity: float
    force: float
    hold: int
    charge: float
    fallen: float  # the angle past which an episode ends
    upright: float  # the angle within which time is scored


def sin_cos(theta: float) -> tuple[float, float]:
    """Near upright their series are right to 1e-8, and much faster once compiled."""
    if abs(theta) > NEAR_UPRIGHT:
        return math.sin(theta), math.cos(theta)
    t2 = theta * theta
    t4 = t2 * t2
    sin = theta * (1 - t2 * (1 / 6) + t4 * (1 / 120 - t2 * (1 / 5040) + t4 * (1 / 362880)))
    return sin, 1 - t2 * (1 / 2) + t4 * (1 / 24 - t2 * (1 / 720) + t4 * (1 / 40320))


def accelerations(cart: Cart, theta: float, force: float) -> tuple[float, float, float, float]:
    """The two equations solved as ẍ = a + p θ̇² and θ̈ = b + q θ̇². Returns a, p, b and q."""
    sin, cos = sin_cos(theta)
    cart_mass, mass, length, gravity = cart.cart_mass, cart.pole_mass, cart.length, cart.gravity
    share = 1 / (cart_mass + mass * sin * sin)
    return (
        (force - mass * gravity * sin * cos) * share,
        mass * length * sin * share,
        ((cart_mass + mass) * gravity / length * sin - force / length * cos) * share,
        -mass * sin * cos * share,
    )


def runge_kutta(cart: Cart, state: State, force: float, dt: float) -> State:
    """One step of Nyström's fourth-order form, whose two middle stages share their angle."""
    x, speed, theta, spin = state
    half, sixth = dt / 2, dt / 6
    a, p, b, q = accelerations(cart, theta, force)
    square = spin * spin
    a1, b1 = a + p * square, b + q * square
    a, p, b, q = accelerations(cart, theta + half * spin + half * half / 2 * b1, force)
    square = (spin + half * b1) * (spin + half * b1)
    a2, b2 = a + p * square, b + q * square
    square = (spin + half * b2) * (spin + half * b2)
    a3, b3 = a + p * square, b + q * square
    a, p, b, q = accelerations(cart, theta + dt * spin + dt * half * b3, force)
    square = (spin + dt * b3) * (spin + dt * b3)
    a4, b4 = a + p * square, b + q * square
    return (
        x + dt * speed + dt * sixth * (a1 + a2 + a3),
        speed + sixth * (a1 + 2 * (a2 + a3) + a4),
        theta + dt * spin + dt * sixth * (b1 + b2 + b3),
        spin + sixth * (b1 + 2 * (b2 + b3) + b4),
    )


def next_frame(cart: Cart, state: State, force: float) -> State:
    """A fiftieth of a second later, with θ from −π to π."""
    swing = math.sqrt((cart.gravity + cart.force / cart.cart_mass) / cart.length)
    # A heavy bob throws its cart about, which sharpens every swing.
    turn = (swing + abs(state[3])) * (1 + cart.pole_mass / cart.cart_mass) * FRAME_SECONDS
    pieces = 1 if turn < LONGEST_TURN else 1 + int(min(turn / LONGEST_TURN, MOST_PIECES))
    for _ in range(pieces):
        state = runge_kutta(cart, state, force, FRAME_SECONDS / pieces)
    x, speed, theta, spin = state
    return x, speed, wrapped(theta), spin


def wrapped(theta: float) -> float:
    return theta if abs(theta) <= math.pi else (theta + math.pi) % math.tau - math.pi


def struck(cart: Cart, state: State, right: float, up: float) -> State:
    """Just after this impulse on the bob. Only its part along the rod reaches the cart."""
    x, speed, theta, spin = state
    sin, cos = math.sin(theta), math.cos(theta)
    along, across = right * sin + up * cos, right * cos - up * sin
    gain = along * sin / (cart.cart_mass + cart.pole_mass * sin * sin)
    return x, speed + gain, theta, spin + (across / cart.pole_mass - gain * cos) / cart.length


def start_upright(cart: Cart, rng: Generator) -> State:
    return _near_zero(rng), _near_zero(rng), _near_zero(rng), _near_zero(rng)


def start_hanging(cart: Cart, rng: Generator) -> State:
    x, speed, theta, spin = start_upright(cart, rng)
    return x, speed, wrapped(theta + math.pi), spin


def _near_zero(rng: Generator) -> float:
    return 0.1 * rng.random() - 0.05


def advance(cart: Cart, state: State, action: int, rng: Generator) -> Outcome:
    """The reward is −θ², averaged over the frames of the step. The score is seconds upright."""
    cost, frames, upright, detail = 0.0, 0, 0, GOING
    while frames < cart.hold and detail == GOING:
        state = next_frame(cart, state, (action - 1) * cart.force)
        cost += state[2] * state[2]
        frames += 1
        upright += abs(state[2]) < cart.upright
        if abs(state[2]) > cart.fallen:
            detail = FELL
        elif abs(state[0]) > TRACK:
            detail = LEFT_TRACK
    ended = detail != GOING
    reward = -cost / frames + (cart.charge if ended else 0.0)
    return Outcome(state, reward, ended, detail, upright * FRAME_SECONDS)
