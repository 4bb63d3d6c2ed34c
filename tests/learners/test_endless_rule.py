"""A rule that never ends is stopped at its line, and the run is kept."""

import ast
import json
import sys

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from own_rules import Q_LEARNING, TARGET_LINE, edited, with_line, written
from processes import python

from simulator import Run
from simulator.cli import main
from simulator.common import watchdog
from simulator.common.errors import LearningStopped
from simulator.learners.own_rule import loops
from simulator.learners.own_rule.learner import OwnLearner

LOOP = "while True: pass"
LAST_LINE = len(Q_LEARNING.splitlines())
AT_IMPORT = f"{Q_LEARNING}{LOOP}\n"


def later(*lines):
    """No made-up step pays 77. The first line becomes line `TARGET_LINE + 1`."""
    return with_line("\n        ".join(["if step.reward == 77:", *lines]))


def stopped_at(line):
    return f"mine.py, line {line}: this .* so it was stopped"


def table(run):
    return run.learner.table.q.copy()


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(watchdog, "MOST_SECONDS", 0.7)


def refusal(capsys, *arguments):
    with pytest.raises(SystemExit, match="2"):
        main(list(map(str, arguments)))
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "line"), [(AT_IMPORT, LAST_LINE + 1), (with_line(LOOP), TARGET_LINE)]
)
@pytest.mark.parametrize(
    "command",
    [
        "check",
        "train rover --steps 9 --agent",
        "sweep rover --vary alpha=0.1,0.2 --steps 9 --out out --agent",
        "--agent",
    ],
)
def test_every_command_refuses_a_file_that_never_ends(
    command, text, line, tmp_path, capsys, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    said = refusal(capsys, *command.split(), written(tmp_path, text))
    assert f"mine.py, line {line}: this loop does not end" in said


@pytest.mark.parametrize(
    ("lines", "blamed"),
    [
        ([LOOP], 1),
        (["while old == old:", "    for each in q[0]: continue"], 1),
        (["for each in q[0]:", f"    {LOOP}"], 2),
        (["seen = [0]", "for each in seen: seen.append(each)"], 2),
        (["try:", f"    {LOOP}", "except: pass"], 2),
        (["import time", "while True: time.sleep(0.01)"], 2),
        (["import itertools", "old = next(n for n in itertools.count() if n < 0)"], 2),
        (["ways = lambda n: n if n < 2 else ways(n - 1) + ways(n - 2)", "ways(99)"], 1),
    ],
)
def test_a_loop_met_later_stops_the_run_at_its_line(lines, blamed, tmp_path, monkeypatch):
    monkeypatch.setattr(watchdog, "MOST_SECONDS", 1.1)
    monkeypatch.setattr(loops, "LOOP_SECONDS", 0.5)
    run, sound = (Run("rover", agent) for agent in (written(tmp_path, later(*lines)), "q-learning"))
    run.advance(300)
    run.set(right_reward=77, epsilon=1)
    with pytest.raises(LearningStopped, match=stopped_at(TARGET_LINE + blamed)):
        run.advance(5000)
    sound.advance(300)
    sound.set(right_reward=77, epsilon=1)
    sound.advance(run.steps - 301)
    assert_array_equal(table(run), table(sound))


def test_a_loop_in_an_imported_module_is_stopped_at_the_call(tmp_path, monkeypatch, impatient):
    written(tmp_path, f"def search():\n    {LOOP}\n", "my_searches.py")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(LearningStopped, match=stopped_at(TARGET_LINE)):
        Run("rover", written(tmp_path, with_line("import my_searches; my_searches.search()")))
    del sys.modules["my_searches"]


@pytest.mark.parametrize(
    "loop", ["while old == old: pass", "while old == old: old += np.sin(np.arange(1e5)).sum()"]
)
def test_compiled_it_is_stopped_too_however_slow_each_turn_is(loop, tmp_path):
    run = Run("rover", written(tmp_path, f"{later(loop)}import numpy as np\n"), epsilon=1)
    run.speed_up()()
    assert not run.learner.slow_because
    run.set(right_reward=77)
    with pytest.raises(LearningStopped, match=stopped_at(TARGET_LINE + 1)):
        run.train(5000)


def test_a_loop_that_ends_is_compiled_and_gives_the_built_in_numbers(tmp_path):
    best = "def best(row):\n top = row[0]\n for each in row: top = max(top, each)\n return top"
    text = edited("best_value(q[step.next_state])", "best(q[step.next_state])") + best
    own, built_in = Run("gridworld", written(tmp_path, text)), Run("gridworld", "q-learning")
    own.speed_up()()
    for run in (own, built_in):
        run.advance(5000)
    assert not own.learner.slow_because
    assert_array_equal(table(own), table(built_in))


def test_a_rule_may_compile_a_loop_itself(tmp_path):
    helper = f"import numba\n@numba.njit\ndef spin():\n    {LOOP}\n"
    path = written(tmp_path, with_line("spin()") + helper)
    done = python("main.py", "check", path)
    assert f"line {TARGET_LINE}: RuntimeError: this loop does not end" in done.stderr


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (later("old = down(1)") + "def down(n): return down(n + 1) if n else 0.0", "calls itself"),
        (later("try:", f"    {LOOP}", "except Exception: pass"), "both a `try` and a loop"),
    ],
)
def test_what_could_not_be_stopped_is_not_compiled(text, why, tmp_path):
    run = Run("rover", written(tmp_path, text), right_reward=77, epsilon=1)
    run.speed_up()()
    assert why in run.learner.slow_because
    with pytest.raises(LearningStopped, match=r"mine\.py, line"):
        run.train(5000)


