"""Each world states its goal and reward in a line that follows its settings and its map."""

import pytest

from simulator import Run
from simulator.worlds import make_world
from simulator.worlds.gridmap import Cell
from simulator.worlds.gym.known import KNOWN
from simulator.worlds.presets import PRESETS
from simulator.worlds.task import exits_task


@pytest.mark.parametrize("name", ["rover", "helicopter", *PRESETS, *(f"gym:{id}" for id in KNOWN)])
def test_it_is_one_short_line_about_what_pays(name):
    task = make_world(name).task
    assert len(task) <= 100 and "\n" not in task and "pays" in task


@pytest.mark.parametrize(
    ("name", "settings", "said"),
    [
        ("gridworld", {}, "Reach +1 and avoid −1. A move pays 0."),
        ("gridworld", {"step_reward": -0.04}, "A move pays −0.04."),
        ("gridworld:cliff", {}, "Reach the exit. A move pays −1, the cliff −100."),
        ("gridworld:5x5", {}, "no exit. A move pays 0, a jump +10 or +5, hitting the edge −1."),
        ("rover", {"right_reward": -5}, "left end pays +100 and the right end −5."),
        ("pendulum", {"gamma": 0.9}, "a fall pays −2.5, like lying there for ever."),
        ("lander", {"hold": 4}, "main engine −1.2 a step"),
        ("pendulum", {"ending_charge": False}, "(θ is its tilt)."),
        ("lander:lecture", {}, "a crash −140"),
        ("helicopter", {"shaping": False}, "a crash −1000."),
        ("linear", {"action_cost": 2}, "−(s₁² + s₂² + 2 a²)"),
        ("gym:Taxi-v4", {}, "A step pays +20, −1 or −10."),
    ],
)
def test_it_follows_the_settings(name, settings, said):
    world = make_world(name)
    world.configure({name: each.default for name, each in world.settings.items()} | settings)
    assert said in world.task


def test_it_follows_an_edited_map():
    world = make_world("gridworld")
    values = {name: each.default for name, each in world.settings.items()}
    world.set_layout(world.layout.painted([(0, 0)], Cell.TERMINAL, 10), values)
    assert world.task.startswith("Reach +10 or +1 and avoid −1.")


def test_a_reward_that_an_argument_may_have_changed_is_not_claimed():
    assert "+1" in Run("gym:CartPole-v1", agent="q-learning").world.task
    altered = Run("gym:CartPole-v1", agent="q-learning", sutton_barto_reward=True)
    assert "+1" not in altered.world.task


@pytest.mark.parametrize(
    ("payouts", "step", "said"),
    [
        ([1, 0], 0, "Reach +1; the other exits pay 0."),
        ([-1, 0], 0, "Avoid −1."),
        ([-1, -5], -1, "Reach −1 and avoid −5."),
        ([1, 2, 3, 4], 0, "Reach +1 to +4."),
        ([1], 0.5, "It can pay to keep moving. An exit pays +1."),
    ],
)
def test_the_goal_suits_the_exits(payouts, step, said):
    assert exits_task(payouts, step) == said
