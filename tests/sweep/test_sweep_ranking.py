"""A sweep's scores, counts and ranks are true, by steps and by episodes."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sweeps import rows_of

from simulator import Run
from simulator.cli import main
from simulator.engine.history import DISCOUNTED, NEWEST
from simulator.sweep import plan_sweep, report, summarise
from simulator.sweep.scores import add_episodes, new_tally, write_scores
from simulator.sweep.summary import table
from simulator.sweep.trial import run_trial

CLIFF = "gridworld:cliff --vary agent=q-learning,sarsa --seeds 50 --set epsilon=0.1 --set alpha=0.5"


def sweep(capsys, line, *more):
    main(["sweep", *line.split(), *map(str, more), "--jobs", "1", "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("length", ["--steps 12000", "--episodes 500"])
def test_sarsa_earns_more_than_q_learning_on_the_cliff(length, capsys):
    first, second = sweep(capsys, f"{CLIFF} {length}")["ranking"]
    assert (first["label"], second["label"]) == ("sarsa", "q-learning")
    # The textbook's experiment gives about −27 and −50.
    assert first["final"] == pytest.approx(-27, abs=5)
    assert second["final"] == pytest.approx(-50, abs=3)
    assert first["final"] - first["final_margin"] > second["final"] + second["final_margin"]


def test_by_episodes_the_files_hold_the_returns_of_a_plain_run(tmp_path, capsys):
    line = "gridworld:cliff --vary alpha=0.5 --seeds 1 --episodes 200 --out"
    printed = sweep(capsys, line, tmp_path)
    run = Run("gridworld:cliff", alpha=0.5)
    run.train(episodes=200)
    returns, curve = run.record.episodes[:, DISCOUNTED], rows_of(tmp_path / "curves.csv")
    assert [int(row["episode"]) for row in curve] == list(range(2, 201, 2))
    assert_allclose([float(row["mean"]) for row in curve], returns.reshape(100, 2).mean(axis=1))
    (trial,) = rows_of(tmp_path / "trials.csv")
    assert (int(trial["episodes"]), int(trial["steps"])) == (200, run.steps)
    (row,) = printed["ranking"]
    assert_allclose([row["mean"], row["final"]], [returns.mean(), returns[-20:].mean()])
    assert (printed["steps"], printed["episodes"]) == (None, 200)


def test_no_episode_is_missed_in_a_trial_longer_than_the_record():
    plan = plan_sweep("gridworld:cliff", None, {"max_steps": 1}, {"alpha": [0.5]}, 1, 2_000_000)
    result = run_trial(plan, plan.trials[0])
    run = Run("gridworld:cliff", max_steps=1, alpha=0.5)
    run.train(plan.steps)
    assert result.episodes > 100 * NEWEST
    assert result.mean == pytest.approx(run.record.buckets[:, DISCOUNTED].sum() / run.episodes)


@given(st.lists(st.lists(st.integers(-1000, 1000), max_size=30), min_size=1).filter(any))
def test_scores_do_not_depend_on_when_the_episodes_ended(spans):
    tally = new_tally(30 * np.arange(1, len(spans) + 1), False, False, column=1)
    values = sum(spans, [])  # noqa: RUF017
    for step, span in zip(tally.grid, spans, strict=True):
        add_episodes(tally, np.array([(step, value) for value in span]), 0, len(span))
    write_scores(tally, scores := np.zeros(len(spans) + 2))
    *curve, mean, final = scores
    assert_allclose([mean, final], [np.mean(values), np.mean(values[len(values) * 9 // 10 :])])
    assert (len(curve), curve[-1]) == (len(spans), final)


def test_a_sweep_by_episodes_gives_up_on_one_that_never_ends(tmp_path, capsys):
    (tmp_path / "walled.txt").write_text("S . # 1\n")
    line = "--vary max_steps=50,1e8 --seeds 1 --episodes 1000"
    main(["sweep", str(tmp_path / "walled.txt"), *line.split(), "--json"])
    printed = capsys.readouterr()
    assert [row["failed"] for row in json.loads(printed.out)["ranking"]] == [0, 1]
    assert "episode 1 had not ended after 100,000 steps; lower max_steps" in printed.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "either --steps N or --episodes N"),
        ("--steps 9 --episodes 9", "either --steps N or --episodes N"),
        ("--episodes 0", "--episodes must be"),
        ("--episodes 9 --agent value-iteration", "a planner plays no episodes"),
    ],
)
def test_a_wrong_length_is_named(arguments, message, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["sweep", "rover", "--vary", "gamma=0.5", *arguments.split()])
    assert message in capsys.readouterr().err


def test_seeds_that_end_no_episode_are_counted_and_flatter_nobody(tmp_path, monkeypatch):
    plan = plan_sweep("gridworld:maze", None, {}, {"max_steps": [5000, 100]}, 10, 600)
    runs = [Run("gridworld:maze", seed=seed, max_steps=5000) for seed in range(10)]
    for run in runs:
        run.train(600)
    ended = sum(run.episodes > 0 for run in runs)
    assert 1 < ended < 10

    results = [run_trial(plan, trial) for trial in plan.trials]
    first, second = standings = summarise(plan, results)
    assert second.mean.mean > first.mean.mean
    assert [row[:3] for row in table(standings)] == [
        ("1", "max_steps = 100", "10"),
        ("2", "max_steps = 5000", f"{ended} of 10"),
    ]
    headings = []
    monkeypatch.setattr(
        "simulator.analysis.figures.add_heading", lambda *given: headings.append(given[2])
    )
    report.write_report(tmp_path, plan, results)
    assert f"Mean of {ended} to 10 seeds" in headings[0]
    row = rows_of(tmp_path / "ranking.csv")[1]
    assert (int(row["seeds"]), int(row["unfinished"])) == (ended, 10 - ended)
    assert int(rows_of(tmp_path / "curves.csv")[-1]["seeds"]) == ended
