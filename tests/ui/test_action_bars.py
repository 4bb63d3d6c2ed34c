"""The bars, the sentence and the equation tell of the same step."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simulator import Run
from simulator.evaluation.rollout import Rollout
from simulator.ui.panels.action_bars import bars_at, q_decimals

EAGER = {"warm_up": 1, "update_every": 1, "batch": 4, "width": 8, "alpha": 0.05}
RUNS = [
    ("rover", "q-learning", {"slip": 0.2}),
    ("gridworld", "expected-sarsa", {"planning_steps": 3}),
    ("gridworld:cliff", "sarsa", {"trace_decay": 0.8}),
    ("gym:FrozenLake-v1", "sarsa", {"initial_q": 1}),
    ("pendulum", "q-learning", {}),
    ("rover", "dqn", EAGER),
    ("lander", "dqn", EAGER),
    ("helicopter", "dqn", EAGER | {"network_shape": "one-q"}),
]


def check(world, step, q):
    """`q` is the agent's row for the step's state, read before the step was taken."""
    state = world.state_of(step.state)
    bars = bars_at(world, state, step.before, step)
    (taken,) = [bar for bar in bars if bar.taken]
    assert taken.value == pytest.approx(step.old, rel=1e-4, abs=1e-5)
    if world.is_exit(state):
        assert [bar.name for bar in bars] == ["exit"] and "took the exit" in step.story
        return taken
    assert [bar.value for bar in bars] == pytest.approx(list(q))
    assert world.actions[taken.action].past in step.story
    highest = [bar for bar in bars if bar.value == max(each.value for each in bars)]
    assert [bar for bar in bars if bar.best] in (highest, [])
    if "best guess" in step.story:
        assert highest == [taken]
    if "tie" in step.story:
        assert taken in highest and len(highest) > 1
    return taken


@pytest.mark.parametrize(("world", "agent", "chosen"), RUNS)
@settings(max_examples=3, deadline=None)
@given(seed=st.integers(0, 1000), epsilon=st.sampled_from([0.0, 0.3]))
def test_the_bars_are_what_the_action_was_chosen_by(world, agent, chosen, seed, epsilon):
    run = Run(world, agent=agent, seed=seed, epsilon=epsilon, **chosen)
    for number in range(25):
        policy = run.learner.policy()
        step = run.step(0 if number % 7 == 6 else None)
        state = run.world.state_of(step.state)
        taken = check(run.world, step, policy.q_at(state))
        assert taken.after == pytest.approx(run.learner.policy().q_at(state)[taken.action])

    policy = run.learner.policy()
    demonstration = Rollout(run.world, 0.9, 100, np.random.default_rng(seed))
    for _ in range(6):
        q = policy.q_at(demonstration.state)
        assert check(run.world, demonstration.step(policy, ""), q).after is None


def test_sarsa_says_when_an_update_has_overturned_its_choice():
    run = Run("gridworld:cliff", agent="sarsa", epsilon=0)
    assert any("before the last update" in run.step().story for _ in range(100))


def test_a_planner_shows_the_state_that_it_works_on():
    run = Run("gridworld", agent="value-iteration")
    for _ in range(25):
        step = run.step()
        bars = bars_at(run.world, step.state, step.before, step)
        assert [bar.value for bar in bars if bar.taken] == [step.new]


def test_a_curve_over_actions_is_kept_as_it_was():
    run = Run("linear")
    steps = [run.step() for _ in range(30)]
    for step in steps:
        assert step.before.q_over(step.action)[0] == pytest.approx(step.old)
        assert step.choice != "greedy" or step.before.greedy == step.action[0]


def test_there_are_digits_enough_to_see_which_is_best():
    assert q_decimals([10.0, 52.31, 52.34]) == 2


def test_driving_by_hand(open_window):
    window = open_window("rover", alpha=0.5)
    window.click("act right")
    while not window.ui.find("act exit"):
        window.click("act right")
    text = window.text()
    assert "CHOICE AT STATE 5" in text and "Next, from state 6" in text
    assert not window.ui.find("act left")
    window.click("act exit")
    assert "CHOICE AT STATE 6" in window.text() and not window.ui.find("bar right")
    assert "new Q" in window.text() and "exit 20.0 0.0" in window.text()
