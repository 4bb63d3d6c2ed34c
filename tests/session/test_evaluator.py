"""What the window says about a policy is about the run as it is now."""

import json
import math
from collections import Counter
from concurrent.futures import Future
from types import SimpleNamespace

import numpy as np
import pygame
import pytest
from saved_runs import description, rewritten

from simulator import Run
from simulator.analysis.stall import diagnose
from simulator.evaluation.exact_solution import Distance, solve
from simulator.evaluation.greedy import Evaluation
from simulator.evaluation.rollout import Rollout, viewing_rng
from simulator.learners import AGENTS
from simulator.run.saving.saved import Notes
from simulator.session.evaluator import Evaluator


class Bench:
    """An evaluator whose tests finish only when they are let."""

    def __init__(self, run):
        self.run, self.jobs = run, []
        self.evaluator = Evaluator(run, SimpleNamespace(solver=self))
        self.evaluator.world_changed(run.world.clone())

    def submit(self, job):
        self.jobs.append((future := Future(), job))
        return future

    def finish(self):
        self.evaluator.update(True)
        while self.jobs:
            future, job = self.jobs.pop()
            future.set_result(job())
            self.evaluator.update(True)
        return self.current

    def change(self, **settings):
        self.run.set(**settings)
        self.evaluator.world_changed(self.run.world.clone())

    @property
    def current(self):
        return self.evaluator.so_far()[1]


@pytest.fixture
def bench():
    bench = Bench(Run("gridworld:cliff"))
    bench.run.train(20_000)
    assert bench.finish().solved and bench.evaluator.best_policy
    return bench


@pytest.mark.parametrize("change", [{"gamma": 0.5}, {"step_reward": 2}, {"slip": 0.5}])
def test_a_change_of_the_world_ends_an_evaluation_at_that_very_step(bench, change):
    before = {name: bench.run.settings[name] for name in change}
    best_policy = bench.evaluator.best_policy
    bench.change(**change)
    assert bench.current is None and bench.evaluator.best_policy is None
    assert bench.finish().grade != -13
    bench.change(**before)
    assert bench.evaluator.best_policy is best_policy


def test_a_test_that_was_under_way_at_a_change_does_not_count(bench):
    bench.run.train(10)
    bench.evaluator.update(True)
    bench.change(step_reward=2)
    future, job = bench.jobs.pop()
    future.set_result(job())
    bench.evaluator.update(False)
    assert bench.current is None and bench.evaluator.best_policy is None
    assert bench.finish().solved is False


