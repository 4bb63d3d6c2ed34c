"""The lander with its physics and rewards changed, shoved, and recalled."""

import itertools
import json

import cloudpickle
import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from simulator import QscopeError, Run
from simulator.gym_env import WorldEnv
from simulator.worlds import make_world
from simulator.worlds.lander.settings import PHYSICS, WEIGHTS
from simulator.worlds.lander.world import Lander

pytest.importorskip("Box2D")
from gymnasium.envs.box2d.lunar_lander import heuristic

NOTHING, LEFT, MAIN, RIGHT = range(4)


class Pair:
    """A flight here, and the same one in Gymnasium's lander made with `options`."""

    def __init__(self, settings, seed=0, **options):
        self.world = Lander(**settings)
        self.stock = gymnasium.make("LunarLander-v3", **options).unwrapped
        self.state = tuple(WorldEnv(self.world).reset(seed=seed)[0])
        self.observation, _ = self.stock.reset(seed=self.world.episode_state.state_dict()["seed"])
        assert_array_equal(self.state, self.observation)

    def step(self, action, stock_action=None):
        outcome = step(self.world, action)
        theirs = self.stock.step(action if stock_action is None else stock_action)
        self.observation, reward, terminated, _, _ = theirs
        assert_array_equal(outcome.state, self.observation)
        assert (outcome.score, outcome.terminated) == (reward, terminated)
        return outcome

    def piloted(self):
        for _ in range(1000):
            action = heuristic(self.stock, self.observation)
            outcome = self.step(action)
            yield action, outcome
            if outcome.terminated:
                return


def step(world, action):
    return world.dynamics.advance(world.physics, None, action, None)


def change(world, **settings):
    world.configure(world._values | settings)


@pytest.mark.parametrize(("gravity", "wind", "twist"), [(4, 0, 0), (11.5, 15, 1.5), (10, 0, 2)])
def test_changed_physics_is_gymnasiums(gravity, wind, twist):
    pair = Pair(
        {"gravity": gravity, "wind": wind, "turbulence": twist}, gravity=-gravity,
        enable_wind=twist > 0, wind_power=wind, turbulence_power=twist,
    )  # fmt: skip
    for _, outcome in pair.piloted():
        assert outcome.reward == pytest.approx(outcome.score, abs=1e-3)


def test_wind_and_gravity_change_in_mid_flight_by_newtons_law():
    world = Lander()
    WorldEnv(world).reset(seed=0)
    for _ in range(10):
        step(world, NOTHING)
    bodies = world.physics._env.lander, *world.physics._env.legs
    mass = sum(body.mass for body in bodies)
    change(world, wind=20.0, gravity=2.0)
    winds = []
    for _ in range(30):
        winds.append(world.scene(None).wind)
        before = sum(body.mass * np.array(body.linearVelocity) for body in bodies)
        step(world, NOTHING)
        after = sum(body.mass * np.array(body.linearVelocity) for body in bodies)
        assert (after - before) / 0.02 == pytest.approx([winds[-1], -2 * mass], abs=0.02)
    assert max(map(abs, winds)) > 1


@pytest.mark.parametrize(("name", "failed"), [("main", MAIN), ("left", LEFT), ("right", RIGHT)])
def test_a_failed_engine_neither_fires_nor_costs(name, failed):
    pair = Pair({})
    pair.step(failed)
    change(pair.world, failed_engine=name)
    for action in [NOTHING, LEFT, MAIN, RIGHT] * 3:
        fired = NOTHING if action == failed else action
        outcome = pair.step(action, fired)
        assert outcome.reward == pytest.approx(outcome.score, abs=1e-3)
        scene = pair.world.scene(None)
        assert (scene.fired, scene.failed) == (fired, failed)


def test_weights_change_the_reward_and_never_the_score():
    nothing = {setting.name: 0 for setting in WEIGHTS.values()}
    pair = Pair(nothing | {"main_engine_reward": -2, "rest_reward": 7})
    *flight, (_, last) = pair.piloted()
    assert all(outcome.reward == -2 * (action == MAIN) for action, outcome in flight)
    assert (last.reward, last.score) == (7, 100)


def test_the_lectures_crash_costs_140():
    run = Run("lander:lecture", "q-learning", hold=1)
    while not (last := run.step("nothing")).terminated:
        pass
    assert last.reward == -140


def test_costly_fuel_pays_better_for_crashing_than_for_landing():
    def totals(pilot):
        world = make_world("lander:thrifty")
        observation, outcomes = WorldEnv(world).reset(seed=0)[0], []
        while not (outcomes and outcomes[-1].terminated):
            outcomes.append(step(world, pilot(world.physics._env, observation)))
            observation = outcomes[-1].state
        return sum(each.reward for each in outcomes), sum(each.score for each in outcomes)

    (landing, landing_score), (crash, crash_score) = totals(heuristic), totals(lambda *_: NOTHING)
    assert crash > landing
    assert crash_score < 0 < 200 < landing_score


