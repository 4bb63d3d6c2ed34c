"""Sweeps on this computer's cores, and what they write."""

import json
import math
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose
from processes import ROOT, output_of, until
from scipy import stats
from sweeps import plan_of, rows_of

from simulator import QscopeError, Run
from simulator.analysis.figures import report_figure
from simulator.cli import main
from simulator.common.csv_files import write_csv
from simulator.sweep import Result, engine, run_sweep, split_values, summarise
from simulator.sweep.plan import Trial
from simulator.sweep.report import write_report
from simulator.sweep.store import Store
from simulator.sweep.summary import close_up, table
from simulator.sweep.trial import run_trial


def scored(combination, seed, curve, *more):
    return Result(combination, seed, tuple(curve), *more, mean=np.mean(curve), final=curve[-1])


def test_a_trial_equals_a_run_stepped_by_hand():
    plan = plan_of("gridworld", settings={"gamma": 0.9}, steps=2000, alpha=["0,3"])
    result = run_trial(plan, plan.trials[1])
    run = Run("gridworld", seed=1, gamma=0.9, alpha=0.3)
    expected, rewards, returns = [], [], []
    for _ in range(100):
        for _ in range(20):
            step = run.step()
            rewards.append(step.reward)
            if step.terminated or step.truncated:
                returns.append(sum(0.9**k * reward for k, reward in enumerate(rewards)))
                rewards = []
        expected.append(np.mean(returns[len(returns) * 9 // 10 :]) if returns else None)
    expected = [returns[0] if each is None else each for each in expected]
    assert_allclose(result.curve, expected, atol=1e-9)
    assert_allclose([result.mean, result.final], [np.mean(returns), expected[-1]])
    assert (result.solved, result.episodes, result.error) == (run.solved(), run.episodes, "")


def test_the_greedy_score_is_the_known_best_on_the_cliff():
    plan = plan_of("gridworld:cliff", steps=100 * 48, agent="value-iteration", gamma=[1])
    result = run_trial(plan, plan.trials[0])
    assert (result.greedy, result.curve[-1], result.solved) == (-13, -13, True)


def test_bands_and_ranks_against_scipy():
    plan = plan_of(seeds=5, steps=4, alpha=[0.1, 0.2, 0.3, 0.4])
    curves = np.random.default_rng(0).normal(size=(5, 4))
    low, high, single, _ = plan.combinations
    results = [scored(low, seed, curves[seed], 1.0, seed < 2) for seed in range(5)]
    results += [scored(high, seed, curves[seed] + 9, -math.inf) for seed in range(4)]
    results += [Result(high, 4, error="no"), scored(single, 0, (-9.0,) * 4)]
    whole, lone, partial, last = standings = summarise(plan, reversed(results))
    assert [(each.index, each.rank) for each in standings] == [(0, 1), (2, 2), (1, 3), (3, None)]
    band = stats.t.interval(0.95, 4, curves.mean(axis=0), stats.sem(curves))
    assert_allclose([whole.low, whole.high], band)
    mean, margin = whole.mean
    expected = stats.ttest_1samp(curves.mean(axis=1), 0).confidence_interval()
    assert_allclose([mean - margin, mean + margin], expected)
    assert (partial.seeds, partial.failed, partial.solved, whole.solved) == (4, 1, None, 2)
    assert lone.mean == (-9, None)
    assert np.isnan([lone.low, last.curve]).all()
    assert {"alpha = 0.2", "4 of 5", "−∞"} <= set(table(standings)[2])


def test_the_axis_is_cut_only_for_an_early_plunge():
    def limits(first):
        curve = (first, *[-30.0, -20.0] * 8)
        plan = plan_of(steps=len(curve))
        return close_up(summarise(plan, [scored(*plan.trials[0], curve)]))

    low, high = limits(-4000.0)
    assert -50 < low < -30 < -20 < high
    assert limits(-50.0) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--vary alpa=0.1", "did you mean 'alpha'"),
        ("--vary alpha", "--vary takes"),
        ("--vary alpha=", "list of values"),
        ("--vary alpha=0.1,7", "alpha must be from"),
        ("--vary alpha=0.5,0.1,1/2", "0.5 twice"),
        ("--vary alpha=0.1 --vary alpha=0.2", "varied twice"),
        ("--vary alpha=0.1 --set alpha=0.2", "both set and varied"),
        ("--vary agent=sarsa --agent sarsa", "both set and varied"),
        ("--vary agent=sarsa,sarsaa", "did you mean 'sarsa'"),
        ("--vary agent=dqn,sarsa --set batch=8", "with agent sarsa: no setting 'batch'"),
        ("--vary agent=sarsa,value-iteration", "measured differently"),
        ("--vary seed=1,2", "only their number"),
        ("--vary alpha=0.1,0.2 --seeds 5001", "the most is 10,000"),
        ("--vary alpha=" + ",".join(["1"] * 201), "the most is 200"),
        ("--vary alpha=0.1 --seeds 0", "--seeds must be"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(arguments, message, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["sweep", "rover", "--steps", "9", "--out", str(tmp_path), *arguments.split()])
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_only_a_setting_that_changes_the_task_brings_a_caveat():
    assert "gamma" in plan_of(gamma=[0.5, 0.9]).caveat
    assert not plan_of().caveat
    assert split_values("0,1; 0,5") == ["0,1", "0,5"]


def test_the_command_ranks_writes_and_resumes(tmp_path, capsys):
    def sweep(line):
        main(["sweep", "rover", "--steps", "300", "--out", str(tmp_path), *line.split()])
        return capsys.readouterr().out

    assert "alpha = 0.5" in sweep("--vary agent=sarsa --vary alpha=0.1,0.5 --seeds 2 --jobs 1")
    cut, *kept = (tmp_path / "trials").iterdir()
    cut.write_text(cut.read_text()[:50])
    before = [path.read_bytes() for path in kept]  # with their seconds, which never repeat
    printed = json.loads(sweep("--vary alpha=1,1/2,0.1 --vary agent=sarsa --seeds 3 --json"))
    assert [path.read_bytes() for path in kept] == before
    plan = plan_of(seeds=3, alpha=[1, 0.5, 0.1], agent="sarsa")
    expected = summarise(plan, [run_trial(plan, trial) for trial in plan.trials])
    assert [row["mean"] for row in printed["ranking"]] == [each.mean.mean for each in expected]
    ranking, curves = rows_of(tmp_path / "ranking.csv"), rows_of(tmp_path / "curves.csv")
    assert [float(row["alpha"]) for row in ranking] == [each.combination[0][1] for each in expected]
    assert [float(row["high"]) for row in curves[:100]] == expected[0].high.tolist()
    assert len(rows_of(tmp_path / "trials.csv")) == printed["trials"] == 9
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    Store(tmp_path, plan_of())
    before = (tmp_path / "sweep.json").read_bytes()
    changes = {"steps": 9, "world": "gridworld", "agent": "sarsa", "gamma": [0.5]}
    for name, value in (changes | {"settings": {"gamma": 0.1}}).items():
        with pytest.raises(QscopeError, match="different sweep"):
            next(run_sweep(plan_of(**{name: value}), tmp_path))
    assert (tmp_path / "sweep.json").read_bytes() == before
    with pytest.raises(QscopeError, match="cannot be used as a folder"):
        Store(tmp_path / "sweep.json", plan_of())
    (tmp_path / "sweep.json").unlink()
    with pytest.raises(QscopeError, match="of its own"):
        Store(tmp_path, plan_of())


def test_an_infinite_score_is_kept(tmp_path):
    plan = plan_of()
    store, result = Store(tmp_path, plan), Result(*plan.trials[0], greedy=-math.inf)
    store.save(result)
    assert store.load(plan.trials[0]) == result
    write_report(tmp_path, plan, [result])
    assert float(rows_of(tmp_path / "trials.csv")[0]["greedy"]) == -math.inf


def test_a_failing_trial_and_a_dying_process_lose_no_others(tmp_path, monkeypatch):
    def troubled(plan, trial):
        if trial == plan.trials[0]:
            os._exit(1)
        return run_trial(plan, Trial(trial.combination, -1) if trial == plan.trials[1] else trial)

    plan = plan_of()
    with monkeypatch.context() as patch:
        patch.setattr(engine, "run_trial", troubled)
        results = list(run_sweep(plan, tmp_path, jobs=2))
    errors = sorted(each.error for each in results if each.error)
    assert len(errors) == 2
    assert "worker process died" in errors[0]
    assert "the seed must be" in errors[1]
    expected = [run_trial(plan, trial) for trial in plan.trials]
    assert {each for each in results if not each.error} == set(expected[2:])
    assert set(run_sweep(plan, tmp_path, jobs=1)) == set(expected)


def test_cancelling_in_mid_trial_leaves_no_process(tmp_path, monkeypatch):
    def endless(plan, trial):
        (tmp_path / str(os.getpid())).touch()
        time.sleep(600)

    monkeypatch.setattr(engine, "run_trial", endless)
    cancel = Event()
    with ThreadPoolExecutor(1) as background:
        results = background.submit(list, run_sweep(plan_of(), cancel=cancel, jobs=2))
        try:
            until(lambda: len(list(tmp_path.iterdir())) == 2)
        finally:
            cancel.set()
        assert results.result() == []
    assert not any(psutil.pid_exists(int(path.name)) for path in tmp_path.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_a_stopped_command_keeps_its_trials_and_leaves_no_process(stop, tmp_path):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    line = "main.py sweep rover --vary alpha=0.1,0.5 --seeds 5000 --steps 300 --jobs 1 --out"
    with subprocess.Popen(
        [sys.executable, *line.split(), tmp_path],
        cwd=ROOT, stderr=subprocess.PIPE, text=True, start_new_session=True,
    ) as command:  # fmt: skip
        try:
            until(lambda: list(tmp_path.glob("trials/*seed2.json")))
            children = psutil.Process(command.pid).children()
            if stop == "ctrl-c":
                os.killpg(command.pid, signal.SIGINT)
                assert command.wait(120) == 130
                (message,) = command.stderr.read().splitlines()
                assert "the same command goes on" in message
        finally:
            command.kill()
    until(lambda: all(map(gone, children)))
    plan = plan_of()
    store = Store(tmp_path, plan)
    assert all(store.load(trial) == run_trial(plan, trial) for trial in plan.trials)


def test_text_stays_text_and_numbers_stay_numbers(tmp_path):
    cells = ["=1+1", " @a", "-2", "a;=b", "γ", -2, np.float64(-0.1), np.nan, None, np.True_]
    write_csv(tmp_path / "a.csv", ["+x"], [cells])
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines() == [
        '"\'+x"',
        '"\'=1+1","\' @a","\'-2","a;=b","γ",-2,-0.1,"","","true"',
    ]


def test_a_figure_takes_any_title_and_a_failure_spares_the_file(tmp_path):
    with report_figure(tmp_path / "a.svg") as figure:
        figure.suptitle(r"$\nonsense$ 地図")
    drawn = (tmp_path / "a.svg").read_text("utf-8")
    assert "Inter-Regular" in drawn
    with pytest.raises(ZeroDivisionError), report_figure(tmp_path / "a.svg") as figure:
        figure.suptitle(1 / 0)
    assert (tmp_path / "a.svg").read_text("utf-8") == drawn


def test_the_command_line_loads_no_heavy_library_until_it_is_used():
    heavy = "{'matplotlib', 'distributed', 'joblib', 'scipy'}"
    assert output_of("-c", f"import sys, simulator.cli; print(*{heavy} & set(sys.modules))") == ""
