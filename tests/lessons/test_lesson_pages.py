"""Each page finds the run that it describes, is marked at an exact step, and is saved with it."""

import copy
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lesson_walks import begin, built_in, drop, marked, on_page, predict, set_speed
from window import Window

from simulator import QscopeError, Run
from simulator.common.words import brief
from simulator.lessons.bookmark import Bookmark, Marked, Outset
from simulator.lessons.checking import check_lesson
from simulator.lessons.reading import read_lesson
from simulator.session.commands import opening, saving

ONE_UPDATE = built_in("05a")
RULE = """
from pathlib import Path
Path({witness!r}).touch()
"""


def do(window, *doings):
    for doing in doings:
        if isinstance(doing, str):
            window.press(doing)
        else:
            (window.enter if isinstance(doing, tuple) else window.click)(*doing)


def q_of(window):
    return window.context.snapshot.run.estimate.values


def written(tmp_path, text):
    (path := tmp_path / "mine.toml").write_text(text, "utf-8")
    return path


@pytest.mark.parametrize(
    "doings",
    [
        ["right", "right", "n", "n"],
        [("alpha", 0.25), "right"],
        [("gamma", 0.9), ("right_reward", 7), "right"],
        ["right", "b"],
        ["right", "r"],
        ["f", "right"],
        ["right", ["Gridworld"]],
        ["right", ["agent", "menu SARSA"]],
    ],
    ids=str,
)
def test_whatever_was_done_the_next_page_has_its_values(open_window, doings):
    window = begin(open_window, ONE_UPDATE)
    predict(window, 20)
    do(window, *doings)
    window.click("next page")
    on_page(window, 2)
    expected = np.zeros((6, 2))
    expected[5] = 0.5 * 40  # the one value of the exit
    assert np.array_equal(q_of(window), expected)
    assert (window.run.state, window.run.rival, window.run.agent.name) == (4, None, "q-learning")
    assert (window.run.settings["alpha"], window.run.settings["gamma"]) == (0.5, 0.5)


def test_a_student_who_did_as_asked_keeps_their_run(open_window):
    window = begin(open_window, ONE_UPDATE)
    setup = window.run.setup
    predict(window, 20)
    do(window, ("alpha", 0.25), ("alpha", 0.5), "right")
    marked(window)
    window.click("next page")
    on_page(window, 2)
    assert window.run.setup is setup


def test_a_change_that_was_not_asked_for_is_named_and_can_be_undone(open_window):
    window = begin(open_window, ONE_UPDATE, 2)
    window.enter("gamma", 0.9)
    window.until(lambda: "You changed γ." in window.text())
    window.click("Redo this page")
    on_page(window, 2)
    assert window.run.settings["gamma"] == 0.5 and "You changed" not in window.text()


@pytest.mark.parametrize("key", ["r", "b"])
def test_a_page_is_not_shown_beside_a_run_that_has_lost_its_values(open_window, key):
    window = begin(open_window, ONE_UPDATE, 3)
    window.press("escape", key)
    window.until(lambda: "not the one that this page describes" in window.text())
    assert "no longer 0" not in window.text()
    window.click("Back to the lesson")
    on_page(window, 3)
    assert q_of(window)[4, 1] == 5


def test_nothing_is_learned_before_the_prediction_and_the_change(open_window):
    window = begin(open_window, built_in("05b"), 2)
    for first in ("your prediction first", "make its change first"):
        window.press("space")
        window.until(lambda first=first: f"{first}." in window.text())
        window.press("n")
        window.until(lambda first=first: f"{first}, so that step was taken back" in window.text())
        assert window.run.steps == window.run.end == 3000
        if window.ui.find("guess Far off"):
            predict(window, "Far off")
    do(window, ("epsilon", 0.3), "n", "space")
    marked(window)
    run = Run("rover", gamma=0.9, epsilon=0)
    run.train(steps=3000)
    run.set(epsilon=0.3)
    run.train(steps=3000)
    assert np.array_equal(q_of(window), run.learner.estimate().values)


