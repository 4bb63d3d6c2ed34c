import gymnasium
import numpy as np
import pytest

from simulator import Run
from simulator.worlds.mountain_car import FLAG, TOP_SPEED, WALL, MountainCar


def rocking(state, rng):
    return 2 * (state[1] >= 0) if rng.random() < 0.9 else int(rng.integers(3))


def test_it_equals_gymnasiums_step_for_step():
    env, world, met = gymnasium.make("MountainCar-v0").unwrapped, MountainCar(), set()
    for seed in range(12):
        env.reset(seed=seed)
        rng = np.random.default_rng(seed)
        state, ended = world.dynamics.restart(world.physics, rng), False
        assert state == pytest.approx(tuple(env.state), abs=1e-15)
        if seed == 0:  # only a run down the right-hand hill reaches the top speed
            env.state = state = (0.45, -0.06)
        while not ended:
            action = rocking(state, rng)
            state, reward, ended, *_ = world.dynamics.advance(world.physics, state, action, rng)
            assert (reward, ended) == env.step(action)[1:3]
            assert state == pytest.approx(tuple(env.state), abs=1e-12)
            met |= {state[0], abs(state[1])}
    assert {WALL, TOP_SPEED} <= met
    assert world.frame_limit == gymnasium.spec("MountainCar-v0").max_episode_steps


def test_it_cannot_drive_straight_up_unless_its_engine_is_stronger():
    def furthest(**settings):
        run = Run("mountain-car", **settings)
        return max(run.step("right").next_state[0] for _ in range(100))

    assert furthest() < 0 < FLAG <= furthest(force=0.004)


def test_a_held_action_pays_for_each_frame():
    assert Run("mountain-car", hold=4).step().reward == -4
