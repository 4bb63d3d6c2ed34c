"""Every built-in lesson can be played in the window, and bears out what its pages claim."""

from functools import cache

import pytest
from lesson_claims import CLAIMS, holds
from lesson_walks import FILES, begin, on_page, play_page

from simulator.lessons.hand_in import seed_for
from simulator.lessons.reading import read_lesson, with_its_files
from simulator.lessons.verdict import right_answer, work_out
from simulator.lessons.walk import Walker, walk

WAYS = "right", "wrong", "skip"
STUDENTS = [f"student {number}" for number in range(1, 21)]


def lesson_at(path):
    return with_its_files(read_lesson(path))


@cache
def walked(path):
    return list(walk(lesson_at(path)))


def answer_of(path, number, page):
    """Walking learns all over again, so a claim that is the answer saves that."""
    claim = CLAIMS[path.stem][number]
    if isinstance(claim, tuple):
        return walked(path)[number].answer
    return [claim] if isinstance(claim, str) else right_answer(page, claim)


def guesses_for(way, page, answer, run):
    if isinstance(answer, list):
        labels = page.labels or [action.name for action in run.world.actions]
        right, wrong = answer[0], [label for label in labels if label not in answer]
    else:
        far = round(answer + abs(answer) + (page.within or 0) + 2)
        right, wrong = float(f"{answer:.4g}"), [far, far + 1]
    assert len(wrong) > bool(page.hint), "a second try between two choices could not be wrong"
    return [right] if way == "right" else wrong[: 1 + bool(page.hint)]


def broken_claims(path, pages):
    return [
        (each.number + 1, claim, each.problem or each.found)
        for claim, each in zip(CLAIMS[path.stem], pages, strict=True)
        if each.problem or not holds(claim, each.page, each.found)
    ]


def answer_page(window, path, way):
    card = window.context.lesson
    number, page = card.number, card.page
    if not page.ask:
        play_page(window)
        return
    mark = play_page(window, *guesses_for(way, page, answer_of(path, number, page), window.run))
    assert mark.right is (way == "right"), mark.text
    found = work_out(page, window.context.snapshot.run, card.figure)
    assert holds(CLAIMS[path.stem][number], page, found), found.sentence
    text = window.text()
    assert ("✓ Right." if mark.right else "✗ Not quite.") in text
    assert page.explain in text and (page.options or found.sentence in text)


def in_turn(cases):
    """CI takes each lesson one way; the other ways are slow."""
    return [
        pytest.param(
            path, way, id=f"{path.stem}-{way}", marks=[pytest.mark.slow] * (number % 3 != turn)
        )
        for number, path in enumerate(cases)
        for turn, way in enumerate(WAYS)
    ]


def test_every_lesson_has_a_week_and_its_claims():
    assert [path.stem for path in FILES] == sorted(CLAIMS)
    assert [read_lesson(path).week for path in FILES] == [int(path.name[:2]) for path in FILES]


@pytest.mark.parametrize(("path", "way"), in_turn(FILES))
def test_a_lesson_is_played_to_its_score_and_bears_out_its_claims(open_window, path, way):
    window, pages = begin(open_window, path), read_lesson(path).pages
    for number in range(len(pages)):
        on_page(window, number + 1)
        if way != "skip":
            answer_page(window, path, way)
        window.click("next page")
    asked = sum(bool(page.ask) for page in pages)
    assert f"{asked * (way == 'right')} of {asked}" in window.text()
    assert window.context.lesson.reviewing
    if way == "skip":
        assert not broken_claims(path, walked(path))


LATER_PAGES = [
    pytest.param(path, number, id=f"{path.stem}-{number}")
    for path in FILES
    for number, page in enumerate(read_lesson(path).pages, start=1)
    if page.ask and not page.start
]


@pytest.mark.slow
@pytest.mark.parametrize(("path", "number"), LATER_PAGES)
def test_a_page_finds_what_a_walk_does_when_all_before_it_were_skipped(open_window, path, number):
    window = begin(open_window, path, number)
    answer_page(window, path, "right")
    card = window.context.lesson
    found = work_out(card.page, window.context.snapshot.run, card.figure)
    assert found == walked(path)[number - 1].found


@pytest.mark.slow
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_the_claims_hold_on_twenty_students_seeds(path):
    walker = Walker(lesson_at(path))
    broken = {name: broken_claims(path, walker.walk(seed_for(name))) for name in STUDENTS}
    assert not {name: pages for name, pages in broken.items() if pages}
