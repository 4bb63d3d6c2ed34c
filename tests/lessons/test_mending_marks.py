"""Tolerances, mending a key after hand-in, altered hand-ins, and the slips that `check` names."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from simulator.lessons.hand_in import Answer, digest_of, hand_in_for, seed_for, to_bytes
from simulator.lessons.reading import parse_lesson
from simulator.run.run import Run

LESSON = """
title = "Homework"
assignment = true

[[page]]
start = { world = "rover", epsilon = 1 }
text = "Some words."
ask = "When?"
answer = ["fixed", 1989]
within = 0

[[page]]
text = "."
ask = "Episodes?"
answer = ["episodes"]
ask_after = true
until_steps = 600

[[page]]
text = "."
ask = "Which way?"
answer = ["best_actions", "2"]

[[page]]
text = "."
ask = "Which?"
options = ["A", "B"]
answer = ["fixed", "B"]
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def hand_in(student, guesses, text=LESSON):
    answers = {page - 1: Answer(guess) for page, guess in guesses.items()}
    Path("in", student).write_bytes(to_bytes(hand_in_for(parse_lesson(text), student, answers)))


@pytest.fixture
def mark(qscope):
    def run(text=LESSON):
        Path("l.toml").write_text(text)
        return {row["file"]: row for row in json.loads(qscope("mark l.toml in --json")[1])["rows"]}

    return run


@pytest.fixture
def check(qscope):
    def run(text):
        Path("l.toml").write_text(text)
        return qscope("check l.toml")[:2]

    return run


def test_counts_and_within_are_exact_and_a_key_can_be_mended(mark):
    run = Run("rover", seed=seed_for("ann"), epsilon=1)
    run.train(steps=600)
    assert run.episodes > 50  # so 2% would forgive one more
    hand_in("ann", {1: 1988, 2: run.episodes + 1, 3: "left", 4: "A"})
    assert [mark()["ann"][f"page {n}"] for n in range(1, 5)] == [0, 0, 1, 0]

    mended = LESSON.replace("within = 0", "within = 1").replace('"fixed", "B"', '"fixed", "A"')
    row = mark(mended.replace("Some", "Other").replace("When?", "In which year?"))["ann"]
    assert (row["status"], row["total"]) == ("marked", 3)
    with Path("marks.answers.csv").open(encoding="utf-8-sig", newline="") as file:
        _, year, count, _, option = csv.reader(file)
    assert [*map(float, year[1:7])] == [1, 1988, 1989, 1988, 1990, 1]
    assert [*map(float, count[2:4])] == [run.episodes + 1, run.episodes]
    assert option == ["ann", "4", "A", "A", "", "", "1", "Which?"]


@pytest.mark.parametrize(
    "change",
    [
        ("600", "601"),
        ("epsilon = 1", "epsilon = 0"),
        ('["A", ', '["C", '),
        ("best_actions", "exact_v"),
    ],
)
def test_another_run_or_kind_of_answer_is_another_version(change):
    assert digest_of(parse_lesson(LESSON)) != digest_of(parse_lesson(LESSON.replace(*change)))


def test_a_q_value_passes_as_a_cell_rounds_it(mark):
    text = LESSON.partition("start")[0] + (
        'start = { world = "gridworld" }\ntext = "."\nask = "?"\nask_after = true\n'
        'until_steps = 500\nanswer = ["learned_q", "2,3", "right"]'
    )
    run = Run("gridworld", seed=seed_for("42"))
    run.train(steps=500)
    q = run.q_values("2,3")[run.world.actions.number("right")]
    assert 0.02 * abs(q) < abs(round(q, 2) - q)
    for guess, total in (round(q, 2), 1), (round(q, 2) + 0.01, 0):
        hand_in("42", {1: float(guess)}, text)
        assert mark(text)["42"]["total"] == total


def test_a_figure_of_the_old_key_is_not_used_for_a_mended_one(mark):
    text = LESSON.partition("start")[0] + (
        'start = { world = "pendulum", agent = "q-learning" }\ntext = "."\nask = "?"\n'
        'until_steps = 5\nanswer = ["update", "old"]'
    )
    handed = hand_in_for(parse_lesson(text), "a", {0: Answer(1, figure=1)})
    Path("in/a").write_bytes(to_bytes(replace(handed, arithmetic={"numpy": "another"})))
    assert "the key has changed" in mark(text.replace("old", "new"))["a"]["note"]


def test_an_altered_answer_is_put_up_for_review(mark):
    altered = {"text": (1, "1989"), "action": (3, "up"), "option": (4, 2), "page": (9, 1)}
    for name, (page, guess) in altered.items():
        hand_in(name, {page: guess})
    Path("in/lesson").write_text(LESSON)
    rows = mark()
    for name, (page, _) in altered.items():
        assert (rows[name]["status"], rows[name].get(f"page {page}")) == ("review", None)
        assert "altered" in rows[name]["note"]
    assert "it is a lesson" in rows["lesson"]["note"]


def test_check_prints_what_passes(check):
    assert "Answer: 1989 (exactly)" in check(LESSON.replace("true", "false", 1))[1]
    solved = LESSON.replace('["fixed", 1989]', '["exact_v", "1"]')
    assert "Answer: 100 (exactly)" in check(solved)[1]
    assert "Answer: 100 (98 to 102 passes)" in check(solved.replace("true", "false", 1))[1]


def test_check_remarks_on_slips_that_do_not_stop_a_lesson(check):
    assert "Note:" not in check(LESSON)[1]
    slips = 'view = "Exact Q"\npanel = "curv"\npoint_at = "gama value"'
    code, out = check(LESSON.replace("until_steps = 600", slips))
    assert code == 0
    for words in ("no steps", "'Exact Q*'", "'curve'", "'gamma'"):
        assert words in out


def test_check_repeats_its_problems_at_the_end(check):
    text = LESSON.replace('["episodes"]', '["mean", "return"]').replace('"2"', "9")
    code, out = check(text)
    assert code == 1
    *_, unprinted, state = out.splitlines()
    assert "Page 2: the window does not print" in unprinted
    assert state == "  Page 3: no state '9'; give a label from '1' to '6'"
