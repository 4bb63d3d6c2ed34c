"""A lecture's worth of changes leaves the curves small, and as telling as before."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from simulator import Run
from simulator.analysis.curves import DISCOUNTED_RETURN, MOST_BREAKS, spaced_breaks, stretches
from simulator.common.settings import Effect
from simulator.run.marks import Mark
from simulator.session import error_tracker, evaluator
from simulator.session.thinning import worth_keeping

BILLION = 10**9


@given(st.integers(0, 2**32), st.integers(1, 5000), st.floats(0, 1))
def test_thinning_keeps_the_newest_the_worst_and_little_else(seed, count, share):
    rng = np.random.default_rng(seed)
    steps = BILLION + rng.integers(1, 20_000, count).cumsum()  # 10% further at most
    badness, reached = rng.random(count), int(share * (count - 1))
    kept = worth_keeping(steps, badness, steps[reached], 50)
    assert kept[max(reached - 49, 0) : reached + 1].all()
    assert kept[0] and kept[badness.argmax()]
    assert np.diff(steps[kept], append=steps[-1]).max() < BILLION / 100
    assert kept.sum() <= 50 + 2 * 20  # a bucket is over half a percent wide


def test_an_untouched_runs_samples_are_all_kept():
    steps = np.unique((1.015 ** np.arange(1500)).astype(np.int64))
    assert worth_keeping(steps, np.zeros(len(steps)), steps[-1], 1).all()


@given(st.lists(st.integers(1, 10_000), max_size=300, unique=True), st.booleans())
def test_a_crowded_plot_has_few_breaks_and_always_the_latest(steps, log):
    marks = [Mark(step, step, "γ", Effect.ANSWER) for step in sorted(steps)]
    kept = spaced_breaks(marks, DISCOUNTED_RETURN, (0, 10_000), log)
    assert len(kept) <= MOST_BREAKS + 1
    assert kept[-1:] == marks[-1:]
    assert len(marks) > MOST_BREAKS or kept == marks


def test_each_stretch_holds_just_the_episodes_between_two_changes():
    run = Run("gridworld")
    for gamma in (0.5, 0.6, 0.7):
        run.train(300)
        run.set(gamma=gamma)
    run.train(300)
    ends, lengths = run.record.episodes[:, [0, 4]].T
    found = stretches(run.record, run.marks, DISCOUNTED_RETURN, (0, 400_000), False)
    for begin, part in zip(range(0, 1200, 300), found, strict=True):
        inside = (ends - lengths >= begin) & (ends <= begin + 300)
        np.testing.assert_allclose(part.values, run.record.episodes[inside, 2].mean())
        assert part.steps[-1] == ends[inside][-1]


def test_the_window_keeps_few_samples_of_many_changes(open_window, monkeypatch):
    monkeypatch.setattr(error_tracker, "NEWEST_SAMPLES", 20)
    monkeypatch.setattr(evaluator, "NEWEST_EVALUATIONS", 5)
    window = open_window("rover", speed=float("inf"))
    window.play_until(lambda: window.run.steps > 5_000_000, pause=0.1)
    began = window.run.steps
    for share in (0.3, 0.8) * 3:
        window.click(window.along("gamma", share))
        window.play_until(lambda: window.run.steps > window.run.marks[-1].step + 20_000)
    buckets = 2 + 128 * np.log2(window.run.steps / began)
    assert 0 < (window.run.check.distances[:, 0] > began).sum() <= 20 + 2 * buckets
    assert 0 < sum(each.step > began for each in window.run.evaluations) <= 5 + 2 * buckets
