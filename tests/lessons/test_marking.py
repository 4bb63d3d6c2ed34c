"""`qscope mark` and `qscope check`, against answers worked out by hand or through `Run`."""

import csv
import json
import zipfile
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lesson_walks import do_as_asked, drop, on_page, predict

from assets import FOLDER
from simulator.common.errors import QscopeError
from simulator.lessons import marking_replays
from simulator.lessons.hand_in import (
    Answer,
    digest_of,
    hand_in_for,
    read_hand_in,
    seed_for,
    to_bytes,
)
from simulator.lessons.reading import parse_lesson
from simulator.run.run import Run

SAVED = Path(__file__).parents[1] / "saved"
SAMPLE = SAVED / "format-1.handin.json"
LESSON = """
title = "Homework"
assignment = true

[[page]]
start = { world = "rover", gamma = 0.5, epsilon = 1 }
text = "."
ask = "Q*(4, left)?"
answer = ["exact_q", "4", "left"]

[[page]]
text = "."
ask = "Episodes?"
answer = ["episodes"]
until_steps = 150

[[page]]
text = "No question."

[[page]]
text = "."
ask = "Which?"
options = ["A", "B"]
answer = ["fixed", "B"]
"""
SLIDER = """
title = "Slider"
assignment = true

[[page]]
start = { world = "rover", gamma = 0.5 }
text = "."
point_at = "gamma"
until_best = ["5", "left"]

[[page]]
text = "."
ask = "V*(5)?"
answer = ["exact_v", "5"]
"""
PHYSICS = """
title = "Physics"
assignment = true

[[page]]
start = { world = "pendulum", agent = "q-learning" }
text = "."
ask = "Episodes?"
answer = ["episodes"]
until_steps = 400
"""
ELSEWHERE = {"numpy": "another"}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def put(name, content):
    (path := Path("in") / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def handed(student, answers, text=LESSON, **changed):
    return to_bytes(replace(hand_in_for(parse_lesson(text), student, answers), **changed))


def episodes_of(student, world="rover", steps=150, **settings):
    settings = settings or {"gamma": 0.5, "epsilon": 1}
    run = Run(world, seed=seed_for(student), **settings)
    run.train(steps=steps)
    return run.episodes


def table(name="marks.csv"):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def mark(qscope):
    def run(text=LESSON, folder="in", jobs=1):
        Path("lesson.toml").write_text(text, "utf-8")
        code, run.out, errors = qscope(f"mark lesson.toml {folder} --out marks.csv --jobs {jobs}")
        assert (code, errors) == (0, "")
        return {row["file"]: row for row in table()}

    return run


def test_a_class_of_200_is_marked_exactly(mark, own_home):
    expected, counts = {}, set()
    for n in range(200):
        student, name = f"{n:03}", f"Student {n}_assignsubmission_file/renamed {n}.txt"
        counts.add(episodes := episodes_of(student))
        marks = [int(n % each > 0) for each in (2, 3, 5)]
        answers = {
            0: Answer(12.5 if marks[0] else 13),
            # A figure in the file is not believed.
            1: Answer(guess := episodes + 2 * (not marks[1]), figure=guess),
            3: Answer("B" if marks[2] else "A" if n % 2 else None),
        }
        content = handed(student, answers)
        claims = json.dumps(json.loads(content) | {"total": 3, "seed": 0}).encode()
        broken = {
            0: (content[:-40], "damaged", "cut short"),
            1: (b"", "damaged", "empty"),
            2: (content + b" " * 300_000, "damaged", "over 200 kB"),
            3: (b"%PDF-1.7 \xff\x00", "not a hand-in", "other kind"),
            4: (b"[" * 100_000, "not a hand-in", "other kind"),
            5: (handed(student, answers, SLIDER), "other lesson", "Slider"),
            6: (handed(student, answers, LESSON.replace("150", "9")), "other version", "version"),
            7: (content.replace(b'"format": 1', b'"format": 2'), "damaged", "newer Qscope"),
            8: (handed(student, {0: Answer(7.25)}).replace(b"7.25", b"NaN"), "damaged", "number"),
        }
        content, status, cause = broken.get(n % 50, (claims, "marked", ""))
        put(name, content)
        cells = [*map(str, marks), str(sum(marks))] if status == "marked" else [""] * 4
        expected[name] = cells, status, cause
    assert len(counts) > 5  # so that one student's answer does not do for all
    for litter in ("._one.json", ".DS_Store", "__MACOSX/a/._b.json"):
        put(litter, b"\x00\x05\x16\x07")

    rows = mark()
    assert rows.keys() == expected.keys()
    for name, (cells, status, cause) in expected.items():
        row = rows[name]
        assert [row[each] for each in ("page 1", "page 2", "page 4", "total")] == cells, name
        assert row["status"] == status
        assert cause in row["note"]
    wrong = [sum(cells[n] == "0" for cells, *_ in expected.values()) for n in range(3)]
    missed = [(each["page"], int(each["missed"])) for each in table("marks.missed.csv")]
    assert missed == list(zip("124", wrong, strict=True))
    assert f"{wrong[0]} of 164  Q*(4, left)?" in mark.out
    assert '"009"' in Path("marks.csv").read_text("utf-8-sig")
    assert not list(own_home.rglob("*.qscope"))


def test_the_later_of_one_students_hand_ins_counts_even_if_it_is_worse(mark):
    first = hand_in_for(parse_lesson(LESSON), "Student É", {0: Answer(12.5)})
    later = first.finished + timedelta(minutes=1)
    put("a", second := handed("studente\u0301", {0: Answer(1)}, finished=later))
    put("b", second)
    put("c", to_bytes(first))
    rows = mark()
    assert [(rows[each]["status"], rows[each]["total"]) for each in "abc"] == [
        ("review", "0"), ("duplicate", ""), ("duplicate", ""),
    ]  # fmt: skip
    assert "replaces c" in rows["a"]["note"]
    assert "same answers as a" in rows["b"]["note"]


def test_names_stay_text_and_an_earlier_gradebook_is_kept(mark):
    put("=a", handed("=SUM(A1)", {}))
    put("b", handed("x\x1b[2J\u202e\ud800", {}, SLIDER))
    Path("marks.csv").write_text("mine")
    rows = mark(folder=".")  # the lesson and the gradebook are among the files
    assert [row["student"] for row in rows.values()] == ["'=SUM(A1)", "x [2J  "]
    assert "x [2J" in mark.out
    assert Path("marks.earlier-1.csv").read_text() == "mine"
    assert mark(folder=".") == rows


def test_a_zip_is_read_with_the_zips_inside_it(mark):
    with zipfile.ZipFile("inner.zip", "w") as inner:
        inner.writestr("../b", handed("2", {0: Answer(12.5)}))
    with zipfile.ZipFile("class.zip", "w", zipfile.ZIP_DEFLATED) as outer:
        outer.writestr("one/a", handed("1", {}))
        outer.writestr("__MACOSX/one/._a", "litter")
        outer.writestr("broken.zip", "PK")
        outer.writestr("huge", bytes(5_000_000))
        outer.write("inner.zip")
    assert {
        name: (row["status"], row["total"]) for name, row in mark(folder="class.zip").items()
    } == {
        "class.zip/one/a": ("marked", "0"),
        "class.zip/inner.zip/../b": ("marked", "1"),
        "class.zip/broken.zip": ("damaged", ""),
        "class.zip/huge": ("not a hand-in", ""),
    }


def test_a_students_own_slider_is_replayed_on_any_core(mark, monkeypatch):
    monkeypatch.setattr(marking_replays, "WORTH_SHARING_SECONDS", 0)
    for n, gamma in enumerate([0.8, 0.85, 0.9, 0.95, 7]):
        answers = {0: Answer(chosen=gamma), 1: Answer(100 * gamma**4)}
        put(str(n), handed(str(n), answers, SLIDER))
    rows = mark(SLIDER, jobs=2)
    assert [row["page 2"] for row in rows.values()] == ["1", "1", "1", "1", ""]
    assert rows["4"]["status"] == "review"


def test_a_students_figure_counts_only_if_arithmetic_can_explain_it(mark):
    for name, off, arithmetic in (("near", 2, ELSEWHERE), ("far", 900, ELSEWHERE), ("same", 2, {})):
        figure = episodes_of(name, "pendulum", 400, agent="q-learning") + off
        changed = {"arithmetic": arithmetic} if arithmetic else {}
        put(name, handed(name, {0: Answer(figure, figure=figure)}, PHYSICS, **changed))
    rows = mark(PHYSICS)
    assert [(row["total"], row["status"]) for row in map(rows.get, ("near", "far", "same"))] == [
        ("1", "marked"), ("0", "review"), ("0", "marked"),
    ]  # fmt: skip
    assert "arithmetic differs" in rows["near"]["note"]

    figure = episodes_of("table") + 2
    put("table", handed("table", {1: Answer(figure, figure=figure)}, arithmetic=ELSEWHERE))
    assert mark()["table"]["total"] == "0"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (LESSON, "mark l.toml nowhere", "no folder or zip nowhere"),
        (LESSON, "mark l.toml in", "no files in"),
        (LESSON, "mark in l.toml", "the lesson first"),
        (LESSON, "mark l.toml in --out l.toml", "end in .csv"),
        (LESSON.replace("true", "false"), "mark l.toml in", "assignment = true"),
        (LESSON.replace("gamma", 'agent = "rule.py", gamma'), "check l.toml", "--trust"),
    ],
)
def test_a_mistake_is_named(qscope, text, line, cause):
    Path("l.toml").write_text(text)
    code, _, errors = qscope(line)
    assert code == 2
    assert cause in errors
    assert not Path("marks.csv").exists()