def test_an_agent_that_was_dragged_away_is_put_back(open_window):
    window = begin(open_window, ONE_UPDATE)
    predict(window, 20)
    window.drag("agent on stage", window.painter.centre(2))
    window.until(lambda: "put back" in window.text())
    window.press("right")
    assert marked(window).right and "You moved" not in window.text()


@pytest.mark.parametrize("speed", [47_000, math.inf])
def test_one_seed_gives_one_figure_at_any_speed(open_window, speed):
    means = []
    for agent in ("q-learning", "sarsa"):
        run = Run("gridworld:cliff", agent, epsilon=0.1, alpha=0.1)
        run.train(steps=60_000)
        means.append(brief(run.record.episodes[-100:, 1].mean()))
    window = begin(open_window, built_in("06a"))
    predict(window, "SARSA")
    set_speed(window, speed)
    window.press("n", "space")
    assert f"Q-learning averaged {means[0]} an episode, SARSA {means[1]}" in marked(window).text
    assert window.run.steps == window.run.rival.steps == 60_000
    assert window.run.step and not window.context.snapshot.playing
    window.play_until(lambda: window.run.steps > 60_000)
    window.click("next page")
    on_page(window, 2)
    assert window.run.steps == window.run.rival.steps == 60_000


OWN = """
[[page]]
text = "Turn it round."
start = { world = "rover", gamma = 0.5 }
ask = "Which way?"
answer = ["best_actions", "5"]
point_at = "gamma"
until_best = ["5", "left"]
[[page]]
text = "Make it longer, and let it learn."
until_set = { length = 8 }
until_steps = 700
[[page]]
text = "See what it learned."
"""


def test_the_skipped_pages_of_a_lecturers_lesson_are_done_too(open_window, tmp_path):
    window = begin(open_window, written(tmp_path, OWN), 3)
    gamma = window.run.settings["gamma"]
    assert 0.4 ** (1 / 3) < gamma < 0.8
    run = Run("rover", gamma=gamma, length=8)
    run.train(steps=700)
    assert np.array_equal(q_of(window), run.learner.estimate().values)


def test_a_lesson_that_could_not_be_skipped_through_is_refused(tmp_path):
    lesson = read_lesson(written(tmp_path, OWN.replace('point_at = "gamma"', "")))
    with pytest.raises(QscopeError, match=r"page 1: .*point_at must name the setting"):
        check_lesson(lesson)


def test_a_closed_lesson_stays_closed(open_window):
    window = begin(open_window, built_in("01b"), 3)
    window.click("close lesson", "Rover", "Gridworld")
    assert window.context.lesson is None and window.run.lesson is None


def save(window, path):
    window.session.send(lambda driver: saving.save(driver, path))
    window.until(path.exists)


@pytest.mark.parametrize("stepped", [False, True])
def test_a_saved_run_opens_at_its_page_without_the_lessons_file(open_window, tmp_path, stepped):
    path = written(tmp_path, ONE_UPDATE.read_text("utf-8"))
    window = begin(open_window, path, 2)
    predict(window, 12)  # which earns the hint
    predict(window, 11)
    if stepped:
        window.press("right")
        marked(window)
    save(window, tmp_path / "run.qscope")
    window.click("close lesson", "Gridworld")
    path.unlink()
    drop(window, tmp_path / "run.qscope")
    on_page(window, 2)
    assert window.run.steps == 1 + stepped
    if not stepped:
        window.press("right")
    window.until(lambda: "You said 11. The target for Q(5, right) was 10." in window.text())
    setup = window.run.setup
    window.click("next page")
    on_page(window, 3)
    assert window.run.setup is setup and q_of(window)[4, 1] == 5


