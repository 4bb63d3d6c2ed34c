from itertools import pairwise

import numpy as np
import pygame
import pytest

from simulator.common.words import brief, fixed
from simulator.ui.panels.action_bars import q_decimals
from simulator.ui.panels.network.inputs import axes_of_inputs
from simulator.ui.panels.network.reading import Link, strongest_links
from simulator.ui.panels.network.units import SILENT, WEAKEST, shades_of
from simulator.ui.panels.network.view import reading_of
from simulator.worlds import make_world


def looking_at(open_window, world, **settings):
    window = open_window(world, "dqn", size=(1280, 720), **settings)
    window.click("Network")
    return window


def shows_q_of(window, state):
    q, words = window.run.estimate.q_at(state), window.text().split()
    return all(fixed(value, q_decimals(q)) in words for value in q)


def test_the_lander_is_read_pointed_at_and_asked_what_if(open_window):
    window = looking_at(open_window, "lander")
    network, live = window.run.policy, window.run.world.state_of(window.run.state)
    weights, biases = network.layers[0]
    sums = window.run.world.features(np.array([live]))[0] @ weights + biases
    assert f"64 units, {(sums > 0).sum()} active now" in window.text()
    assert shows_q_of(window, live)

    # In from the margin, and on to the next tile, with nothing else to cause a redrawing.
    layer = window.ui.find("network layer 1").rect
    for across, unit in ((1, None), (10, 1), (10 + layer.width / 8, 2)):
        window.move((layer.left + across, layer.top + 10))
        window.settle()
        assert unit is None or window.ui.find(f"network layer 1 unit {unit}")
    assert f"weighted inputs + bias {brief(sums[1], 3, True)}" in window.text()

    window.drag("network input 1", (0, 0))
    window.press("right")
    asked = (live[0], 0.04, *live[2:])
    assert reading_of(window.context).state == asked
    assert shows_q_of(window, asked)
    assert window.run.steps == 0
    window.post(pygame.KEYDOWN, key=pygame.K_ESCAPE, mod=0, unicode="\x1b")
    window.settle()
    assert shows_q_of(window, live)
    assert not window.ui.find("back to live")

    # A tile's top left corner is the least θ and the most vy.
    corner = reading_of(window.context).plane.states[0]
    assert corner == pytest.approx([*live[:3], 0.3 - 1.5 / 48, -0.6 + 1.2 / 48, *live[5:]])

    window.click("Scene only")
    assert shows_q_of(window, live)  # on the action bars
    window.click("Network")
    window.press("n")
    unwatched = open_window("lander", "dqn")
    unwatched.press("n")
    assert window.run.step.action == unwatched.run.step.action
    assert np.array_equal(window.run.state, unwatched.run.state)


def test_on_a_grid_a_tile_is_the_map_and_a_cell_can_be_picked(open_window):
    window = looking_at(open_window, "gridworld", network_shape="one-q")
    plane = reading_of(window.context).plane
    assert np.argwhere(plane.cells < 0).tolist() == [[1, 1]]
    board = window.ui.find("network map").rect
    window.click((board.left + 10, board.centery))
    window.press("right")  # over the wall
    assert reading_of(window.context).state == 6
    assert shows_q_of(window, 6)
    assert window.run.steps == 0

    window.click("network output left")
    assert "action: left" in window.text()
    assert np.flatnonzero(reading_of(window.context).now.inputs).tolist() == [6, 12 + 3]

    reading = reading_of(window.context)
    faint = np.where(plane.states == 0, 1e-9, 0)[:, None]
    shades = shades_of(faint, reading.plane, (4, 3), most=1)[0]
    assert (shades[0, 0], shades[0, 1]) == (SILENT + WEAKEST, SILENT)

    window.click("back to live")
    assert reading_of(window.context).state == window.run.state


@pytest.mark.parametrize(
    ("world", "layers", "width", "shape"),
    [
        ("helicopter", 4, 256, "one-q"),
        ("rover", 1, 4, "all-qs"),
        ("pendulum", 0, 64, "one-q"),
        ("gym:Taxi-v4", 3, 7, "all-qs"),
    ],
)
def test_every_unit_of_any_network_is_in_view(open_window, world, layers, width, shape):
    window = looking_at(open_window, world, layers=layers, width=width, network_shape=shape)
    assert shows_q_of(window, window.run.world.state_of(window.run.state))
    rects = [window.ui.find(f"network layer {n + 1}").rect for n in range(layers)]
    assert all(left.right < right.left for left, right in pairwise(rects))
    if layers:
        window.ui.focus = f"network layer {layers}"
        for _ in range(width):
            window.ui.find(window.ui.focus).key(pygame.K_RIGHT)
        assert f"Layer {layers}, unit {width}" in window.text()


def test_lines_follow_the_largest_contributions_back_from_the_output():
    first = np.array([[1.0, 0, 0.1], [-3, 0, 0.2], [2, 0, 0]])
    last = np.array([[0, 5.0], [0, 0], [0, -6]])
    assert set(strongest_links([first, last])) == {
        Link(1, 2, 1, -6), Link(1, 0, 1, 5),
        Link(0, 1, 0, -3), Link(0, 2, 0, 2), Link(0, 1, 2, 0.2), Link(0, 0, 2, 0.1),
    }  # fmt: skip


def test_the_sine_and_cosine_of_an_angle_both_come_from_the_angle():
    assert axes_of_inputs(make_world("pendulum:swing-up"), (0, 0, np.pi, 0)) == [0, 1, 2, 3, 2]