def test_a_shove_is_an_impulse_and_the_next_reward_is_still_gymnasiums():
    pair = Pair({})
    before = pair.step(MAIN).state
    after = pair.world.shoved(before, (1, -0.5))
    # 3 m/s, in the observation's units.
    assert np.subtract(after, before) == pytest.approx([0, 0, 0.6, -0.2, 0, 0, 0, 0], abs=1e-6)
    hull = pair.stock.lander
    hull.ApplyLinearImpulse((3 * hull.mass, -1.5 * hull.mass), hull.worldCenter, True)
    outcome = pair.step(NOTHING)
    assert outcome.reward == pytest.approx(outcome.score, abs=1e-3)
    assert outcome.reward < -3  # it pays for the speed that the shove gave it


def test_a_shove_wakes_a_lander_at_rest():
    pair = Pair({})
    *_, (_, last) = pair.piloted()
    assert last.score == 100
    pair.world.shoved(last.state, (0, 1))
    assert not step(pair.world, NOTHING).terminated


@pytest.mark.parametrize("steps", [0, 11, 25, 45])
def test_a_loaded_state_goes_on_bit_for_bit_after_changes_and_shoves(steps):
    world, rng = Lander(hold=2, wind=5), np.random.default_rng(0)
    env = WorldEnv(world)
    env.reset(seed=0)  # an earlier flight must leave nothing behind
    change(world, wind=0.0)
    env.reset()
    changes = {3: {"wind": 12.0}, 10: {"gravity": 11.0}, 15: {"failed_engine": "left", "hold": 3}}
    for number in range(steps):
        step(world, int(rng.integers(4)))
        change(world, **changes.get(number, {}))
        if number % 8 == 0:
            world.shoved(None, (rng.uniform(-0.3, 0.3), 0.1))
    state_dict, scene, again = world.episode_state.state_dict(), world.scene(None), world.clone()
    actions = rng.integers(4, size=60).tolist()
    future = [step(world, action) for action in actions]
    assert any(outcome.terminated for outcome in future)
    for each, saved in ((again, json.loads(json.dumps(state_dict))), (world, state_dict)):
        each.episode_state.load_state_dict(saved)
        assert (each.episode_state.state_dict(), each.scene(None)) == (state_dict, scene)
        assert [step(each, action) for action in actions] == future


CALM = ["conditions", 10, 0, 0, "none"]
BAD_EVENTS = [
    [], 7, "step", ["jump", 1, 1], ["step", 4, 1], ["step", 1, 0], ["step", 1.5, 1], ["step", 1],
    ["step", 1, 10**9], ["shove", float("nan"), 0], ["shove", 1e30, 0], ["shove", "1", 0],
    ["conditions", 10], ["conditions", -1, 0, 0, "none"], ["conditions", 10, 0, 0, None, 1],
]  # fmt: skip


@pytest.mark.parametrize(
    "journal",
    [
        None,
        {"seed": 1},
        {"seed": 1, "events": []},
        {"seed": -1, "events": [CALM]},
        {"seed": 1, "events": [["step", 0, 1]]},
        {"seed": 1, "events": [CALM, *[["step", 0, 16]] * 7000]},
        {"seed": 1, "events": [CALM] * 200_000},
        *({"seed": 1, "events": [CALM, event]} for event in BAD_EVENTS),
    ],
)
def test_a_bad_journal_is_refused_and_the_flight_goes_on(journal):
    pair = Pair({})
    with pytest.raises(QscopeError):
        pair.world.episode_state.load_state_dict(journal)
    pair.step(MAIN)


def test_every_slider_at_either_end_stays_finite():
    rng, sliders = np.random.default_rng(0), [each for each in PHYSICS if not each.choices]
    for ends in itertools.product(("low", "high"), repeat=len(sliders) + 1):
        chosen = {each.name: getattr(each, end) for each, end in zip(sliders, ends, strict=False)}
        chosen |= {each.name: getattr(each, ends[-1]) for each in WEIGHTS.values()}
        world = Lander(hold=8, **chosen)
        env = WorldEnv(world)
        state = env.reset(seed=0)[0]
        for _ in range(30):
            world.shoved(state, rng.uniform(-5, 5, 2))
            state, reward, terminated, _, _ = env.step(int(rng.integers(4)))
            assert np.isfinite([*state, reward]).all()
            if terminated:
                state = env.reset()[0]


def test_a_twin_in_another_process_keeps_the_physics_and_the_goal_says_so():
    windy = cloudpickle.loads(cloudpickle.dumps(make_world("lander:windy").clone())).clone()
    WorldEnv(windy).reset(seed=0)
    assert windy.scene(None).wind != 0
    assert "physics as set" in windy.scoring.goal.text
    assert "physics" not in make_world("lander:lecture").scoring.goal.text
