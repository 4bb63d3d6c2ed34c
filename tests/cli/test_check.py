"""`qscope check`."""

import json

import pytest
from own_rules import FOLDER, TARGET_LINE, UNDISCOUNTED, edited, with_line, written

from simulator.cli import main

BEST, STOPS = "best_value(q[step.next_state])", "0.0 if step.terminated else "


@pytest.fixture
def check(capsys):
    def call(*words):
        code = 0
        try:
            main(["check", *map(str, words)])
        except SystemExit as stop:
            code = stop.code
        return code, *capsys.readouterr()

    return call


def test_the_template_agrees_and_is_never_written_over(check, tmp_path):
    path = tmp_path / "new.py"
    assert check("--template", path)[0] == check(path)[0] == 0
    path.write_text("# my work")
    assert check("--template", path)[0] == 2
    assert path.read_text() == "# my work"


@pytest.mark.parametrize("against", ["q-learning", "sarsa", "expected-sarsa"])
@pytest.mark.parametrize("rule", ["q-learning", "sarsa", "expected-sarsa"])
def test_each_built_in_rule_agrees_only_with_itself(rule, against, check):
    code, out, _ = check(FOLDER / f"{rule.replace('-', '_')}.py", "--against", against)
    assert code == (rule != against) == ("Likely cause" in out)


def test_rounding_and_printing_are_no_mistakes(check, tmp_path):
    text = edited("old + alpha * td_error", "(1 - alpha) * old + alpha * target; print(new)")
    code, out, _ = check(written(tmp_path, text), "--json")
    assert code == 0 and json.loads(out)["agrees"]


@pytest.mark.parametrize(
    ("swaps", "names"),
    [
        ((STOPS, ""), ["bootstrapping past a terminal state"]),
        (("gamma * next", "next"), ["no discount"]),
        ((BEST, "q[step.next_state, step.next_action]"), ["the taken action in place of the max"]),
        ((BEST, "q[step.next_state, step.action]"), ["this step's action at the next state"]),
        ((BEST, "q[step.next_state].argmax()"), ["argmax in place of max"]),
        ((BEST, f"max(0, {BEST})"), ["a max that starts from 0"]),
        (("target - old", "old - target"), ["the error's sign reversed"]),
        (("target - old", "target"), ["not subtracting the old value"]),
        (
            (STOPS, "", "gamma * next", "next"),
            ["bootstrapping past a terminal state", "no discount"],
        ),
        (("target - old", "target - old + 1"), []),
    ],
)
def test_the_usual_mistakes_are_named(swaps, names, check, tmp_path):
    code, out, _ = check(written(tmp_path, edited(*swaps)), "--json")
    assert code == 1
    assert [each["name"] for each in json.loads(out)["difference"]["mistakes"]] == names


def test_the_first_difference_is_shown_in_numbers(check, tmp_path):
    out = check(written(tmp_path, UNDISCOUNTED))[1]
    # r = 10, γ = ½, and the next state is worth 8.
    assert ["target", "18", "14", "←", "differs"] in [line.split() for line in out.splitlines()]


def test_a_file_that_cannot_be_used_exits_with_2(check, tmp_path):
    assert check(tmp_path / "missing.py")[0] == 2
    (tmp_path / "binary.py").write_bytes(b"\xff\x00\xfe")
    assert check(tmp_path / "binary.py")[0] == 2
    code, out, err = check(written(tmp_path, with_line("q[0, 0] = 1")))
    assert (code, out) == (2, "") and f"mine.py, line {TARGET_LINE}" in err
