"""The student's side of a lesson and of an assignment, through real events."""

import platformdirs
import pygame
import pytest

from simulator.lessons.hand_in import Answer, read_hand_in, seed_for
from simulator.lessons.homework import Homework
from simulator.lessons.reading import read_lesson
from simulator.ui.toolkit import scripts

LONG = "Each step of delay multiplies a reward by γ once more, so far rewards shrink the most"
PAGES = f"""
title = "Delay: one/two"
[[page]]
start = {{ world = "rover", gamma = 0.5 }}
text = "Think."
ask = "Why?"
options = ["{LONG}", "It explores less"]
answer = ["fixed", "{LONG}"]
hint = "Write it out."
explain = "Because of the powers."
[[page]]
text = "Drive."
place = "2"
point_at = "act left"
ask = "What will the target be?"
answer = ["update", "target"]
hint = "Nothing is learned yet."
until_steps = 1
[[page]]
text = "Leave."
ask = "What was the target?"
answer = ["update", "target"]
ask_after = true
until_steps = 1
[[page]]
text = "Solve."
view = "Exact Q*"
ask = "What is Q*(4, left)?"
answer = ["exact_q", "4", "left"]
"""
FEW_DISTANCES = {"measure": "distance", "runs": 2, "length": 10}


@pytest.fixture
def documents(tmp_path, monkeypatch):
    (folder := tmp_path / "Documents").mkdir()
    monkeypatch.setattr(platformdirs, "user_documents_path", lambda: folder)
    return folder


@pytest.fixture
def assignment(tmp_path, documents):
    (path := tmp_path / "homework.toml").write_text(f"assignment = true{PAGES}", "utf-8")
    return path


def drop(window, path):
    window.post(pygame.DROPFILE, file=str(path))
    window.settle()
    return window.context.lesson


def turn(window, *buttons):
    window.click(*buttons or ["next page"])
    window.until(lambda: window.context.lesson.on_page)
    window.settle()


def sign_in(window, path, name):
    card = drop(window, path)
    window.type(name)
    turn(window, "Start")
    return card


def answer(window, number):
    if not window.ui.typing:
        window.click("guess")
    window.type(str(number))


def test_a_lesson_gives_hints_a_score_and_a_tick(open_window, own_home):
    (own_home / "lessons").mkdir()
    (path := own_home / "lessons" / "mine.toml").write_text(PAGES, "utf-8")
    for number in range(20):
        path.with_stem(f"other-{number}").write_text(PAGES.replace("one/two", str(number)), "utf-8")
    window = open_window("rover", size=(1280, 720))
    card = drop(window, path)
    assert window.ui.find(f"guess {LONG}").rect.height > 40
    window.click("guess It explores less")
    window.until(lambda: card.bookmark.missed)
    text = window.text()
    assert "Hint: Write it out." in text and "Because" not in text
    window.click(f"guess {LONG}")
    window.until(lambda: card.bookmark.marked)

    turn(window)
    answer(window, 50)
    window.until(lambda: card.bookmark.missed)
    window.press("left")
    assert window.run.steps == 0 and window.run.check is None  # the hint comes before the run
    answer(window, 7)
    window.press("left")
    window.until(lambda: card.bookmark.marked)

    turn(window)
    assert not window.ui.find("guess")
    window.press("n")
    window.until(lambda: window.ui.typing)
    answer(window, 100)
    window.until(lambda: card.bookmark.marked)
    turn(window)
    window.click("next page")
    text = window.text()
    assert "You got 2 of 4 right. 1 right at first try, 1 right on second try, 1 wrong, 1" in text

    turn(window, "page 4")
    answer(window, 12.5)
    window.until(lambda: card.bookmark.marked)
    window.click("next page", "Close", "Lessons")
    choices = window.ui.menu[2]
    assert [(each.label, each.aside) for each in choices if each.current] == [
        ("Delay: one/two", "3/4")
    ]
    assert choices[0].topic == "Week 1"
    assert all(window.ui.find(f"menu {each.label}").rect.height == 30 for each in choices)


def test_an_assignment_withholds_what_is_exact(open_window, assignment):
    window = open_window("rover")
    card = drop(window, assignment)
    window.type("  ")
    assert "name or student number is needed" in window.ui.typing.problem
    window.type("Ada")
    turn(window, "Start")
    assert window.run.setup.seed == seed_for("ada")
    window.click("guess It explores less")
    window.until(lambda: card.bookmark.done)
    window.until(lambda: window.context.snapshot.run.evaluations)
    window.click("Exact Q*")
    window.press("h", "h")
    window.click(window.painter.pair_area(3, 0).center)
    text = window.text()
    assert window.run.check is None and not window.ui.typing and not window.ui.find("solved")
    assert "Your answer: It explores less" in text and "withheld" in text
    assert not any(each in text for each in ("Not quite", "Because", "12.5", LONG))
    assert "best moves only" not in text

    window.click("File")
    offered = " ".join(each.label for each in window.ui.menu[2])
    assert "Episodes" in offered and "Q table" not in offered and "curve" not in offered
    window.press("escape")
    window.session.send(lambda driver: driver.many_runs.choose(driver.open_run, FEW_DISTANCES))
    window.press("v")
    window.until(lambda: window.context.snapshot.many_runs.options.measure == "return")