def test_an_evaluation_ends_with_any_later_change_and_when_training_runs_far_ahead(bench):
    bench.run.train(100)
    assert bench.current
    bench.run.set(alpha=1)
    assert bench.current is None
    assert bench.finish().step == 20_100
    bench.run.train(bench.run.setup.tuning.effort // 5)
    assert bench.current is None


def test_saved_evaluations_count_only_if_they_name_this_test_and_world(bench):
    notes = Notes([bench.current]).to_json()
    opened = Bench(bench.run)
    opened.evaluator.evaluations = {20_000: Notes.from_json(notes).evaluations[0]}
    assert opened.current == bench.current
    del notes["verdicts"][0]["basis"]
    opened.evaluator.evaluations = {20_000: Notes.from_json(notes).evaluations[0]}
    assert opened.current is None


def test_a_policy_is_not_called_the_best_while_a_better_is_on_record(bench):
    untrained = Bench(Run("gridworld:cliff"))
    untrained.run.train(10)
    untrained.evaluator.evaluations = {5: bench.current._replace(step=5)}
    assert not untrained.finish().solved and untrained.evaluator.best_policy is None


def test_an_old_files_solved_is_tested_again(open_window, tmp_path):
    run = Run("gridworld:windy", gamma=0.7)
    old = {"step": 0, "means": {"discounted": -3.3}, "grade": -3.3, "predicted": 0, "tally": {}}
    notes = {"verdicts": [old | {"solved": True}], "distances": []}
    run.save(path := tmp_path / "old.qscope")
    path = rewritten(path, {"run.json": json.dumps(description(path) | {"notes": notes})})
    window = open_window("rover")
    window.post(pygame.DROPFILE, file=str(path))

    def tested():
        text = window.text()
        assert "✓ Solved" not in text
        return window.run.world.kind == "gridworld" and "Not solved" in text

    window.until(tested)


def test_the_badge_goes_grey_while_training_outruns_the_tests(open_window, monkeypatch):
    window = open_window("gridworld:cliff", speed=math.inf)
    window.play_until(lambda: window.run.evaluation and window.run.evaluation.solved)
    window.until(lambda: window.run.evaluation and window.run.evaluation.step == window.run.steps)
    tested = window.run.steps
    monkeypatch.setattr(Evaluator, "_submitter", lambda *_: lambda job: Future())
    window.play_until(lambda: window.run.steps > 1.3 * tested + 2000)
    assert "Testing… passed at" in window.text() and "Solved" not in window.text()
    assert f"at step {tested:,}" in window.ui.find("solved").tip
    window.enter("step_reward", 1)
    assert "Testing…" in window.text() and "passed" not in window.text()


def test_the_landers_badge_does_not_stay_green_under_an_edited_reward(open_window, monkeypatch):
    def passed(job):
        means = dict.fromkeys(("total", "discounted", "score", "length"), 250.0)
        future = Future()
        step = job.args[0].step
        future.set_result((Evaluation(step, means, True, 250.0, 0.0, Counter(landed=100)), []))
        return future

    monkeypatch.setattr(Evaluator, "_submitter", lambda *_: passed)
    window = open_window("lander", speed=math.inf)
    window.play_until(lambda: window.run.evaluation)
    window.click("Rewards")
    window.enter("main_engine_reward", -10)
    # It has not learned the new reward yet, so it still passes. The next test is slow to come.
    window.until(lambda: window.run.evaluation and "✓ Solved" in window.text())
    monkeypatch.setattr(Evaluator, "_submitter", lambda *_: lambda job: Future())
    monkeypatch.setattr("simulator.session.evaluator.RECENT_SECONDS", 0)
    later = window.run.steps + window.run.setup.tuning.effort // 5
    window.play_until(lambda: window.run.steps > later)
    assert "Solved" not in window.text() and window.run.evaluation is None


def test_each_side_of_a_race_has_its_own_evaluation(open_window):
    window = open_window("gridworld:cliff", speed=math.inf)
    window.play_until(lambda: window.run.evaluation and window.run.evaluation.solved)
    window.press("f")
    window.enter("step_reward", 1)
    window.until(lambda: "✓ Solved Original Not solved Fork" in window.text())
    # A loop now pays for ever, and no table is a finite distance from that.
    window.until(lambda: "where finite" in window.text())


def test_the_badges_of_a_race_fit_in_the_smallest_window(open_window):
    window = open_window("gridworld:cliff", size=(960, 540))
    window.press("f")
    window.until(lambda: window.ui.find("solved Fork"))
    assert window.ui.find("solved Fork").rect.right < window.ui.find("Lessons").rect.left


def diagnosis(run, state, action):
    solution, estimate = solve(run.world, run.settings["gamma"]), run.learner.estimate()
    error = abs(solution.errors(estimate.values)[state, action])
    return diagnose(run, solution, Distance(error, state, action), estimate.counts)


@pytest.mark.parametrize("agent", ["sarsa", "expected-sarsa"])
@pytest.mark.parametrize("world", ["gridworld:cliff", "gridworld:windy", "gridworld:maze"])
def test_exploring_is_blamed_only_where_the_pair_is_well_tried(world, agent):
    run = Run(world, agent, epsilon=0.1)
    run.train(15_000)
    estimate, solution = run.learner.estimate(), solve(run.world, run.settings["gamma"])
    causes = {}
    for pair in map(
        tuple, np.argwhere(np.abs(solution.errors(estimate.values)) > 0.02 * solution.size)
    ):
        stall, count = diagnosis(run, *pair), estimate.counts[pair]
        if count < 10:
            assert ("rarely tried" if count else "never been tried") in stall.cause
            assert stall.settings == {"random_starts": True}
        elif stall and stall.remedy == "Lower ε":
            assert estimate.values[pair] < solution.q[pair]
        causes[pair] = stall and stall.remedy
    assert {"Lower ε", "Explore all"} <= set(causes.values())


def test_sarsas_stall_on_the_cliff_is_put_down_to_its_exploring_once_all_is_well_tried():
    run = Run("gridworld:cliff", "sarsa", epsilon=0.1, random_starts=True)
    solution, remedies = solve(run.world, 1), []
    run.train(10_000_000)
    for _ in range(20):
        run.train(10_000)
        stall = diagnosis(run, *solution.distance(run.learner.estimate())[1:])
        remedies.append(stall and stall.remedy)
    assert remedies.count("Lower ε") >= 18


def test_exploring_is_not_blamed_for_a_reward_that_was_never_found(tmp_path):
    (path := tmp_path / "far.txt").write_text("S....G")
    run = Run(path, "sarsa", epsilon=0.1, max_steps=3)
    run.train(20_000)
    assert run.learner.estimate().counts[0, 1] > 1000
    assert diagnosis(run, 0, 1) is None


def test_a_pair_that_is_tried_all_the_time_is_not_called_rare():
    run = Run("gridworld:cliff", alpha=0.0001, epsilon=1)
    run.train(20_000)
    assert diagnosis(run, 36, 0).remedy == "Raise α"


def test_with_no_remedy_left_the_cause_is_still_named():
    run = Run("gridworld:cliff", "sarsa", random_starts=True)
    assert diagnosis(run, 0, 0)[1:3] == ("Stalled: (0,0) up has never been tried.", "")


SYMBOLS = {
    "double-q": "max Q(s′,a′)",
    "monte-carlo": "max Q(s′,a′)",
    "q-learning": "max Q(s′,a′)",
    "sarsa": "Q(s′,a′)",
    "expected-sarsa": "E Q(s′,a′)",
    "dqn": "max Q(s′,a′)",
    "value-iteration": "V(s′)",
    "policy-iteration": "V(s′)",
    "quadratic-q": "max Q(s′,a′)",
}


@pytest.mark.parametrize("agent", [name for name, kind in AGENTS.items() if kind.learns_q])
def test_a_demonstration_writes_the_target_as_its_agent_does(agent):
    run = Run("linear" if AGENTS[agent].continuous else "gridworld:cliff", agent, gamma=0.9)
    run.train(300)
    estimate = run.learner.estimate()
    step = Rollout(run.world, 0.9, 10, viewing_rng(0)).step(estimate, "")
    term = step.equation.lines[0][-1]
    assert term.symbol == SYMBOLS[agent]
    assert step.target == pytest.approx(step.reward + 0.9 * term.value)
    if agent != "quadratic-q":
        assert term.value == pytest.approx(estimate.state_values([step.next_state])[0])


def test_sarsas_demonstration_in_the_window_has_no_max(open_window):
    window = open_window("gridworld:cliff", "sarsa", speed=math.inf)
    window.press("space")
    window.until(lambda: window.ui.find("demo"))
    window.click("demo")
    window.until(lambda: "Here a′ is greedy." in window.text())
    assert "max Q(s′" not in window.text()
