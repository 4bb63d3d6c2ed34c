import numpy as np
import pytest
from reference import BERKELEY_V, ROVER_Q

from simulator import QscopeError, Run
from simulator.evaluation.answers import answer, greedy_path
from simulator.evaluation.exact_solution import solve
from simulator.worlds.gridmap import Cell

PLANNERS = ["value-iteration", "policy-iteration"]


@pytest.mark.parametrize("each_step", ["sweep", "backup"])
@pytest.mark.parametrize("agent", PLANNERS)
def test_planners_converge_to_the_published_values(agent, each_step):
    grid = Run("gridworld", agent, each_step=each_step)
    grid.train(episodes=10_000)
    assert grid.learner.settled
    values = grid.learner.estimate().state_values(grid.world.states)
    assert values == pytest.approx(BERKELEY_V, abs=1e-4)

    rover = Run("rover", agent, each_step=each_step, slip=0.4)
    rover.train(steps=10**9)
    assert [rover.q_values(state).tolist() for state in "2345"] == [
        pytest.approx(row, abs=0.005) for row in ROVER_Q[0.5, 0.4]
    ]


@pytest.mark.parametrize("agent", PLANNERS)
def test_a_planner_with_no_discount_finds_the_cliff_path(agent):
    run = Run("gridworld:cliff", agent)
    run.train(steps=5000)
    assert run.q_values("3,0").max() == pytest.approx(-13)
    assert run.solved()


@pytest.mark.parametrize("agent", PLANNERS)
def test_single_steps_and_slices_plan_alike(agent):
    stepped, sliced = (Run("gridworld", agent, each_step="backup") for _ in range(2))
    for _ in range(3000):
        stepped.step()
    sliced.train(3000)
    assert np.array_equal(stepped.learner.q, sliced.learner.q)
    assert stepped.episodes == sliced.episodes


def test_the_bellman_sum_is_the_one_worked_by_hand():
    run = Run("gridworld", "value-iteration")
    run.train(2)
    step = run.step()
    # (0,1) going right: 0.8 to (0,2), worth 0.72 after two sweeps; up and down are blocked.
    assert str(step.equation).splitlines()[0] == "0.518 = 0.000 + 0.9 ( 0.8 · 0.720 + 0.2 · 0.000 )"
    assert (step.state, step.old, step.new) == (1, 0, pytest.approx(0.9 * 0.8 * 0.72))


def test_a_converged_planner_plans_again_after_a_change():
    run = Run("rover", "value-iteration")
    run.train(1000)
    run.set(gamma=0.9)
    run.train(1000)
    assert run.q_values("5") == pytest.approx([65.61, 36])


def test_a_planner_refuses_what_it_cannot_do():
    with pytest.raises(QscopeError, match="needs a finite world"):
        Run("pendulum", "value-iteration")
    with pytest.raises(QscopeError, match="takes no actions"):
        Run("rover", "value-iteration").step(0)


def test_the_best_action_depends_on_the_steps_left():
    world = Run("rover", gamma=0.9).world
    # From state 5 the far reward takes five steps to collect, and the near one two.
    assert answer(world, 0.9, None, 4).q[4] == pytest.approx([0.9**3 * 40, 36])
    assert answer(world, 0.9, None, 5).q[4] == pytest.approx([65.61, 36])
    assert greedy_path(world, 0.9, answer(world, 0.9, None, 4), 4).states == [4, 5, 5]
    assert greedy_path(world, 0.9, answer(world, 0.9, None, 5), 4).total == pytest.approx(65.61)


def test_the_uniform_policy_has_the_textbook_values():
    world = Run("gridworld:5x5").world
    values = answer(world, 0.9, np.full((25, 4), 0.25), None).v
    assert values[:5] == pytest.approx([3.31, 8.79, 4.43, 5.32, 1.49], abs=0.005)


def test_pairs_that_cannot_be_reached_are_not_held_against_the_agent():
    run = Run("gridworld:cliff")
    judged = solve(run.world, 1.0).judged.all(axis=1).reshape(4, 12)
    assert judged[:3].all()
    assert judged[3].tolist() == [True] + [False] * 11


@pytest.mark.parametrize("agent", ["q-learning", "dqn", "value-iteration"])
def test_an_agent_keeps_what_it_knew_through_a_resize(agent):
    run = Run("gridworld", agent)
    run.train(2000)
    known = {label: run.q_values(label) for label in ("0,0", "1,2", "2,1")}
    run.edit(run.world.layout.resized(5, 7).painted([(2, 3)], Cell.WALL))
    for label, q in known.items():
        assert run.q_values(label) == pytest.approx(q, abs=1e-6)
    run.train(2000)
    assert run.steps == 4000
