"""The card under a hurried student's hands."""

import platformdirs
import pygame
import pytest
from lesson_walks import drop, on_page

from simulator.common.errors import QscopeError
from simulator.lessons.homework import reminder
from simulator.session.commands import opening
from simulator.ui.context.quiz import parse_guess

PAGES = """
title = "Hurry"
[[page]]
start = { world = "rover", gamma = 0.5 }
view = "Exact Q*"
text = "Solve."
ask = "What is Q*(3, left)?"
answer = ["exact_q", "3", "left"]
hint = "Count."
[[page]]
text = "Predict."
ask = "How many episodes will it finish?"
answer = ["episodes"]
until_steps = 5
[[page]]
text = "Read."
ask = "How many episodes did it finish?"
answer = ["episodes"]
ask_after = true
until_steps = 2
"""


def double_click(window, target):
    position = window.move(target)
    for clicks in (1, 2):
        for kind in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            window.post(kind, pos=position, button=1, clicks=clicks)
        window.settle()


def type_without_enter(window, text):
    window.until(lambda: window.ui.typing)
    window.post(pygame.TEXTINPUT, text=text)
    window.settle()


def test_a_lesson_takes_answers_only_on_its_card(open_window, tmp_path):
    (path := tmp_path / "hurry.toml").write_text(PAGES, "utf-8")
    window = open_window("rover")
    drop(window, path)
    card = on_page(window, 1)
    window.click(window.painter.pair_area(2, 0).center)
    assert not window.ui.typing
    window.click("guess")
    type_without_enter(window, "7")
    assert not window.ui.find("next page")
    window.click("OK")
    window.until(lambda: card.bookmark.missed == 7 and window.ui.typing)

    double_click(window, "next page")
    assert card.number == 1
    window.click("previous page")
    assert card.number == 0


def test_an_assignment_loses_nothing_and_gives_nothing_away(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(platformdirs, "user_documents_path", lambda: tmp_path)
    (path := tmp_path / "hurry.toml").write_text(f"assignment = true{PAGES}", "utf-8")
    window = open_window("gridworld")
    drop(window, path)
    type_without_enter(window, "Ada")
    assert window.run.setup.world_name == "rover"
    double_click(window, "Start")
    card = on_page(window, 1)
    window.type("25")
    window.click("Q")
    window.painter.toggle_path(2)
    assert "Greedy path" not in window.text()
    window.click("agent")
    assert "Value iteration" not in [each.label for each in window.ui.menu[2]]
    window.press("escape")

    window.click("next page", "next page")
    on_page(window, 3)
    window.press("n", "n")
    window.until(lambda: card.result(2).ran)
    window.click("previous page")
    on_page(window, 2)
    assert "can no longer be answered" in window.text() and not window.ui.find("guess")
    window.click("next page")
    window.until(lambda: window.ui.typing)
    assert window.run.steps == 7
    assert "“Hurry” is not finished" in reminder()

    window.press("escape")
    window.click("Review", "Finish")
    assert window.ui.find("Close") and not reminder()
    window.click("Lessons")
    assert [each.aside for each in window.ui.menu[2] if each.label == "Hurry"] == ["finished"]
    window.press("escape")
    window.click("page 3")
    window.type("1")
    window.click("close lesson")
    assert "You have changed an answer" in window.text()

    window.session.send(lambda driver: opening.switch_agent(driver, "value-iteration"))
    window.settle()
    window.until(lambda: window.run.agent.acts)

    path.write_text(path.read_text("utf-8").replace("0.5", "0.6"), "utf-8")
    drop(window, path)
    window.type("Ada")
    assert "You gave 2 answers to another version" in window.text()


@pytest.mark.parametrize(
    ("typed", "said"),
    [("abc", "Type a number"), ("1,250", "Do you mean 1250 or 1.250"), ("1e99", "too large")],
)
def test_a_bad_number_is_refused_in_plain_words(typed, said):
    with pytest.raises(QscopeError, match=said):
        parse_guess(typed)
