"""What the window says of an exit, of a bandit and of an episode's end, for policy agents."""

import pytest

from simulator import Run


def test_an_exit_is_no_choice_to_clip():
    run = Run("rover", "ppo", rollout=32, clip=0.01)
    run.train(steps=38)
    moves = run.learner.clipping().moves
    inside = (moves.batch.states[:, 0] > 0) & (moves.batch.states[:, 0] < 5)
    assert 0 < inside.sum() < 32 and not moves.clipped[~inside].any()
    assert moves.share_clipped == moves.clipped[inside].mean() > 0
    assert run.action_probabilities(0).tolist() == [1, 0]


def test_ppo_on_a_bandit_has_no_future():
    (terms,) = Run("bandit", "ppo").step().equation.lines
    assert [term.symbol for term in terms[:4]] == ["advantage", "=", "r", "−"] and len(terms) == 5


def test_the_story_says_which_move_the_equation_is_about():
    run, moves = Run("rover", "reinforce"), 1
    while not (step := run.step()).ending:
        moves += 1
    assert f"all {moves} moves. Below is the first" in step.story


def test_the_critics_tiles_add_up_to_its_new_value():
    run = Run("mountain-car", "actor-critic")
    step = [run.step() for _ in range(3)][-1]
    assert sum(step.tiles.after) == pytest.approx(run.learner.policy().learned_v([step.state])[0])


def test_next_minibatch_goes_on_until_the_batch_is_full(open_window):
    window = open_window("pendulum", "ppo", rollout=32)
    window.press("c")
    window.until(lambda: window.run.steps and not window.context.snapshot.playing)
    assert window.run.steps == 32


def test_a_training_step_with_one_action_speaks_of_v(open_window):
    window = open_window("mdp:random-walk", "dqn")
    window.click("Network")
    window.press("c")
    window.until(lambda: "3 Move the weights" in window.text() or "3 Weights" in window.text())
    window.click("3 Move the weights" if "3 Move the weights" in window.text() else "3 Weights")
    assert "V before" in window.text() and "Q before" not in window.text()
