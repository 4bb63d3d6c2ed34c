"""The exact solver against published values, hand calculations and naive solvers."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import BERKELEY_V, ROVER_Q, RUSSELL_NORVIG_V

from agents.bellman import backup
from simulator.evaluation.exact import optimal_q, policy_values
from simulator.worlds.gridmap import Cell, GridMap
from simulator.worlds.gridworld.world import Gridworld
from simulator.worlds.model import TO_START, Model
from simulator.worlds.rover import Rover

INF = np.inf
UP, RIGHT, DOWN, LEFT = range(4)
CELLS = {".": Cell.FLOOR, "S": Cell.START, "#": Cell.WALL}
PAYS = {"G": 1.0, "B": 5.0, "H": 0.0, "L": -1.0}


def grid(rows, **settings):
    rows = rows.split()
    cells = np.array([[CELLS.get(sign, Cell.TERMINAL) for sign in row] for row in rows])
    rewards = np.array([[PAYS.get(sign, 0.0) for sign in row] for row in rows])
    return Gridworld(GridMap(cells, rewards), **settings).model


def written(*states, starts=(0,)):
    """states[s][a] lists the branches as (chance, next state or None for the end, reward)."""
    width = max(len(branches) for actions in states for branches in actions)
    shape = (len(states), len(states[0]), width)
    arrays = (np.zeros(shape, kind) for kind in (float, int, float, bool))
    model = Model(*arrays, np.array(starts), np.array(starts))
    for s, a in np.ndindex(shape[:2]):
        for b, (chance, there, reward) in enumerate(states[s][a]):
            for array, value in zip(model, (chance, there or 0, reward, there is None)):  # noqa: B905
                array[s, a, b] = value
    return model


def best(model, gamma):
    return optimal_q(model, gamma).max(axis=1)


def always(model, action):
    return np.eye(4)[np.full(model.size, action)]


def dense(model, number=float):
    """P[state, action, next state] and R[state, action], by plain loops."""
    size, actions, _ = model.probability.shape
    moves = np.full((size, actions, size), number(0))
    rewards = np.full((size, actions), number(0))
    for index in np.ndindex(model.probability.shape):
        chance, there = number(model.probability[index]), model.next_state[index]
        rewards[index[:2]] += chance * number(model.reward[index])
        if not model.terminated[index]:
            places = model.starts if there == TO_START else [there]
            for place in places:
                moves[(*index[:2], place)] += chance / len(places)
    return moves, rewards


def naive_q(model, gamma):
    moves, rewards = dense(model)
    q = np.zeros_like(rewards)
    while True:
        q, before = rewards + gamma * moves @ q.max(axis=1), q
        if np.abs(q - before).max() < 1e-12:
            return q


def improving_by_fractions(model):
    """Plain policy iteration in exact arithmetic, with γ so near 1 that what is endless is huge."""
    moves, rewards = dense(model, Fraction)
    moves *= 1 - Fraction(1, 10**30)
    states, policy = np.arange(model.size), np.zeros(model.size, int)
    while True:
        identity = np.eye(model.size, dtype=int)
        rows = np.column_stack([identity - moves[states, policy], rewards[states, policy]])
        for pivot in states:
            rows[pivot] /= rows[pivot, pivot]
            for other in set(np.flatnonzero(rows[:, pivot])) - {pivot}:
                rows[other] -= rows[other, pivot] * rows[pivot]
        values = rows[:, -1].astype(float)
        yield policy, np.where(np.abs(values) > 1e15, np.copysign(INF, values), values)
        policy, before = (rewards + moves @ rows[:, -1]).argmax(axis=1), policy
        if np.array_equal(policy, before):
            return


@pytest.mark.parametrize(("gamma", "slip"), ROVER_Q)
def test_rover_matches_the_lecture(gamma, slip):
    q = optimal_q(Rover(slip=slip).model, gamma)
    assert_allclose(q[1:5], ROVER_Q[gamma, slip], atol=0.005 if slip else 1e-12)
    assert q[[0, 5]].tolist() == [[100, 100], [40, 40]]


@pytest.mark.parametrize(
    ("gamma", "step", "values", "rounding"),
    [(1, -0.04, RUSSELL_NORVIG_V, 5e-4), (0.9, 0, BERKELEY_V, 5e-5)],
)
def test_four_by_three_matches_the_textbooks(gamma, step, values, rounding):
    world = Gridworld(step_reward=step)
    assert_allclose(best(world.model, gamma)[world.states], values, atol=rounding)


def test_frozen_lake_matches_its_known_values():
    lake = grid("S... .H.H ...H H..G", slip=2 / 3, reward_on="arrival")
    assert_allclose(best(lake, 0.99)[:4], [0.5420, 0.4988, 0.4707, 0.4569], atol=5e-5)


def five_by_five():
    model = grid("S.... ..... ..... ..... .....", slip=0)
    model.reward[model.next_state == np.arange(25)[:, None, None]] = -1
    model.next_state[1], model.reward[1] = 21, 10
    model.next_state[3], model.reward[3] = 13, 5
    return model


def test_sutton_and_bartos_five_by_five():
    model, random = five_by_five(), np.full((25, 4), 0.25)
    assert_allclose(best(model, 0.9)[:5], [21.98, 24.42, 21.98, 19.42, 17.48], atol=0.005)
    assert_allclose(
        policy_values(model, random, 0.9)[:5], [3.31, 8.79, 4.43, 5.32, 1.49], atol=5e-3
    )
    assert_array_equal(best(model, 1), INF)


@pytest.mark.parametrize(("charge", "value"), [(1.9, INF), (2.1, -INF)])
def test_a_loop_of_mixed_rewards_goes_by_its_average(charge, value):
    model = five_by_five()  # the best loop pays 10 in five steps
    assert_array_equal(best(model._replace(reward=model.reward - charge), 1), value)


@st.composite
def maps(draw, step_rewards):
    rows, columns = draw(st.integers(1, 4)), draw(st.integers(1, 5))
    signs = [draw(st.sampled_from("......##SGBHL")) for _ in range(rows * columns)]
    signs[draw(st.integers(0, len(signs) - 1))] = "S"
    return grid(
        " ".join(map("".join, np.reshape(signs, (rows, columns)))),
        slip=draw(st.sampled_from([0, 0.25, 0.5, 1])),
        step_reward=draw(st.sampled_from(step_rewards)),
        reward_on=draw(st.sampled_from(["leaving", "arrival"])),
    )


@st.composite
def tangles(draw, rewards, ending_rewards=(-3, 0, 2)):
    """Small models of any shape, with restarts and branches that cannot happen."""
    size = draw(st.integers(1, 4))

    def branch(chance):
        there = draw(st.sampled_from([*range(size), *range(size), TO_START, None]))
        return chance, there, draw(st.sampled_from(ending_rewards if there is None else rewards))

    splits = st.sampled_from([(1, 0), (0, 1), (0.5, 0.5), (0.75, 0.25)])
    states = [[list(map(branch, draw(splits))) for _ in range(2)] for _ in range(size)]
    return written(*states, starts=sorted(draw(st.sets(st.integers(0, size - 1), min_size=1))))


MAPS = maps([0, -0.04, -1, 0.01])
MODELS = MAPS | tangles([-2, -1, 0, 0, 1])
GAMMAS = st.sampled_from([0, 1e-30, 0.3, 0.9, 0.99])


@given(MODELS, GAMMAS)
def test_optimal_q_matches_value_iteration(model, gamma):
    assert_allclose(optimal_q(model, gamma), naive_q(model, gamma), atol=1e-8)


@given(MODELS, GAMMAS, st.integers(0, 100))
def test_policy_values_and_backup_match_dense_algebra(model, gamma, seed):
    moves, rewards = dense(model)
    policy = (
        np.random.default_rng(seed).multinomial(
            3, [1 / moves.shape[1]] * moves.shape[1], model.size
        )
        / 3
    )
    chain = np.einsum("sa,sat->st", policy, moves)
    values = np.linalg.solve(np.eye(model.size) - gamma * chain, (policy * rewards).sum(axis=1))
    assert_allclose(policy_values(model, policy, gamma), values, atol=1e-8)
    assert_allclose(backup(model, values, gamma), rewards + gamma * moves @ values, atol=1e-8)


@given(MAPS | tangles([-1, 0, 0]) | tangles([0, 0, 1]))
def test_undiscounted_values_match_exact_arithmetic(model):
    for policy, values in improving_by_fractions(model):
        chances = np.eye(model.probability.shape[1])[policy]
        assert_allclose(policy_values(model, chances, 1), values, atol=1e-8)
    assert_allclose(best(model, 1), values, atol=1e-8)


def test_with_no_hurry_the_pit_is_always_avoided():
    world = Gridworld()
    assert_allclose(best(world.model, 1)[world.states], [1] * 6 + [-1] + [1] * 4)


def test_a_paid_step_makes_every_floor_cell_unbounded():
    world = Gridworld(step_reward=0.01)
    assert best(world.model, 1)[world.states].tolist() == [INF] * 3 + [1, INF, INF, -1] + [INF] * 4


def test_a_paid_step_is_bounded_where_no_loop_can_be_kept_up():
    rover = Rover(slip=0.5, step_reward=1, left_reward=0, right_reward=0)
    assert_allclose(best(rover.model, 1), [0, 4, 6, 6, 4, 0])  # a fair walk lasts k (5 − k) steps


@pytest.mark.parametrize(("step", "value"), [(-1, -INF), (0, 0), (0.01, INF)])
def test_a_walled_in_start_and_a_policy_that_bumps_for_ever(step, value):
    assert_array_equal(optimal_q(grid("S#.G", step_reward=step), 1)[0], value)
    model = grid("S.G", slip=0, step_reward=step)
    assert policy_values(model, always(model, LEFT), 1).tolist() == [value, value, 1]


def test_resting_beats_a_losing_exit_and_may_be_worth_a_price():
    assert optimal_q(grid("SL", slip=0), 1)[0].tolist() == [0, -1, 0, 0]
    model = written([[(1, 1, -2)], [(1, None, -3)]], [[(1, 1, 0)], [(1, 1, -1)]])
    assert optimal_q(model, 1).tolist() == [[-2, -3], [0, -1]]


def test_a_gamble_between_both_infinities_is_not_nan():
    model = written([[(0.5, 1, 0), (0.5, 2, 0)]], [[(1, 1, 1)]], [[(1, 2, -1)]])
    assert best(model, 1).tolist() == [INF, INF, -INF]


def test_backup_ignores_infinities_that_cannot_be_reached():
    model = written([[(1, 0, 1), (0, 1, 0)], [(1, None, 2)]], [[(1, TO_START, 3)], [(1, 1, 4)]])
    assert backup(model, np.array([10, -INF]), 0.5).tolist() == [[6, 2], [8, -INF]]
    assert backup(model, np.array([INF, -INF]), 0).tolist() == [[1, 2], [3, 4]]


def test_a_policy_that_takes_astronomically_long_is_still_very_bad():
    model = grid(" ".join(["." * 60] * 59 + ["S" + "." * 58 + "G"]), step_reward=-0.04)
    policy = 0.9 * always(model, LEFT) + 0.025
    assert model.start_value(policy_values(model, policy, 1)) < -1e9


@pytest.fixture
def long_maps(monkeypatch):
    """A straight corridor stands in for the longest path that a maze can wind."""
    monkeypatch.setattr("simulator.worlds.gridmap.LARGEST_SIDE", 20_000)


@pytest.mark.usefixtures("long_maps")
def test_tiny_values_keep_their_digits_and_order_the_actions():
    q = optimal_q(grid("S" + "." * 1999 + "G", slip=0.2), 0.9)[:-1]
    chunk = 0.9 * 0.8 / (1 - 0.9 * 0.2)
    assert_allclose(q[:, RIGHT], chunk ** np.arange(2000, 0, -1), rtol=1e-9)
    assert_array_equal(q.argmax(axis=1), RIGHT)


# Slipping wastes that share of the moves; always slipping is a fair walk of n (n + 1) steps.
@pytest.mark.parametrize(("slip", "steps"), [(0, 10_000), (0.2, 12_500), (1, 10_000 * 10_001)])
@pytest.mark.usefixtures("long_maps")
def test_a_path_of_ten_thousand_cells(slip, steps):
    model = grid("S" + "." * 9999 + "H", slip=slip, step_reward=-1)
    assert best(model, 1)[0] == pytest.approx(-steps, rel=1e-8)
