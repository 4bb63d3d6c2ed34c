"""The worlds as Gymnasium environments, in other people's programs."""

import copy
import threading

import gymnasium
import numpy as np
import pygame
import pytest
from numpy.testing import assert_array_equal
from processes import output_of

from simulator import QscopeError, Run

IDS = [name for name in gymnasium.registry if name.startswith("qscope/")]


def played(env, steps=5, look=lambda: None):
    env.action_space.seed(0)
    seen = [(env.reset(seed=0)[0], look())]
    for _ in range(steps):
        observation, _, terminated, truncated, _ = env.step(env.action_space.sample())
        # Were a bandit reset after each pull, only its start would ever be seen.
        ended = (terminated or truncated) and not env.unwrapped.world.one_step
        seen.append((env.reset()[0] if ended else observation, look()))
    return zip(*seen, strict=True)


def alike(pictures, others):
    """But for a few pixels at the end of a smoothed line."""
    return np.not_equal(pictures, others).mean() < 5e-5


def steps_against_the_edge(env):
    """From the start of the grid, left goes nowhere."""
    env.reset(seed=0)
    return next(step for step in range(1, 1000) if env.step(3)[3])


@pytest.mark.parametrize("name", IDS)
def test_pictures_follow_the_episode_and_do_not_disturb_it(name):
    threads = set(threading.enumerate())
    env, unseen = (gymnasium.make(name, render_mode=mode) for mode in ("rgb_array", None))
    observations, pictures = played(env, look=env.render)
    expected, nothing = played(unseen, look=unseen.render)
    assert_array_equal(observations, expected)
    assert set(nothing) == {None}
    assert len({(each.shape, each.dtype, each.flags.writeable) for each in pictures}) == 1
    assert pictures[0].dtype == np.uint8 and pictures[0].flags.writeable
    scenes = [each[50:-40] for each in pictures]  # without the caption, which counts the steps
    assert any((scene != scenes[0]).any() for scene in scenes)
    assert alike(env.render(), pictures[-1])
    assert alike(list(played(env, look=env.render))[1], pictures)
    assert set(threading.enumerate()) <= threads


def test_a_picture_shows_the_chosen_settings():
    def picture(**chosen):
        env = gymnasium.make("qscope/Rover-v0", render_mode="rgb_array", **chosen)
        env.reset(seed=0)
        return env.render()

    changed = np.argwhere((picture() != picture(right_reward=77)).any(axis=2))
    assert changed[:, 1].min() > 600  # only the flag on the right


def test_pygame_waits_for_the_first_picture_which_needs_no_display():
    script = """
import sys, gymnasium
env = gymnasium.make("simulator:qscope/Pendulum-v0", render_mode="rgb_array")
env.reset(), env.step(0)
print("pygame" in sys.modules, env.render().ndim, sys.modules["pygame"].display.get_init())
"""
    assert output_of("-c", script).split() == ["False", "3", "False"]


def test_pictures_outlive_another_environments_pygame_and_leave_it_running():
    script = """
import gymnasium, pygame, simulator, warnings
warnings.simplefilter("ignore")
ours = gymnasium.make("qscope/Linear-v0", render_mode="rgb_array")
ours.reset(seed=0)
for name in ("qscope/Rover-v0", "CartPole-v1", "qscope/Pendulum-v0"):
    other = gymnasium.make(name, render_mode="human")
    other.reset(), other.step(0), ours.step([0.3]), ours.render(), ours.close()
    assert pygame.surfarray.array3d(pygame.display.get_surface()).any()
    other.close()
    pygame.font.init()
    ours.step([0.3])
    print(ours.render().shape[1])
"""
    printed = output_of("-c", script, SDL_VIDEODRIVER="dummy", SDL_AUDIODRIVER="dummy")
    assert printed.split()[-3:] == ["720"] * 3


@pytest.mark.parametrize(
    ("chosen", "limit"),
    [
        ({}, 100),
        ({"max_steps": 7}, 7),
        ({"max_steps": 250}, 250),
        ({"max_episode_steps": 250}, 250),
        ({"max_steps": 250, "max_episode_steps": 9}, 9),
    ],
)
def test_the_time_limit(chosen, limit):
    env = gymnasium.make("qscope/Gridworld-v0", slip=0, **chosen)
    assert env.spec.max_episode_steps == limit
    assert [steps_against_the_edge(each) for each in (env, env, env.spec.make())] == [limit] * 3


@pytest.mark.parametrize("name", IDS)
def test_vectors_of_them(name):
    envs = gymnasium.make_vec(name, 2, render_mode="rgb_array", max_steps=1)
    envs.reset(seed=0)
    assert envs.step(envs.action_space.sample())[3].all()
    assert len(envs.render()) == 2
    envs.close()


def test_a_vector_keeps_a_limit_above_the_stock_one():
    envs = gymnasium.make_vec("qscope/Gridworld-v0", 2, slip=0, max_steps=120)
    envs.reset(seed=0)
    assert [step for step in range(1, 121) if envs.step([3, 3])[3].all()] == [120]


def test_frames_a_second_are_real_time():
    rates = [
        gymnasium.make("qscope/Pendulum-v0", hold=hold).metadata["render_fps"] for hold in (1, 5)
    ]
    assert rates == pytest.approx([50, 10])


def test_a_copy_goes_on_alike_after_a_picture():
    env = gymnasium.make("qscope/Pendulum-v0", render_mode="rgb_array")
    played(env, look=env.render)
    other = copy.deepcopy(env)
    assert_array_equal(other.step(0)[0], env.step(0)[0])
    assert alike(other.render(), env.render())
    assert pygame.font.get_init()


def test_mistakes_are_named():
    with pytest.raises(QscopeError, match="no setting 'slipp'"):
        gymnasium.make("qscope/Rover-v0", slipp=0.1)
    with pytest.raises(QscopeError, match="no render mode 'ansi'"), pytest.warns(UserWarning):
        gymnasium.make("qscope/Rover-v0", render_mode="ansi")
    env = gymnasium.make("qscope/Rover-v0", disable_env_checker=True)
    env.reset(seed=0)
    with pytest.raises(QscopeError, match="no action '-1'"):
        env.step(-1)


def test_one_handed_back_to_qscope_is_saved_and_opened(tmp_path):
    run = Run(gymnasium.make("qscope/Rover-v0", slip=0.1, max_steps=300), "q-learning")
    run.train(steps=50)
    run.save(tmp_path / "rover.qscope")
    again = Run.load(tmp_path / "rover.qscope")
    assert again.settings["max_steps"] == 300
    assert_array_equal(again.q_values(3), run.q_values(3))
