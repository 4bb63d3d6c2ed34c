"""The measures that are read from the agent, on the textbook's small MDPs."""

import numpy as np
import pytest

from simulator import Run
from simulator.run.setup import set_up
from simulator.session.many_runs.starts import Start
from simulator.sweep.batch import learn_seeds, learn_with
from simulator.sweep.many_runs import Comparison
from simulator.sweep.measures import measures_for
from simulator.sweep.trainer import Trainer


def plain_curve(world, agent, settings, episodes, measure):
    trainer = Trainer(set_up(world, agent, 0, settings), "episode", episodes, measure, False)
    return learn_with(trainer, [3], lambda: False).curves[0]


@pytest.mark.parametrize("agent", ["sarsa", "monte-carlo", "actor-critic"])
def test_the_random_walk_is_measured_by_its_rms_error(agent):
    run, states = Run("mdp:random-walk", agent, seed=3), np.arange(5)
    run.train(episodes=20)
    policy = run.learner.policy()
    values = policy.estimate.state_values(states) if policy.estimate else policy.learned_v(states)
    error = np.sqrt(np.mean((values - (states + 1) / 6) ** 2))
    assert plain_curve("mdp:random-walk", agent, {}, 20, None)[-1] == pytest.approx(error)


@pytest.mark.parametrize("agent", ["double-q", "reinforce"])
def test_a_wrong_start_is_going_left(agent):
    run, lefts = Run("mdp:max-bias", agent, seed=3), []
    while run.episodes < 30:
        if (step := run.step()).state == 0:
            lefts.append(100 * (run.world.actions[step.action].name == "left"))
    assert plain_curve("mdp:max-bias", agent, {}, 30, "wrong-start").tolist() == lefts


def test_q_learning_shows_the_maximisation_bias():
    setup = set_up("mdp:max-bias", "q-learning", 0, {"epsilon": 0.1, "alpha": 0.1})
    curve = learn_seeds(setup, range(1000), "episode", 300, "wrong-start").curves.mean(axis=0)
    assert (curve.max(), curve[-1]) == pytest.approx((94, 12), abs=2.5)


def test_preferences_are_not_measured_against_q():
    assert "distance" not in measures_for(set_up("rover", "reinforce", 0, {}))


def test_compared_features_keep_their_own_defaults():
    present = set_up("mountain-car", "sarsa", 0, {})
    start = Start(present.source, "sarsa", {}, present.defaults)
    compared = start.compared(Comparison(None, (("features", "bins"),)), present).setup()
    assert compared.values == set_up("mountain-car", "sarsa", 0, {"features": "bins"}).values
