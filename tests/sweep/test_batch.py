import itertools
import json
import shlex
import tracemalloc
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from simulator.cli import main
from simulator.common.errors import QscopeError
from simulator.engine.history import DISCOUNTED
from simulator.evaluation.exact_solution import solve
from simulator.run.run import Run
from simulator.run.setup import set_up
from simulator.sweep import command, local, plan_sweep, run_sweep, scores, summarise
from simulator.sweep.batch import Accumulator, Batch, learn_seeds
from simulator.sweep.many_runs import MOST_DRAWN, Comparison, Options
from simulator.sweep.trainer import Result
from simulator.sweep.waiting import Waiting

CLIFF = "gridworld:cliff"


def series_of(*batches):
    accumulator = Accumulator(batches[0].curves.shape[1])
    for batch in batches:
        accumulator.add(batch)
    return accumulator.series("", Comparison())


@pytest.mark.parametrize(
    ("world", "agent", "settings"),
    [
        ("gridworld", "q-learning", {}),
        ("gridworld", "sarsa", {"trace_decay": 0.8}),
        ("gridworld", "q-learning", {"planning_steps": 5}),
        (CLIFF, "sarsa", {"random_starts": True}),
        ("gym:FrozenLake-v1", "q-learning", {}),
    ],
)
def test_run_k_is_the_run_of_seed_k(world, agent, settings):
    batch = learn_seeds(set_up(world, agent, 0, settings), range(3, 6), "episode", 40, "return")
    for seed, curve in zip(range(3, 6), batch.curves, strict=True):
        run = Run(world, agent, seed, **settings)
        run.train(episodes=40)
        assert curve.tolist() == run.record.episodes[:, DISCOUNTED].tolist()


def test_the_cliff_gives_the_books_returns_and_paths():
    found = {}
    for agent, expected in {"sarsa": -27, "q-learning": -50}.items():
        setup = set_up(CLIFF, agent, 0, {"alpha": 0.5, "epsilon": 0.1})
        found[agent] = series_of(learn_seeds(setup, range(100), "episode", 500, "return"))
        assert found[agent].mean[-20:].mean() == pytest.approx(expected, abs=2)
    assert set(found["q-learning"].paths) == {(36, *range(24, 36), 47)}
    assert not set(found["sarsa"].paths) & set(found["q-learning"].paths)


def test_distance_and_best_action_against_single_steps():
    setup, run = set_up("gridworld", "q-learning", 0, {}), Run("gridworld", "q-learning", 1)
    solution, distances, shares = solve(run.world, run.settings["gamma"]), [], []
    for _ in range(100):
        best = []
        for _ in range(4):
            state, step = run.state, run.step()
            if not run.world.terminal[state]:
                best.append(solution.best[state, step.action])
        distances.append(solution.distance(run.learner.estimate()).size)
        shares.append(100 * np.mean(best))
    assert learn_seeds(setup, [1], "step", 400, "distance").curves[0].tolist() == distances
    assert_allclose(learn_seeds(setup, [1], "step", 400, "best-action").curves[0], shares)


def test_the_smallest_distance_ranks_first():
    plan = plan_sweep("gridworld", None, {}, {"alpha": [0, 0.2]}, 2, 5000, measure="distance")
    assert summarise(plan, run_sweep(plan))[0].label == "alpha = 0.2"


def test_an_episode_that_never_ends_can_be_cancelled(tmp_path):
    (tmp_path / "walled.txt").write_text("S . # 1\n")
    setup, looks = set_up(str(tmp_path / "walled.txt"), None, 0, {"max_steps": 10**8}), [0] * 5
    batch = learn_seeds(setup, range(9), "step", 10**15, "return", lambda: not looks or looks.pop())
    assert (batch.seeds, batch.curves.shape) == ((), (0, 100))
    series = series_of(learn_seeds(setup, range(2), "step", 50, "return"))
    assert (series.runs, series.failed, series.seeds) == (0, 2, ())
    assert "no episode ended" in series.error


