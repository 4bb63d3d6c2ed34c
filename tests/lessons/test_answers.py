"""Each kind of answer, against a figure worked out another way, and the sentence that gives it."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simulator import QscopeError, Run
from simulator.evaluation.exact_solution import solve
from simulator.lessons import progress
from simulator.lessons.bookmark import Bookmark, Outset
from simulator.lessons.checking import check_lesson
from simulator.lessons.figure_answers import FIGURE_ANSWERS
from simulator.lessons.lesson import Page
from simulator.lessons.measures import MEASURES
from simulator.lessons.reading import parse_lesson
from simulator.lessons.verdict import Found, is_right, judge
from simulator.lessons.walk import walk

ROVER = 'start = { world = "rover", gamma = 0.5, alpha = 0.5 }'
EXIT = 'place = "6"\npoint_at = "act exit"\nuntil_steps = 1'
REINFORCE = """start = { world = "rover", agent = "reinforce", gamma = 0.5, baseline = false }
place = "5"\npoint_at = "act right"\nuntil_steps = 2"""
FIGURE = f"""{ROVER}
many_runs = {{ runs = 3, episodes = 10, measure = "length", comparisons = [{{ agent = "sarsa", epsilon = 0 }}] }}"""  # noqa: E501


def lesson_of(keys, answer):
    return parse_lesson(f'[[page]]\ntext = "A"\nask = "?"\nanswer = {answer}\n{keys}')


def walked(keys, answer):
    check_lesson(lesson := lesson_of(keys, answer))
    (page,) = walk(lesson)
    return page


@pytest.mark.parametrize(
    ("keys", "answer", "value", "sentence"),
    [
        (ROVER, ["fixed", 12.5], 12.5, "The answer is 12.5."),
        (ROVER, ["exact_q", "6", "exit"], 40, "Choosing “exit” in state 6, and the best moves"),
        (ROVER, ["largest_exact_q"], 100, "The largest true Q is 100."),
        (ROVER, ["best_actions", "5"], ["right"], "is right, worth 20 against 6.25 for left."),
        (f"{ROVER}\n{EXIT}", ["learned_q", "6", "exit"], 20, "The learned Q(6, exit) is 20."),
        (f"{ROVER}\n{EXIT}", ["learned_v", "6"], 20, "The learned value of state 6 is 20."),
        (f"{ROVER}\n{EXIT}", ["largest_q"], 20, "The largest learned Q is 20."),
        (f"{ROVER}\n{EXIT}", ["learned_states"], 0, "states that have learned a value is 0."),
        (f"{ROVER}\nuntil_steps = 500", ["learned_states"], 4, "learned a value is 4."),
        (f"{ROVER}\n{EXIT}", ["episodes"], 1, "The number of episodes finished is 1."),
        (f"{ROVER}\n{EXIT}", ["update", "reward"], 40, "The step paid 40."),
        (f"{ROVER}\n{EXIT}", ["update", "td_error"], 40, "The TD error of Q(6, exit) was 40."),
        (
            f"{ROVER}\nrace = {{ alpha = 1 }}\nuntil_steps = 500",
            ["lead", "largest_q"],
            0,
            "is 100 for the one with α 0.5 and 100 for the one with α 1: a difference of 0.",
        ),
        (REINFORCE, ["update", "return"], 20, "The return that followed that move was 20."),
        (REINFORCE, ["update", "advantage"], 20, "The advantage of that move was 20."),
        (REINFORCE, ["probability", "3", "left"], 50, "The chance of “left” in state 3 is 50%."),
        (
            'start = { world = "mountain-car", tilings = 8 }',
            ["shared_tiles", [-0.5, 0], [0.5, 0]],
            0,
            "(−0.5, 0) and (0.5, 0) share 0 of their 8 tiles, or 0%.",
        ),
    ],
    ids=lambda each: each[0] if isinstance(each, list) else "",
)
def test_an_answer_and_its_sentence(keys, answer, value, sentence):
    page = walked(keys, answer)
    assert page.answer == pytest.approx(value), page.problem
    assert sentence in page.found.sentence


def test_every_answer_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs" / "lessons.md").read_text("utf-8")
    names = [*MEASURES, *FIGURE_ANSWERS]
    assert not [name for name in names if f'["{name}"' not in manual and f"`{name}`" not in manual]


def test_regret_adds_up_what_each_pull_lost():
    run = Run("bandit")
    means = solve(run.world.finite, 1).q[0]
    lost = sum(means.max() - means[run.step().action_index] for _ in range(30))
    page = walked('start = { world = "bandit" }\nuntil_steps = 30', ["regret"])
    assert page.answer == pytest.approx(lost) and "After 30 pulls" in page.found.sentence


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (["regret"], "only a bandit"),
        (["probability", "3", "left"], "Q-learning has none"),
        (["weights"], "Q-learning has none"),
        (["training_step", "old"], "needs a network"),
        (["update", "advantage"], "had no advantage"),
        (["shared_tiles", "2", "3"], "needs an agent with tiles"),
    ],
)
def test_an_answer_that_the_run_does_not_have_says_why(answer, problem):
    assert problem in walked(f"{ROVER}\n{EXIT}", answer).problem


def test_answers_are_read_off_a_figure():
    def curve(agent, **settings):
        runs = [Run("rover", agent, seed=n, gamma=0.5, alpha=0.5, **settings) for n in range(3)]
        for run in runs:
            run.train(episodes=10)
        return np.mean([np.diff(run.record.episodes[:10, 0], prepend=0) for run in runs], axis=0)

    ours, theirs = curve("q-learning"), curve("sarsa", epsilon=0)
    for answer, value in [
        (["at", 2, 4], theirs[3]),
        (["at_lead", 2, 1, 4], theirs[3] - ours[3]),
        (["peak", 1], ours.max()),
        (["overall_lead", 1, 2], ours.mean() - theirs.mean()),
        (["lowest"], 1 + (theirs[-1] < ours[-1])),
    ]:
        page = walked(FIGURE, answer)
        assert page.answer == pytest.approx(value), answer
        assert "3 runs" in page.found.sentence and "steps an episode" in page.found.sentence
    with pytest.raises(QscopeError, match="no point 11: the figure goes from 1 to 10"):
        check_lesson(lesson_of(FIGURE, ["at", 1, 11]))


@pytest.mark.parametrize(
    ("within", "value", "guess", "right"),
    [
        (0.1, 0.3, 0.4, True),
        (0.1, 0.3, 0.41, False),
        (0, -50, -51, True),
        (0, -50, -51.01, False),
        (0, 0, 0, True),
        (0, math.inf, 1e9, False),
        (0, 1, True, False),
    ],
)
def test_the_margin_includes_its_edge(within, value, guess, right):
    assert is_right(Page("", within=within), value, guess) is right


@given(
    st.none()
    | st.sampled_from(["low", "1", ""])
    | st.floats()
    | st.integers(10, 10**400)
    | st.lists(st.integers())
)
def test_any_other_guess_is_just_wrong(guess):
    assert is_right(Page(""), 1, guess) is (isinstance(guess, float) and abs(guess - 1) <= 0.02)
    assert is_right(Page("", choices={"low": [0, 2], "high": [2, 9]}), 1, guess) is (guess == "low")


def test_a_wrong_choice_is_told_the_right_one():
    page = Page("", choices={"low": [0, 2], "high": [2, 9]})
    marked = judge(page, Found(1, "It is 1."), "high")
    assert marked == (False, "You said “high”; the answer is “low”. It is 1.")


def test_a_first_try_at_a_prediction_is_checked_on_a_run_of_its_own():
    lesson = lesson_of(f'{ROVER}\n{EXIT}\nhint = "Half."', ["update", "new"])
    bookmark = Bookmark(lesson, 0, 0, (Outset(0, 0, "", {}),))
    for guess, kept_as in ((40, "missed"), (20, "guess")):
        news = progress.first_try(replace(bookmark, pending=guess), None, None)
        assert news == {"pending": None, kept_as: guess}
    assert progress.has_second_try(bookmark)
    for other in (
        {"missed": 40},
        {"changed": "changed α"},
        {"lesson": replace(lesson, assignment=True)},
    ):
        assert not progress.has_second_try(replace(bookmark, **other))
