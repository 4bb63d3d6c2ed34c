"""The pendulum with its physics changed, shoved, and hanging."""

import itertools
import math

import cloudpickle
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from simulator import QscopeError, Run
from simulator.worlds import make_world
from simulator.worlds.base import Episode
from simulator.worlds.pendulum.swing_up import SwingUp
from simulator.worlds.pendulum.world import PHYSICS, Pendulum

ODD = {"cart_mass": 2.0, "pole_mass": 0.7, "length": 0.6, "force": 17.0, "gravity": 4.0}
ENDS = [
    {setting.name: value for setting, value in zip(PHYSICS, values, strict=True)}
    for values in itertools.product(*((setting.low, setting.high) for setting in PHYSICS))
]


def exactly(state, seconds, direction, cart_mass, pole_mass, length, force, gravity):
    def rates(time, state):
        _, speed, theta, spin = state
        sin, cos = math.sin(theta), math.cos(theta)
        x_acceleration, theta_acceleration = np.linalg.solve(
            [[cos, length], [cart_mass + pole_mass, pole_mass * length * cos]],
            [gravity * sin, direction * force + pole_mass * length * spin**2 * sin],
        )
        return speed, x_acceleration, spin, theta_acceleration

    x, speed, theta, spin = solve_ivp(rates, (0, seconds), state, rtol=1e-9, atol=1e-10).y[:, -1]
    return x, speed, math.remainder(theta, math.tau), spin


@pytest.mark.parametrize("name", ["pendulum", "pendulum:swing-up"])
def test_physics_changed_during_a_run_follows_the_equations(name):
    run = Run(name, "q-learning", hold=2)
    run.step()
    run.set(**ODD)
    for action in (0, 2, 2, 1, 0):
        expected = exactly(run.state, 0.04, action - 1, **ODD)
        assert_allclose(run.step(action).next_state, expected, atol=1e-5)


@pytest.mark.parametrize("physics", ENDS)
def test_it_stays_accurate_at_every_end_of_the_sliders_while_pumped(physics):
    world, rng = SwingUp(**physics), np.random.default_rng(0)
    state = (0.0, 0.0, 3.0, 0.0)
    for frame in range(750):
        action = 0 if state[3] * math.cos(state[2]) > 0 else 2  # always adds to the swing
        after = world.dynamics.advance(world.physics, state, action, rng).state
        if frame % 100 == 99:
            expected = exactly(state, 0.02, action - 1, **physics)
            assert_allclose(after, expected, rtol=1e-3, atol=1e-3)
        state = after
    assert np.isfinite(state).all()


@pytest.mark.parametrize("theta", [0, 0.4, -2, math.pi / 2])
@pytest.mark.parametrize("push", [(1, 0), (0, -1), (-0.3, 0.8)])
def test_a_shove_is_an_impulse_on_the_bob(theta, push):
    world, before = Pendulum(**ODD), (0.3, -0.5, theta, 1.2)
    after = world.shoved(before, push)
    impulse = 0.7 * world.shove_speed * np.array(push)
    tangent = np.array([math.cos(theta), -math.sin(theta)])
    cart_gain = after[1] - before[1]
    bob_gain = np.array([cart_gain, 0]) + 0.6 * (after[3] - before[3]) * tangent
    assert (after[0], after[2]) == (0.3, theta)
    # The track pushes only upward, and the rod only along itself.
    assert 2.0 * cart_gain + 0.7 * bob_gain[0] == pytest.approx(impulse[0])
    assert 0.7 * bob_gain @ tangent == pytest.approx(impulse @ tangent)


def test_a_wild_push_is_tamed_and_nonsense_refused():
    world, still = Pendulum(), (0.0, 0.0, 0.0, 0.0)
    assert world.shoved(still, (math.inf, 0)) == world.shoved(still, (3, 0))
    for push in ((math.nan, 0), (10**400, 0), (1,), None, "up"):
        with pytest.raises(QscopeError, match="two numbers"):
            world.shoved(still, push)


def test_swing_up_starts_hanging_wraps_and_cannot_fall():
    run = Run("pendulum:swing-up", "q-learning", hold=1)
    assert run.world.fallen_angle is None
    assert run.settings["max_steps"] == 750
    assert math.pi - 0.05 <= abs(run.state[2]) <= math.pi
    run.place((0, 0, 3.1, 5))
    step = run.step("none")
    assert not step.terminated
    assert step.next_state[2] == pytest.approx(3.2 - math.tau, abs=1e-3)
    assert step.reward == pytest.approx(-(step.next_state[2] ** 2))
    left, right = run.world.features(np.array([[0, 0, -math.pi, 0], [0, 0, math.pi, 0]], "f"))
    assert_allclose(left, right, atol=1e-5)


def test_swing_up_charges_the_worst_step_for_ever_at_the_tracks_end():
    run = Run("pendulum:swing-up", "q-learning", hold=1, gamma=0.9)
    run.place((2.399, 1, 1, 0))
    step = run.step("none")
    assert step.ending == "left the track"
    assert step.reward == pytest.approx(-(math.pi**2) / 0.1 - step.next_state[2] ** 2)


@pytest.mark.parametrize(("theta", "seconds"), [(0.1, 0.08), (-0.4, 0), (3.0, 0)])
def test_swing_up_scores_only_time_near_upright(theta, seconds):
    world = SwingUp(hold=4)
    assert world.dynamics.advance(world.physics, (0, 0, theta, 0), 1, None).score == seconds


@pytest.mark.parametrize("hold", [1, 4])
def test_swing_ups_goal_is_the_last_five_seconds_even_in_another_process(hold):
    world = cloudpickle.loads(cloudpickle.dumps(SwingUp(hold=hold).clone()))

    def passes(stumble, ending="timed out"):
        times = 0.02 * hold * np.arange(world.step_limit)
        states = [(0, 0, -0.31 if abs(time - stumble) < 0.05 else 0.29, 0) for time in times]
        return world.scoring.goal.grade(Episode(states, 0, 0, 0, ending))

    assert [passes(time) for time in (1, 9.9, 10, 14.95)] == [True, True, False, False]
    assert not passes(1, "left the track")


def test_balance_is_the_first_preset():
    world = make_world("pendulum")
    assert (type(world), world.title, world.fallen_angle) == (Pendulum, "Balance", 0.5)
    assert world.episode_state.state_dict() is None


def test_dqn_swings_up_on_its_defaults():
    # Another processor learns along another path, so the cap is far beyond any seed tried.
    run = Run("pendulum:swing-up", seed=0)
    while not run.solved():
        assert run.steps < 100_000
        run.train(steps=10_000)
