"""The frozen look inside DQN, and resizing the buffer that it shows."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from simulator import Run
from simulator.learners.dqn.inside import SAMPLE
from simulator.learners.inside import MEAN_Q, STEP


def test_a_table_has_no_inside():
    assert Run("rover", "q-learning").learner.inside() is None


def test_it_and_the_differences_load_without_torch():
    code = (
        "import sys, simulator.learners.dqn.inside, simulator.learners.dqn.recipes;"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_an_empty_buffer_shows_nothing():
    run = Run("gridworld", "dqn", target_network="none")
    inside = run.learner.inside()
    assert (inside.target, inside.stored, inside.training.shape) == (None, 0, (0, 3))
    run.train(300)
    run.set(slip=0.5)
    for each in (inside, run.learner.inside()):
        assert len(each.td_errors) == len(each.in_batch) == len(each.ages) == 0


def test_the_sample_is_bounded_stable_and_holds_the_latest_batch():
    run = Run("rover", "dqn", buffer=5000, update_every=100, batch=50)
    regular = set()
    for _ in range(9):
        run.train(800)
        inside, batch = run.learner.inside(), set(run.learner.agent.latest_batch.tolist())
        assert len(inside.serials) <= SAMPLE + 50
        assert set(inside.serials[inside.in_batch]) == batch
        assert inside.ages.max() < inside.stored <= inside.capacity == 5000
        old = inside.serials[~inside.in_batch & (inside.ages >= 800)]
        assert set(old) <= regular  # points only thin out; none appears among old ones
        regular = set(inside.serials)


def test_serials_name_the_steps_through_resizing_and_clearing():
    run, steps = Run("rover", "dqn", buffer=100, epsilon=1), []
    changes = [{}, {"buffer": 400}, {"buffer": 120}, {"slip": 0.1}, {"replay": False}]
    for change, stored in zip([*changes, {"replay": 1}], [100, 210, 120, 110, 1, 111], strict=True):
        run.set(**change)
        steps += [run.step() for _ in range(110)]
        inside = run.learner.inside()
        assert inside.ages.tolist() == list(range(stored))[::-1]
        assert inside.states[:, 0].tolist() == [steps[each].state for each in inside.serials]
        assert inside.actions.tolist() == [steps[each].action for each in inside.serials]


@pytest.mark.parametrize("loss", ["squared", "huber"])
def test_its_errors_and_losses_are_those_the_agent_trains_on(loss):
    run = Run("pendulum", "dqn", n_step=3, loss=loss, reward_scale=0.7, warm_up=100)
    run.train(200)
    inside, agent = run.learner.inside(), run.learner.agent
    batch = inside.transitions
    errors = agent.targets(batch).targets - agent.q(batch.states)[np.arange(200), batch.actions]
    real_loss = agent.train_on(batch, agent.targets(batch), alpha=0).loss
    run.train(100)  # what is worked out later is still of the moment it was taken
    assert_allclose(inside.td_errors, errors, atol=1e-4)
    assert (0.7 * abs(errors) > 1).any() and (0.7 * abs(errors) < 1).any()
    equations = [inside.explain(index)[1] for index in range(200)]
    assert_array_equal([each.td_error for each in equations], inside.td_errors)
    assert np.mean([each.lines[1][0].value for each in equations]) == pytest.approx(real_loss, 1e-4)


def test_the_training_log_merges_updates_and_is_in_world_units():
    run = Run("rover", "dqn", epsilon=1, update_every=1)
    run.train(1500)
    inside = run.learner.inside()
    assert len(inside.training) < 600
    assert (np.diff(inside.training[:, STEP]) > 0).all()
    stored_q = inside.trained.q(inside.states)[np.arange(1500), inside.actions]
    rows = 1 + run.world.exits[inside.states[:, 0].astype(int)]  # an exit trains both actions
    mean_q = np.average(stored_q, weights=rows)
    assert inside.training[-20:, MEAN_Q].mean() == pytest.approx(mean_q, rel=0.1)