def test_a_rule_cannot_wait_for_the_keyboard(tmp_path):
    with pytest.raises(LearningStopped, match=f"line {TARGET_LINE}: .*cannot wait for input"):
        Run("rover", written(tmp_path, with_line("input()"))).step()


def test_a_debugger_may_take_its_time(tmp_path, impatient, monkeypatch):
    import bdb
    import time

    class Pondering(bdb.Bdb):
        def user_line(self, frame):
            for _ in range(15):
                time.sleep(0.1)
            self.set_continue()

    tracer = sys.gettrace()
    monkeypatch.setattr(sys, "breakpointhook", lambda: Pondering().set_trace(sys._getframe(1)))
    run = Run("rover", written(tmp_path, later("breakpoint()")), right_reward=77)
    run.place(5)
    try:
        assert run.step("right").reward == 77
    finally:
        sys.settrace(tracer)


STATEMENTS = st.recursive(
    st.sampled_from(["n += 1", "n += 2; seen.append(n)"]),
    lambda inner: st.builds(
        lambda shape, *parts: shape.format(*(each.replace("\n", "\n ") for each in parts)),
        st.sampled_from(
            [
                "for i in range(3):\n {}\nelse:\n {}",
                "for i in range(3):\n {}\n if n % 2: continue\n {}",
                "while n % 5:\n n += 1\n {}\n if n > 40: break\nelse:\n {}",
                "try:\n {}\n 1 / (n % 3)\nexcept:\n {}",
            ]
        ),
        inner,
        inner,
    ),
    max_leaves=6,
)


@given(STATEMENTS)
def test_limiting_loops_changes_no_result(code):
    tree = ast.parse(code)
    loops.limit_loops(tree)
    results = []
    for source in (code, tree):
        exec(compile(source, "rule", "exec"), names := {"n": 1, "seen": [], **loops.NAMES})
        results.append((names["n"], names["seen"]))
    assert results[0] == results[1]


def test_train_saves_the_run_that_a_loop_stopped(tmp_path, capsys):
    rule, saved = written(tmp_path, later(LOOP)), tmp_path / "run.qscope"
    options = ["--set", "right_reward=77", "--set", "epsilon=1", "--save", saved]
    said = refusal(capsys, "train", "rover", "--agent", rule, "--steps", 5000, *options)
    assert f"line {TARGET_LINE + 1}: this loop" in said
    assert f"stopped at step {Run.load(saved, trust=True).steps}:" in said


def test_a_sweep_names_the_line_and_finishes_its_other_trials(tmp_path):
    done = python(
        "main.py", "sweep", "rover", "--agent", written(tmp_path, later(LOOP)), "--json",
        "--vary", "right_reward=40,77", "--set", "epsilon=1", "--seeds", "1", "--steps", "500",
        "--out", str(tmp_path / "out"),
    )  # fmt: skip
    assert f"line {TARGET_LINE + 1}: this loop" in done.stdout + done.stderr
    assert json.loads(done.stdout)


def test_the_window_pauses_names_the_line_and_still_saves(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(OwnLearner, "compile_job", lambda *_: None)
    window = open_window("rover", written(tmp_path), speed=2000, right_reward=77, epsilon=1)
    window.context.folder = tmp_path
    cases = (
        (AT_IMPORT, LAST_LINE + 1),
        (with_line(LOOP), TARGET_LINE),
        (later(LOOP), TARGET_LINE + 1),
    )
    for text, line in cases:
        window.press("space")
        written(tmp_path, text)
        window.until(lambda: not window.context.snapshot.playing)
        assert f"mine.py, line {line}: this loop does not end" in window.text()
    window.press("s", mod=pygame.KMOD_CTRL)
    window.click("confirm")
    window.until(lambda: list(tmp_path.glob("*.qscope")))
    assert Run.load(next(tmp_path.glob("*.qscope")), trust=True).steps == window.run.steps > 0
