"""Pages that set up Many runs, and are marked from its figure."""

import numpy as np
import pygame
import pytest

from simulator import QscopeError, Run
from simulator.common.words import brief
from simulator.lessons.checking import check_lesson, code_in
from simulator.lessons.reading import parse_lesson
from simulator.session.commands import many_runs, saving

LESSON = """
[[page]]
text = "Many."
start = { world = "gridworld:cliff", agent = "sarsa", epsilon = 0.1, alpha = 0.5 }
many_runs = { runs = 3, episodes = 10, comparisons = [{ agent = "q-learning" }] }
ask = "With more exploring, how far ahead is SARSA?"
answer = ["final_lead", 1, 2]
until_set = { epsilon = 0.3 }
[[page]]
text = "Look."
many_runs = { runs = 2, steps = 200 }
[[page]]
text = "One."
"""


def last_return(agent, seed):
    run = Run("gridworld:cliff", agent, seed=seed, epsilon=0.3, alpha=0.5)
    run.train(episodes=10)
    return run.record.episodes[9, 1]


def test_a_page_is_marked_from_its_own_figure_whatever_comes_between(open_window, tmp_path):
    def drop(path):
        window.post(pygame.DROPFILE, file=str(path))
        window.until(lambda: window.context.lesson and window.context.lesson.on_page)

    def view():
        return window.context.snapshot.many_runs

    (path := tmp_path / "mine.toml").write_text(LESSON, "utf-8")
    window = open_window("rover", size=(1280, 720))
    drop(path)
    window.session.send(many_runs.show)
    window.until(lambda: "needs your prediction first" in window.text() and not view())
    window.click("guess")
    window.type("1e6")
    window.until(lambda: view() and view().figure and view().figure.done)

    window.session.send(lambda driver: saving.save(driver, tmp_path / "run.qscope"))
    window.until((tmp_path / "run.qscope").exists)
    window.click("close lesson", "Rover")
    drop(tmp_path / "run.qscope")
    window.until(lambda: window.context.lesson.figure)

    window.session.send(lambda driver: many_runs.remove_comparison(driver, 0))
    window.enter("epsilon", 0.3)
    window.until(lambda: view().figure and view().figure.done)
    window.settle()
    assert not window.context.lesson.bookmark.marked
    window.click("Show this page's figure")
    window.until(lambda: window.context.lesson.bookmark.marked)
    lead = np.mean([last_return("sarsa", n) - last_return("q-learning", n) for n in range(3)])
    assert f"a difference of {brief(lead, 4)}." in window.text()

    window.click("next page")
    window.until(lambda: view() and view().options[:3] == (2, "step", 200))
    assert not view().options.comparisons and window.run.settings["epsilon"] == 0.3
    window.click("next page")
    window.until(lambda: window.context.lesson.on_page and not view())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("runs = 3", "run = 3", "did you mean 'runs'"),
        ("runs = 3", "runs = 0.5", "whole number"),
        ("runs = 3", "runs = 10_001", "10,?000"),
        ("runs = 3", "steps = 5", "either episodes or steps"),
        ("runs = 3", 'measure = "lenght"', "did you mean 'length'"),
        ("runs = 3", 'map = ["alpha"]', "two different settings"),
        ("runs = 3", 'map = ["alpha", "epsilom"]', "did you mean 'epsilon'"),
        ('"q-learning"', '"q-lerning"', "did you mean 'q-learning'"),
        ('agent = "q-learning"', "alfa = 1", "no setting 'alfa'"),
        ('{ agent = "q-learning" }', '"q-learning"', "comparisons must be a list such as"),
        ("1, 2]", "1, 3]", "no series 3"),
        ("1, 2]", "1]", "missing a required argument"),
        ('"final_lead", 1, 2', '"lead", "final", 1', "use final_lead"),
        ("many_runs = { runs = 3", "# ", "the page needs many_runs"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(QscopeError, match=f"page 1: .*{message}"):
        check_lesson(parse_lesson(LESSON.replace(old, new, 1)))


def test_a_compared_rule_needs_trust():
    assert code_in(parse_lesson(LESSON.replace("q-learning", "mine.py"))) == ["the rule 'mine.py'"]
