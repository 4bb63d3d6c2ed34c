"""Reading what a lecturer writes."""

import pytest

from assets import FOLDER
from simulator.common.errors import QscopeError
from simulator.lessons.checking import check_lesson
from simulator.lessons.reading import parse_lesson, read_lesson, with_its_files
from simulator.worlds.mdp.mdpfile import mdp_text, parse_mdp
from simulator.worlds.mdp.world import PRESET_FOLDER

LESSON = """title = "Quiz"
week = 3
assignment = true
[[page]]
start = { world = "rover" }
text = "One."
ask = "How much?"
answer = ["fixed", 12.5]
[[page]]
text = "Two."
hint = "Think."
ask = "Which?"
options = ["Left", "Right", 3]
answer = ["fixed", "Right"]
"""


def test_the_keys_of_a_quiz_are_read():
    check_lesson(lesson := parse_lesson(LESSON.replace('"fixed", "Right"', '"fixed", 3')))
    first, second = lesson.pages
    assert (lesson.week, lesson.assignment, first.answer) == (3, True, ["fixed", 12.5])
    assert (second.labels, second.answer[1], second.hint) == (["Left", "Right", "3"], "3", "Think.")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"fixed", "Right"', '"fixed", "Up"', "page 2: the answer 'Up' is not among the options"),
        ('"fixed", "Right"', '"exact_v", "4"', "page 2: options need the right one"),
        ('"Left", "Right", 3', '"Right"', "page 2: options takes from 2 to"),
        ('"Left"', '"Right"', "page 2: the option 'Right' is there twice"),
        ("12.5", '"12.5"', "page 1: a fixed answer is one number without quotes"),
        ("12.5", "nan", "page 1: a fixed answer must be a finite number"),
        ('"fixed", 12.5', '"fixed"', "page 1: a fixed answer is one number"),
        ('"fixed", 12.5', '"fixd", 12.5', "page 1: .*did you mean 'fixed'"),
        ('["fixed", 12.5]', "12.5", r'page 1: answer must be a list.*\["fixed", 12.5\]'),
        ('ask = "How much?"\nanswer = ["fixed", 12.5]', 'hint = "No."', "page 1: it has hint but"),
        ('ask = "Which?"', "", "page 2: ask and answer go together, and it has no ask"),
        ("hint", "hnit", "page 2: no key 'hnit'; did you mean 'hint'"),
        ('hint = "Think."', 'ask_after = "yes"', "page 2: ask_after must be true or false"),
        ('hint = "Think."', "week = 2", r"page 2: week .* goes above the first \[\[page"),
        ("week = 3", 'week = "3"', "week must be a whole number"),
        ("week = 3", 'hint = "x"', "hint belongs to a page"),
        ("week = 3", "week =\xa03", "line 2 has a no-break space"),
        ("title", "```toml\ntitle", "line 1.*a line is key = value"),
        ("= true", "= True", "line 3.*small letters"),
        ('"Two."', "“Two.”", "page 2: line 10 has curly quotes"),
        ('"Two."', '"Two.”', "page 2: line 10 has curly quotes"),
        ('"Two."', '"Two “so”.', "page 2: line 10 lacks its closing quote"),
        ('"Two."', r'"$\gamma$"', "page 2: .*line 10.*backslash"),
        ('"Two."', r'"$\beta$"', "page 2: text has .*backslash"),
        ('"Two."', '"Say "go" now."', "page 2: .*line 10.*quotes inside"),
        ('[[page]]\ntext = "Two."', 'text = "Two."', r"page 1: line 9 .*\[\[page\]\] missing"),
        ('[[page]]\ntext = "Two."', '[page]\ntext = "Two."', "line 9 .*two brackets"),
    ],
)
def test_a_slip_is_named_with_its_page(tmp_path, old, new, message):
    (path := tmp_path / "my.toml").write_text(LESSON.replace(old, new, 1), "utf-8")
    with pytest.raises(QscopeError, match=message):
        check_lesson(read_lesson(path))


def test_a_lessons_files_are_found_beside_it_first(tmp_path, monkeypatch):
    (course := tmp_path / "course").mkdir()
    (course / "yard.txt").write_text("S . 1\n")
    (course / "errand.csv").write_bytes((FOLDER / "mdp_template.csv").read_bytes())
    (course / "mine.py").write_text("# a rule\n")
    (tmp_path / "yard.txt").write_text("S . . . 1\n")
    (tmp_path / "here.txt").write_text("S 1\n")
    starts = '"yard.txt", agent = "mine.py"', '"errand.csv"', '"here.txt"', '"rover"'
    text = "".join(f'[[page]]\ntext = "Go."\nstart = {{ world = {each} }}\n' for each in starts)
    (path := course / "week.toml").write_text(text)
    monkeypatch.chdir(tmp_path)
    lesson = with_its_files(read_lesson(path))
    assert lesson.files.keys() == {"yard.txt", "errand.csv", "mine.py", "here.txt"}
    assert lesson.files["yard.txt"].split() == ["S", ".", "1"]
    assert lesson.setup_of(lesson.pages[1].start).world.names[0] == "home"
    (course / "errand.csv").unlink()
    with pytest.raises(QscopeError, match=r"page 2: .*course.errand\.csv: no such"):
        with_its_files(read_lesson(path))


@pytest.mark.parametrize("path", sorted(PRESET_FOLDER.glob("*.csv")), ids=lambda path: path.name)
def test_an_mdp_that_is_written_reads_back(path):
    table = parse_mdp(path.read_text("utf-8")).table
    assert parse_mdp(mdp_text(table)).table == table