def test_an_assignment_is_carried_on_and_handed_in(open_window, assignment, documents):
    window = open_window("rover")
    card = sign_in(window, assignment, "Zoë 李")
    window.click("guess It explores less", "Change answer", f"guess {LONG}")
    turn(window)
    answer(window, 3)
    assert window.ui.find("Change answer")
    window.press("left")
    window.until(lambda: card.bookmark.done)
    window.press("r")
    window.click("Gridworld")
    window.until(lambda: card.away)

    # The card is never closed, as in a crash. Another student gets nothing of it.
    assert sign_in(window, assignment, "Bob").result(0).guess is None
    card = sign_in(window, assignment, " ZOË李")
    assert card.number == 1 and window.run.steps == 0
    assert "Your answer: 3 It is final" in window.text() and not window.ui.find("Change answer")

    window.click("Review")
    turn(window, "page 4")
    answer(window, 12.5)
    theirs = documents / "Delay-one-two-ZOË李.handin.json"
    theirs.write_text("not a hand-in")
    window.click("next page", "Finish")
    (path,) = set(documents.iterdir()) - {theirs}
    assert theirs.read_text() == "not a hand-in"
    assert f"{path.name}in{path.parent}".replace(" ", "") in window.text().replace(" ", "")
    assert read_hand_in(path.read_bytes()).answers == {
        0: Answer(LONG), 1: Answer(3), 3: Answer(12.5)
    }  # fmt: skip

    window.click("leave review", "Change answer")
    answer(window, 10)
    window.click("Review")
    assert "You have changed an answer" in window.text()
    window.click("Finish")
    assert read_hand_in(path.read_bytes()).answers[3] == Answer(10)


def test_nothing_is_lost_if_the_hand_in_cannot_be_written(
    open_window, assignment, documents, tmp_path, monkeypatch
):
    window = open_window("rover")
    card = sign_in(window, assignment, "Ada")
    turn(window)
    answer(window, 3)
    turn(window)
    assert card.result(1).final  # its step was taken on the way here
    monkeypatch.setattr(Homework, "usual_path", lambda _: documents / "gone" / "a.handin.json")
    window.click("Review", "Finish")
    assert "Your answers are still here." in " ".join(window.text().split())
    window.click("Save elsewhere…", "file name")
    window.type(str(tmp_path / "mine"))
    assert read_hand_in((tmp_path / "mine.handin.json").read_bytes()).answers == {1: Answer(3)}


def test_a_saved_run_gives_its_answers_only_to_its_own_student(
    open_window, assignment, tmp_path, own_home
):
    window = open_window("rover")
    sign_in(window, assignment, "Ada")
    window.click("guess It explores less")
    window.press("s", mod=pygame.KMOD_CTRL)
    window.click("file name")
    window.type(str(saved := tmp_path / "ada.qscope"))
    window.until(saved.exists)
    for each in (own_home / "progress").iterdir():  # as on another computer
        each.unlink()
    for name, guess in (("Bob", None), ("ada", "It explores less")):
        window.click("close lesson")
        drop(window, saved)
        window.until(lambda: window.ui.typing)
        window.type(name)
        turn(window, "Start")
        assert window.context.lesson.bookmark.guess == guess
        assert window.run.setup.seed == seed_for(name)


def test_damaged_progress_is_kept_and_said(assignment, own_home):
    lesson = read_lesson(assignment)
    Homework(lesson, "Ada").keep(2, ())
    (path,) = (own_home / "progress").iterdir()
    path.write_text('{"results": [1')
    assert "could not be read" in Homework(lesson, "Ada").problem
    assert path.with_suffix(".earlier-1.json").read_text() == '{"results": [1'


def test_a_name_is_drawn_in_faces_that_have_its_letters(monkeypatch):
    monkeypatch.setattr(scripts, "_face_with", lambda each, own: own if each.isascii() else "wide")
    assert scripts.stretches("Li 李 علي حسن 7", "own") == [
        ("Li ", "own", ""), ("李", "wide", ""), (" ", "own", ""), ("علي حسن", "wide", "Arab"),
        (" 7", "own", ""),
    ]  # fmt: skip
