"""The helicopter: its equations, its rewards, learning it, and flying it in the window."""

import math
from collections import Counter

import numpy as np
import pygame
import pytest
from numpy.testing import assert_allclose
from saved_runs import same
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from simulator import Run
from simulator.ui.panels.insets import INSETS
from simulator.worlds import WORLDS
from simulator.worlds.helicopter.motion import gust_of
from simulator.worlds.helicopter.world import Helicopter

# Right, forward, collective and left pedal.
STICKS = {
    "still": (0, 0, 0, 0), "forward": (0, 1, 0, 0), "back": (0, -1, 0, 0),
    "left": (-1, 0, 0, 0), "right": (1, 0, 0, 0), "climb": (0, 0, 1, 0), "sink": (0, 0, -1, 0),
    "turn L": (0, 0, 0, 1), "turn R": (0, 0, 0, -1),
}  # fmt: skip
INERTIA = np.array([0.2, 0.4, 0.35])


def at(**numbers):
    return tuple(float(numbers.get(axis.symbol, 0)) for axis in Helicopter.axes)


def rigid_body(time, motion, sticks, wind):
    """The documented equations in vectors, with a rotation matrix in place of the three angles."""
    velocity, spin, attitude = motion[3:6], motion[6:9], motion[9:].reshape(3, 3)
    right, forward, collective, pedal = sticks
    air = velocity - wind
    ahead, left, _ = attitude.T @ air
    force = (9.8 + 3 * collective) * attitude[:, 2] - (0.1, 0.1, 0.8) * air - (0, 0, 9.8)
    rotor = 2 * right + 0.4 * left, 2 * forward - 0.4 * ahead, 2.5 * pedal - 0.5 * collective
    turning = rotor - 3 * spin - np.cross(spin, INERTIA * spin) / INERTIA
    return np.concatenate([velocity, force, turning, np.cross(attitude, spin).ravel()])


def test_it_follows_its_equations():
    world, rng, gusts = Helicopter(gusts=6, wind=1.5), np.random.default_rng(0), 0
    for name in [*STICKS] * 12:
        state = rng.uniform(-1, 1, 12) * (2, 2, 2, 0.7, 0.7, 3, 2, 2, 2, 1, 1, 1)
        action = world.actions.number(name)
        outcome = world.dynamics.advance(world.physics, tuple(state), action, rng)
        wind = np.array([0, -1.5, 0])
        if gust := gust_of(outcome.detail):
            wind += 6 * Rotation.from_euler("z", 45 * gust, degrees=True).apply((1, 0, 0))
            gusts += 1
        attitude = Rotation.from_euler("xyz", state[3:6]).as_matrix()
        end = solve_ivp(
            rigid_body, (0, 0.1), [*state[:3], *state[6:], *attitude.ravel()],
            args=(STICKS[name], wind), rtol=1e-9, atol=1e-10,
        ).y[:, -1]  # fmt: skip
        angles = Rotation.from_matrix(end[9:].reshape(3, 3)).as_euler("xyz")
        assert_allclose(outcome.state, [*end[:3], *angles, *end[3:9]], atol=1e-3)
    assert gusts > 3


def test_gusts_come_once_a_second_from_every_side():
    world, rng = Helicopter(), np.random.default_rng(0)
    steps = (world.dynamics.advance(world.physics, at(), 0, rng) for _ in range(8000))
    counts = Counter(gust_of(each.detail) for each in steps)
    assert 8000 - counts.pop(0) == pytest.approx(800, abs=80)
    assert counts == pytest.approx(dict.fromkeys(range(1, 9), 100), abs=35)


@pytest.mark.parametrize(
    ("state", "reward", "ending"),
    [
        (at(x=1.9, y=-1.9, z=1.9, ψ=0.7), 0.1, ""),
        (at(x=2.1), 0, ""),
        (at(ψ=0.8), 0, ""),
        (at(z=-2.95, vz=-1), -1000, "hit the ground"),
        (at(φ=0.99, p=1), -1000, "tipped over"),
        (at(y=5.95, vy=1), -1000, "flew away"),
    ],
)
@pytest.mark.parametrize("shaping", [False, True])
def test_the_score_is_the_lectures_with_or_without_shaping(state, reward, ending, shaping):
    run = Run("helicopter", "q-learning", gusts=0)
    run.set(shaping=shaping)
    run.place(state)
    step = run.step("climb")
    assert (step.score, step.ending) == (reward, ending)
    assert (step.reward == reward) != shaping
    assert sum(step.terms[:2]) == pytest.approx(reward)
    assert sum(step.terms) == pytest.approx(step.reward)


