"""The lander against Gymnasium's own LunarLander-v3."""

import gc
import itertools
import sys
import weakref

import gymnasium
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from processes import output_of

from simulator import QscopeError, Run
from simulator.gym_env import WorldEnv
from simulator.worlds.lander.world import Lander

pytest.importorskip("Box2D")
from gymnasium.envs.box2d.lunar_lander import heuristic

NOTHING, LEFT, MAIN, RIGHT = range(4)


def fly(pilot, seed, hold=1):
    """The same flight here and in the stock world: yields the world and both sides' results."""
    world, stock = Lander(hold=hold), gymnasium.make("LunarLander-v3").unwrapped
    rng = np.random.default_rng(seed)
    restart, advance, _ = world.dynamics
    state = restart(world.physics, rng)
    observation, _ = stock.reset(seed=world.physics._env.np_random_seed)
    assert_array_equal(state, observation)
    for _ in range(1000):
        action, rewards, terminated = pilot(stock, observation), [], False
        while len(rewards) < hold and not terminated:
            observation, reward, terminated, _, _ = stock.step(action)
            rewards.append(reward)
        outcome = advance(world.physics, state, action, rng)
        yield world, outcome, (observation, rewards, terminated)
        if terminated:
            return
        state = outcome.state


def falling(env, observation):
    return NOTHING


def aiming_aside(env, observation):
    return heuristic(env, observation - np.array([0.35, 0, 0, 0, 0, 0, 0, 0]))


def hurrying_sideways(env, observation):
    return heuristic(env, observation - np.array([3, 1, 0, 0, 0, 0, 0, 0]))


@pytest.mark.parametrize("hold", [1, 4])
def test_it_is_the_stock_lander_with_held_actions(hold):
    flights = [fly(pilot, seed, hold) for pilot in (heuristic, falling) for seed in range(6)]
    last_rewards = set()
    for world, outcome, (observation, rewards, terminated) in itertools.chain(*flights):
        assert_array_equal(outcome.state, observation)
        assert outcome.terminated == terminated
        assert outcome.score == pytest.approx(sum(rewards), abs=1e-9)
        # The terms are worked out from observations, which are in single precision.
        assert outcome.reward == pytest.approx(sum(rewards), abs=1e-3)
        assert np.dot(world.physics.terms, world.weights) == outcome.reward
        if terminated:
            last_rewards.add(rewards[-1])
    assert last_rewards == {100, -100}


def test_the_endings_are_told_apart():
    seen = set()
    for pilot in (heuristic, falling, aiming_aside, hurrying_sideways):
        for seed in range(5):
            *_, (world, outcome, (observation, rewards, terminated)) = fly(pilot, seed)
            if terminated:
                across = abs(observation[0])
                if rewards[-1] == 100:
                    expected = "landed" if across <= 0.2 else "landed off the pad"
                else:
                    expected = "flew away" if across >= 1 else "crashed"
                assert world.narrator.ending(outcome.detail) == expected
                seen.add(expected)
    assert seen == set(Lander.narrator.endings)


def test_the_time_limit_is_an_ending_of_its_own():
    step = Run("lander", "q-learning", max_steps=1).step()
    assert (step.terminated, step.truncated, step.ending) == (False, True, "timed out")


def test_actions_push_the_way_they_are_named():
    velocity = {}
    for name in ("left", "nothing", "right", "main"):
        velocity[name] = Run("lander", "q-learning", hold=4).step(name).next_state[2:4]
    assert velocity["left"][0] < velocity["nothing"][0] < velocity["right"][0]
    assert velocity["main"][1] > velocity["nothing"][1]


def test_observation_six_is_the_leg_on_the_screens_right():
    first_down = set()
    for seed in range(12):
        world, outcome, _ = next(each for each in fly(falling, seed) if any(each[1].state[6:]))
        scene = world.scene(outcome.state)
        assert scene.legs[0][0] > scene.hull[0] > scene.legs[1][0]
        if abs(outcome.state[0]) < 0.2 and sum(outcome.state[6:]) == 1:  # over flat ground
            lower = int(np.argmin([leg[1] for leg in scene.legs]))
            assert outcome.state[6 + lower] == 1
            first_down.add(lower)
    assert first_down == {0, 1}
    assert [axis.name for axis in Lander.axes[6:]] == ["right leg down", "left leg down"]


def test_firing_makes_no_exhaust_bodies():
    env = WorldEnv("lander")
    env.reset(seed=0)
    for action in [MAIN, LEFT, RIGHT] * 10:
        env.step(action)
    assert env.world.physics._env.world.bodyCount == 4  # ground, hull and two legs


def test_resets_leave_nothing_behind():
    env = WorldEnv("lander")

    def objects_after(resets):
        for _ in range(resets):
            env.reset()
            env.step(MAIN)
        gc.collect()
        return sys.getallocatedblocks()

    env.reset(seed=0)
    first_physics = weakref.ref(env.world.physics._env.world)
    before = objects_after(100)
    assert objects_after(1000) - before < 500
    assert first_physics() is None
    assert env.world.physics._env.world.bodyCount == 4


def test_without_box2d_it_says_what_to_install_and_other_worlds_run():
    script = """
import sys
sys.modules["Box2D"] = None
from simulator import QscopeError, Run
Run("rover").step()
try:
    Run("lander")
except QscopeError as error:
    print(error)
"""
    assert "gymnasium[box2d]" in output_of("-c", script)


def test_it_can_be_made_with_warnings_as_errors():
    script = "from simulator import Run; print(len(Run('lander', 'q-learning').step().state))"
    assert output_of("-W", "error", "-c", script) == "8"


def test_it_cannot_be_placed():
    with pytest.raises(QscopeError, match="cannot be placed"):
        Run("lander", "q-learning").place([0] * 8)
