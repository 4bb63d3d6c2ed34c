"""A rule in a file of the user's: running it, its faults, changing it, and trusting it."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from own_rules import FOLDER, Q_LEARNING, TARGET_LINE, UNDISCOUNTED, edited, with_line, written

from simulator import Run
from simulator.cli import main
from simulator.common.errors import LearningStopped, QscopeError
from simulator.learners.own_rule.loading import _loaded
from simulator.run.saving.storage import Untrusted
from simulator.run.timeline import Timeline
from simulator.sweep import plan_sweep
from simulator.sweep.store import Store
from simulator.sweep.trial import run_trial

SARSA = (FOLDER / "sarsa.py").read_text(encoding="utf-8")


def table(run):
    return run.learner.table.q.copy()


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "expected-sarsa"])
def test_a_copy_of_a_built_in_rule_is_that_rule(agent, tmp_path):
    text = (FOLDER / f"{agent.replace('-', '_')}.py").read_text(encoding="utf-8")
    runs = [
        Run("gridworld", name, trace_decay=0.5, planning_steps=2)
        for name in (agent, Path(written(tmp_path, text)))
    ]
    for run in runs:
        run.train(400)
    assert_array_equal(*map(table, runs))
    assert runs[0].step().equation == runs[1].step().equation


def test_unpacking_the_step_also_gets_sarsas_timing(tmp_path):
    text = SARSA.replace("step.next_action", "step[4]")
    assert Run("rover", written(tmp_path, text)).learner.table.needs_next_action
    assert not Run("rover", written(tmp_path)).learner.table.needs_next_action


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x = (\n", "mine.py, line 1: SyntaxError"),
        ("\nimport nowhere\n", "mine.py, line 2: ModuleNotFoundError"),
        ("raise SystemExit", "line 1: SystemExit"),
        ("", "has no rule"),
        ("def rule(q, step): pass", "has no rule"),
        (Q_LEARNING + "def other(a, b, c, d, e): pass", "q_learning and other could each be"),
        (with_line("import random; old += random.random()"), "two answers"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(text, message, tmp_path):
    with pytest.raises(QscopeError, match=message):
        Run("rover", written(tmp_path, text))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("old = q[99, 0]", f"line {TARGET_LINE}: IndexError"),
        ("old = gama", f"line {TARGET_LINE}: NameError"),
        ("q[0, 0] = 7", f"line {TARGET_LINE}: a rule must not write to q"),
        ("old = old / 0 + 1 / 0", f"line {TARGET_LINE}: .*Error"),
        ("old = float('nan')", f"line {TARGET_LINE + 4}: it returned NaN for old"),
        ("next_value = q[0]", "an array for next_value"),
        ("return 3.0", "returned 3, not Update"),
        ("return", "returned None"),
    ],
)
def test_a_fault_stops_the_run_and_loses_nothing(line, message, tmp_path):
    run = Run("rover", written(tmp_path))
    run.train(200)
    before = table(run)
    run.revise(with_line(line))
    for move in (run.step, lambda: run.train(50)):
        with pytest.raises(LearningStopped, match=message):
            move()
    assert_array_equal(table(run), before)
    run.revise(Q_LEARNING)
    run.train(50)


def test_compiled_it_gives_the_same_numbers_and_the_same_fault(tmp_path):
    text = with_line("if step.reward == 77: old = best_value(q[step.state + 10**9])")
    files = (written(tmp_path, text, name) for name in ("a.py", "b.py"))
    plain, fast = (Run("rover", file, planning_steps=3) for file in files)
    fast.speed_up()()
    assert not fast.learner.slow_because and fast.speed_up() is None
    for run in (plain, fast):
        run.advance(500)
        run.set(right_reward=77)
        with pytest.raises(LearningStopped, match=f"line {TARGET_LINE}: IndexError"):
            run.advance(5000)
    assert plain.steps == fast.steps
    assert_array_equal(table(plain), table(fast))

    # The same path with a new text never runs the old machine code.
    run = Run("rover", written(tmp_path, UNDISCOUNTED, "b.py"), epsilon=1)
    run.advance(3000)
    assert_allclose(table(run)[1:4], 100)


@pytest.mark.parametrize("line", ["import json", "if step.reward == 77: q[0, 0] = 1"])
def test_what_numba_cannot_take_runs_in_python_with_a_note(line, tmp_path):
    run = Run("rover", written(tmp_path, with_line(line)))
    run.speed_up()()
    assert "mine.py runs in plain Python" in run.learner.slow_because
    run.train(1000)
    assert run.solved()


def test_the_equation_shows_the_rules_own_numbers_and_where_they_break(tmp_path):
    def first_step(text, state=2):
        run = Run("rover", written(tmp_path, text), initial_q=8, alpha=0.5)
        run.place(state)
        return run.step("left")

    step = first_step(UNDISCOUNTED)
    assert (step.target, step.new) == (8, 8)
    assert "≠" in str(step.equation).splitlines()[0] and "target is 4" in step.equation.remark
    step = first_step(edited("alpha * td_error", "td_error"))
    assert "≠" in str(step.equation).splitlines()[1] and "new Q is 6" in step.equation.remark
    step = first_step(edited("0.0 if step.terminated else ", ""), state=0)
    assert step.target == 104 and "nothing follows" in step.equation.remark
    step = first_step(edited("best_value(q[step.next_state])", "3.0"))
    assert step.equation.lines[0][-1][:2] == ("your next value", 3) and not step.next_actions


def test_rewinding_and_saving_keep_each_text_of_the_rule(tmp_path):
    path = written(tmp_path)
    run, seen = Run("gridworld", path), {}
    for text in (UNDISCOUNTED, SARSA, Q_LEARNING):
        run.train(150)
        seen[run.steps] = table(run)
        run.train(50)
        run.revise(text)
    assert [mark.step for mark in run.marks] == [200, 400, 600]
    run.revise(SARSA)
    run.train(10)
    run.save(tmp_path / "run.qscope")
    Path(path).unlink()

    timeline = Timeline(Run.load(tmp_path / "run.qscope", trust=True))
    for step in (350, 150, 550, 610):
        timeline.jump_toward(step)
        while timeline.run.steps < step:
            timeline.replay_toward(step, 64)
        assert_array_equal(table(timeline.run), seen.get(step, table(run)))
    for each in (run, timeline.run):
        each.train(100)
    assert_array_equal(table(timeline.run), table(run))


def test_a_saved_rule_is_not_run_without_trust(tmp_path, capsys):
    proof, saved = tmp_path / "ran", tmp_path / "run.qscope"
    run = Run("rover", written(tmp_path, f"{Q_LEARNING}open({str(proof)!r}, 'w').close()"))
    run.train(50)
    run.save(saved)
    proof.unlink()
    _loaded.cache_clear()  # as on a classmate's machine
    with pytest.raises(Untrusted, match=r"mine\.py"):
        Run.load(saved)
    commands = [
        ["evaluate", saved, "--episodes", 1],
        ["train", saved, "--steps", 1],
        ["export", saved, tmp_path / "out.csv"],
    ]
    for command in (*commands, [saved]):
        with pytest.raises(SystemExit, match="2"):
            main(list(map(str, command)))
        assert "--trust" in capsys.readouterr().err
    assert not proof.exists()
    for command in commands:
        main([*map(str, command), "--trust"])
    assert proof.exists()


@pytest.mark.parametrize("varied", [False, True])
def test_a_sweep_carries_the_text_and_never_reuses_an_edited_rules_trials(varied, tmp_path):
    def config(path):
        vary = {"agent": [path, "sarsa"]} if varied else {"alpha": [0.5]}
        return plan_sweep("rover", None if varied else path, {}, vary, 1, 500)

    first = config(written(tmp_path))
    second = config(written(tmp_path, UNDISCOUNTED))
    result = run_trial(pickle.loads(pickle.dumps(first)), first.trials[0])
    built_in = config("q-learning")
    assert np.array_equal(result.curve, run_trial(built_in, built_in.trials[0]).curve)
    Store(tmp_path / "out", first).save(result)
    assert Store(tmp_path / "out", first).load(first.trials[0])
    assert not Store(tmp_path / "out", second).load(second.trials[0])
