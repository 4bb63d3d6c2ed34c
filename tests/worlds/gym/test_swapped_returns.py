"""An environment whose `terminated` is not a truth value."""

import gymnasium
import numpy as np
import pytest

from simulator import QscopeError, Run


class Returns(gymnasium.Env):
    observation_space = action_space = gymnasium.spaces.Discrete(2)

    def __init__(self, second, third):
        self.pair = second, third

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        return 1, *self.pair, False, {}


@pytest.mark.parametrize("pair", [(False, -0.5), (False, 1.0), (np.False_, 1), (0.0, 7)])
def test_a_reward_in_the_place_of_terminated_is_refused(pair):
    with pytest.raises(QscopeError, match=r"terminated = .*qscope check"):
        Run(Returns(*pair)).train(5)


@pytest.mark.parametrize("flag", [True, np.True_, 1, np.array(True)])
def test_any_truth_value_ends_an_episode(flag):
    run = Run(Returns(2.0, flag))
    run.train(5)
    assert run.episodes == 5
