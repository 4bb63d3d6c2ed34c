"""Writing a lesson with the window open."""

import tomllib

import pygame
import pytest

from assets import FOLDER
from simulator.common.errors import QscopeError
from simulator.lessons.reading import read_lesson, with_its_files
from simulator.lessons.walk import walk
from simulator.lessons.writing import add_page, write_template
from simulator.session.commands import many_runs
from simulator.sweep.many_runs import Comparison
from simulator.ui.panels.lesson.writing import ADD, writing_choices

SARSA = Comparison("sarsa", (("alpha", 0.2),))
OWN = '# Mine.\r\n[[page]]\r\nstart = { world = "rover" }  # note\r\ntext   = "Hello."'


def on_page(window, number):
    def is_there():
        card = window.context.lesson
        return card and card.on_page and card.number == number and window.context.settled

    window.until(is_there)
    window.settle()
    return window.context.lesson


def save(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def add_to_new(window, folder):
    window.context.folder, path = folder, folder / "my_lesson.toml"
    window.click("Lessons", f"menu {ADD}…", "confirm")
    on_page(window, 0)
    return tomllib.loads(path.read_text("utf-8"))["page"][0]


def test_the_template_works_and_replaces_nothing(tmp_path):
    write_template(path := tmp_path / "my.toml")
    answers = [each.answer for each in walk(with_its_files(read_lesson(path)))]
    assert answers == [pytest.approx(25), ["left"], ["Only the next reward"], 40.5, ["Under 10%"]]
    path.write_text("mine")
    with pytest.raises(QscopeError, match="exists"):
        write_template(path)
    assert path.read_text() == "mine"


def test_a_new_lesson_follows_its_saves(open_window, tmp_path):
    window, path = open_window("rover"), tmp_path / "my_lesson.toml"
    window.context.folder = tmp_path
    window.click("Lessons", "menu New lesson…", "confirm")
    on_page(window, 0)
    window.click("next page")
    card = on_page(window, 1)
    window.click("guess left")
    window.until(lambda: card.bookmark.marked)

    setup = window.run.setup
    save(path, "more patient", "calmer")
    window.until(lambda: "calmer" in card.page.text)
    assert on_page(window, 1).bookmark.marked.right and window.run.setup is setup

    save(path, "gamma = 0.9", "gama = 0.3")
    window.until(lambda: (notice := window.context.snapshot.notice) and notice.is_error)
    assert "page 2: no setting 'gama'" in window.context.snapshot.notice.text
    assert on_page(window, 1).page.set == {"gamma": 0.9}

    save(path, "gama", "gamma")
    window.until(lambda: window.run.settings["gamma"] == 0.3)
    assert on_page(window, 1).is_asking and not card.result(1).marked
    assert not window.context.snapshot.notice

    save(path, '0.3 }\nview = "Exact Q*"', '0.3 }\nview = "Exact Q"')
    window.until(lambda: window.context.snapshot.notice)
    assert "Page 2 has no view 'Exact Q'" in window.context.snapshot.notice.text

    save(path, 'world = "rover"', 'world = "rover", agent = "mine.py"')
    (tmp_path / "mine.py").write_text("raise SystemExit")
    window.until(lambda: card.untrusted)
    assert (card.number, window.run.agent.name) == (1, setup.agent.name)


def test_a_page_is_added_after_the_lecturers_own_bytes(open_window, tmp_path):
    (path := tmp_path / "my.toml").write_bytes(OWN.encode())
    window = open_window("rover")
    window.post(pygame.DROPFILE, file=str(path))
    on_page(window, 0)
    window.enter("gamma", 0.7)
    window.press("f")
    window.enter("epsilon", 0.35)
    both = dict(window.run.settings), dict(window.run.rival.settings)
    window.click("Lessons", f"menu {ADD}")
    page = on_page(window, 1).page
    assert (page.start["gamma"], page.race["epsilon"]) == (0.7, 0.35)
    assert (window.run.settings, window.run.rival.settings) == both
    assert path.read_bytes().startswith(OWN.encode() + b"\r\n\r\n[[page]]\r\nstart = {")


def test_an_edited_map_is_written_beside_it_under_a_free_name(open_window, tmp_path):
    (course := tmp_path / "course").mkdir()
    (course / "yard.txt").write_text("another's")
    (tmp_path / "yard.txt").write_text("slip = 0.1\nalpha = 0.3\nS . .\n. . 1\n")
    window = open_window(str(tmp_path / "yard.txt"), "sarsa", seed=7)
    window.click("Edit", "columns")
    window.type("5")
    settings, layout = dict(window.run.settings), window.run.source.layout
    page = add_to_new(window, course)
    start = page["start"]
    assert "view" not in page and layout.shape == (2, 5)
    assert (start["world"], start["agent"], start["seed"]) == ("yard-2.txt", "sarsa", 7)
    assert window.run.settings == settings and window.run.source.layout.same_as(layout)
    assert (course / "yard.txt").read_text() == "another's"


def test_an_mdp_and_its_figure_become_a_page(open_window, tmp_path):
    window = open_window(str(FOLDER / "mdp_template.csv"))
    table = window.run.source.mdp
    window.context.command(many_runs.change, runs=2, length=5, comparisons=(SARSA,))()
    window.press("v")
    options = window.context.snapshot.many_runs.options
    assert add_to_new(window, tmp_path)["start"]["world"] == "mdp_template.csv"
    window.until(lambda: window.context.lesson.shows_figure)
    assert (window.context.snapshot.many_runs.options, window.run.source.mdp) == (options, table)


def test_a_students_assignment_takes_no_pages(open_window, tmp_path):
    (path := tmp_path / "my.toml").write_text(f"assignment = true\n{OWN}", newline="")
    window = open_window("rover")
    window.post(pygame.DROPFILE, file=str(path))
    window.until(lambda: window.context.lesson)
    assert writing_choices(window.context)[1].label == f"{ADD}…"


def test_nothing_is_added_to_a_lesson_with_a_mistake(tmp_path):
    (path := tmp_path / "my.toml").write_text("title = “x”", "utf-8")
    with pytest.raises(QscopeError, match="curly"):
        add_page(path, {"text": "Go."}, {"yard.txt": "S 1"})
    assert (path.read_text("utf-8"), list(tmp_path.glob("*.txt"))) == ("title = “x”", [])
