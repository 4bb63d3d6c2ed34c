"""The card that walks through one training step."""

import re

from numpy.testing import assert_allclose

from simulator.common.words import fixed


def test_a_training_step_is_walked_through(open_window):
    window = open_window("gridworld", "dqn", warm_up=16, batch=12, width=8)
    window.click("Network")
    assert "has stored 0 steps to learn from, and will train after 16 more." in window.text()

    def go_on_to(step):
        window.click("next training")
        window.until(lambda: window.run.steps == step and not window.context.snapshot.playing)
        assert f"at step {step}" in window.text()

    go_on_to(16)
    assert "From the 16 steps that it remembers, 12 were drawn at random" in window.text()
    window.wheel("pairs", -2)
    assert "Rows 3–7 of" in window.text()

    step = window.run.inside.training_step
    window.click("2 Make targets", "pair 1")
    equation = step.equation(2)
    assert f"At step {step.record.serials[2] + 1} it" in window.text()
    assert f"target {equation.number(equation.lines[0][0])} =" in window.text()

    window.click("3 Move the weights")
    text = window.text()
    for title, q in zip(("Q before", "Q after"), step.q, strict=True):
        shown = re.search(rf"{title} (\S+)", text)[1]
        assert shown == fixed(q[2], len(shown.partition(".")[2]))
    unseen = (~window.run.estimate.visits(window.run.world.states).any(axis=1)).sum()
    assert f"even in {unseen} never visited" in text
    assert "a table: one cell" in text
    assert "changed by" in window.hover_text("change")

    window.click("4 Target network follows")
    assert "moved 20% of the way" in window.text()
    go_on_to(24)
    window.press("b")
    assert "at step 16" in window.text()


def test_fitted_lists_its_whole_training_set(open_window):
    sizes = {"warm_up": 40, "update_every": 40, "batches": 2, "batch": 8, "width": 8}
    window = open_window("pendulum", "dqn", recipe="fitted", **sizes)
    window.click("Network", "next training")
    window.until(lambda: window.run.steps == 40 and not window.context.snapshot.playing)
    for wanted in ("1 The training set", "Each of the 40 stored steps", "of 40: scroll", "3 Swap"):
        assert wanted in window.text()
    step = window.run.inside.training_step
    trained_on, listed = step.record, step.whole.record
    assert_allclose(listed.targets.targets[trained_on.serials], trained_on.targets.targets, 1e-4)
