"""Gymnasium's own LunarLander-v3, flown a step at a time and read out as plain numbers."""

import math
import warnings
from typing import Any, NamedTuple

import gymnasium
from numpy.random import Generator

from simulator.errors import QscopeError
from simulator.worlds.base import Array, Outcome

LANDED, OFF_PAD, CRASHED, FLEW_AWAY, FLYING = range(5)
NOTHING, LEFT, MAIN, RIGHT = range(4)
PAD = 0.2  # half its width, in the observation's x
Point = tuple[float, float]
Pose = tuple[float, float, float]


class LanderScene(NamedTuple):
    """In Box2D's metres: the sky is 20 wide and 13⅓ high, with y up."""

    ground: tuple[Point, ...]
    hull: Pose
    legs: tuple[Pose, ...]  # the first is on the screen's right, like observation 6
    trail: tuple[Point, ...]
    state: tuple[float, ...]


def stock_lander() -> Any:
    try:
        with warnings.catch_warnings():
            # Box2D's import warns from C, and crashes if that warning has been made an error.
            warnings.filterwarnings("ignore", "builtin type", DeprecationWarning)
            from gymnasium.envs.box2d.lunar_lander import LunarLander
    except (ImportError, gymnasium.error.DependencyNotInstalled) as error:
        raise QscopeError(
            'the lander needs Box2D; install it with: pip install "gymnasium[box2d]" '
            "(it is built for Python 3.13 and older)"
        ) from error
    # Never given a render mode: that would make exhaust bodies which only rendering removes.
    return LunarLander()


def _shaping(state: list[float]) -> tuple[float, float, float, float]:
    x, y, vx, vy, angle, _, right_leg, left_leg = state
    return -math.hypot(x, y), -math.hypot(vx, vy), -abs(angle), right_leg + left_leg


class Flight:
    """Holds Box2D bodies, so it stays on the thread that steps it."""

    def __init__(self) -> None:
        self._env = stock_lander()
        self.hold = 1
        self.weights: Array
        self.terms: tuple[float, ...] = ()

    def restart(self, rng: Generator) -> tuple[float, ...]:
        # Above every seed that people pick by hand, so their own tests are on unseen flights.
        seed = 2**32 + int(rng.random() * 2**52)
        self._state: list[float] = self._env.reset(seed=seed)[0].tolist()
        self._trail = [self._state]
        return tuple(self._state)

    def advance(self, state: Any, action: int, rng: Generator) -> Outcome:
        env, start = self._env, self._state
        score, frames, detail = 0.0, 0, FLYING
        observation = before_ending = None
        while frames < self.hold:
            observation, reward, terminated, _, _ = env.step(action)
            score += reward
            if terminated:
                detail = self._ending(observation)
                break
            before_ending = observation
            frames += 1
        assert observation is not None
        self._state = observation.tolist()
        self._trail.append(self._state)
        # An ending replaces its frame's reward, so shaping and fuel count only the frames before.
        shaped = start if before_ending is None else before_ending.tolist()
        gains = (now - then for now, then in zip(_shaping(shaped), _shaping(start), strict=True))
        self.terms = (
            *gains,
            frames * (action == MAIN),
            frames * (action in (LEFT, RIGHT)),
            detail in (LANDED, OFF_PAD),
            detail in (CRASHED, FLEW_AWAY),
        )
        reward = float(self.weights.dot(self.terms))
        return Outcome(tuple(self._state), reward, detail != FLYING, detail, float(score))

    def _ending(self, observation: Array) -> int:
        if not self._env.lander.awake:
            return LANDED if abs(observation[0]) <= PAD else OFF_PAD
        return CRASHED if self._env.game_over else FLEW_AWAY

    def scene(self) -> LanderScene:
        env = self._env
        hull, *legs = ((*body.position, body.angle) for body in (env.lander, *env.legs))
        ground = (*(column[0] for column in env.sky_polys), env.sky_polys[-1][1])
        trail = tuple(metres(state[0], state[1]) for state in self._trail)
        return LanderScene(ground, hull, tuple(legs), trail, tuple(self._state))


WIDTH, HEIGHT = 20.0, 40 / 3
RESTING_HEIGHT = HEIGHT / 4 + 0.6  # where the observation's y is 0


def metres(x: float, y: float) -> Point:
    """An observation's x and y as a point of the scene."""
    return (x + 1) * WIDTH / 2, y * HEIGHT / 2 + RESTING_HEIGHT
