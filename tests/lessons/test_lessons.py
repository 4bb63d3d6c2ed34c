import tomllib

import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lesson_walks import FILES, built_in, on_page, predict

from simulator import QscopeError
from simulator.lessons.checking import check_lesson
from simulator.lessons.reading import read_lesson


def test_the_answer_comes_from_the_run_not_the_file(open_window):
    window = open_window("rover")
    window.click("Lessons", "menu One Q-learning update")
    on_page(window, 1)
    window.enter("alpha", 0.25)
    predict(window, 20)
    window.press("right")
    window.until(lambda: "You said 20. After the update, Q(6, exit) is 10." in window.text())


def test_a_lecturers_own_lesson_is_listed(open_window, own_home):
    (own_home / "lessons").mkdir()
    (own_home / "lessons" / "mine.toml").write_text(
        '\ufefftitle = "<b>Mine</b>"\n[[page]]\ntext = "Hello"\n'
        'start = { world = "gridworld:cliff" }',
        "utf-8",
    )
    window = open_window("rover")
    window.click("Lessons", "menu <b>Mine</b>")
    assert window.run.setup.world_name == "gridworld:cliff"
    assert "<b>Mine</b> 1 of 1" in window.text()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("until_steps", "until_step"), "page 1: no key 'until_step'; did you mean 'until_steps'"),
        (("gamma = 0.5", "gama = 0.5"), "page 1: no setting 'gama'"),
        (('"exact_q"', '"exactq"'), "did you mean 'exact_q'"),
        (('"4", "left"]', '"4"]'), "page 1: missing a required argument: 'action'"),
        (
            ('"exact_q", "4", "left"', '"lead", "men"'),
            "page 1: no answer 'men'; did you mean 'mean'",
        ),
        (('"exact_q", "4", "left"', '"lead", "mean"'), "page 1: missing a required argument: 'of'"),
        (('place = "4"', 'race = { agent = "sarza" }'), "page 1: .*did you mean 'sarsa'"),
        (('place = "4"', 'race = { agent = "sarsa", alfa = 1 }'), "page 1: no setting 'alfa'"),
        (('place = "4"', "place = 4"), "place must be text in quotes"),
        (('place = "4"', 'place = "9"'), "page 1: no state '9'"),
        (('place = "4"', 'until_best = ["4", "lift"]'), "page 1: .*did you mean 'left'"),
        (("title =", "title"), "line 1"),
    ],
)
def test_a_mistake_in_a_lesson_is_named(tmp_path, change, message):
    (path := tmp_path / "lesson.toml").write_text(
        built_in("01a").read_text("utf-8").replace(*change, 1), "utf-8"
    )
    with pytest.raises(QscopeError, match=message):
        check_lesson(read_lesson(path))


def test_after_a_race_the_settings_are_those_of_the_forks_agent(open_window, tmp_path):
    (path := tmp_path / "lesson.toml").write_text(
        """
        [[page]]
        text = "A table against a network."
        start = { world = "rover" }
        race = { agent = "dqn" }
        [[page]]
        text = "Now without replay."
        set = { replay = false }
        """
    )
    window = open_window("rover")
    window.post(pygame.DROPFILE, file=str(path))
    window.until(lambda: window.run.setup.agent.name == "dqn")
    window.click("next page")
    window.until(lambda: window.run.settings["replay"] is False)


@given(st.sampled_from([path for path in FILES if path.name < "07"]), st.data())
def test_a_damaged_lesson_is_read_or_refused(tmp_path_factory, source, data):
    lines = source.read_text("utf-8").splitlines()
    at = data.draw(st.integers(0, len(lines) - 1))
    junk = data.draw(
        st.sampled_from(["3", "[]", "{}", "[[1]]", "nan", "true", '"x"', "{ a = [] }", ""])
    )
    lines[at] = f"{lines[at].partition('=')[0]}= {junk}" if junk else ""
    (path := tmp_path_factory.getbasetemp() / "damaged.toml").write_text("\n".join(lines), "utf-8")
    try:
        check_lesson(lesson := read_lesson(path))
    except QscopeError as error:
        assert len(str(error)) > 20
    else:
        assert len(lesson.pages) == len(tomllib.loads("\n".join(lines))["page"])


def test_hidden_answers_wait_for_a_guess(open_window):
    window = open_window("rover", alpha=0.5)
    window.drag("agent on stage", window.painter.centre(5))
    window.press("h", "right")
    text = window.text()
    assert "new Q(s,a) ? ← Q(s,a)" in text
    assert "20.0" not in text
    window.press("g")
    window.type("20")
    assert "✓ Right: you said 20" in window.text()
    assert "20.00" in window.text()

    window.until(lambda: window.context.snapshot.run.check)
    window.click("Exact Q*")
    assert "12.5" not in window.text()
    window.click("card 3 0")
    window.type("10")
    assert "Not quite: you said 10, and it is 12.5" in window.text()
    assert "6.25" not in window.text()


def test_another_action_than_the_one_asked_about_is_taken_back(open_window):
    window = open_window("rover")
    window.click("Lessons", "menu One Q-learning update")
    for guess in ("20", "10", "7.5"):
        predict(window, float(guess))
        steps = window.run.steps
        window.press("left")
        if guess != "20":  # the first page stands in an exit, which any key takes
            window.until(lambda: "that step was taken back" in window.text())
            assert window.run.steps == window.run.end == steps
            window.press("right")
        window.until(lambda: "✓ Right." in window.text())
        window.post(pygame.KEYDOWN, key=pygame.K_RETURN, mod=0, unicode="\r")
        window.post(pygame.KEYUP, key=pygame.K_RETURN, mod=0, unicode="\r")
        window.settle()
    assert window.context.lesson.reviewing