def test_check_prints_a_students_answers_and_fails_on_a_page_with_none(qscope):
    Path("l.toml").write_text(LESSON)
    code, out, _ = qscope("check l.toml --student 007 --json")
    answers = [page["answer"] for page in json.loads(out)["pages"]]
    assert (code, answers) == (0, [12.5, episodes_of("007"), None, ["B"]])
    Path("l.toml").write_text(LESSON.replace('["episodes"]', '["exact_v", "99"]'))
    code, out, _ = qscope("check l.toml")
    assert (code, out.count("Problem:"), out.count("Answer:")) == (1, 1, 2)


def test_the_sample_hand_in_keeps_its_marks(qscope):
    code, out, _ = qscope(f"mark {SAVED / 'format-1-assignment.toml'} {SAMPLE} --json")
    (row,) = json.loads(out)["rows"]
    assert (code, row["student"], row["total"], row["status"]) == (0, "007", 2, "marked")


def test_the_example_has_an_answer_on_every_page(qscope):
    code, out, _ = qscope(f"check {FOLDER / 'example_assignment.toml'}")
    assert (code, out.count("Answer:")) == (0, 6)
    assert f"Answer: {100 * 0.8**3:.1f}" in out


def test_only_a_lessons_content_is_in_its_digest():
    retyped = "# A comment\r\n" + LESSON.replace("\n", "\r\n").replace(" = ", "=")
    lesson = replace(parse_lesson(LESSON), files={"a.txt": "S.\n.G\n"})
    assert digest_of(lesson) == digest_of(
        replace(parse_lesson(retyped), files={"a.txt": "S.\r\n.G"})
    )
    assert digest_of(lesson) != digest_of(replace(lesson, files={"a.txt": "S#\n.G\n"}))


