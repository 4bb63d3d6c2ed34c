"""Gymnasium's own LunarLander-v3, flown a step at a time and read out as plain numbers."""

import math
import operator
import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from simulator.common import optional
from simulator.common.errors import QscopeError
from simulator.common.shell import install_commands
from simulator.worlds.base import Array, EpisodeState, Outcome
from simulator.worlds.box2d_leak import stop_box2d_leaking
from simulator.worlds.lander.journal import CONDITIONS, SHOVE, STEP, Event, read_journal
from simulator.worlds.lander.settings import ENGINES, FlightConditions

LANDED, OFF_PAD, CRASHED, FLEW_AWAY, FLYING = range(5)
NOTHING, LEFT, MAIN, RIGHT = range(4)
PAD = 0.2  # half its width, in the observation's x
WIDTH, HEIGHT = 20.0, 40 / 3  # of the sky, in metres
RESTING_HEIGHT = HEIGHT / 4 + 0.6  # where the observation's y is 0
FRAMES_A_SECOND = 50
SHOVE_SPEED = 3.0  # what a firm shove gives the hull, in m/s
Point = tuple[float, float]
Pose = tuple[float, float, float]


class LanderScene(NamedTuple):
    """In Box2D's metres: the sky is 20 wide and 13⅓ high, with y up."""

    ground: tuple[Point, ...]
    hull: Pose
    legs: tuple[Pose, ...]  # the first is on the screen's right, like observation 6
    trail: tuple[Point, ...]
    state: tuple[float, ...]
    fired: int  # the action whose engine really fired in the step that led here, or NOTHING
    failed: int  # the action whose engine has failed, or NOTHING
    wind: float  # its force to the right on the coming frame, in newtons


def stock_lander() -> Any:
    with warnings.catch_warnings():
        # Box2D's import warns from C, and crashes if that warning has been made an error.
        warnings.filterwarnings("ignore", "builtin type", DeprecationWarning)
        if why := optional.load("Box2D"):
            raise QscopeError(f"{why}; to compile it, run:{install_commands('gymnasium[box2d]')}")
        from gymnasium.envs.box2d.lunar_lander import LunarLander
    stop_box2d_leaking()
    # Never given a render mode: that would make exhaust bodies which only rendering removes.
    env: Any = LunarLander()
    env.action_space = _Unchecked()
    return env


class _Unchecked:
    """`Flight` gives only valid actions, and Gymnasium's check takes a fifth of a frame."""

    def contains(self, action: int) -> bool:
        return True


class _ScalarDraws:
    """The numbers that a generator's `uniform` gives one at a time, in a fifth of the time."""

    def __init__(self, rng: Generator) -> None:
        self._random = rng.random

    def uniform(self, low: float, high: float) -> float:
        return low + (high - low) * self._random()


def _shaping(state: list[float]) -> tuple[float, float, float, float]:
    x, y, vx, vy, angle, _, right_leg, left_leg = state
    return -math.hypot(x, y), -math.hypot(vx, vy), -abs(angle), right_leg + left_leg


class Flight(EpisodeState):
    """Holds Box2D bodies, so it stays on the thread that steps it."""

    def __init__(self) -> None:
        self._env = stock_lander()
        self.hold = 1
        self.weights: Array
        self.conditions: FlightConditions  # as set; they come into force with the next frame
        self.terms: tuple[float, ...] = ()
        self._events: list[Event] = []
        self._state: list[float] = []

    def restart(self, rng: Generator) -> tuple[float, ...]:
        # Above every seed that people pick by hand, so their own tests are on unseen flights.
        self._begin(2**32 + int(rng.random() * 2**52), self.conditions)
        return tuple(self._state)

    def advance(self, state: Any, action: int, rng: Generator) -> Outcome:
        if self.conditions != self._in_force:
            self._enforce(self.conditions)
        return self._step(int(action), self.hold)

    def shove(self, right: float, up: float) -> tuple[float, ...]:
        self._events.append((SHOVE, right, up))
        hull = self._env.lander
        firm = hull.mass * SHOVE_SPEED
        hull.ApplyLinearImpulse((firm * right, firm * up), hull.worldCenter, True)
        vx, vy = hull.linearVelocity
        seen = np.array([vx * WIDTH / 2, vy * HEIGHT / 2]) / FRAMES_A_SECOND
        self._state = [*self._state[:2], *seen.astype(np.float32).tolist(), *self._state[4:]]
        return tuple(self._state)

    def state_dict(self) -> dict[str, Any] | None:
        return {"seed": self._seed, "events": self._events.copy()} if self._events else None

    def load_state_dict(self, state_dict: Any) -> None:
        seed, (first, *events) = read_journal(state_dict)
        self._begin(seed, FlightConditions(*first[1:]))
        for kind, *values in events:
            if kind == STEP:
                self._step(*values)
            elif kind == SHOVE:
                self.shove(*values)
            else:
                self._enforce(FlightConditions(*values))

    def _begin(self, seed: int, conditions: FlightConditions) -> None:
        env = self._env
        self._seed, self._events = seed, []
        self._enforce(conditions)
        # A calm reset draws no gusts, and wind that is switched on later needs some.
        env.wind_idx, env.torque_idx = divmod(seed % 10**8, 10**4)
        self._state = env.reset(seed=seed)[0].tolist()
        env._np_random = _ScalarDraws(env.np_random)  # until the next reset seeds a new one
        self._trail = [self._state]
        self._fired = NOTHING

    def _enforce(self, conditions: FlightConditions) -> None:
        self._events.append((CONDITIONS, *conditions))
        self._in_force = conditions
        env = self._env
        env.gravity = -conditions.gravity  # read only by a reset
        env.world.gravity = 0, env.gravity
        env.wind_power, env.turbulence_power = conditions.wind, conditions.turbulence
        env.enable_wind = bool(conditions.wind or conditions.turbulence)

    def _step(self, action: int, hold: int) -> Outcome:
        self._events.append((STEP, action, hold))
        fired = self._fired = NOTHING if ENGINES[action] == self._in_force.failed_engine else action
        # Gymnasium measures gains from its last frame, so a shove since then counts in this step.
        env, start = self._env, self._trail[-1]
        score, frames, detail = 0.0, 0, FLYING
        observation = before_ending = None
        while frames < hold:
            observation, reward, terminated, _, _ = env.step(fired)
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
        self.terms = (
            *map(operator.sub, _shaping(shaped), _shaping(start)),
            frames if fired == MAIN else 0,
            frames if fired in (LEFT, RIGHT) else 0,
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
        failed = ENGINES.index(self.conditions.failed_engine)
        return LanderScene(
            ground, hull, tuple(legs), trail, tuple(self._state), self._fired, failed, self._wind()
        )

    def _wind(self) -> float:
        """Gymnasium's formula, as it does not keep the result."""
        if any(leg.ground_contact for leg in self._env.legs):
            return 0.0
        phase = 0.01 * int(self._env.wind_idx)
        return self.conditions.wind * math.tanh(math.sin(2 * phase) + math.sin(math.pi * phase))


def metres(x: float, y: float) -> Point:
    """An observation's x and y as a point of the scene."""
    return (x + 1) * WIDTH / 2, y * HEIGHT / 2 + RESTING_HEIGHT
