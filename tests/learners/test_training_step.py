"""The latest training step, against torch's own layers and gradients, and through time."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from torch import nn

from simulator import Run
from simulator.run.timeline import Timeline

QUICK = {"warm_up": 30, "update_every": 6, "batch": 16, "width": 8}


def network_like(estimate):
    modules = []
    for weights, biases in estimate.layers:
        layer = nn.Linear(*weights.shape)
        layer.load_state_dict({"weight": torch.tensor(weights.T), "bias": torch.tensor(biases)})
        modules += [layer, nn.ReLU()]
    if estimate.shape.layer_norm:
        modules.insert(-3, nn.LayerNorm(estimate.shape.hidden[-1], elementwise_affine=False))
    return nn.Sequential(*modules[:-1])


def q_by(network, run, states):
    """In the network's own units."""
    inputs, count = torch.tensor(run.world.features(states)), len(run.world.actions)
    if run.settings["network_shape"] == "all-qs":
        return network(inputs)
    with_action = (
        torch.cat([inputs, each.expand(len(inputs), -1)], 1) for each in torch.eye(count)
    )
    return torch.cat([network(each) for each in with_action], 1)


def adam_step(network, shape, moments, alpha):
    count = moments["count"][0] + 1
    means, squares = (
        [torch.tensor(part.T) for layer in shape.layers(moments[name]) for part in layer]
        for name in ("mean", "square")
    )
    for own, mean, square in zip(network.parameters(), means, squares, strict=True):
        mean = mean.lerp(own.grad, 0.1) / (1 - 0.9**count)
        square = square.lerp(own.grad**2, 0.001) / (1 - 0.999**count)
        own -= alpha * mean / (square.sqrt() + 1e-8)


@pytest.mark.parametrize(
    ("world", "settings", "picker", "valuer"),
    [
        ("lander", QUICK | {"n_step": 3}, 0, 1),
        ("pendulum", QUICK | {"network_shape": "one-q", "picked_by": "target"}, 1, 1),
        ("gridworld", QUICK, 0, 1),
        ("rover", {"recipe": "online", "width": 8}, 1, 0),
    ],
)
def test_its_numbers_are_torchs(world, settings, picker, valuer):
    run = Run(world, "dqn", alpha=0.01, alpha_schedule="constant", **settings)
    taken = [run.step() for _ in range(59)]
    inside, values = run.learner.inside(), run.settings
    networks = trained, follower = network_like(inside.trained), network_like(inside.target)
    moments = {name: each.copy() for name, each in run.learner.agent.trainer.moments().items()}
    taken.append(run.step())
    step, scale, gamma = run.learner.inside().training_step, values["reward_scale"], values["gamma"]
    batch = step.record.batch
    assert step.record.step == 60

    targets = []
    for row, serial in enumerate(step.record.serials):
        moves = taken[serial : serial + (values["n_step"] if values["replay"] else 1)]
        moves = moves[: next((at + 1 for at, each in enumerate(moves) if each.ending), None)]
        assert_allclose(batch.states[row], np.ravel(moves[0].state), 1e-6)
        target = sum(gamma**power * each.reward for power, each in enumerate(moves))
        if not batch.terminated[row]:
            after = [q_by(each, run, batch.next_states[[row]])[0] for each in networks]
            target += gamma ** len(moves) * after[valuer][after[picker].argmax()].item() / scale
        targets.append(target)
        assert step.equation(row).lines[0][0].value == pytest.approx(target, abs=1e-4)

    def q_of(network):
        return q_by(network, run, batch.states)[range(len(targets)), batch.actions]

    measure = nn.MSELoss() if values["loss"] == "squared" else nn.HuberLoss()
    wanted, before = torch.tensor(targets).float() * scale, q_of(trained)
    probes = batch.next_states
    v_before = q_by(trained, run, probes).max(1).values
    old = [each.detach().clone() for each in trained.parameters()]
    loss = measure(before, wanted)
    loss.backward()
    with torch.no_grad():
        adam_step(trained, inside.trained.shape, moments, 0.01)
        follower_before = q_of(follower)
        for own, was, now in zip(follower.parameters(), old, trained.parameters(), strict=True):
            own.copy_(own.lerp(now, values["tau"]) if values["replay"] else was)
        rise = q_by(trained, run, probes).max(1).values - v_before
        assert_allclose(step.q, torch.stack([before, q_of(trained)]) / scale, atol=1e-4)
        assert_allclose(
            step.target_q, torch.stack([follower_before, q_of(follower)]) / scale, atol=1e-4
        )
        assert_allclose(step.loss, [loss, measure(q_of(trained), wanted)], 1e-3)
        assert_allclose(step.trained.in_values(probes), rise / scale, atol=1e-4)


def test_an_exit_trains_every_action_toward_its_reward():
    run = Run("rover", "dqn", recipe="online")
    run.place("1")
    run.step("right")
    record = run.learner.inside().training_step.record
    assert record.batch.actions.tolist() == [0, 1]
    assert record.targets.targets.tolist() == [100, 100]


def numbers(run):
    step = run.learner.inside().training_step
    lines = [str(step.equation(row)) for row in range(3)]
    return step.record.step, step.number, step.loss, np.array(step.target_q).tolist(), lines


def test_it_is_the_same_after_going_back_forking_and_opening_a_file(tmp_path):
    timeline = Timeline(run := Run("gridworld", "dqn", **QUICK))
    timeline.advance(62)
    then = numbers(run)
    run.change({"gamma": 0.5})  # the step keeps the γ that it was taken with
    timeline.checkpoint()
    run.save(tmp_path / "run.qscope")
    fork = timeline.copy()
    timeline.advance(20)
    assert numbers(run) != then
    timeline.jump_toward(63)
    timeline.replay_toward(63, 1)
    assert numbers(run) == numbers(fork.run) == numbers(Run.load(tmp_path / "run.qscope")) == then


def test_fitted_makes_targets_with_the_old_network_and_swaps_in_the_new():
    run = Run("rover", "dqn", recipe="fitted", batches=4, **QUICK)
    run.train(35)
    old = run.learner.policy()
    run.train(1)
    step = run.learner.inside().training_step
    batch = step.record.batch
    follows = old.q(batch.next_states).max(axis=1) * ~batch.terminated
    assert_allclose(step.record.targets.targets, batch.rewards[:, 0] + 0.5 * follows, 1e-6)
    assert_array_equal(step.target_q, step.q)