def test_a_saved_race_opens_at_its_page_and_stops_at_its_step(open_window, tmp_path):
    window = begin(open_window, built_in("06a"))
    predict(window, "SARSA")
    window.press("n", "n")
    save(window, tmp_path / "run.qscope")
    window.click("close lesson", "Rover")
    drop(window, tmp_path / "run.qscope")
    on_page(window, 1)
    set_speed(window, math.inf)
    window.press("space")
    assert marked(window).right and window.run.steps == window.run.rival.steps == 60_000


def test_a_saved_lesson_holds_the_map_that_it_names(open_window, tmp_path):
    (map_file := tmp_path / "map.txt").write_text("alpha = 0.25\nS . . 1\n", "utf-8")
    start = f"start = {{ world = {json.dumps(str(map_file))} }}"
    window = begin(open_window, written(tmp_path, f'[[page]]\ntext = "A"\n{start}\n' * 2))
    save(window, tmp_path / "run.qscope")
    window.click("close lesson", "Rover")
    map_file.unlink()
    drop(window, tmp_path / "run.qscope")
    on_page(window, 1)
    window.click("next page")
    on_page(window, 2)
    assert window.run.world.layout.shape == (1, 4) and window.run.settings["alpha"] == 0.25


def test_resume_brings_back_the_page_and_its_mark():
    window = begin(Window, ONE_UPDATE, 2)
    predict(window, 12)  # which earns the hint
    predict(window, 11)
    window.press("right")
    marked(window)
    window.app.close()
    window = Window("gridworld")
    try:
        window.session.send(opening.offer_autosave)
        window.settle()
        window.click("Resume")
        on_page(window, 2)
        assert "You said 11. The target for Q(5, right) was 10." in window.text()
    finally:
        window.app.close()


def bookmark_of(path):
    outset = Outset(0, 0, "", {"gamma": 0.5})
    return Bookmark(read_lesson(path), 0, 0, (outset,), marked=Marked(True, "Yes.")).to_json()


def hand_over(window, data):
    """As opening a file does."""
    window.session.send(lambda driver: driver.open_run.set_lesson(data))
    window.settle()


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("naming", ["start", "race", "module"])
def test_a_lesson_runs_no_code_until_it_is_trusted(
    open_window, tmp_path, monkeypatch, naming, saved
):
    witness, rule = tmp_path / "ran", tmp_path / f"own_{naming}_{saved}.py"
    rule.write_text(RULE.format(witness=str(witness)), "utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    named = {
        "start": f'start = {{ world = "rover", agent = {json.dumps(str(rule))} }}',
        "race": f"race = {{ agent = {json.dumps(str(rule))} }}",
        "module": f'start = {{ world = "GYM:{rule.stem}:FrozenLake-v1" }}',
    }[naming]
    first = '[[page]]\ntext = "A"\nstart = { world = "rover" }\n'
    path = written(tmp_path, f'{first}[[page]]\ntext = "B"\n{named}')
    check_lesson(read_lesson(path))
    window = open_window("rover")
    hand_over(window, bookmark_of(path)) if saved else drop(window, path)
    assert "would run Python code" in window.text()
    assert not witness.exists() and not window.ui.find("next page")
    window.click("Trust and go on")
    assert witness.exists()


def test_a_damaged_lesson_is_named_and_its_run_goes_on(open_window):
    window = open_window("rover")
    hand_over(window, bookmark_of(ONE_UPDATE) | {"number": 7})
    window.until(lambda: "its lesson cannot be opened: it is at a page" in window.text())
    window.press("n")
    assert window.context.lesson is None and window.run.steps == 1


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)


@given(st.data(), JUNK)
def test_a_damaged_bookmark_is_read_or_refused(data, junk):
    holder = saved = copy.deepcopy(bookmark_of(ONE_UPDATE))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else [0]))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = junk
    try:
        bookmark = Bookmark.from_json(saved)
    except QscopeError as error:
        assert len(str(error)) > 20
    else:
        assert bookmark.page.text and bookmark.last_step >= 0
        assert bookmark.guess is None or math.isfinite(bookmark.guess)
