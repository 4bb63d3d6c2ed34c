"""What a network offers to be drawn, against the same network built from torch's own layers."""

import numpy as np
import pytest
import torch

from agents.network import Shape
from simulator.learners.dqn.estimate import NetworkEstimate

REWARD_SCALE, ACTION = 0.1, 2
STATES = np.random.default_rng(1).normal(size=(7, 5)).astype(np.float32)


@pytest.fixture(params=[(), (1,), (16, 16), (9, 9, 9, 9)], ids=str)
def hidden(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["plain", "layer norm"])
def layer_norm(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["all-qs", "one-q"])
def network(request, hidden, layer_norm):
    shape = Shape(5, hidden, 3, request.param, layer_norm)
    weights = 3 * shape.initial_weights(np.random.default_rng(0))
    return NetworkEstimate(shape, shape.layers(weights), lambda rows: 2 * rows, REWARD_SCALE)


def in_torch(network, states, action):
    """Its linear layers, what each was given and gave, and Q of the action."""
    signal = torch.tensor(2 * states)
    if network.action_is_input:
        signal = torch.hstack([signal, torch.eye(3)[action].expand(len(states), 3)])
    linears, given, sums = [], [], []
    for weights, biases in network.layers:
        linears.append(torch.nn.Linear(*weights.shape))
        linears[-1].load_state_dict(
            {"weight": torch.tensor(weights.T), "bias": torch.tensor(biases)}
        )
        given.append(signal)
        sums.append(linears[-1](signal))
        signal = sums[-1]
        if network.shape.layer_norm and len(sums) == len(network.shape.hidden):
            # torch's own values, with the gradient that holds the divisor fixed.
            spread = (signal.var(1, correction=0, keepdim=True) + 1e-5).sqrt().detach()
            fixed = (signal - signal.mean(1, keepdim=True)) / spread
            normed = torch.nn.LayerNorm(signal.shape[1])(signal)
            signal = normed.detach() + (fixed - fixed.detach())
        signal = torch.nn.ReLU()(signal)
    return (
        linears,
        given,
        sums,
        sums[-1][:, 0 if network.action_is_input else action] / REWARD_SCALE,
    )


def assert_same(ours, theirs):
    for mine, other in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(mine, other.detach().numpy(), rtol=1e-4, atol=1e-4)


def test_activations_and_q_are_torchs(network):
    seen = network.activations(STATES, ACTION)
    _, given, sums, _ = in_torch(network, STATES, ACTION)
    assert_same([seen.inputs, *seen.hidden], given)
    assert_same(seen.sums, sums[:-1])
    last = sums[-2:-1] if network.shape.layer_norm else []
    assert_same(seen.normalised.values(), [torch.nn.LayerNorm(s.shape[1])(s) for s in last])
    assert_same(seen.outputs.T, [in_torch(network, STATES, action)[3] for action in range(3)])
    assert np.array_equal(seen.outputs, network.q(STATES))


def test_a_contribution_is_a_weight_times_its_gradient(network):
    for state in STATES:
        linears, _, _, q = in_torch(network, state[None], ACTION)
        q.sum().backward()
        parts = network.contributions(state, ACTION)
        assert_same(parts, [(each.weight * each.weight.grad).T for each in linears])
        # With the biases' parts, the paths from the inputs add up to Q itself.
        biases = sum((each.bias * each.bias.grad).sum().item() for each in linears)
        assert parts[0].sum() + biases == pytest.approx(q.item(), abs=1e-3)
