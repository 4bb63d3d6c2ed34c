"""Cliffs, wind and jumps; and editing a map."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from maps import layouts, naive_q
from numpy.testing import assert_allclose, assert_array_equal

from simulator import QscopeError, Run
from simulator.evaluation.exact import optimal_q
from simulator.gym_env import WorldEnv
from simulator.worlds import make_world
from simulator.worlds.gridmap import Cell, GridMap
from simulator.worlds.gridworld.mapfile import parse_map
from simulator.worlds.gridworld.world import Gridworld

REWARDS = st.integers(-40, 40).map(lambda quarters: quarters / 4)
VALUES = st.fixed_dictionaries(
    {
        "gamma": st.sampled_from([0.0, 0.5, 0.95]),
        "slip": st.sampled_from([0.0, 0.2, 1.0]),
        "step_reward": REWARDS,
        "edge_reward": REWARDS,
        "reward_on": st.sampled_from(["leaving", "arrival"]),
        "random_starts": st.booleans(),
    }
)


def drawn(text):
    return parse_map(text.replace("|", "\n")).layout


@given(layouts(REWARDS), VALUES)
def test_random_maps_agree_with_a_step_by_step_implementation(layout, values):
    world = Gridworld(layout, **values)
    q = optimal_q(world.model, values["gamma"])[world.states]
    assert_allclose(q, naive_q(layout, values), rtol=0, atol=1e-6)


@pytest.mark.parametrize(
    ("preset", "place", "action", "lands", "reward", "says"),
    [
        ("cliff", "2,3", "down", "3,0", -100, "fell off the cliff"),
        ("windy", "3,6", "right", "1,7", -1, "wind of 2 upward"),
        ("windy", "4,7", "up", "1,7", -1, "wind of 2 upward"),  # over the goal
        ("5x5", "0,1", "left", "4,1", 10, "jumps to (4,1)"),
        ("5x5", "0,0", "up", "0,0", -1, "blocked by the edge"),
    ],
)
def test_a_step_and_its_story(preset, place, action, lands, reward, says):
    run = Run(f"gridworld:{preset}")
    run.place(place)
    step = run.step(action)
    assert (run.world.label(step.next_state), step.reward) == (lands, reward)
    assert says in step.story
    assert not step.terminated


def test_random_starts_open_anywhere_but_a_cliff_leads_to_the_true_start():
    world = Gridworld(drawn("S.#.|.C.G"), slip=0, random_starts=True)
    env = WorldEnv(world)
    env.reset(seed=0)
    opened = Counter(world.label(env.reset()[0]) for _ in range(200))
    assert set(opened) == {"0,0", "0,1", "0,3", "1,0", "1,2"}
    rng = np.random.default_rng(0)
    assert {world.dynamics.advance(world.model, 1, 2, rng).state for _ in range(30)} == {0}


def test_configuring_leaves_a_twin_as_it_was():
    world = make_world("gridworld:cliff")
    clone = world.clone()
    before = [array.copy() for array in clone.model]
    world.layout = world.layout.painted([(0, 0)], Cell.WALL)
    world.configure({name: each.default for name, each in world.settings.items()})
    assert len(world.states) == len(clone.states) - 1
    for was, now in zip(before, clone.model, strict=True):
        assert_array_equal(was, now)


def test_painting_gives_a_new_map_and_drops_jumps_it_spoils():
    text = "jump = 0,1 to 1,1 pays 2|S . .|. . 5"
    layout = drawn(text)
    painted = layout.painted([(1, 1), (1, 2), (-1, 0), (9, 9)], Cell.WALL)
    assert painted.same_as(drawn("S..|.##"))
    assert layout.painted([(1, 1)], Cell.TERMINAL, -2).same_as(drawn(text[:-3] + "-2 5"))
    assert layout.with_wind(1, -2).same_as(drawn(f"wind = 0 -2 0|{text}"))
    assert layout.same_as(drawn(text))
    with pytest.raises(ValueError, match="read-only"):
        layout.cells[0, 0] = Cell.WALL


def test_resizing_keeps_the_top_left_and_a_start():
    layout = drawn("wind = 1 2 3|jump = 0,0 to 0,2|..G|.#.|..S")
    assert layout.resized(2, 2).same_as(drawn("wind = 1 2|.S|.#"))
    assert layout.resized(4, 5).resized(3, 3).same_as(layout)
    assert drawn("#S").resized(1, 1).same_as(drawn("S"))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda layout: layout.painted([(0, 0)], Cell.FLOOR), "no start"),
        (lambda layout: layout.painted([(0, 1)], Cell.TERMINAL, np.nan), "finite"),
        (lambda layout: layout.resized(10**9, 10**9), "300×300"),
        (lambda layout: layout.resized(0, 3), "1 to 300"),
        (lambda layout: GridMap(np.ones((301, 1)), np.ones((301, 1))), "300×300"),
    ],
)
def test_impossible_maps_are_refused(edit, message):
    with pytest.raises(QscopeError, match=message):
        edit(drawn("S.G"))
