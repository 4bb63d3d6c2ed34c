"""The learning curve, by step and by episode, against episodes counted one by one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import Run
from simulator.analysis.axis import STEPS, axis_of
from simulator.analysis.curves import DISCOUNTED_RETURN, RETURN, Stretch, split_at, stretches
from simulator.engine.history import NEWEST, Progress, Record, count_episode, new_history
from simulator.ui.toolkit.canvas import Canvas
from simulator.ui.toolkit.plot import Plot

CURVE = "curve of Discounted return"


def record_of(lengths):
    """Each step costs 1."""
    history, progress = new_history(), Progress()
    for length in lengths:
        progress = progress._replace(steps=progress.steps + length, length=length, total=-length)
        progress = count_episode(history, progress, 0)
    return Record.of(history, progress)


def curve_of(record, by_episode, measure=RETURN):
    axis = axis_of(record, by_episode)
    (part,) = stretches(record, (), measure, (0, float(axis.place(record.last_step))), False, axis)
    return part


@pytest.mark.parametrize("by_episode", [False, True])
def test_one_long_episode_counts_as_one(by_episode):
    """About 6% of 2,000 episodes are in the mean, though the last fills 6% of the steps."""
    last = curve_of(record_of([10] * 2000 + [1300]), by_episode).smooth[-1]
    assert last == pytest.approx(-(1300 + 10 * 124) / 125, abs=2)


@pytest.mark.parametrize("by_episode", [False, True])
def test_on_the_cliff_sarsa_ends_above_q_learning(by_episode):
    for agent, expected in (("sarsa", -27), ("q-learning", -50)):
        ends = []
        for seed in range(12):
            run = Run("gridworld:cliff", agent, seed, epsilon=0.1, alpha=0.5)
            if compile_loop := run.speed_up():
                compile_loop()
            run.advance(12_000)
            ends.append(curve_of(run.record, by_episode).smooth[-20:].mean())
        assert np.mean(ends) == pytest.approx(expected, abs=5)


@given(st.lists(st.integers(1, 500), min_size=1, max_size=60))
def test_each_episode_lies_at_its_number(lengths):
    axis, ends = axis_of(record_of(lengths), True), np.cumsum(lengths)
    assert axis.place(ends).tolist() == list(range(1, len(ends) + 1))
    assert [axis.step(number + 0.3) for number in range(len(ends) + 1)] == [0, *ends]
    assert axis.place(ends[-1] + 7) == len(ends)
    part = curve_of(record_of(lengths), True)
    assert (part.steps.tolist(), (-part.values).tolist()) == (ends.tolist(), lengths)


def test_episodes_too_old_to_be_kept_singly_are_still_numbered():
    lengths = np.random.default_rng(0).integers(1, 9, 3 * NEWEST)
    axis, numbers = axis_of(record_of(lengths.tolist()), True), np.arange(len(lengths)) + 1
    found = axis.place(lengths.cumsum())
    assert np.array_equal(found[-NEWEST // 2 :], numbers[-NEWEST // 2 :])
    assert np.abs(found - numbers).max() < 20


def test_no_line_leads_to_a_test_below_the_floor():
    values = np.array([-65375, -13, -15, -np.inf, -13])
    lines, below = split_at([Stretch(np.arange(5), values, values)], -100, STEPS)
    assert ([each.steps.tolist() for each in lines], below.tolist()) == ([[1], [2], [4]], [0, 3])


def drawn(window, monkeypatch, owner, method):
    """The arguments of each call in one redraw."""
    calls, real = [], getattr(owner, method)
    with monkeypatch.context() as patch:
        patch.setattr(owner, method, lambda *a, **k: (calls.append(a), real(*a, **k))[1])
        window.text()
    return calls


def cliff(open_window, steps=3000):
    window = open_window("gridworld:cliff", speed=4000, epsilon=0.1, alpha=0.5)
    window.play_until(lambda: window.run.steps > steps)
    window.click("span", "menu by episode")
    return window


def arrived(window):
    window.until(lambda: not window.context.expecting and "Replaying" not in window.text())


def test_a_click_goes_back_to_the_end_of_that_episode(open_window):
    window = cliff(open_window)
    end, ends = window.run.steps, window.run.record.episodes[:, 0]
    area = window.ui.find(CURVE).rect
    assert f"{len(ends)} episodes" in window.text()
    for share in (0.25, 0.75):  # the second lies in what is by then the future
        point = area.left + share * area.width, area.centery
        said = window.hover_text(point)
        window.click(point)
        arrived(window)
        assert window.run.episodes == pytest.approx(share * len(ends), abs=1.5)
        assert window.run.steps == ends[window.run.episodes - 1]
        assert f"After {window.run.episodes} episodes, at step {window.run.steps:,}" in said
    window.drag(area.center, (area.right + 5, area.centery))
    arrived(window)
    assert window.run.steps == end


def test_racers_and_marks_lie_at_their_own_episodes(open_window, monkeypatch):
    window = cliff(open_window)
    window.press("f")
    forked, steps = window.run.episodes, window.run.steps
    window.enter("epsilon", 0.5)
    window.play_until(lambda: window.run.steps > steps + 4000)
    run, theme, area = window.run, window.context.theme, window.ui.find(CURVE).rect
    assert run.rival.episodes > 1.3 * run.episodes

    def episode_at(x):
        return (x - area.left) / area.width * run.rival.episodes

    ends = {
        colour: episode_at(points[-1][0])
        for _, points, colour, *_ in drawn(window, monkeypatch, Canvas, "lines")
        if len(points) > 9 and area.inflate(2, 2).collidepoint(points[-1])
    }
    assert ends[theme.accent] == pytest.approx(run.episodes)
    assert ends[theme.rival] == pytest.approx(run.rival.episodes)
    (mark,) = drawn(window, monkeypatch, Plot, "placed_marks")[0][1]
    assert forked <= mark.place <= forked + 1 and mark.text == "fork: ε 0.1 → 0.5"


def test_the_best_possible_is_drawn_at_its_value(open_window, monkeypatch):
    window = open_window("gridworld", speed=20_000)
    window.play_until(lambda: window.run.steps > 10_000)
    window.enter("step_reward", -2)
    window.until(lambda: "best possible −8.59" in window.text())
    ((plot, value, *_),) = drawn(window, monkeypatch, Plot, "level")
    assert plot.values.low < value < plot.values.high and value == pytest.approx(-8.59, abs=0.005)


def test_a_change_breaks_the_curve_at_the_same_episodes_on_both_axes():
    run = Run("gridworld")
    run.train(400)
    run.set(gamma=0.5)
    run.train(400)
    axis = axis_of(run.record, True)
    by_step = stretches(run.record, run.marks, DISCOUNTED_RETURN, (0, 800), False)
    by_episode = stretches(run.record, run.marks, DISCOUNTED_RETURN, (0, run.episodes), False, axis)
    assert [part.steps[-1] for part in by_step] == [part.steps[-1] for part in by_episode]
    assert by_episode[0].steps[-1] <= 400 < by_episode[1].steps[0]


@pytest.mark.parametrize(
    ("world", "agent", "unit"),
    [("pendulum", "q-learning", "episode"), ("gridworld", "value-iteration", "sweep")],
)
def test_every_span_by_episode_from_before_the_first_has_ended(open_window, world, agent, unit):
    window = open_window(world, agent, speed=2000)
    window.click("span", f"menu by {unit}")
    assert f"5 {unit}s" in window.text()
    window.play_until(lambda: window.run.episodes > 8)
    for span in ("log", "latest", "all"):
        window.click("span", f"menu {span}")
        assert f"{window.run.episodes} {unit}s" in window.text()