@pytest.mark.parametrize("gusts", [0, 6])
def test_holding_the_sticks_still_fails(gusts):
    world = Helicopter(gusts=gusts)
    for seed in range(50):
        rng, seconds = np.random.default_rng(seed), 0
        state = world.dynamics.restart(world.physics, rng)
        for _ in range(300):
            outcome = world.dynamics.advance(world.physics, state, world.idle_action, rng)
            state, seconds = outcome.state, seconds + outcome.score
            if outcome.terminated:
                break
        assert seconds < 29.95


def test_each_world_names_its_idle_action():
    worlds = [WORLDS[kind]() for kind in ("pendulum", "lander", "helicopter")]
    assert [each.actions[each.idle_action].name for each in worlds] == ["none", "nothing", "still"]


def test_dqn_learns_to_hover():
    run = Run("helicopter", seed=0)
    while not run.solved():
        assert run.steps < 40_000
        run.train(5000)


@pytest.mark.slow
def test_dqn_learns_to_hover_from_the_lectures_reward_alone():
    run = Run("helicopter:lecture", seed=0)
    run.train(100)
    assert {run.step().reward for _ in range(200)} == {0.1, 0, -1000}
    while not run.solved():
        assert run.steps < 40_000
        run.train(4000)


def test_a_fork_without_shaping_has_the_settings_of_the_lectures_preset():
    fork = Run("helicopter")
    fork.set(shaping=False)
    preset, asked = Run("helicopter:lecture"), Run("helicopter", shaping="off")
    assert preset.settings == asked.settings == fork.settings


def meddled(agent, go):
    run = Run("helicopter", agent, seed=3)
    go(run, 330)
    run.set(gusts=9, wind=-1)
    run.shove((0.5, 0.2))
    go(run, 120)
    return run


@pytest.mark.parametrize("agent", ["q-learning", "dqn"])
def test_steps_slices_and_resuming_give_the_same_numbers(agent, tmp_path):
    def by_steps(run, steps):
        for _ in range(steps):
            run.step()

    def by_slices(run, steps):
        if speed_up := run.speed_up():
            speed_up()
        for _ in range(steps // 30):
            run.advance(30)

    stepped, sliced = meddled(agent, by_steps), meddled(agent, by_slices)
    same(stepped, sliced)
    stepped.save(tmp_path / "flight.qscope")
    resumed = Run.load(tmp_path / "flight.qscope")
    resumed.train(200)
    sliced.train(200)
    same(resumed, sliced)
    assert sum(array.nbytes for array in resumed.learner.arrays().values()) < 12e6


def test_every_key_flies_it_and_back_undoes_it(open_window):
    window = open_window("rover")
    window.click("More", "menu Helicopter")
    window.until(lambda: window.run.world.kind == "helicopter")
    if window.context.snapshot.playing:
        window.press("space")
    for number, action in enumerate(Helicopter.actions):
        before = window.run.state
        window.press(action.key)
        assert window.run.step.action == number
    window.press("b")
    window.until(lambda: np.array_equal(window.run.state, before))
    window.click("act climb")
    assert window.run.step.action == 5

    speed, (x, y) = window.run.state[7], window.ui.find("scene").rect.center
    window.drag((x, y), (x + 200, y))
    window.press("x")
    assert window.run.state[7] < speed - 1


def test_in_the_cockpit_no_key_means_still_sticks(open_window):
    window = open_window("helicopter")
    window.press("m", "w")
    window.until(lambda: window.run.step and window.run.step.action == 0)
    window.post(pygame.KEYDOWN, key=pygame.K_s, mod=0, unicode="")
    window.until(lambda: window.context.snapshot.pilot.scores)
    assert window.run.step.ending == "hit the ground"


@pytest.mark.parametrize(("agent", "size"), [("dqn", (1280, 720)), ("sarsa", (1440, 900))])
def test_every_view_shows_all_its_numbers_and_actions(open_window, agent, size):
    window = open_window("helicopter", agent, speed=math.inf, size=size, gusts=20, wind=5)
    window.play_until(lambda: window.run.steps > 700)
    assert {axis.symbol for axis in Helicopter.axes} <= set(window.text().split())
    bars = [window.ui.find(f"act {name}").rect for name in STICKS]
    assert all(bar.height > 18 for bar in bars)
    assert all(len(bar.inflate(-1, -1).collidelistall(bars)) == 1 for bar in bars)
    for each in INSETS:
        if each.applies(window.run):
            window.click("inset", f"menu {each.name}")
    window.click(*window.painter.views(), "Heatmaps")
    assert "Advantage Q" in (text := window.text()) and all(name in text for name in STICKS)
