"""Commands on a learner with no Q and no ε, and on a world with no test."""

import json

import numpy as np
import pytest
from actor_critic import SMALL_CRITIC
from exports import frames_of, rows_of

from simulator import Run
from simulator.analysis.stall import diagnose
from simulator.evaluation.exact_solution import solve
from simulator.export.kinds import kind_for
from simulator.learners import AGENTS
from simulator.run.experiment import FORK, ORIGINAL, Experiment
from simulator.run.timeline import Timeline
from simulator.sweep import plan_sweep, summarise
from simulator.sweep.report import write_report
from simulator.sweep.trial import run_trial
from simulator.ui.exporting.writers import writer_of


@pytest.fixture
def qscope(qscope, monkeypatch, tmp_path):
    monkeypatch.setitem(AGENTS, "small-critic", SMALL_CRITIC)
    monkeypatch.chdir(tmp_path)
    return qscope


@pytest.mark.parametrize("world", ["rover", "pendulum"])
def test_it_trains_is_evaluated_and_exports_all_but_q(qscope, tmp_path, world):
    code, out, _ = qscope(f"train {world} --agent small-critic --steps 300 --save a --json")
    assert code == 0 and set(json.loads(out)) == {"steps", "episodes", "seconds", "solved"}
    assert qscope("train a.qscope --until-solved --steps 10")[0] == 0
    code, out, _ = qscope("evaluate a.qscope --episodes 2 --longest 20 --json")
    assert code == 0 and sum(json.loads(out)["endings"].values()) == 2
    for target in ("e.csv", "s.csv --what steps", "c.svg"):
        assert qscope(f"export a.qscope {target}")[0] == 0
    assert len(rows_of(tmp_path / "e.csv")) == Run.load("a.qscope").episodes
    assert list(rows_of(tmp_path / "s.csv")[0])[-2:] == ["chance", "new_chance"]
    code, _, error = qscope("export a.qscope q.csv --what q")
    assert code == 2 and "which learns no Q values; try --what" in error


def test_its_settings_are_listed_and_it_is_filmed(qscope, tmp_path):
    settings = json.loads(qscope("list rover --agent small-critic --json")[1])["settings"]
    assert {"alpha", "epsilon"} & {each["name"] for each in settings} == {"alpha"}
    assert qscope("train rover --agent small-critic --steps 300 --save a")[0] == 0
    assert qscope("export a.qscope f.gif --what learning")[0] == 0
    assert len(frames_of(tmp_path / "f.gif")) > 20


@pytest.mark.parametrize(("name", "what"), [("q.csv", "q")])
def test_in_a_race_only_the_other_racers_q_is_exported(qscope, tmp_path, name, what):
    racers = {ORIGINAL: Run("rover", "small-critic"), FORK: Run("rover", "sarsa")}
    race, path = Experiment({side: Timeline(run) for side, run in racers.items()}), tmp_path / name
    (note,) = writer_of(kind_for(path, what), None)(race, path, lambda share: None)
    assert "learns no Q values" in note and path.exists()


def test_it_is_swept_beside_a_table(qscope, tmp_path):
    plan = plan_sweep("rover", None, {}, {"agent": ["small-critic", "sarsa"]}, 2, 300)
    results = [run_trial(plan, trial) for trial in plan.trials]
    assert [each.seeds for each in summarise(plan, results)] == [2, 2]
    write_report(tmp_path, plan, results)
    assert all(np.isfinite(float(row["greedy"])) for row in rows_of(tmp_path / "trials.csv"))


def test_it_gets_no_advice_about_q(qscope):
    run, table = Run("rover", "small-critic"), Run("rover")
    solution = solve(run.world, run.settings["gamma"])
    worst, tries = solution.distance(table.learner.estimate()), np.zeros(solution.q.shape)
    assert diagnose(table, solution, worst, tries) and diagnose(run, solution, worst, tries) is None


def test_until_solved_says_at_once_that_there_is_no_test(qscope):
    world = "gym:Blackjack-v1"
    code, _, error = qscope(f"train {world} --until-solved")
    assert code == 2 and "has no test" in error and "--steps N" in error
    code, out, error = qscope(f"train {world} --until-solved --episodes 5 --json")
    assert (code, json.loads(out)["episodes"], json.loads(out)["solved"]) == (0, 5, None)
    assert "has no test" in error and "not solved" not in error
    assert f"train {world} --steps " in qscope(f"solve {world}")[2]
    assert "train pendulum --until-solved" in qscope("solve pendulum")[2]