def test_one_name_gives_one_seed_however_it_is_typed():
    assert seed_for("Ａ b\u00a0\u200bC") == seed_for("abc") == 0xBA7816BF  # SHA-256's usual example
    assert seed_for("007") != seed_for("7")


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: (
        st.lists(inner) | st.dictionaries(st.sampled_from(["page", *Answer._fields]), inner)
    ),
    max_leaves=4,
)


@given(st.sampled_from(sorted(json.loads(handed("1", {})))), JSON)
def test_any_value_in_a_hand_in_is_read_faithfully_or_refused(key, value):
    data = json.loads(SAMPLE.read_bytes()) | {key: value}
    try:
        hand_in = read_hand_in(json.dumps(data).encode())
    except QscopeError:
        return
    assert read_hand_in(to_bytes(hand_in)) == hand_in


def test_a_hand_in_from_the_window_gets_the_marks_it_deserves(open_window, mark, monkeypatch):
    monkeypatch.setattr("platformdirs.user_documents_path", Path("in").resolve)
    unasked = SLIDER.partition("true")[2]
    asked = unasked.replace("point_at", 'ask = "?"\nanswer = ["fixed", 1]\npoint_at')
    text = LESSON.replace("= 150", "= 150\nask_after = true") + asked + unasked
    Path("lesson.toml").write_text(text)
    window = open_window("rover", size=(1280, 720))
    drop(window, Path("lesson.toml").resolve())
    window.until(lambda: window.ui.find("student"))
    window.settle()
    window.type("Student 007")
    window.click("Start")
    guesses = {1: 12.5, 2: episodes_of("student007"), 4: "A", 5: 1, 6: 100 * 0.9**4}
    for page in range(1, 9):
        card = on_page(window, page)
        if page == 2:
            do_as_asked(window)
        if card.page.ask:
            predict(window, guesses.get(page, 100 * window.run.settings["gamma"] ** 4))
        if card.page.until_best:
            window.enter("gamma", 0.9)
            window.until(lambda: window.context.lesson.bookmark.done)
        window.click("next page")
    window.click("Finish")
    (row,) = mark(text).values()
    assert [row[f"page {n}"] for n in (1, 2, 4, 5, 6, 8)] == ["1", "1", "0", "1", "1", "1"]
    assert (row["student"], row["status"]) == ("Student 007", "marked")
