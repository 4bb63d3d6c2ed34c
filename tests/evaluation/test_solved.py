"""Solved, on finite worlds, against exact fractions and plain linear algebra."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from maps import layouts, naive_q

from simulator import Run
from simulator.evaluation.greedy import evaluate_policy
from simulator.learners.table.estimate import TableEstimate
from simulator.run.setup import set_up
from simulator.worlds.gridmap import Cell
from simulator.worlds.gridworld.world import Gridworld
from simulator.worlds.presets import presets_of

GRIDS = [each.name for each in presets_of("gridworld")]
SURE = [f"gridworld:{name}" for name in ("cliff", "windy", "maze", "four-rooms", "random-maze")]
GAMMAS = [0, 0.001, 0.1, 0.5, 0.7, 0.9, 0.99, 0.99995, 1]


def evaluation_of(world, gamma, actions):
    q = np.eye(len(world.actions))[actions]
    return evaluate_policy(world, TableEstimate(q, q), gamma, 0, 0)


def shortest_way(model):
    """In a world of sure moves, an action for each state that heads for the end by no cliff."""
    distance = np.full(model.size, np.inf)
    there, ends = model.next_state[:, :, 0], model.terminated[:, :, 0]
    for _ in range(model.size):
        steps = 1 + np.where(ends, 0, np.where(there < 0, np.inf, distance[there]))
        distance = steps.min(axis=1)
    return steps.argmin(axis=1)


def chain(model, actions):
    """P among the states, the chance of ending, and the expected reward, under these actions."""
    moves, ending, rewards = np.zeros((model.size, model.size)), *np.zeros((2, model.size))
    for state, action in enumerate(actions):
        for chance, there, reward, ends in zip(*(a[state, action] for a in model[:4]), strict=True):
            rewards[state] += chance * reward
            if ends:
                ending[state] += chance
            else:
                places = model.starts if there < 0 else [there]
                moves[state, places] += chance / len(places)
    return moves, ending, rewards


def arrival(model, actions):
    """From each start, the chance of an end within 500 steps."""
    moves, ending, _ = chain(model, actions)
    chance = np.zeros(model.size)
    for _ in range(500):
        chance = ending + moves @ chance
    return chance[model.starts]


def quickest(model, allowed):
    """For each state, the allowed action that leads soonest to an end."""
    worth = np.zeros(model.size)
    for _ in range(200):
        later = np.append(worth, worth[model.starts].mean())[model.next_state]
        q = (model.probability * np.where(model.terminated, 1, 0.99 * later)).sum(axis=2)
        q = np.where(allowed, q, -1)
        worth = q.max(axis=1)
    return q.argmax(axis=1)


def value(model, actions, gamma):
    moves, _, rewards = chain(model, actions)
    return np.linalg.solve(np.eye(model.size) - gamma * moves, rewards)[model.starts].mean()


@pytest.mark.parametrize("gamma", GAMMAS)
@pytest.mark.parametrize("name", SURE)
def test_the_shortest_way_is_solved_and_stopping_short_is_not(name, gamma):
    world = set_up(name, None, 0, {"gamma": gamma}).world
    model, best = world.model, shortest_way(world.model)
    assert evaluation_of(world, gamma, best).solved
    state, turned = model.starts[0], 0
    while not model.terminated[state, best[state], 0]:
        for action in range(4):
            astray = best.copy()
            astray[state] = action
            at_either_end = turned < 3 or model.terminated[state].any()
            if at_either_end and not arrival(model, astray).any():
                assert not evaluation_of(world, gamma, astray).solved
                turned += 1
        state = model.next_state[state, best[state], 0]
    assert turned


@pytest.mark.parametrize("gamma", GAMMAS[:-2])
@pytest.mark.parametrize("name", GRIDS)
def test_no_preset_is_solved_before_it_has_learned(name, gamma):
    # At γ = 0 a walk at random can be best, and on a small map it soon ends.
    assert not Run(name, gamma=gamma).solved() or (gamma == 0 and name not in SURE)


@pytest.mark.parametrize("gamma", [0.1, 0.5, 0.9])
def test_a_detour_counts_though_the_return_hardly_shows_it(gamma):
    world = set_up("gridworld:cliff", None, 0, {"gamma": gamma}).world
    by_the_top = np.zeros((4, 12), int)
    by_the_top[0], by_the_top[:, -1] = 1, 2
    evaluation = evaluation_of(world, gamma, by_the_top.ravel())
    assert evaluation.grade == pytest.approx(-sum(Fraction(gamma) ** n for n in range(17)))
    assert not evaluation.solved and not evaluation.lost


@pytest.mark.parametrize(("name", "solved"), [("rover", True), ("gridworld:four-rooms", False)])
def test_where_time_costs_nothing_a_short_ramble_passes_and_a_long_one_does_not(name, solved):
    run = Run(name, "value-iteration", gamma=1)
    run.train(episodes=100)
    assert run.solved() is solved


def test_a_cliff_walk_that_times_out_is_not_solved():
    run, arrived = Run("gridworld:cliff", gamma=0.5), []
    for _ in range(30):
        run.train(300)
        actions = run.learner.estimate().values.argmax(axis=1)
        arrived.append(arrival(run.world.model, actions).all())
        assert arrived[-1] or not run.solved()
    run.train(20_000)
    assert not arrived[0] and run.solved()


def test_one_start_of_many_that_never_arrives_is_enough_to_fail():
    world = set_up("rover", None, 0, {"length": 30}).world
    actions = (np.arange(30) > 15).astype(int)
    assert evaluation_of(world, 0.5, actions).solved
    actions[14] = 1
    assert evaluation_of(world, 0.5, actions)[2::4] == (False, True)


def test_a_good_policy_is_solved_where_gains_and_costs_cancel(tmp_path):
    (path := tmp_path / "map.txt").write_text("9.999 . S . 10")
    world = set_up(path, None, 0, {"gamma": 1, "step_reward": -5}).world
    left, right = (evaluation_of(world, 1, np.full(5, action)) for action in (3, 1))
    assert (left.grade, right.grade) == pytest.approx((-0.001, 0))
    assert left.solved and right.solved
    assert not evaluation_of(world, 1, np.full(5, 0)).solved


def test_where_ending_is_worth_just_what_going_on_is_both_are_solved(tmp_path):
    (path := tmp_path / "map.txt").write_text("S . 10")
    world = set_up(path, None, 0, {"gamma": 0.95, "step_reward": 0.5}).world
    assert all(evaluation_of(world, 0.95, np.full(3, action)).solved for action in range(4))


@given(
    layouts(st.sampled_from([-10.0, -1.0, 0.0, 1.0, 10.0])),
    st.sampled_from([0.2, 0.5, 0.7, 0.9, 0.95]),
    st.sampled_from([0, 0, 0.2]),
    st.sampled_from([-1, -0.04, 0, 0.5]),
    st.sampled_from(["leaving", "arrival"]),
    st.integers(0, 1000),
)
def test_on_any_map_the_best_passes_and_the_lost_or_poor_fail(layout, gamma, slip, step, on, seed):
    values = {"gamma": gamma, "slip": slip, "step_reward": step, "reward_on": on, "edge_reward": 0}
    world, rng = Gridworld(layout, **values), np.random.default_rng(seed)
    model, q = world.model, np.zeros((layout.cells.size, 4))
    q[layout.cells.ravel() != Cell.WALL] = naive_q(layout, values)
    gaps = q.max(axis=1, keepdims=True) - q
    assume(not ((gaps > 1e-14) & (gaps < 1e-10)).any())  # too close for plain arithmetic to call
    ties = gaps < 1e-12
    bests = [(ties * rng.uniform(1, 2, q.shape)).argmax(axis=1) for _ in range(12)]
    arrivals = np.array([arrival(model, each) for each in bests])
    # Of equally good policies some may dawdle, but not the quickest.
    assert evaluation_of(world, gamma, quickest(model, ties)).solved
    best, size = value(model, bests[0], gamma), np.abs(model.reward).max() / (1 - gamma)
    for share in (0.1, 0.3, 1):
        other = np.where(rng.random(len(q)) < share, rng.integers(4, size=len(q)), bests[0])
        evaluation, worth = evaluation_of(world, gamma, other), value(model, other, gamma)
        assert evaluation.grade == pytest.approx(worth, abs=1e-9)
        never = (arrival(model, other) == 0) & (arrivals.min(axis=0) > 0.5)
        indifferent = step >= 0 and abs(worth - best) < 1e-12
        if (never.any() and not indifferent) or worth < best - 0.01 * size - 1e-9:
            assert not evaluation.solved
