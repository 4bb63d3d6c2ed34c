"""The worlds' rules, against their definitions."""

import math
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from simulator import QscopeError, Run
from simulator.gym_env import WorldEnv
from simulator.worlds import WORLDS
from simulator.worlds.gridmap import Cell, GridMap
from simulator.worlds.gridworld.world import Gridworld
from simulator.worlds.rover import Rover

REGISTERED = [name for name in gymnasium.registry if name.startswith("qscope/")]


@pytest.mark.parametrize("name", ["pendulum", "helicopter", "linear"])
def test_a_state_too_large_for_a_float_is_refused(name):
    world = WORLDS[name]()
    with pytest.raises(QscopeError, match=f"a state is {world.state_size} numbers"):
        world.state_of([10**400] * world.state_size)


def test_every_world_is_registered():
    assert len(REGISTERED) == len(WORLDS)
    assert "qscope/Rover-v0" in REGISTERED


@pytest.mark.parametrize("name", REGISTERED)
def test_gymnasiums_contract(name):
    env = gymnasium.make(name)
    check_env(env.unwrapped)
    env.action_space.seed(0)
    observation, _ = env.reset(seed=0)
    over = False
    while not over:
        observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
        assert observation in env.observation_space
        over = terminated or truncated


@pytest.mark.parametrize("name", WORLDS)
def test_a_reward_is_its_terms_times_their_weights(name):
    world, rng = WORLDS[name](), np.random.default_rng(0)
    restart, advance, _ = world.dynamics
    state, endings = restart(world.physics, rng), 0
    while endings < 3:
        action = world.actions.number(world.actions[rng.integers(len(world.actions))].name)
        outcome = advance(world.physics, state, action, rng)
        terms = world.reward_terms(state, action, outcome.reward, outcome.detail)
        assert len(terms) == len(world.term_names)
        assert np.dot(terms, world.weights) == pytest.approx(outcome.reward)
        endings += outcome.terminated or bool(world.actions.range)  # which never terminates
        state = restart(world.physics, rng) if outcome.terminated else outcome.state


def shares(world, state, action):
    rng, advance = np.random.default_rng(0), world.dynamics.advance
    counts = Counter(advance(world.physics, state, action, rng).state for _ in range(8000))
    return {world.label(there): count / 8000 for there, count in counts.items()}


def test_a_grid_slips_evenly_to_both_sides_and_walls_block():
    world = Gridworld(slip=0.4)
    moves = shares(world, world.state_of("1,2"), action=0)
    assert moves == pytest.approx({"0,2": 0.6, "1,3": 0.2, "1,2": 0.2}, abs=0.02)
    moves = shares(world, world.state_of("2,0"), action=3)
    assert moves == pytest.approx({"2,0": 0.8, "1,0": 0.2}, abs=0.02)


def test_the_rover_slips_the_opposite_way():
    assert shares(Rover(slip=0.3), 3, action=0) == pytest.approx({"3": 0.7, "5": 0.3}, abs=0.02)


def test_every_start_is_drawn_equally():
    rover = WorldEnv("rover")
    rover.reset(seed=0)
    starts = Counter(rover.world.label(rover.reset()[0]) for _ in range(4000))
    assert starts == pytest.approx(dict.fromkeys("2345", 1000), abs=100)


@pytest.mark.parametrize(
    ("reward_on", "expected"),
    [("leaving", [(-1, False), (-1, False), (5, True)]), ("arrival", [(-1, False), (4, True)])],
)
def test_when_a_terminal_reward_is_paid(reward_on, expected):
    line = GridMap(np.array([[Cell.START, Cell.FLOOR, Cell.TERMINAL]]), np.array([[0, 0, 5.0]]))
    env = WorldEnv("gridworld", layout=line, slip=0, step_reward=-1, reward_on=reward_on)
    env.reset(seed=0)
    assert [env.step(1)[1:3] for _ in expected] == expected


@pytest.mark.parametrize("state", ["1,1", 5, 12, -1, 1.5, "north"])
def test_walls_and_nonsense_are_not_states(state):
    with pytest.raises(QscopeError, match="no state"):
        Gridworld().state_of(state)


def cart_and_pendulum(time, state, force):
    """l θ̈ + ẍ cos θ − g sin θ = 0 and (M + m) ẍ + m l (θ̈ cos θ − θ̇² sin θ) = F, as they stand."""
    cart, mass, length, gravity = 1.0, 0.1, 1.0, 9.8
    _, speed, theta, spin = state
    sin, cos = math.sin(theta), math.cos(theta)
    x_acceleration, theta_acceleration = np.linalg.solve(
        [[cos, length], [cart + mass, mass * length * cos]],
        [gravity * sin, force + mass * length * spin**2 * sin],
    )
    return speed, x_acceleration, spin, theta_acceleration


@pytest.mark.parametrize("hold", [1, 4])
def test_the_pendulum_follows_its_equations(hold):
    env, rng = WorldEnv("pendulum", hold=hold, ending_charge=False), np.random.default_rng(0)
    state, _ = env.reset(seed=0)
    frames, terminated = 0.02 * np.arange(1, hold + 1), False
    while not terminated:
        action = int(rng.integers(3))
        motion = solve_ivp(
            cart_and_pendulum, (0, frames[-1]), state, t_eval=frames,
            args=((-10, 0, 10)[action],), rtol=1e-11, atol=1e-12,
        ).y  # fmt: skip
        fallen = np.flatnonzero(np.abs(motion[2]) > 0.5)
        motion = motion[:, : fallen[0] + 1] if len(fallen) else motion
        state, reward, terminated, _, _ = env.step(action)
        assert_allclose(state, motion[:, -1], atol=2e-6)
        assert reward == pytest.approx(-np.mean(motion[2] ** 2), abs=1e-5)
        assert terminated == bool(len(fallen))


@pytest.mark.parametrize(
    ("state", "ending"), [((0, 0, 0.499, 1), "fell"), ((2.399, 1, 0, 0), "left the track")]
)
@pytest.mark.parametrize(("charged", "charge"), [(True, -0.25 / (1 - 0.9)), (False, 0)])
def test_the_pendulum_is_charged_for_ending(state, ending, charged, charge):
    run = Run("pendulum", "q-learning", hold=1, gamma=0.5)
    run.set(gamma=0.9, ending_charge=charged)
    run.place(state)
    step = run.step("none")
    assert (step.terminated, step.ending) == (True, ending)
    assert step.reward == pytest.approx(charge - step.next_state[2] ** 2)
