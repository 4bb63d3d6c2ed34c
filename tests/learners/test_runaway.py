"""Layer norm keeps Q in bounds, and a run says so when its settings send Q beyond the rewards."""

import numpy as np
import pytest

from agents.network import Shape
from simulator import LearningStopped, Run

SMALL = {"width": 16, "batch": 16, "warm_up": 20, "update_every": 1, "alpha_schedule": "constant"}
WILD = SMALL | {"alpha": 0.5, "target_network": "none", "layer_norm": False}


def test_with_layer_norm_no_state_gets_a_huge_q():
    rng = np.random.default_rng(0)
    plain = Shape(8, (64, 64), 4)
    layers = plain.layers(plain.initial_weights(rng))
    far = rng.normal(scale=1e6, size=(100, 8)).astype(np.float32)
    weights, biases = layers[-1]
    most = 8 * np.linalg.norm(weights, axis=0) + np.abs(biases)  # 64 normalised sums have length 8
    assert (np.abs(plain._replace(layer_norm=True).outputs(layers, far)) <= most).all()
    assert np.abs(plain.outputs(layers, far)).max() > 1000 * most.max()


def test_it_stops_once_names_the_cause_and_then_goes_on_as_if_it_had_not(tmp_path):
    run = Run("gridworld", "dqn", **WILD)
    cause = "α = 0.5 is too large; no target network; no layer norm"
    with pytest.raises(LearningStopped, match=rf"at most ±0\. Likely cause: {cause}\."):
        run.train(200)
    run.save(tmp_path / "wild.qscope")
    run = Run.load(tmp_path / "wild.qscope")
    run.train(200 - run.steps)
    unstopped = Run("gridworld", "dqn", stop_runaway=False, **WILD)
    unstopped.train(200)
    assert np.array_equal(run.learner.agent.weights, unstopped.learner.agent.weights)


def test_with_no_discount_q_may_reach_what_an_episode_can_pay():
    run = Run("rover", "dqn", gamma=1, step_reward=100, max_steps=5, tau=1, replay=False)
    with pytest.raises(LearningStopped, match=r"±500\..*too closely; no replay; γ = 1 "):
        for _ in range(2000):
            run.place("3")
            run.step("right")
            run.step("left")


@pytest.mark.parametrize(
    "change", [{"gamma": 0}, {"left_reward": 0, "right_reward": 0}, {"left_reward": 1000}]
)
def test_a_live_change_of_rewards_or_gamma_is_no_runaway(change):
    run = Run("rover", "dqn", gamma=0.9, reward_scale=1, alpha=0.01, layer_norm=False, **SMALL)
    run.train(250)
    assert run.q_values(1).max() > 50
    run.set(**change)
    run.train(100)
    assert run.steps == 350