def test_ten_thousand_runs_keep_their_band_and_little_else():
    curves = np.random.default_rng(0).normal(1e6, 3, (10_000, 100))
    accumulator = Accumulator(100)
    tracemalloc.start()
    for seeds in np.array_split(np.arange(10_000), 37)[::-1]:
        rows, count = curves[seeds], len(seeds)
        ends = rows.mean(axis=1), rows[:, -1]
        accumulator.add(Batch(tuple(seeds), rows, *ends, ("",) * count, ((1, 2),) * count))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < curves.nbytes / 10
    series = accumulator.series("", Comparison())
    assert_allclose(series.high - series.mean, stats.t.ppf(0.975, 9999) * stats.sem(curves), 1e-6)
    assert_allclose(series.mean, curves.mean(axis=0), 1e-13)
    assert series.seeds == tuple(range(MOST_DRAWN))
    assert np.array_equal(series.curves, curves[:MOST_DRAWN])


@pytest.mark.parametrize("by_episodes", [True, False])
def test_summed_episodes_score_the_same_however_they_arrive(by_episodes, monkeypatch):
    monkeypatch.setattr(scores, "GROUPS", 20)
    values, found = np.random.default_rng(0).normal(size=1000), set()
    rows = np.column_stack([np.arange(1, 1001), values])
    for parts in (1, 7, 333):
        tally = scores.new_tally(np.arange(100, 1001, 100), by_episodes, False, column=1)
        for numbers in np.array_split(np.arange(1000), parts):
            scores.add_episodes(tally, rows, numbers[0], len(numbers))
        scores.write_scores(tally, written := np.zeros(12))
        found.add(tuple(written))
    ((*curve, mean, _),) = found
    assert mean == pytest.approx(values.mean())
    if by_episodes:
        assert_allclose(curve, values.reshape(10, 100).mean(axis=1))


def test_a_figures_command_gives_its_numbers(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(command, "qscope_command", lambda *words, **_: shlex.join(map(str, words)))
    series = [
        {"agent": "sarsa", "epsilon": 0.1},
        {"agent": "q-learning", "epsilon": 0.1, "alpha": 0.3},
    ]
    line = command.sweep_command(CLIFF, series, Options(runs=4, length=30, measure="length"))
    main([*shlex.split(line), "--json", "--out", str(tmp_path)])
    printed = {row["label"]: row["final"] for row in json.loads(capsys.readouterr().out)["ranking"]}
    for label, given in zip(["sarsa", "q-learning, alpha = 0.3"], series, strict=True):
        setup = set_up(CLIFF, given.pop("agent"), 0, given)
        assert (
            printed[label] == series_of(learn_seeds(setup, range(4), "episode", 30, "length")).final
        )
    assert b'"sarsa","",0,' in (tmp_path / "trials.csv").read_bytes()


def test_what_cannot_be_compared_is_named():
    assert command.split_pairs(r"agent='C:\my rule.py' a=1") == {
        "agent": r"C:\my rule.py",
        "a": "1",
    }
    for text in ("", "sarsa", "alpha=1 alpha=2", "agent='x"):
        with pytest.raises(QscopeError, match="--compare"):
            command.split_pairs(text)
    for message, more in {
        "alpha = 0.5 is compared twice": {"compare": [{"alpha": "1/2"}, {"alpha": 0.5}]},
        "has no measure 'score'; it has return": {"compare": [{"alpha": 1}], "measure": "score"},
    }.items():
        with pytest.raises(QscopeError, match=message):
            plan_sweep(CLIFF, None, {}, {}, 1, 10, **more)


def test_quick_trials_go_in_batches_and_the_others_alone():
    waiting = Waiting(plan_sweep("rover", None, {}, {"alpha": [0.5]}, 14, 10).trials)
    (first,) = waiting.take()
    waiting.finished([(Result(*first), 5.0)])
    assert len(waiting.take()) == 1
    waiting.finished([(Result(*first), 0.001)])
    assert len(batch := waiting.take()) == 12
    assert waiting.lost(batch) == []
    assert waiting.take() == batch[:1]
    assert "died" in waiting.lost(batch[:1])[0].error


def test_a_sweep_moves_to_workers_only_once_it_has_gone_on_a_while(monkeypatch):
    def on_cores(work, trials, *_):
        sent.extend(trials)
        return map(work, trials)

    plan, sent = plan_sweep(CLIFF, None, {}, {"alpha": [0.5]}, 40, episodes=5), []
    monkeypatch.setattr(local, "on_cores", on_cores)
    monkeypatch.setattr(local, "SECONDS_HERE", 600)
    here = list(run_sweep(plan))
    assert not sent
    ticks = itertools.count(step=20)
    monkeypatch.setattr(local, "time", SimpleNamespace(monotonic=lambda: next(ticks)))
    assert list(run_sweep(plan)) == here
    assert 0 < len(sent) < 40
