"""A learner with no Q and no ε is evaluated, put back and saved like any other."""

import math

import gymnasium
import numpy as np
import pytest
from actor_critic import SMALL_CRITIC
from saved_runs import go_to, same

from simulator import QscopeError, Run
from simulator.evaluation.greedy import evaluate_policy
from simulator.evaluation.rollout import Rollout, viewing_rng
from simulator.evaluation.slices import slice_through
from simulator.learners import AGENTS
from simulator.run.saving import storage
from simulator.run.saving.saved import Notes
from simulator.run.timeline import Timeline


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(AGENTS, "small-critic", SMALL_CRITIC)


def trained(world, steps, **settings):
    run = Run(world, "small-critic", **settings)
    run.train(steps)
    return run


def test_what_needs_q_or_epsilon_is_refused_and_not_logged():
    run = trained("rover", 10)
    with pytest.raises(QscopeError, match="Small critic has no Q values"):
        run.q_values("5")
    with pytest.raises(QscopeError, match="Small critic has no falling ε"):
        run.explore_again()
    assert (run.log, run.marks) == ([], ())


def test_it_solves_a_corridor(tmp_path):
    (path := tmp_path / "corridor.txt").write_text("slip = 0\nstep_reward = 0\nS . 1\n")
    run = trained(path, 2000)
    assert run.solved()
    assert run.policy()(0) == run.world.actions.number("right")
    evaluation = evaluate_policy(run.world, run.learner.policy(), 0.9, 0, run.steps)
    assert (evaluation.means["discounted"], evaluation.predicted) == (pytest.approx(0.81), None)


@pytest.mark.parametrize("world", ["gridworld", "pendulum"])
def test_it_goes_back_and_resumes_from_a_file(world, tmp_path):
    run = trained(world, 200)
    run.set(gamma=0.8, alpha=0.05)
    run.train(100)
    run.save(tmp_path / "run.qscope")
    line = Timeline(Run.load(tmp_path / "run.qscope"))
    go_to(line, 150)
    same(line.run, trained(world, 150))
    run.train(50)
    go_to(line, 300)
    line.advance(50)
    same(line.run, run)


def test_it_is_demonstrated_sliced_and_played_in_a_continuous_world():
    run = trained("pendulum", 300)
    policy = run.learner.policy()
    step = Rollout(run.world, 0.9, 10, viewing_rng(0)).step(policy, "A demonstration.")
    assert math.isnan(step.td_error) and step.equation.remark == "A demonstration."
    cut = slice_through(run.world, policy, run.world.state_of(run.state), (0, 1))
    assert cut.q is None and cut.known.all()
    assert np.array_equal(cut.chosen[3, 5], policy.choices([cut.states[3, 5]])[0])
    assert run.solved() and not trained("pendulum", 0).solved()
    env, act = gymnasium.make("qscope/Pendulum-v0"), run.policy()
    observation, fell, timed_out = env.reset(seed=0)[0], False, False
    while not (fell or timed_out):
        observation, _, fell, timed_out, _ = env.step(act(observation))
    assert not fell


def test_its_evaluations_are_saved_without_a_prediction(tmp_path):
    run, path = trained("rover", 100), tmp_path / "run.qscope"
    evaluation = evaluate_policy(run.world, run.learner.policy(), 0.5, 0, run.steps)
    run.save(path)
    saved, notes = storage.read(path), Notes([evaluation], np.array([[1.0, 2.0]]), evaluation)
    storage.write(path, saved._replace(run=saved.run._replace(notes=notes)))
    evaluations, distances, best = Run.load(path).notes
    assert (evaluations, distances.tolist(), best) == ([evaluation], [[1, 2]], evaluation)


def test_a_map_that_the_learner_refuses_leaves_the_run_as_it_was(monkeypatch):
    def refuse(*_):
        raise QscopeError("this agent cannot learn on a map")

    run = trained("gridworld", 50)
    monkeypatch.setattr(run.learner, "remap", refuse)
    with pytest.raises(QscopeError, match="cannot learn on a map"):
        run.edit(run.world.layout.resized(6, 7))
    run.train(50)
    same(run, trained("gridworld", 100))
    assert (run.world.layout.shape, run.log) == ((3, 4), [])
